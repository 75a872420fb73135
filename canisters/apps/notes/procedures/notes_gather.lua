-- name: notes_gather
-- description: Returns, whole, the newest notes that match: twenty at most, and whether there
--   may be more.
-- mode: read-only
-- arg: query string Words that must all occur in the title or body.
local lib = require("_lib")

local found = lib.must(lib.client:request("GET", "/api/notes", { query = lib.args.query }))
local reads = {}
for _, match in ipairs(found.matches) do
  table.insert(reads, { "GET", "/api/notes/" .. match.id })
end
return { notes = json.array(lib.batch(reads)), more = found.next ~= nil }
