-- name: campaign_verify_press
-- description: Verifies ten people a pass, and counts them by verification state before and after.
--   Call it again while `after` has UNKNOWN. `lookups` counts domains that DNS has yet to answer for.
-- mode: mutating
-- arg: campaign string Its id.
-- arg: passes? integer 1 by default, and 10 at most.
local lib = require("_lib")

local passes = lib.args.passes or 1
if passes < 1 or passes > 10 then
  lib.fail("invalid_arguments", "give 1 to 10 passes, and call again for more")
end

local overview = { tool = "crm.campaigns.overview", args = { id = lib.args.campaign } }
local verify = { tool = "crm.people.verify", args = { campaign = lib.args.campaign } }
local calls = { overview }
for _ = 1, passes do
  table.insert(calls, verify)
end
table.insert(calls, overview)

local results = lib.batch(calls)
local checked, methods, is_named = 0, {}, {}
for at = 2, #results - 1 do
  local pass = results[at]
  checked = checked + #pass.checked
  if (at == 2 or #pass.checked > 0) and not is_named[pass.method] then
    is_named[pass.method] = true
    table.insert(methods, pass.method)
  end
end
return {
  before = results[1].verdicts,
  checked = checked,
  method = table.concat(methods, "; for others, "),
  lookups = results[#results - 1].lookups,
  after = results[#results].verdicts,
}
