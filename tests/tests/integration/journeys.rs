//! The Revenue Engine's journeys: an agent over MCP, and an owner for the steps that need `wire`.

use neutron_protocol::identity::Bearer;
use neutron_tests::{
    cli::{Dev, json_of, neutron},
    draft::Draft,
    instance::Instance,
    mcp::{rpc, send},
};
use serde_json::{Value, json};

use crate::{HOUR, SCRIPTS};

const LEADS: &str = "First Name;Last Name;Email;Company;Country\r\n\
    Ann;Ash;ann@acme.example;Acme;Ireland\r\n\
    Bob;Bay;bob@acme.example;Acme;IE\r\n\
    Cy;Cox;cy@corp.example;Corp;IE\r\n\
    Di;Dee;di@dansk.example;Dansk;Denmark\r\n\
    ;;info@empty.example;Emporium;IE\r\n\
    No;Reply;no-reply@robot.example;Robot;IE\r\n\
    Flo;Fox;flo@gone.example;Gone;IE\r\n\
    Broken;Row;nothing;Nowhere;IE\r\n";
const SENDER: &str = "sales@mail.example";

struct Team {
    instance: Instance,
    bearer: Bearer,
}

impl Team {
    #[track_caller]
    fn tool(&self, name: &str, arguments: Value) -> Value {
        let mut result = self.instance.mcp_call(&self.bearer, name, arguments);
        assert!(result["structuredContent"].is_object(), "{name}: {result}");
        result["structuredContent"].take()
    }

    #[track_caller]
    fn agent(&self, route: &str, body: Value) -> Value {
        self.tool("admin_request", request(route, body))
    }

    /// The agent is refused, and the owner does it.
    #[track_caller]
    fn person(&self, tool: &str, arguments: Value) -> Value {
        let tool = format!("crm.{tool}");
        let tried = self.instance.mcp_call(&self.bearer, &tool, arguments.clone());
        assert_eq!(tried["_meta"]["neutron/code"], "needs_wire", "{tool}: {tried}");
        self.instance.run(&tool, arguments)
    }

    fn reply(&self, person: &Value, text: &str) -> Value {
        let turn = json!({"channel": "email", "direction": "inbound", "body_text": text});
        self.agent(&format!("POST /people/{person}/touches"), turn)
    }
}

fn request(route: &str, body: Value) -> Value {
    let (method, path) = route.split_once(' ').unwrap();
    json!({"method": method, "path": format!("/api/admin/crm{path}"), "body": body})
}

#[test]
fn an_agent_does_the_clerical_work_and_a_person_sends() {
    let instance = Instance::start();
    instance.install(&Draft::revenue());
    let team = Team { bearer: instance.token("agent", SCRIPTS), instance };
    let campaign = || json!({"campaign": "spring"});

    // 2 and 3: domains, mailboxes and an identity.
    team.agent("POST /domains", json!({"domain": "mail.example", "fleet": "main"}));
    team.agent("PUT /fleet/mailboxes", json!({"address": SENDER, "warm": true}));
    team.agent("PUT /fleet/mailboxes", json!({"address": "spare@mail.example"}));
    team.agent("PATCH /domains/mail.example", json!({"heat": 90}));
    team.person("identities.create", json!({"address": SENDER, "display_name": "Sales"}));

    // 4: claims.
    let claim = team
        .agent("POST /claims", json!({"claim": "It is quick.", "proof_source": "A trial"}))["id"]
        .take();
    team.agent("POST /claims", json!({"claim": "It is free.", "proof_source": "None yet"}));
    assert_eq!(team.tool("claims_list", json!({})), json!({"claims": []}));
    team.person("claims.approve", json!({"id": claim, "review_by": "2999-01-01"}));
    let citable = json!({"id": claim, "claim": "It is quick.", "proof_source": "A trial", "review_by": "2999-01-01"});
    assert_eq!(team.tool("claims_list", json!({"locale": "en"})), json!({"claims": [citable]}));

    // 5 and 6: a campaign, its budget and its people.
    team.agent("POST /campaigns", json!({"name": "Spring"}));
    team.agent(
        "PUT /budgets",
        json!({"scope_id": "spring", "monthly_cap_cents": 10_000, "currency": "EUR"}),
    );
    let mut file = json!({"campaign": "spring", "filename": "leads.csv", "csv": LEADS});
    let preview = team.tool("people_import", file.clone());
    assert_eq!([&preview["accepted"], &preview["skipped"][0]["line"]], [7, 9]);
    file["dry_run"] = false.into();
    assert_eq!(team.tool("people_import", file)["batch"], 1);
    let people = team.agent("GET /people?campaign=spring", json!({}))["people"].take();
    let [ann, bob, cy, di, flo] = [0, 1, 2, 3, 6].map(|at| &people[at]["id"]);

    // 7: verifying.
    let mut pass = team.tool("campaign_verify_press", campaign());
    assert!(pass["method"].take().as_str().unwrap().starts_with("syntax only"));
    let verdicts = json!({"INVALID": 1, "PROBABLE": 6});
    assert_eq!(
        pass,
        json!({"before": {"UNKNOWN": 7}, "checked": 7, "after": verdicts, "method": null})
    );

    // 8 and 9: the sequence, activating and enrolling.
    let steps = json!([
        {"subject": "For {{company}}", "body_text": "Hi {{first_name}}, it is quick.", "claim_ids": [claim]},
        {"subject": "Again", "body_text": "Still there?", "offset_days": 1},
    ]);
    team.agent("PUT /campaigns/spring/sequence", json!({"steps": steps}));
    team.agent("PUT /campaigns/spring/setup", json!({"postal_address": "1 Road"}));
    assert_eq!(
        team.agent("GET /campaigns/spring/setup", json!({}))["blockers"].as_array().unwrap().len(),
        1
    );
    team.person("campaigns.setup_put", json!({"id": "spring", "identity_pool": [SENDER]}));
    team.person("campaigns.activate", json!({"id": "spring"}));
    assert_eq!(
        team.agent("POST /campaigns/spring/enrol", json!({}))["letters"],
        json!({"held": 2, "queued": 4})
    );

    // 10: the queue, and sending by hand.
    let held = |id, to, sentence| json!({"count": 1, "letters": [{"id": id, "to": to, "sentence": sentence}]});
    let queue = json!({"queued": 4, "held": {
        "consent_missing": held(4, "di@dansk.example", "DK needs prior consent, and none is recorded."),
        "missing_field": held(5, "info@empty.example", "Nothing fills first_name: supply it or a fallback, or edit the letter."),
    }});
    assert_eq!(team.tool("held_queue", campaign()), queue);
    team.agent(
        &format!("POST /people/{di}/consent"),
        json!({"basis": "opt_in", "evidence": "A form"}),
    );
    let queued = team.agent("GET /sends?status=queued", json!({}))["sends"].take();
    let read: Vec<_> = queued
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!({"id": it["id"], "revision": it["revision"]}))
        .collect();
    assert_eq!(read.len(), 5);
    team.person("sends.approve_many", json!({"ids": read}));
    let mail = team.agent("GET /sends/1/message", json!({}))["message"].take();
    for part in
        ["<ann@acme.example>", "Subject: For Acme", "Hi Ann, it is quick.", "1 Road", "unsubscribe"]
    {
        assert!(mail.as_str().unwrap().contains(part), "{mail}");
    }
    for letter in &read {
        team.person("sends.mark_sent", json!({"id": letter["id"]}));
    }

    // 11: replies, a bounce and a correction.
    team.agent(&format!("POST /people/{flo}/bounce"), json!({}));
    team.reply(bob, "Hello,\nHow much does it cost?\nWe have two sites.");
    let doubtful = team.reply(ann, "Hm.")["touch_id"].take();
    let thread = |id, touch, person, line| json!({"count": 1, "threads": [{"id": id, "touch": touch, "person": person, "company": "Acme", "first_line": line}]});
    let digest = json!({"unanswered": {
        "QUESTION": thread(bob, json!(7), "Bob Bay", "How much does it cost?"),
        "TO_TRIAGE": thread(ann, doubtful.clone(), "Ann Ash", "Hm."),
    }});
    assert_eq!(team.tool("inbox_digest", json!({})), digest);
    let corrected = team.tool("reply_correct", json!({"touch": doubtful, "label": "INTERESTED"}));
    let moved = json!([{"what": "state", "from": "CONTACTED", "to": "QUALIFIED"}, {"what": "deal", "to": "QUALIFIED"}]);
    assert_eq!(corrected["moved"], moved);

    // 12: answering, and suppressing.
    let draft = team
        .agent("POST /inbox/drafts", json!({"person_id": bob, "body_text": "Very little."}))["id"]
        .take();
    team.person("inbox.draft_send", json!({"id": draft}));
    team.person("sends.mark_sent", json!({"id": draft}));
    assert_eq!(team.tool("inbox_digest", campaign())["unanswered"].as_object().unwrap().len(), 1);
    let suppress = |note| {
        team.tool("suppression_propose", json!({"value": "@Dansk.example", "note": note}))["suppression"].take()
    };
    let entry = suppress("A customer");
    assert_eq!(
        [&entry["value"], &entry["scope_kind"], &entry["by"]],
        ["dansk.example", "domain", "agent"]
    );
    assert_eq!(suppress("Another note"), entry);

    // 13: a deal.
    let deal =
        team.tool("deal_advance", json!({"deal": ann, "value_cents": 500_000}))["deal"].take();
    assert_eq!([&deal["state"], &deal["currency"]], ["MEETING", "EUR"]);
    let backwards = team.instance.mcp_call(
        &team.bearer,
        "deal_advance",
        json!({"deal": ann, "state": "QUALIFIED"}),
    );
    assert!(backwards["content"][0]["text"].as_str().unwrap().contains("backwards"), "{backwards}");

    // A day on, and after an upgrade, the next write makes the follow-ups.
    team.instance.pass(25 * HOUR);
    team.instance.install(&Draft::revenue().version(201));
    team.agent(
        "POST /costs",
        json!({"vendor": "data", "campaign": "spring", "cents": 2500, "currency": "EUR"}),
    );
    team.agent("POST /costs", json!({"vendor": "mail", "cents": 700, "currency": "USD"}));
    assert_eq!(team.agent("GET /sends?status=queued", json!({}))["sends"][0]["person_id"], *cy);

    // 14 and 15: how it is all going.
    let budget = json!({"monthly_cap_cents": 10_000, "currency": "EUR"});
    let status = json!({
        "campaign": "spring",
        "status": "active",
        "prospects": {"FOUND": 1, "ENROLLED": 1, "CONTACTED": 3, "QUALIFIED": 1},
        "people": {"INVALID": 2, "PROBABLE": 5},
        "held": {"missing_field": 1, "suppressed": 1},
        "letters": team.tool("crm.campaigns.overview", json!({"id": "spring"}))["letters"],
        "sent": 6,
        "replies": {"INTERESTED": 1, "QUESTION": 1},
        "spend": {"spent_cents": {"EUR": 2500}, "budget": budget},
        "deals": {"MEETING": 1},
    });
    assert_eq!(team.tool("campaign_status", campaign()), status);
    assert_eq!(
        team.tool("campaign_status", json!({"campaign": "spring", "since": "2999-01-01"}))["replies"],
        json!({})
    );
    let health = json!({
        "fleets": [{"id": "main", "name": "main", "mailboxes": 2, "warm": 1}],
        "domains": [{"domain": "mail.example", "state": "active", "placement": null, "heat": 90, "daily_cap": 30}],
        "attention": ["mail.example has had no placement test"],
    });
    assert_eq!(team.tool("fleet_health", json!({})), health);
    let costs = team.tool("costs_report", json!({}));
    assert_eq!(costs["vendors"], json!({"data": {"EUR": 2500}, "mail": {"USD": 700}}));
    assert_eq!(costs["totals"], json!({"EUR": 2500, "USD": 700}));
    assert_eq!(costs["budgets"][0]["monthly_cap_cents"], 10_000);
    assert_eq!(
        costs["campaigns"],
        json!({"spring": {"spent_cents": {"EUR": 2500}, "left_cents": {"EUR": 7500}}})
    );
    let script = "return #require('_lib').all('/api/admin/crm/people', 'people', {limit = 2})";
    assert_eq!(team.tool("run", json!({"script": script}))["result"], 7);
}

#[test]
fn the_demo_shows_a_newcomer_each_state_and_is_filled_once() {
    crate::keep_clear_of_midnight();
    let folder = tempfile::tempdir().unwrap();
    let start = || Dev::start_with(folder.path(), &["--demo"]);
    let call = |tool, with: Value| {
        json_of(&mut neutron(folder.path(), &["call", tool, &with.to_string()]))
    };
    let keys =
        |counts: &Value| counts.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    let dev = start();
    let demo = call("crm.campaigns.overview", json!({"id": "demo"}));
    assert_eq!(keys(&demo["prospects"]), "CONTACTED ENROLLED FOUND QUALIFIED REPLIED WON");
    assert_eq!(keys(&demo["letters"]), "approved draft held queued rejected sent");
    assert_eq!(
        keys(&demo["held"]),
        "address_unverified claim_not_citable consent_missing missing_field suppressed"
    );
    assert_eq!(keys(&call("held_queue", json!({}))["delayed"]), "daily_cap domain_paused");
    assert_eq!(
        keys(&demo["replies"]),
        "INTERESTED NOT_INTERESTED NOT_NOW OUT_OF_OFFICE QUESTION REFERRAL TO_TRIAGE UNSUBSCRIBE"
    );
    assert_eq!(keys(&demo["deals"]), "LOST PROPOSAL QUALIFIED WON");
    let person = |q| call("crm.people.list", json!({"q": q}))["people"][0].take();
    assert_eq!(person("Bremen")["fields"]["city"], "Bremen");
    assert_eq!(person("fay")["snooze"]["reason"], "Ask again next quarter");
    assert_eq!(person("warehouse")["referred_by"], person("gus")["id"]);
    let notes = call("crm.people.notes", json!({"id": person("ben")["id"]}));
    assert_eq!(notes["notes"].as_array().unwrap().len(), 1);
    let first_step = call("crm.campaigns.results", json!({"id": "demo"}))["steps"][0].take();
    for wording in ["a", "b"] {
        assert!(first_step["wordings"][wording]["replied"].as_u64() > Some(0), "{first_step}");
    }
    let board = call("work_status", json!({"project": "demo"}));

    let minted = json_of(&mut neutron(
        folder.path(),
        &["token", "mint", "all", "--scopes", "read,write,scripts,wire,approvals"],
    ));
    let bearer = Bearer::presented(minted["token"].as_str().unwrap());
    let listing = send(dev.gateway().post_mcp(&bearer).json(&rpc("tools/list", json!({})))).json;
    assert_eq!(listing["result"]["tools"].as_array().unwrap().len(), 28);
    let bytes = listing.to_string().len();
    assert!(bytes < 20_000, "{bytes}");

    drop(dev);
    let _dev = start();
    assert_eq!(call("crm.campaigns.overview", json!({"id": "demo"})), demo);
    assert_eq!(call("work_status", json!({"project": "demo"})), board);
}
