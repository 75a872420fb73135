use neutron_protocol::time::DAY;
use neutron_sdk::{Caller, CallerKind, Person, Role, store};

use crate::{shop::*, *};

fn name() -> String {
    store::need::<Customer>(&1).unwrap().name
}

fn rename(caller: &Caller, name: &str) {
    testing::call(caller, "rename", json!({"id": 1, "name": name})).unwrap();
}

fn rival() -> Caller {
    testing::caller(CallerKind::Token, "rival", &[])
}

#[test]
fn activity_says_what_changed_from_what_to_what() {
    start();
    rename(&rival(), "Grace");
    rename(&rival(), "Grace");
    call("order", json!({"customer": 1, "texts": vec!["Tea"; 25]}));
    assert_eq!(
        summaries(),
        ["Created 25 orders.", "Changed the customer “Grace”.", "Created the customer “Ada”."]
    );
    let entry = testing::activity(row(2)).remove(0);
    assert_eq!(entry.actor, "token:rival");
    assert_eq!(
        json!(entry.changes[0].fields),
        json!([{"name": "name", "before": "Ada", "after": "Grace"}])
    );
}

#[test]
fn a_later_call_is_named_and_in_the_way_until_it_is_undone() {
    start();
    rename(&testing::agent(), "Grace");
    rename(&rival(), "Alan");
    let blocked = testing::undo(row(2), false).remove(0);
    assert_eq!(blocked.obstacle.unwrap(), "The customer “Alan” has been changed since.");
    let later =
        json!([{"row": 3, "actor": "token:rival", "summary": "Changed the customer “Alan”."}]);
    assert_eq!((json!(blocked.in_the_way), name()), (later, "Alan".into()));
    assert!([3, 2].into_iter().all(|it| testing::undo(row(it), false)[0].is_undone));
    assert_eq!(name(), "Ada");
}

#[test]
fn undo_leaves_no_order_without_its_customer() {
    start();
    call("order", json!({"customer": 1, "texts": ["Tea"]}));
    assert_eq!(
        testing::undo(row(1), false)[0].obstacle.as_deref(),
        Some("The customer “Ada” has orders now.")
    );
    testing::undo(row(2), false);
    let undoing = testing::last_row();
    call("leave", json!({"id": 1}));
    let obstacle = testing::undo(row(undoing), false).remove(0).obstacle;
    assert_eq!(obstacle.as_deref(), Some("The order “Tea” has lost its customer since."));
    assert_eq!(store::len::<Order>(), 0);
}

#[test]
fn a_trial_says_what_would_go_back_and_changes_nothing() {
    start();
    call("order", json!({"customer": 1, "texts": vec!["Tea"; 25]}));
    call("pay", json!({"id": 25}));
    let state = || (testing::contents(), json!(testing::activity(Filter::default())));
    let before = state();
    let tried = testing::undo(Filter::default(), true);
    assert!(tried.len() == 3 && tried.iter().all(|it| it.obstacle.is_none() && !it.is_undone));
    assert_eq!(state(), before);
    testing::undo_all(&testing::agent());
    assert_eq!(testing::contents(), [].into());
}

#[test]
fn an_undo_is_undone_and_what_it_took_back_can_go_back_again() {
    start();
    let without = testing::contents();
    call("order", json!({"customer": 1, "texts": vec!["Tea"; 25]}));
    let with = testing::contents();
    for (call, expected) in [(2, &without), (3, &with), (4, &without), (5, &with), (2, &without)] {
        assert_eq!(testing::undo(row(call), false)[0].obstacle, None, "row {call}");
        assert_eq!(&testing::contents(), expected, "row {call}");
        assert_eq!(testing::activity(row(2))[0].is_undone, *expected == without);
    }
}

#[test]
fn history_is_dropped_after_30_days_and_not_before() {
    testing::set_now(DAY);
    start();
    testing::set_now(31 * DAY);
    rename(&rival(), "Grace");
    assert_eq!(summaries().len(), 2);
    testing::set_now(31 * DAY + 1);
    rename(&rival(), "Alan");
    assert_eq!(summaries(), ["Changed the customer “Alan”.", "Changed the customer “Grace”."]);
}

#[test]
fn a_token_reads_only_its_own_calls_and_its_runs() {
    start();
    rename(&rival(), "Grace");
    rename(&Caller { kind: CallerKind::Run, id: rival().key(), ..rival() }, "Alan");
    let rows = |reader: Caller, filter| {
        Vec::from_iter(testing::activity_for(&reader, filter).iter().map(|it| it.row))
    };
    assert_eq!(rows(rival(), Filter::default()), [3, 2]);
    assert_eq!(rows(rival(), row(1)), [0; 0]);
    assert_eq!(rows(Caller { id: "a later one".into(), ..rival() }, Filter::default()), [0; 0]);
}

#[test]
fn whoever_is_forgotten_is_in_no_history_and_never_comes_back() {
    start();
    rename(&rival(), "Ada Lovelace");
    call("join", json!({"name": "Grace"}));
    call("erase", json!({"id": 1}));
    let shown = json!(testing::activity(Filter::default())).to_string();
    assert!(shown.contains("Grace") && !shown.contains("Ada"), "{shown}");
    let undone =
        testing::undo(Filter::default(), false).into_iter().map(|it| (it.row, it.is_undone));
    assert_eq!(Vec::from_iter(undone), [(3, true), (2, false), (1, false)]);
    assert_eq!(testing::contents(), [].into());
}

#[test]
fn a_share_of_history_follows_a_person_or_a_token_and_not_a_name() {
    start();
    let person = |id, name: &str| Caller {
        person: Some(Person { id, name: name.into(), role: Role::Member }),
        ..testing::caller(CallerKind::Person, name, &[])
    };
    let later_rival = Caller { id: "later".into(), ..rival() };
    let writers = [person(7, "Ann"), person(7, "Anna"), person(8, "Ann"), rival(), later_rival];
    (0..).zip(&writers).for_each(|(at, writer)| rename(writer, &format!("Ad{at}")));
    let shares = ["person:7", "person:8", "token:rival", "token:later"]
        .map(|payer| store::count(&format!("history/bytes/{payer}")));
    assert!(shares[1] > 0);
    assert_eq!(shares, [2, 1, 1, 1].map(|calls| calls * shares[1]));
    let undone =
        testing::undo(Filter { actor: Some(writers[1].actor()), ..Filter::default() }, true);
    assert_eq!(Vec::from_iter(undone.iter().map(|it| it.row)), [3, 2]);
}
