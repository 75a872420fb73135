-- name: reply_correct
-- description: Corrects the reading of one inbound turn, for good, and reports what that moved.
--   It undoes no forward move and no suppression.
-- mode: mutating
-- arg: touch integer The turn's id.
-- arg: label INTERESTED|QUESTION|NOT_NOW|REFERRAL|NOT_INTERESTED|UNSUBSCRIBE|OUT_OF_OFFICE
local lib = require("_lib")

-- The route answers from the ledger, in the message that wrote it.
return lib.must(lib.client.crm.inbox:touch_label(lib.args.touch, { label = lib.args.label }))
