-- name: work_status
-- description: One project's board: the count in each column, what waits in review and what is
--   ready (the oldest twenty of each), and every plan with its status.
-- mode: read-only
-- arg: project string The project's id.
local lib = require("_lib")

-- The id becomes part of a path.
if not lib.args.project:match("^[%w_-]+$") then
  lib.fail("invalid_arguments", "name the project by its id: GET /api/work/projects lists them")
end
local path = "/api/work/projects/" .. lib.args.project

-- A project has at most 200 plans, so one page holds them all.
local board, page = table.unpack(lib.batch {
  { "GET", path .. "/board", { limit = 20 } },
  { "GET", path .. "/plans", { limit = 200 } },
})

local items = {}
for _, column in ipairs(board.columns) do
  items[column.status] = column.items
end

---@param records table[]
---@param detail string The one field to keep beside the id and title.
---@return table[]
local function brief(records, detail)
  local lines = json.array()
  for _, record in ipairs(records) do
    table.insert(lines, { id = record.id, title = record.title, [detail] = record[detail] })
  end
  return lines
end

return {
  project = board.project.id,
  name = board.project.name,
  counts = board.project.counts,
  in_review = brief(items.in_review, "assignee"),
  ready = brief(items.ready, "assignee"),
  plans = brief(page.plans, "status"),
}
