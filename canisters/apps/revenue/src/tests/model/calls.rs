//! Random calls of the tools.

use super::*;

/// One of the records, among those with one of `statuses` if any are given.
pub fn any(rng: &mut StdRng, records: &Records, statuses: &[&str]) -> Value {
    let fits = |it: &&Value| statuses.is_empty() || statuses.contains(&text(&it["status"]));
    let fitting = Vec::from_iter(records.values().filter(fits));
    fitting.choose(rng).map_or(json!({"id": 0, "to": "a@b.example"}), |it| (*it).clone())
}

/// Each step has words of its own, so a reader who gets some twice has had a letter twice.
fn edited(rng: &mut StdRng, steps: &[Value], fresh: &str) -> Vec<Value> {
    let (mut steps, at) = (steps.to_vec(), rng.random_range(0..steps.len()));
    let new = json!({"subject": "S", "body_text": fresh, "offset_days": rng.random_range(0..3)});
    match rng.random_range(0..5) {
        0 if steps.len() > 1 => _ = steps.remove(at),
        1 => steps.swap(0, at),
        2 => steps[at]["body_text"] = fresh.into(),
        3 => steps.insert(at, new),
        _ => steps.push(new),
    }
    steps.truncate(5);
    if rng.random_bool(0.5) {
        steps.iter_mut().for_each(|step| _ = step.as_object_mut().unwrap().remove("id"));
    }
    steps
}

pub fn random_call(rng: &mut StdRng, world: &World) -> (&'static str, Value) {
    let [person, touch, deal] =
        [&world.people, &world.touches, &world.deals].map(|it| any(rng, it, &[])["id"].take());
    let to = any(rng, &world.letters, &["approved"])["to"].take();
    let [letter, waiting, approved, given_up] =
        [&[][..], &["draft", "queued"], &["approved"], &["rejected", "failed", "withdrawn"]]
            .map(|statuses| any(rng, &world.letters, statuses)["id"].take());
    let mut one = |options: &[&'static str]| *options.choose(rng).unwrap();
    let (id, label, state, stage) = (one(&CAMPAIGNS), one(&LABELS), one(&SPINE), one(&DEAL));
    let (policy, sending) = (one(&["every_letter", "none"]), one(&["mail.example", "firm.test"]));
    let (basis, reply) = (one(&["opt_in", "legitimate_interest", "withdrawn"]), one(&REPLIES));
    let (country, sender) = (one(&["IE", "IE", "IE", "DE"]), one(&[SENDER, REAL_SENDER]));
    let (n, rarely) = (rng.random_range(0..40), rng.random_bool(0.25));
    let fresh = format!("Words {}", rng.random::<u32>());
    let steps = edited(rng, world.steps(id), &fresh);
    let row = |n| format!("p{n}@mail.d{}.test,P,Firm {},{country}\n", n % 5, n % 4);
    let csv =
        format!("email,first name,company,country\n{}", String::from_iter((n..n + 3).map(row)));
    let domain = json!(format!("d{}.test", n % 5));
    let window =
        json!({"days": ["mon", "tue", "wed", "thu", "fri"], "start": "08:00", "end": "17:00"});
    let either = |rare, usual| if rarely { rare } else { usual };
    let calls = [
        (6, "people_import", json!({"campaign": id, "csv": csv})),
        (6, "people.verify", json!({"campaign": id})),
        (8, "campaigns.enrol", json!({"id": id})),
        (24, "sends.approve", json!({"id": waiting})),
        (
            2,
            "sends.approve_many",
            json!({"ids": [{"id": waiting, "revision": 1}, {"id": letter, "revision": 2}]}),
        ),
        (2, "inbox.draft_send", json!({"id": letter})),
        (2, "sends.reject", json!({"id": letter})),
        (2, "sends.retry", json!({"id": given_up})),
        (3, "people.restart", json!({"id": person})),
        (3, "inbox.draft_create", json!({"person_id": person, "subject": "A", "body_text": fresh})),
        (2, "inbox.draft_update", json!({"id": approved, "body_text": fresh})),
        (1, "inbox.draft_delete", json!({"id": waiting})),
        (
            2,
            "people.touch",
            json!({"id": person, "channel": "email", "direction": "inbound", "body_text": reply}),
        ),
        (1, "people.touch", json!({"id": person, "channel": "phone", "direction": "outbound"})),
        (2, "inbox.touch_label", json!({"id": touch, "label": label})),
        (2, "people.state", json!({"id": person, "to": state, "reason": "By hand"})),
        (1, "people.consent", json!({"id": person, "basis": basis, "evidence": "A form"})),
        (1, "people.bounce", json!({"id": person, "hard": rarely})),
        (1, "people.erase", json!({"id": person})),
        (2, "people.import_delete", json!({"batch": n / 2})),
        (2, "deals.advance", json!({"id": deal, "state": stage})),
        (1, "suppressions.add", json!({"value": if rarely { &domain } else { &to }})),
        (3, "suppressions.lift", json!({"scope": "domain", "value": domain})),
        (5, "campaigns.sequence_put", json!({"id": id, "steps": steps})),
        (
            2,
            "campaigns.setup_put",
            json!({"id": id, "review_policy": policy, "confirm_no_human_review": true}),
        ),
        (1, "campaigns.setup_put", json!({"id": id, "send_window": window})),
        (1, "campaigns.setup_put", json!({"id": id, "clear": ["send_window", "budget"]})),
        (1, "budgets.put", json!({"scope_id": id, "monthly_cap_cents": n % 3, "currency": "EUR"})),
        (3, either("campaigns.pause", "campaigns.activate"), json!({"id": id})),
        (3, either("domains.pause", "domains.resume"), json!({"domain": sending})),
        (1, "domains.update", json!({"domain": sending, "daily_cap": n % 4 + 1})),
        (1, "identities.update", json!({"address": sender, "active": !rarely, "signature": fresh})),
    ];
    let (_, tool, arguments) = calls.choose_weighted(rng, |call| call.0).unwrap().clone();
    (tool, arguments)
}
