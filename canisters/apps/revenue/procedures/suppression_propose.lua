-- name: suppression_propose
-- description: Puts an address or a domain on the do-not-contact list, and reads the entry back.
--   Only an owner can take it off.
-- mode: mutating
-- arg: value string An address, or a domain with its subdomains.
-- arg: note? string Why.
local lib = require("_lib")

local suppressions = lib.client.crm.suppressions
local added = lib.must(suppressions:add({ value = lib.args.value, note = lib.args.note }))
-- An entry comes before the wider ones that also cover it.
return { suppression = lib.must(suppressions:list({ value = added.value })).suppressions[1] }
