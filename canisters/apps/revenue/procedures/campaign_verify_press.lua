-- name: campaign_verify_press
-- description: Verifies ten people a pass, and counts them by verification state before and after.
--   Call it again while `after` has UNKNOWN. `lookups` counts domains that DNS has yet to answer for.
-- mode: mutating
-- arg: campaign string Its id.
-- arg: passes? integer 1 by default, and 10 at most.
local lib = require("_lib")

local overview = { tool = "crm.campaigns.overview", args = { id = lib.args.campaign } }
local verify = { tool = "crm.people.verify", args = { campaign = lib.args.campaign } }
local calls = { overview }
for _ = 1, math.max(1, math.min(lib.args.passes or 1, 10)) do
  table.insert(calls, verify)
end
table.insert(calls, overview)

local results = lib.batch(calls)
local checked, method = 0, results[2].method
for at = 2, #results - 1 do
  checked = checked + #results[at].checked
  -- The method is that of the pass which DNS has answered least.
  if results[at].method:find("until DNS") then
    method = results[at].method
  end
end
return {
  before = results[1].verdicts,
  checked = checked,
  method = method,
  lookups = results[#results - 1].lookups,
  after = results[#results].verdicts,
}
