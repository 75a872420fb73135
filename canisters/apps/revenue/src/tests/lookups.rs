use std::{
    cell::RefCell,
    pin::pin,
    task::{Context, Poll, Waker},
};

use revenue_formats::dns::{Answer, RecordType, Resolver};

use super::*;
use crate::dns::{self, Failure, cache::PEOPLE_AT_ONCE};

struct Double<F>(F, RefCell<Vec<String>>);

impl<F: Fn(&str) -> Result<Value, Failure>> Resolver for Double<F> {
    type Failure = Failure;

    async fn ask(&self, name: &str, _: RecordType) -> Result<Answer, Failure> {
        self.1.borrow_mut().push(name.into());
        Answer::read(200, self.0(name)?.to_string().as_bytes()).map_err(Failure::Unanswered)
    }
}

/// One run of the job. Gives the names that it asked about.
fn run(answer: impl Fn(&str) -> Result<Value, Failure>) -> Vec<String> {
    let double = Double(answer, RefCell::default());
    let ended = pin!(dns::work(&double)).poll(&mut Context::from_waker(Waker::noop()));
    assert!(matches!(ended, Poll::Ready(_)));
    double.1.take()
}

fn record(kind: RecordType, data: &str) -> Result<Value, Failure> {
    Ok(json!({"Status": 0, "Answer": [{"type": kind as u16, "data": data}]}))
}

fn has_mx(_: &str) -> Result<Value, Failure> {
    record(RecordType::Mx, "10 mx.test.")
}

fn is_absent(_: &str) -> Result<Value, Failure> {
    Ok(json!({"Status": 3}))
}

fn fails(_: &str) -> Result<Value, Failure> {
    Ok(json!({"Status": 2}))
}

fn wait(time: u64) {
    testing::set_now(now() + time);
}

/// Imports and checks them. Gives the last pass.
fn checked(addresses: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let rows: String =
        addresses.into_iter().map(|it| format!("{},Ann,Acme,IE\n", it.as_ref())).collect();
    import("c", &format!("email,first name,company,country\n{rows}"));
    let mut passes = std::iter::repeat_with(|| ok("people.verify", json!({"campaign": "c"})));
    passes.find(|pass| pass["remaining"] == 0).unwrap()
}

fn check_again(person: &Value) -> Value {
    ok("people.verify", json!({"campaign": "c", "person_ids": [person]}))["checked"][0].take()
}

fn verdicts() -> Value {
    ok("campaigns.overview", json!({"id": "c"}))["verdicts"].take()
}

fn backlog() -> Value {
    ok("people.verify", json!({"campaign": "c"}))["lookups"].take()
}

#[test]
fn a_domain_without_mail_holds_its_letters_until_it_is_mended_and_checked_again() {
    start();
    let pass = checked(["ann@gone.test", "bob@gone.test", "noreply@gone.test"]);
    assert_eq!(pass["lookups"], json!({"waiting": 1, "failed": 0}));
    let [ann, bob] = [0, 1].map(|at| &pass["checked"][at]["person_id"]);
    ok("campaigns.enrol", json!({"id": "c"}));
    let letter = letters_to(ann)[0]["id"].take();
    wired("sends.approve", json!({"id": letter}));

    assert_eq!(run(is_absent), ["gone.test"]);
    assert_eq!(verdicts(), json!({"INVALID": 3}));
    assert_eq!(standing(&letter), "address_unverified");
    assert_eq!(ok("people.get", json!({"id": ann}))["dns_fault"], "no_such_domain");
    assert_eq!(check_again(ann)["dns"], "gone.test does not exist");
    assert!(run(has_mx).is_empty());

    ok("people.bounce", json!({"id": bob}));
    wait(DAY);
    assert_eq!(check_again(ann)["verdict"], "INVALID");
    assert_eq!(run(has_mx), ["gone.test"]);
    // The bounce and the unread mailbox still count, and the approval does not return.
    assert_eq!(verdicts(), json!({"INVALID": 2, "PROBABLE": 1}));
    assert_eq!(standing(&letter), "queued");
}

#[test]
fn a_domain_is_asked_for_as_dns_spells_it_and_once_a_week() {
    start();
    checked(["a@Bücher.test", "b@xn--bcher-kva.test", "c@www.shop.test", "d@lead.example"]);
    assert_eq!(run(has_mx), ["www.shop.test", "xn--bcher-kva.test"]);
    let resolve = || ok("people_resolve_email", json!({"name": "E Eh", "domain": "bücher.test"}));
    wait(7 * DAY - 1);
    assert!(resolve()["method"].as_str().unwrap().starts_with("syntax and DNS"));
    assert!(run(has_mx).is_empty());
    wait(1);
    assert_eq!(resolve()["verdict"], "UNKNOWN");
    assert_eq!(run(|_| record(RecordType::Mx, "0 .")), ["xn--bcher-kva.test"]);
    assert_eq!(resolve()["verdict"], "INVALID");
    assert_eq!(verdicts(), json!({"INVALID": 2, "PROBABLE": 2}));
}

#[test]
fn a_failed_lookup_changes_no_verdict_and_is_tried_four_times() {
    start();
    let person = checked(["ann@shaky.test"])["checked"][0]["person_id"].take();
    assert_eq!(run(fails).len(), 1);
    for delay in [MINUTE, 30 * MINUTE, 720 * MINUTE] {
        wait(delay - 1);
        assert!(run(fails).is_empty());
        wait(1);
        assert_eq!(run(fails).len(), 1);
    }
    let cause = "looking up shaky.test proved nothing: the domain's name servers failed";
    assert_eq!(backlog(), json!({"waiting": 0, "failed": 1, "problems": [cause]}));
    assert_eq!(verdicts(), json!({"PROBABLE": 1}));

    assert_eq!(check_again(&person)["dns"], cause);
    assert!(run(has_mx).is_empty());
    wait(MINUTE);
    assert_eq!(run(has_mx).len(), 1);
    assert_eq!(backlog(), Value::Null);
}

#[test]
fn a_resolver_that_is_down_busy_or_barred_is_left_alone_and_the_queue_is_kept() {
    start();
    checked((0..5).map(|number| format!("ann@{number}.test")));
    assert_eq!(run(|_| Err(Failure::Busy)).len(), 1);
    for _ in 0..5 {
        assert_eq!(run(|_| Err(Failure::Barred("it is off"))), ["0.test"]);
    }
    assert_eq!(run(|_| Err(Failure::Unanswered("no reply".into()))).len(), 3);
    assert!(run(has_mx).is_empty());
    wait(MINUTE);
    assert_eq!(run(has_mx).len(), 5);
    assert_eq!([backlog(), verdicts()], [Value::Null, json!({"PROBABLE": 5})]);
}

#[test]
fn one_lookup_corrects_a_crowd_over_several_runs() {
    start();
    checked((0..=PEOPLE_AT_ONCE).map(|number| format!("p{number}@gone.test")));
    assert_eq!(run(is_absent).len(), 1);
    assert_eq!(verdicts(), json!({"INVALID": PEOPLE_AT_ONCE, "PROBABLE": 1}));
    assert!(run(is_absent).is_empty());
    assert_eq!([backlog(), verdicts()], [Value::Null, json!({"INVALID": PEOPLE_AT_ONCE + 1})]);
}

#[test]
fn a_recheck_grades_each_record_alone_and_keeps_the_names_that_it_was_given() {
    start();
    ok("domains.add", json!({"domain": "firm.test"}));
    let recheck = |selector: &str| json!({"domain": "firm.test", "dkim_selector": selector});
    refused(&agent(), "domains.recheck", recheck("a b"), Code::InvalidArguments, "not a DNS name");
    let mut whole_names = recheck("S1._domainkey.firm.test.");
    whole_names["return_path"] = "bounce.firm.test".into();
    assert_eq!(ok("domains.recheck", whole_names)["dns"], json!({"pending": true, "last": null}));

    let answer = |name: &str| match name {
        "bounce.firm.test" => record(RecordType::Txt, "\"v=spf1 -all\""),
        "_dmarc.firm.test" => fails(name),
        _ => is_absent(name),
    };
    assert_eq!(run(|_| Err(Failure::Busy)).len(), 1);
    let names = ["bounce.firm.test", "s1._domainkey.firm.test", "_dmarc.firm.test"];
    assert_eq!(run(answer), names);
    let fleet = ok("fleet.get", json!({}));
    let domain = &fleet["domains"][0];
    let grades = ["spf", "dkim", "dmarc"].map(|it| &domain["dns"]["last"][it]["status"]);
    assert_eq!(grades, ["ok", "missing", "unknown"]);
    assert_eq!(json!([domain["dns"]["pending"], domain["state"]]), json!([false, "warming"]));
    let lines = fleet["attention"].as_array().unwrap().iter().filter_map(Value::as_str);
    assert_eq!(
        lines.filter(|line| line.contains("record")).collect::<Vec<_>>(),
        [
            "The DKIM record at s1._domainkey.firm.test is missing",
            "The DMARC record at _dmarc.firm.test could not be looked up: the domain's name servers failed",
        ]
    );

    ok("domains.recheck", json!({"domain": "firm.test"}));
    assert_eq!(run(answer), names);
}

#[test]
fn replies_are_warned_of_until_their_mx_is_the_providers() {
    start();
    provider::connect("c");
    let unheard = || ok("sends.outbox", json!({}))["unheard"].get(0).cloned().unwrap_or_default();
    assert!(text(&unheard()).contains("firm.test may not arrive"));
    let answer = |name: &str| match name {
        "firm.test" => has_mx(name),
        "in.firm.test" => record(RecordType::Mx, "10 inbound-smtp.eu-west-1.amazonaws.com."),
        _ => is_absent(name),
    };
    ok("domains.recheck", json!({"domain": "firm.test"}));
    run(answer);
    assert!(text(&unheard()).contains("cannot arrive: they go to firm.test"), "{}", unheard());
    wired("domains.update", json!({"domain": "firm.test", "reply_to": "hi@in.firm.test"}));
    run(answer);
    assert_eq!(unheard(), Value::Null);
}
