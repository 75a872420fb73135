-- The work board's demo: a project with items in every column and plans in every status.
local lib = require("_lib")

---@param path string Under /api/work.
---@param body table
---@return table stored
local function post(path, body)
  return lib.must(lib.client:request("POST", "/api/work" .. path, body))
end

if select(2, lib.client.work.projects:board("demo")) == 200 then
  return
end
post("/projects", { id = "demo", name = "Demo: launch the first campaign" })

-- `agent` stands for a token of that name, which could claim the ready item that is left to it.
local items = {
  { status = "done", title = "Describe the ideal customer", assignee = "sales" },
  {
    status = "done",
    title = "Set up the sending domain",
    assignee = "operations",
    comments = { "SPF, DKIM and DMARC records are published." },
  },
  {
    status = "cancelled",
    title = "Buy a list of addresses",
    comments = { "Cancelled: a bought list comes without evidence of consent." },
  },
  {
    status = "in_review",
    title = "Draft the three-step sequence",
    description = "An introduction, a follow-up after three days, and a last note after ten.",
    assignee = "agent",
    comments = { "Ready for review.", "The second step cites a claim that is not approved yet." },
  },
  { status = "in_review", title = "Collect proof for each claim", assignee = "marketing" },
  {
    status = "in_progress",
    title = "Import the trade fair's contacts",
    description = "Preview the file first, and read why each skipped row was skipped.",
    assignee = "agent",
  },
  {
    status = "ready",
    title = "Sort the replies that need triage",
    description = "Nobody has this item. Claim it to put it in progress under your name.",
  },
  { status = "ready", title = "Verify the imported addresses", assignee = "agent" },
  { status = "ready", title = "Approve the first letters", assignee = "sales" },
  { status = "backlog", title = "Translate the sequence into German" },
  { status = "backlog", title = "Compare the first month's costs with the budget" },
}
for _, item in ipairs(items) do
  local stored = post("/items", {
    project_id = "demo",
    title = item.title,
    description = item.description,
    status = item.status,
    assignee = item.assignee,
  })
  for _, body in ipairs(item.comments or {}) do
    post("/items/" .. stored.id .. "/comments", { body = body })
  end
end

local plans = {
  {
    title = "Prepare to send",
    summary = "Set up one domain and one identity before any letter is written.",
    steps = { "submit", "decide", "complete" },
    accept = true,
  },
  {
    title = "Write to everyone on the first day",
    summary = "Skip the warm-up and send the whole list at once.",
    steps = { "submit", "decide" },
    accept = false,
  },
  {
    title = "Start with twenty letters a day",
    summary = "A person reviews each letter. Raise the cap after two weeks without a bounce.",
    steps = { "submit", "decide" },
    accept = true,
  },
  {
    title = "Add a second sending domain",
    summary = "Warm it up now, so that it is ready when the first reaches its cap.",
    steps = { "submit" },
  },
  { title = "Open a second market", summary = "Check its rules on consent first.", steps = {} },
}
for _, plan in ipairs(plans) do
  local stored = post("/projects/demo/plans", { title = plan.title, summary = plan.summary })
  for _, step in ipairs(plan.steps) do
    local body = { expected_revision = stored.revision }
    if step == "decide" then
      body.accept = plan.accept
    end
    stored = post("/plans/" .. stored.id .. "/" .. step, body)
  end
end
