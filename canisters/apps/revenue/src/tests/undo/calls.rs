//! Random calls of every tool with which a default token can write.

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

use super::*;
use crate::domain::{
    campaign::Campaign,
    claim::Claim,
    deal::Deal,
    fleet::{Identity, SendingDomain},
    import::Batch,
    mail::Unmatched,
    mailbox::Mailbox,
    money::{Budget, Cost},
    note::Note,
    person::Person,
    touch::{Thread, Touch},
};

pub const PROTECTIVE: [&str; 5] = [
    "campaigns.pause",
    "domains.pause",
    "fleet.mailbox_pause",
    "suppressions.add",
    "suppressions.import",
];
pub const SPARE_SENDER: &str = "sam@spare.example";
pub const PAUSED_MAILBOX: &str = "kim@mail.example";

/// One of the records that `fits`, or null.
fn any<T: Record>(rng: &mut StdRng, fits: impl Fn(&Value) -> bool) -> Value {
    let all = Vec::from_iter(store::all::<T>().iter().map(|it| json!(it)).filter(fits));
    all.choose(rng).cloned().unwrap_or_default()
}

fn id<T: Record>(rng: &mut StdRng) -> Value {
    any::<T>(rng, |_| true)["id"].take()
}

/// No reply is an opt-out and no bounce is hard, since those leave a suppression.
pub fn random_call(rng: &mut StdRng) -> (&'static str, Value) {
    let person = any::<Person>(rng, |_| true);
    let stopped = any::<Person>(rng, |it| it["stopped"].is_object());
    let [open, draft, given_up] =
        [&["draft", "queued", "held"][..], &["draft"], &["rejected", "withdrawn"]].map(
            |statuses| {
                any::<Letter>(rng, |it| statuses.contains(&text(&it["status"])))["id"].take()
            },
        );
    let reply = any::<Touch>(rng, |it| it["direction"] == "inbound")["id"].take();
    let (note, thread) = (id::<Note>(rng), id::<Thread>(rng));
    let batch = id::<Batch>(rng);
    let archived = any::<Campaign>(rng, |it| it["status"] == "archived")["id"].take();
    let (campaign, claim, cost) = (id::<Campaign>(rng), id::<Claim>(rng), id::<Cost>(rng));
    let (deal, mail, budget) =
        (id::<Deal>(rng), id::<Unmatched>(rng), any::<Budget>(rng, |_| true));
    let domain = any::<SendingDomain>(rng, |_| true)["domain"].take();
    let mailbox = any::<Mailbox>(rng, |it| it["address"] != PAUSED_MAILBOX)["address"].take();
    let identity = any::<Identity>(rng, |_| true)["address"].take();

    let mut one = |options: &[&'static str]| *options.choose(rng).unwrap();
    let (way, words) = (one(&["inbound", "outbound"]), one(&["Hm.", AWAY, "What does it cost?"]));
    let (label, state) =
        (one(&["INTERESTED", "NOT_NOW", "OUT_OF_OFFICE"]), one(&["CONTACTED", "QUALIFIED", "WON"]));
    let (stage, fleet) = (one(&["MEETING", "WON", "LOST"]), one(&["north", "south"]));
    let (n, fresh) = (rng.random_range(0..30), format!("w{}", rng.random::<u32>()));
    let rows = String::from_iter(
        (n..n + 3).map(|n| format!("p{n}@d{}.test,P,Firm {},IE,{fresh}\n", n % 5, n % 4)),
    );
    let step = |body: &str| json!({"subject": "S", "body_text": body, "claim_ids": Vec::from_iter(claim.as_u64().filter(|_| n < 10))});
    let steps = [step(&fresh), step("Still there?")];
    let (someone, theirs) = (&person["id"], &person["campaign"]);
    let listed = format!("p{n}@d{}.test", n % 5);
    let calls = [
        (2, "campaigns.create", json!({"name": fresh})),
        (1, "campaigns.update", json!({"id": campaign, "name": fresh, "locale": "da"})),
        (1, "campaigns.setup_put", json!({"id": campaign, "postal_address": fresh})),
        (2, "campaigns.sequence_put", json!({"id": campaign, "steps": steps[..=n % 2]})),
        (1, "campaigns.pause", json!({"id": "c"})),
        (1, "campaigns.archive", json!({"id": campaign})),
        (3, "campaigns.unarchive", json!({"id": archived})),
        (2, "campaigns.delete", json!({"id": campaign})),
        (3, "campaigns.enrol", json!({"id": theirs, "person_ids": [someone]})),
        (
            4,
            "people_import",
            json!({"campaign": campaign, "csv": format!("email,first name,company,country,city\n{rows}"), "update": n % 2 == 0}),
        ),
        (1, "people.import_delete", json!({"batch": batch})),
        (2, "people.verify", json!({"campaign": theirs, "person_ids": [someone]})),
        (1, "people_resolve_email", json!({"person_id": someone})),
        (1, "people.state", json!({"id": someone, "to": state, "reason": fresh})),
        (1, "people.consent", json!({"id": someone, "basis": "opt_in", "evidence": fresh})),
        (1, "people.update", json!({"id": someone, "company": fresh, "fields": {"city": fleet}})),
        (1, "people.update", json!({"id": someone, "email": format!("{fresh}@lead.example")})),
        (1, "people.refer", json!({"id": someone, "email": format!("{fresh}@lead.example")})),
        (2, "people.note_add", json!({"id": someone, "text": fresh})),
        (1, "people.note_update", json!({"id": note, "text": fresh})),
        (1, "people.note_delete", json!({"id": note})),
        (
            1,
            "people.snooze",
            json!({"id": someone, "until": if n < 20 { "2027-02-01" } else { "" }}),
        ),
        (1, "inbox.close", json!({"id": thread, "reopen": n < 10})),
        (1, "inbox.draft_update", json!({"id": open, "send_at": "2027-02-01"})),
        (2, "people.restart", json!({"id": stopped["id"]})),
        (
            2,
            "people.touch",
            json!({"id": someone, "channel": "email", "direction": way, "body_text": words}),
        ),
        (1, "people.bounce", json!({"id": person["id"], "hard": false})),
        (1, "inbox.touch_label", json!({"id": reply, "label": label})),
        (1, "inbox.receive", json!({"from": person["email"], "body_text": words})),
        (1, "inbox.receive", json!({"from": format!("{fresh}@else.example"), "body_text": words})),
        (1, "inbox.assign", json!({"id": mail, "person_id": someone})),
        (
            2,
            "inbox.draft_create",
            json!({"person_id": someone, "subject": "A", "body_text": fresh}),
        ),
        (1, "inbox.draft_update", json!({"id": open, "body_text": fresh})),
        (1, "inbox.draft_update_many", json!({"letters": [{"id": open, "subject": fresh}]})),
        (1, "inbox.draft_delete", json!({"id": draft})),
        (2, "sends.reject", json!({"id": open})),
        (2, "sends.retry", json!({"id": given_up})),
        (1, "suppressions.add", json!({"value": listed})),
        (1, "suppressions.import", json!({"csv": format!("{listed}\n{fresh}.example")})),
        (1, "deals.advance", json!({"id": deal, "state": stage})),
        (1, "deals.update", json!({"id": deal, "value_cents": n, "currency": "EUR"})),
        (1, "claims.create", json!({"claim": fresh, "proof_source": "A test"})),
        (1, "claims.update", json!({"id": claim, "claim": fresh})),
        (1, "claims.retire", json!({"id": claim})),
        (1, "claims.delete", json!({"id": claim})),
        (
            1,
            "budgets.put",
            json!({"scope_id": campaign, "monthly_cap_cents": n, "currency": "EUR"}),
        ),
        (1, "budgets.delete", json!({"scope_kind": "campaign", "scope_id": budget["scope_id"]})),
        (
            1,
            "costs.record",
            json!({"vendor": fleet, "campaign": campaign, "cents": n, "currency": "EUR"}),
        ),
        (
            1,
            "costs.update",
            json!({"id": cost, "vendor": fresh, "cents": n, "clear_campaign": n < 15}),
        ),
        (1, "costs.delete", json!({"id": cost})),
        (2, "domains.add", json!({"domain": format!("{fresh}.test"), "fleet": fleet})),
        (1, "domains.update", json!({"domain": domain, "heat": 70 + n, "fleet": fleet})),
        (1, "domains.pause", json!({"domain": "mail.example", "reason": fresh})),
        (2, "domains.recheck", json!({"domain": domain, "dkim_selector": fresh})),
        (2, "domains.delete", json!({"domain": domain})),
        (
            1,
            "fleet.mailbox_put",
            json!({"address": format!("m{}@{}", n % 2, text(&domain)), "warm": n < 15}),
        ),
        (1, "fleet.mailbox_pause", json!({"address": PAUSED_MAILBOX, "reason": fresh})),
        (1, "fleet.mailbox_delete", json!({"address": mailbox})),
        (1, "fleet.fleets_put", json!({"fleets": {"north": fresh, "south": "South"}})),
        (1, "identities.update", json!({"address": identity, "signature": fresh})),
        (1, "identities.update", json!({"address": SPARE_SENDER, "active": false})),
        (1, "identities.delete", json!({"address": SPARE_SENDER})),
    ];
    let (_, tool, arguments) = calls.choose_weighted(rng, |call| call.0).unwrap().clone();
    (tool, arguments)
}
