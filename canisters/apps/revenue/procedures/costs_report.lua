-- name: costs_report
-- description: This month's costs in minor units: each vendor's, the totals per currency, the
--   budgets, and what each campaign has spent against its cap.
-- mode: read-only
local lib = require("_lib")

local costs, page = table.unpack(lib.batch({
  { tool = "crm.costs.get", args = { limit = 1 } },
  { tool = "crm.budgets.get", args = { limit = 1000 } },
}))

local campaigns = json.object()
for id, spent in pairs(costs.campaigns) do
  campaigns[id] = { spent_cents = spent }
end
for _, budget in ipairs(page.budgets) do
  if budget.scope_kind == "campaign" then
    local id = budget.scope_id
    campaigns[id] = campaigns[id] or { spent_cents = json.object() }
    campaigns[id].left_cents = { [budget.currency] = budget.monthly_cap_cents - budget.spent_cents }
  end
end
return {
  month = costs.month,
  vendors = costs.vendors,
  totals = costs.totals,
  budgets = page.budgets,
  campaigns = campaigns,
}
