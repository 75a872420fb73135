//! The tools, called natively. No gate stands in front, so what holds here holds by any door.

mod consent;
mod corrections;
mod erasure;
mod estate;
mod fields;
mod imports;
mod letters;
mod limits;
mod lookups;
mod migration;
mod model;
mod previews;
mod provider;
mod relay;
mod replies;
mod results;
mod rewinds;
mod sending;
mod sequences;
mod time;
mod undo;
mod unreviewed;

use neutron_sdk::{
    Caller, CallerKind, Code, DAY, MINUTE, Refusal, Scope, now,
    testing::{self, agent},
};
use serde_json::{Value, json};

/// Monday 4 January 2027, at noon in UTC.
const START: u64 = 1_799_064_000_000;
const SENDER: &str = "sales@mail.example";
const AWAY: &str = "Automatic reply: I am out of the office, with limited access to email.";

fn owner() -> Caller {
    testing::caller(CallerKind::Owner, "owner", &[Scope::Read, Scope::Write, Scope::Wire])
}

/// Any refusal must leave the store as it was.
#[track_caller]
fn call(caller: &Caller, tool: &str, arguments: Value) -> Result<Value, Refusal> {
    let name = if tool.contains('.') { format!("crm.{tool}") } else { tool.to_owned() };
    let before = testing::image();
    let result = testing::call(caller, &name, arguments);
    // A screen shows these as they are. Only a malformed call is answered in the API's names.
    if let Err(Refusal { code, message }) = &result {
        let typed = message.split("Nothing fills").next().unwrap();
        let is_snake_case = typed.split('_').skip(1).any(|it| it.starts_with(char::is_lowercase));
        assert!(*code == Code::InvalidArguments || !is_snake_case, "{message}");
    }
    // Reading the contents is slow, and most refusals change no byte.
    if result.is_err() && testing::image() != before {
        let left = testing::contents();
        testing::put_back(&before);
        assert!(left == testing::contents(), "{tool} wrote, then refused: {result:?}");
    }
    result
}

#[track_caller]
fn ok(tool: &str, arguments: Value) -> Value {
    call(&agent(), tool, arguments).unwrap()
}

#[track_caller]
fn wired(tool: &str, arguments: Value) -> Value {
    call(&owner(), tool, arguments).unwrap()
}

#[track_caller]
fn refused(caller: &Caller, tool: &str, arguments: Value, code: Code, words: &str) {
    let refusal = call(caller, tool, arguments).unwrap_err();
    assert!(refusal.code == code && refusal.message.contains(words), "{refusal}");
}

fn all(tool: &str, mut arguments: Value, key: &str) -> Vec<Value> {
    let mut items = Vec::new();
    loop {
        let mut page = ok(tool, arguments.clone());
        items.append(page[key].as_array_mut().unwrap());
        match page["next"].take() {
            Value::Null => return items,
            next => arguments["cursor"] = next,
        }
    }
}

/// The app, with an identity and the active campaign `c`.
fn start() {
    testing::set_now(START);
    crate::start_for_test();
    wired("identities.create", json!({"address": SENDER, "display_name": "Sales"}));
    activate("c");
}

fn activate(id: &str) {
    ok("campaigns.create", json!({"name": id}));
    let steps = json!([
        {"subject": "For {{company}}", "body_text": "Hi {{first_name}}"},
        {"subject": "Again", "body_text": "Still there?"},
    ]);
    ok("campaigns.sequence_put", json!({"id": id, "steps": steps}));
    wired(
        "campaigns.setup_put",
        json!({"id": id, "postal_address": "1 Road", "identity_pool": [SENDER]}),
    );
    wired("campaigns.activate", json!({"id": id}));
}

fn waive_review(id: &str) {
    wired(
        "campaigns.setup_put",
        json!({"id": id, "review_policy": "none", "confirm_no_human_review": true}),
    );
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn import(campaign: &str, csv: &str) -> Value {
    ok("people_import", json!({"campaign": campaign, "csv": csv}));
    ok("people_import", json!({"campaign": campaign, "csv": csv, "dry_run": false}))
}

/// Imports, checks and enrols in `c` one person, by their address or by their name at a sample
/// domain. Gives their id and their first letter's.
fn enrolled(who: &str) -> (Value, Value) {
    let (name, domain) = who.split_once('@').unwrap_or((who, "lead.example"));
    import("c", &format!("email,first name,company,country\n{name}@{domain},{name},Acme,IE"));
    let person = ok("people.list", json!({"campaign": "c", "q": format!("{name}@{domain}")}));
    let person = person["people"][0]["id"].clone();
    ok("people.verify", json!({"campaign": "c", "person_ids": [person]}));
    wired("campaigns.enrol", json!({"id": "c", "person_ids": [person]}));
    let letter = letters_to(&person)[0]["id"].take();
    (person, letter)
}

fn contacted(name: &str) -> Value {
    let (person, letter) = enrolled(name);
    send(&letter);
    person
}

fn send(letter: &Value) {
    wired("sends.approve", json!({"id": letter}));
    wired("sends.mark_sent", json!({"id": letter}));
}

fn person(id: &Value) -> Value {
    ok("people.get", json!({"id": id}))
}

fn letters_to(person: &Value) -> Vec<Value> {
    all("sends.list", json!({}), "sends")
        .into_iter()
        .filter(|it| it["person_id"] == *person)
        .collect()
}

/// Its hold's reason, or else its status.
fn standing(letter: &Value) -> String {
    let letter = ok("inbox.draft_get", json!({"id": letter}));
    letter["hold"]["reason"].as_str().or(letter["status"].as_str()).unwrap().to_owned()
}

/// Moves the clock, and makes the write that lets the app notice.
fn pass(days: u64) {
    testing::set_now(now() + days * DAY);
    ok("people_resolve_email", json!({"email": SENDER}));
}
