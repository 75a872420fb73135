-- name: campaign_status
-- description: One campaign whole: prospects by stage, people by verification state, letters by
--   state, replies by label, spend against budget and deals by state. A zero is left out.
-- mode: read-only
-- arg: campaign string Its id.
-- arg: since? string Count sent letters and replies from this day, as YYYY-MM-DD.
local lib = require("_lib")

local it = lib.must(lib.client.crm.campaigns:overview({ id = lib.args.campaign, since = lib.args.since }))
return {
  campaign = it.campaign,
  status = it.status,
  prospects = it.prospects,
  people = it.verdicts,
  letters = it.letters,
  sent = it.sent,
  held = it.held,
  delays = it.delays,
  replies = it.replies,
  spend = it.spend,
  deals = it.deals,
  won_cents = it.won_cents,
}
