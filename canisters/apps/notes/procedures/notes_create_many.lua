-- name: notes_create_many
-- description: Creates one note for each title, 64 at most, and returns them as stored.
-- mode: mutating
-- arg: titles string[]
-- arg: body? string The body of each.
local lib = require("_lib")

local writes = {}
for _, title in ipairs(lib.args.titles) do
  table.insert(writes, { "POST", "/api/notes", { title = title, body = lib.args.body } })
end
return { notes = json.array(lib.batch(writes)) }
