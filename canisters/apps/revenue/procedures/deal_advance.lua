-- name: deal_advance
-- description: Moves one deal forward, and reads the stored deal back. A deal cannot move backwards
--   or sideways.
-- mode: mutating
-- arg: deal integer Its id, which is its person's.
-- arg: state? QUALIFIED|MEETING|PROPOSAL|NEGOTIATION|WON|LOST The next, by default.
-- arg: value_cents? integer
-- arg: currency? string By default that of the campaign's budget.
local lib = require("_lib")

local args, deals = lib.args, lib.client.crm.deals
lib.must(deals:advance(args.deal, { state = args.state, value_cents = args.value_cents, currency = args.currency }))
return { deal = lib.must(deals:get(args.deal)) }
