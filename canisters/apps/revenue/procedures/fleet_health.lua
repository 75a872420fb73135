-- name: fleet_health
-- description: The sending estate: each fleet, each domain's state, placement, heat and cap, each
--   connected mailbox's state and when its relay was heard, and what needs attention. Null is unmeasured.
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
for at, it in ipairs(estate.mailboxes or {}) do
  estate.mailboxes[at] = {
    address = it.address,
    state = it.state,
    sent_today = it.sent_today,
    cap_today = it.cap_today,
    last_heard = os.date("%Y-%m-%dT%H:%MZ", it.heard_at_ms // 1000),
  }
end
return estate
