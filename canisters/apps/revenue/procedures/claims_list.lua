-- name: claims_list
-- description: The evidence that a letter may cite today, each with its proof and the last day on
--   which it may be cited.
-- mode: read-only
-- arg: locale? string Only claims in this language, or in none.
local lib = require("_lib")

local claims = lib.all("/api/admin/crm/claims", "claims", { locale = lib.args.locale, citable = true, limit = 1000 })
for _, claim in ipairs(claims) do
  claim.status, claim.citable = nil, nil
end
return { claims = claims }
