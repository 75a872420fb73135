-- name: held_queue
-- description: The held letters, grouped by reason, each with the sentence that names its condition.
--   A queued letter only waits for a reviewer, so those are just counted.
-- mode: read-only
-- arg: campaign? string All campaigns, if absent.
local lib = require("_lib")

local campaign = lib.args.campaign
local pending, page = table.unpack(lib.batch({
  { tool = "crm.sends.pending", args = { campaign = campaign, limit = 1 } },
  { tool = "crm.sends.list", args = { campaign = campaign, status = "held", limit = 200 } },
}))

local held = json.object()
for reason, count in pairs(pending.held) do
  held[reason] = { count = count, letters = json.array() }
end
for _, letter in ipairs(page.sends) do
  local entry = { id = letter.id, to = letter.to, sentence = letter.hold.sentence }
  table.insert(held[letter.hold.reason].letters, entry)
end
return {
  queued = pending.queued,
  held = held,
  more = page.next and "crm.sends.list gives the rest, with status held and cursor " .. page.next,
}
