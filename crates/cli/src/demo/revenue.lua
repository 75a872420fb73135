-- The Revenue Engine's demo: a campaign with people in every state, replies with every reading, and
-- each hold or delay that can keep back one letter while others leave. It also has fields, two
-- wordings, a note, a snooze and a referral. Nothing is really sent.
local lib = require("_lib")
local crm, must = lib.client.crm, lib.must

if select(2, crm.campaigns:get("demo")) == 200 then
  return
end
must(crm.campaigns:create({ id = "demo", name = "Demo: stock counts for small wholesalers", locale = "en" }))

local MAIN, NEW, TIRED = "mail.demo.example", "new.demo.example", "old.demo.example"
local pool = {}
for _, domain in ipairs({ MAIN, NEW, TIRED }) do
  local address = "sales@" .. domain
  must(crm.domains:add({ domain = domain, fleet = "demo" }))
  must(crm.fleet:mailbox_put({ address = address, warm = domain ~= NEW }))
  must(crm.identities:create({ address = address, display_name = "Demo Sales", signature = "Demo Sales" }))
  table.insert(pool, address)
end
must(crm.domains:update(MAIN, { heat = 92, placement = 96 }))
must(crm.domains:update(NEW, { daily_cap = 1 }))
must(crm.domains:update(TIRED, { heat = 85, placement = 61 }))

local proven = must(crm.claims:create({ claim = "A count takes one evening.", proof_source = "Sample pilot report" }))
local unproven = must(crm.claims:create({ claim = "Shrinkage falls by half.", proof_source = "Not measured yet" }))
must(crm.claims:approve(proven.id, { review_by = os.date("%Y-%m-%d", os.time() + 365 * 86400) }))

must(crm.campaigns:setup_put("demo", {
  postal_address = "Demo Ltd, 1 Example Street, Exampleton",
  budget = { monthly_cap_cents = 50000, currency = "EUR" },
  identity_pool = { pool[1] },
}))
must(crm.costs:record({ vendor = "mailboxes", campaign = "demo", cents = 4500, currency = "EUR" }))
must(crm.costs:record({ vendor = "lead-data", campaign = "demo", cents = 9900, currency = "USD" }))

-- Each is sent the first letter, and answers it.
local replies = {
  { "Ada", "Alder", "Yes, I am interested. Can we book a call?", deal = "WON" },
  { "Ben", "Birch", "Sounds interesting, let's talk next week.", deal = "PROPOSAL" },
  { "Cleo", "Cedar", "I am interested, please send a calendar invite.", deal = "LOST" },
  { "Dara", "Dogwood", "We are interested. Let's schedule a call." },
  { "Eli", "Elm", "How much does it cost?" },
  { "Fay", "Fir", "Not right now, try again next quarter." },
  { "Gus", "Ginkgo", "I am not the right person, please contact our warehouse manager." },
  { "Hana", "Hazel", "No thanks, we are not interested." },
  { "Ivo", "Ironwood", "Please unsubscribe me." },
  { "Jo", "Juniper", "I am out of the office, with limited access to email." },
  { "Kit", "Kapok", "Well, that depends." },
}
local others = {
  { "Lou", "Larch" }, { "Max", "Maple" }, { "Noa", "Nutmeg" }, { "Oli", "Oak" }, { "Pia", "Pine" },
  { "Quin", "Quince" }, { "Rae", "Rowan", country = "DE" }, { "", "Spruce" }, { "Tam", "Teak" },
  { "Uma", "Upas" }, { "Val", "Viburnum" }, { "Wes", "Willow" }, { "Xia", "Xylosma" }, { "Yan", "Yew" },
  { "Zed", "Zelkova" }, { "Ari", "Aspen" }, { "Bo", "Beech" },
}
local CITIES = { IE = { "Cork", "Dublin", "Galway" }, DE = { "Bremen" } }
local rows = { "Email,First Name,Last Name,Company,Country,City,Shelves" }
for _, group in ipairs({ replies, others }) do
  for _, it in ipairs(group) do
    local address = (it[1] == "" and "info" or it[1]):lower() .. "@" .. it[2]:lower() .. ".example"
    local country = it.country or "IE"
    local city = CITIES[country][#rows % #CITIES[country] + 1]
    table.insert(rows, table.concat({ address, it[1], "Example", it[2] .. " Wholesale", country, city, 20 * #rows }, ","))
  end
end
local file = { campaign = "demo", filename = "demo.csv", csv = table.concat(rows, "\n") }
must(crm.people:import(file))
file.dry_run = false
must(crm.people:import(file))

-- A step can use only the fields that the campaign's people have.
must(crm.campaigns:sequence_put("demo", {
  steps = {
    {
      subject = "Stock counts at {{company}}",
      body_text = "Hi {{first_name}},\n\nA count with our scanner takes one evening. Would a short call be useful?",
      b = {
        subject = "One evening to count {{company}}",
        body_text = "Hi {{first_name}},\n\nHow long does a count take in {{city|your warehouse}}? With our scanner, it takes one evening.",
      },
      claim_ids = { proven.id },
    },
    { subject = "Re:", body_text = "Hi {{first_name}},\n\nIs this worth a look?" },
  },
}))
must(crm.campaigns:activate("demo"))

---@type table<string, integer> A person's id, by the first word of their company.
local ids = {}
for _, person in ipairs(must(crm.people:list({ campaign = "demo" })).people) do
  ids[person.company:match("%a+")] = person.id
end

---@param companies string[]
---@param unchecked? boolean
---@return table<integer, table> letters The pending letters, by person.
local function enrol(companies, unchecked)
  local person_ids, letters = {}, {}
  for _, company in ipairs(companies) do
    table.insert(person_ids, ids[company])
    if not unchecked then
      must(crm.people:verify({ campaign = "demo", person_ids = { ids[company] } }))
    end
  end
  must(crm.campaigns:enrol("demo", { person_ids = person_ids }))
  for _, letter in ipairs(must(crm.sends:pending({ campaign = "demo" })).sends) do
    letters[letter.person_id] = letter
  end
  return letters
end

---@param letter table
local function send(letter)
  must(crm.sends:approve(letter.id))
  must(crm.sends:mark_sent(letter.id))
end

for _, it in ipairs(replies) do
  local id = ids[it[2]]
  send(enrol({ it[2] })[id])
  must(crm.people:touch(id, { channel = "email", direction = "inbound", body_text = it[3] }))
  if it.deal then
    must(crm.deals:advance(id, { state = it.deal, value_cents = 480000 }))
  end
end
must(crm.inbox:draft_create({ person_id = ids.Elm, body_text = "Hi {{first_name}},\n\nIt depends on the number of shelves." }))
must(crm.people:note_add(ids.Birch, { text = "Has two warehouses. Wants the pilot in the smaller one." }))
must(crm.people:snooze(ids.Fir, { ["until"] = os.date("%Y-%m-%d", os.time() + 90 * 86400), reason = "Ask again next quarter" }))
must(crm.people:refer(ids.Ginkgo, { email = "warehouse@ginkgo.example", title = "Warehouse manager" }))

local letters = enrol({ "Larch", "Maple", "Nutmeg", "Oak", "Pine", "Rowan", "Spruce" })
send(letters[ids.Larch])
must(crm.people:bounce(ids.Larch))
must(crm.sends:approve(letters[ids.Maple].id))
must(crm.sends:reject(letters[ids.Nutmeg].id))
must(crm.suppressions:add({ value = "oak.example", note = "Already a customer" }))
must(crm.inbox:draft_update(letters[ids.Pine].id, { claim_ids = { unproven.id } }))
enrol({ "Quince" }, true)

-- Three people in a row get one sender each.
must(crm.campaigns:setup_put("demo", { identity_pool = pool }))
must(crm.domains:pause(TIRED, { reason = "Too many letters went to spam" }))
for _, letter in pairs(enrol({ "Teak", "Upas", "Viburnum" })) do
  if letter.from == pool[2] then
    send(letter)
  end
end
enrol({ "Willow", "Xylosma", "Yew" })
