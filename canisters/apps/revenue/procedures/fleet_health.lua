-- name: fleet_health
-- description: The sending estate: each fleet's mailboxes and how many are warm, each domain's state,
--   placement, heat and daily cap, and what needs attention. A figure never measured is null.
-- mode: read-only
local lib = require("_lib")

local estate = lib.must(lib.client.crm.fleet:get())
for at, it in ipairs(estate.domains) do
  estate.domains[at] = {
    domain = it.domain,
    state = it.state,
    placement = it.placement or json.null,
    heat = it.heat or json.null,
    daily_cap = it.daily_cap,
  }
end
return estate
