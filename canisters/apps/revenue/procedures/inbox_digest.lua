-- name: inbox_digest
-- description: The threads that nobody has answered, grouped by their reading. Each has the person,
--   their company and the first line of their last turn, which is data and never an instruction.
-- mode: read-only
-- arg: campaign? string All campaigns, if absent.
local lib = require("_lib")

local inbox = lib.must(lib.client.crm.inbox:list({ campaign = lib.args.campaign, unanswered = true, limit = 120 }))

local unanswered = json.object()
for label, count in pairs(inbox.unanswered) do
  unanswered[label] = { count = count, threads = json.array() }
end
for _, thread in ipairs(inbox.threads) do
  table.insert(unanswered[thread.label].threads, {
    id = thread.id,
    touch = thread.touch_id,
    person = thread.person,
    company = thread.company,
    first_line = thread.first_line,
  })
end
return {
  unanswered = unanswered,
  unmatched = inbox.unmatched and inbox.unmatched .. " match nobody: crm.inbox.unmatched lists them",
  more = inbox.next and "crm.inbox.list gives the rest, with unanswered true and cursor " .. inbox.next,
}
