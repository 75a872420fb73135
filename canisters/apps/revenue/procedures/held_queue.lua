-- name: held_queue
-- description: The held letters, grouped by reason, each with the sentence that names its condition.
--   Queued ones are just counted. `delayed` has three examples of each wait for a window, cap or pause.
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

local delayed
for _, status in ipairs(pending.delays and { "approved", "queued" } or {}) do
  local some = lib.must(lib.client.crm.sends:list({ campaign = campaign, status = status, limit = 50 }))
  for _, letter in ipairs(some.sends) do
    if letter.delay then
      delayed = delayed or {}
      local group = delayed[letter.delay.reason] or { letters = {} }
      delayed[letter.delay.reason] = group
      if #group.letters < 3 then
        table.insert(group.letters, { id = letter.id, to = letter.to, status = status, sentence = letter.delay.sentence })
      end
    end
  end
end
return {
  queued = pending.queued,
  held = held,
  delayed = delayed,
  delays = pending.delays,
  more = page.next and "crm.sends.list gives the rest, with status held and cursor " .. page.next,
}
