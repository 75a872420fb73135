//! Letters that leave from a mailbox, with the test in the relay's place.

mod findings;
mod handover;
mod pace;
mod random;

use std::cell::Cell;

use neutron_sdk::{HOUR, Millis};

use super::{provider::*, *};

pub const MAILBOX: &str = "sam@firm.test";

fn relay() -> Caller {
    testing::caller(CallerKind::Token, "relay", &[Scope::Read, Scope::Write, Scope::Wire])
}

/// The campaign `c` sends from these mailboxes, at their usual pace.
fn start_with(mailboxes: &[&str]) {
    start();
    play_the_kernel();
    for address in mailboxes {
        wired("fleet.mailbox_connect", json!({"address": address, "display_name": "Sam"}));
    }
    wired("campaigns.setup_put", json!({"id": "c", "identity_pool": mailboxes}));
    wired("domains.update", json!({"domain": "firm.test", "daily_cap": 2000}));
    run_task();
}

/// The same, with no cap and no gap in the way.
pub fn start_unhindered(mailboxes: &[&str]) {
    start_with(mailboxes);
    for address in mailboxes {
        let pace = json!({"address": address, "warm": true, "daily_cap": 2000, "gap_seconds": 0});
        wired("fleet.mailbox_put", pace);
    }
}

/// Gives their id and their first letter's.
pub fn approved(name: &str) -> (Value, Value) {
    let (person, letter) = enrolled(&format!("{name}@lead.test"));
    wired("sends.approve", json!({"id": letter}));
    (person, letter)
}

/// Enrols `p0@lead.test` and so on, and approves their letters.
pub fn approve_for(people: usize) {
    let rows = String::from_iter((0..people).map(|n| format!("p{n}@lead.test,P,Acme,IE\n")));
    import("c", &format!("email,first name,company,country\n{rows}"));
    let ids = Vec::from_iter((1..=people).map(|n| 10_000_000 + n));
    for some in ids.chunks(10) {
        ok("people.verify", json!({"campaign": "c", "person_ids": some}));
    }
    wired("campaigns.enrol", json!({"id": "c", "person_ids": ids}));
    approve_the_queue();
}

pub fn approve_the_queue() {
    let queued = all("sends.list", json!({"status": "queued"}), "sends");
    let read = |it: &Value| json!({"id": it["id"], "revision": it["revision"]});
    wired("sends.approve_many", json!({"ids": Vec::from_iter(queued.iter().map(read))}));
}

fn fresh() -> u64 {
    thread_local!(static LAST: Cell<u64> = const { Cell::new(0) });
    LAST.replace(LAST.get() + 1)
}

#[track_caller]
fn relayed(tool: &str, arguments: Value) -> Value {
    testing::call(&relay(), &format!("crm.relay.{tool}"), arguments).unwrap()
}

/// The parcel, or null.
fn take(mailbox: &str, ticket: &str) -> Value {
    let rewound_at_ms = relayed("orders", json!({}))["rewound_at_ms"].take();
    let take = json!({"ticket": ticket, "rewound_at_ms": rewound_at_ms});
    relayed("sync", json!({"address": mailbox, "take": take}))["letter"].take()
}

fn settle(mailbox: &str, ticket: &str, outcome: Value) {
    let attempts = json!([{"ticket": ticket, "outcome": outcome}]);
    relayed("sync", json!({"address": mailbox, "attempts": attempts}));
}

/// Sends all that may leave now, and gives the parcels.
pub fn deliver(mailbox: &str) -> Vec<Value> {
    let one = || {
        let (ticket, is_promised) = (format!("t{}", fresh()), has_letter(mailbox));
        let parcel = Some(take(mailbox, &ticket)).filter(Value::is_object)?;
        assert!(is_promised, "the relay would not have asked");
        settle(mailbox, &ticket, json!({"sent": parcel["message_id"]}));
        Some(parcel)
    };
    std::iter::from_fn(one).collect()
}

fn has_letter(mailbox: &str) -> bool {
    relayed("orders", json!({}))["mailboxes"][mailbox]["has_letter"] == true
}

fn find(message_id: &str, at_ms: Millis, what: Value) {
    let found = json!({"message_id": message_id, "at_ms": at_ms, "what": what});
    relayed("sync", json!({"address": MAILBOX, "found": found}));
}

fn reply_to(parcel: &Value, from: &str, words: &str) -> Value {
    let headers = json!({"in-reply-to": format!("<{}>", text(&parcel["message_id"]))});
    json!({"reply": {"from": from, "subject": "Re: Hello", "text": words, "headers": headers}})
}

pub fn answer(parcel: &Value, words: &str) {
    find(&format!("{}@lead.test", fresh()), now(), reply_to(parcel, text(&parcel["to"]), words));
}

pub fn bounce(parcel: &Value, kind: &str) {
    let failure = json!({"kind": kind, "cause": "550 No."});
    let bounce =
        json!({"of": [parcel["message_id"]], "recipient": parcel["to"], "failure": failure});
    find(&format!("{}@daemon.test", fresh()), now(), json!({"bounce": bounce}));
}

pub fn message(parcel: &Value) -> mail_parser::Message<'_> {
    mail_parser::MessageParser::new().parse(text(&parcel["message"])).unwrap()
}

pub fn after(time: Millis) {
    testing::set_now(now() + time);
    testing::run_jobs();
}

fn mailbox() -> Value {
    let mailboxes = all("fleet.mailboxes", json!({}), "mailboxes");
    mailboxes.into_iter().find(|it| it["address"] == MAILBOX).unwrap()
}

#[test]
fn an_agent_can_use_none_of_the_relays_tools() {
    start_with(&[MAILBOX]);
    refused(&agent(), "relay.orders", json!({}), Code::MissingScope, "relay");
    refused(&agent(), "relay.known", json!({"prefixes": []}), Code::MissingScope, "relay");
    let mut tools = testing::descriptors();
    tools.retain(|it| it.name.starts_with("crm.relay.") || it.name.ends_with("connect"));
    let outline = tools.iter().map(|it| {
        let marks = &it.annotations;
        (it.name.trim_start_matches("crm."), marks.needs_person(), marks.polled)
    });
    let mut outline = Vec::from_iter(outline);
    outline.sort_unstable();
    let expected = [
        ("fleet.mailbox_connect", true, false),
        ("fleet.mailbox_disconnect", true, false),
        ("relay.heard", true, false),
        ("relay.known", false, true),
        ("relay.orders", false, true),
        ("relay.sync", true, false),
    ];
    assert_eq!(outline, expected);
}
