use neutron_sdk::{
    Code,
    brokers::{Outcall, OutcallReply},
    store::{self, List, Source},
};

use crate::{shop::*, *};

fn refusal(tool: &str, arguments: Value) -> Code {
    testing::call(&testing::agent(), tool, arguments).unwrap_err().code
}

#[test]
fn a_refusal_leaves_no_record_index_id_or_history() {
    start();
    let before = (testing::contents(), summaries());
    assert_eq!(
        refusal("order", json!({"customer": 1, "texts": ["Tea", "Milk", ""]})),
        Code::Refused
    );
    assert_eq!((testing::contents(), summaries()), before);
    assert_eq!(store::next_id::<Order>(), Ok(1));
}

#[test]
fn a_record_cannot_belong_to_one_that_is_not_there() {
    start();
    assert_eq!(refusal("order", json!({"customer": 2, "texts": ["Tea"]})), Code::NotFound);
    order(1, vec!["Tea".into()]).unwrap();
    let moved = store::change(&1, |order: &mut Order| {
        order.customer = 2;
        Ok(())
    });
    assert_eq!(moved.err().unwrap().message, "there is no customer 2");
}

#[test]
fn an_inner_transaction_falls_alone_or_with_the_outer() {
    start();
    let place = |texts: &[&str]| {
        store::transaction(|| order(1, texts.iter().map(|it| it.to_string()).collect()))
    };
    let texts = || Vec::from_iter(store::all::<Order>().into_iter().map(|it| it.text));
    store::transaction(|| place(&["Tea"]).and(place(&["Milk", ""]).or(Ok(())))).unwrap();
    assert_eq!(texts(), ["Tea"]);
    let before = testing::contents();
    store::transaction(|| place(&["Rye"]).and(place(&[""]))).unwrap_err();
    assert_eq!(testing::contents(), before);
}

#[test]
fn indexes_and_counts_follow_their_records() {
    start();
    call("join", json!({"name": "Grace"}));
    call("order", json!({"customer": 2, "texts": ["Tea", "Milk", "Rye"]}));
    call("pay", json!({"id": 2}));
    call("rename", json!({"id": 1, "name": "Al"}));
    let ids = |list: List<Order>| Vec::from_iter(list.ids());
    assert_eq!([true, false].map(|it| ids(Order::by_is_paid(&it))), [vec![2], vec![1, 3]]);
    assert_eq!([1, 2].map(|it| ids(Order::by_customer(&it))), [vec![], vec![1, 2, 3]]);
    assert_eq!(store::count("letters"), 7);

    assert_eq!(refusal("leave", json!({"id": 2})), Code::Conflict);
    Order::by_customer(&2).remove_all();
    [1, 2].into_iter().for_each(|id| _ = call("leave", json!({"id": id})));
    assert_eq!(testing::contents(), [].into());
}

#[test]
fn a_full_table_takes_changes_and_no_id_is_given_twice() {
    start();
    let join = || call("join", json!({"name": "Grace"}))["id"].take();
    assert_eq!([join(), join()], [2, 3]);
    assert_eq!(refusal("join", json!({"name": "More"})), Code::LimitReached);
    call("rename", json!({"id": 3, "name": "Alan"}));
    testing::undo_all(&testing::agent());
    assert_eq!(join(), 4);
}

#[test]
fn a_page_ends_when_it_has_shown_read_or_examined_enough() {
    start();
    let has_next_after = |more: usize| {
        order(1, vec!["a".into(); more]).unwrap();
        Source::List(Order::by_customer(&1)).page(None, None, |_| None::<()>).next.is_some()
    };
    assert_eq!([2000, 1].map(has_next_after), [false, true]);

    // The first record is of so many bytes, and what is shown of each of so many.
    let has_next = |stored: usize, shown: Option<usize>| {
        let name = "a".repeat(stored - r#"{"id":1,"name":""}"#.len());
        [(1, name), (2, String::new())]
            .into_iter()
            .for_each(|(id, name)| store::put(&Customer { id, name }));
        Source::<Customer>::All
            .page(None, None, |_| shown.map(|bytes| "a".repeat(bytes - 2)))
            .next
            .is_some()
    };
    assert_eq!([350_000, 350_001].map(|bytes| has_next(100, Some(bytes))), [false, true]);
    assert_eq!([4 << 20, (4 << 20) + 1].map(|bytes| has_next(bytes, None)), [false, true]);
}

#[test]
fn a_tool_that_awaits_a_broker_is_recorded_and_undone() {
    start();
    testing::set_kernel(|request: Outcall| match request.path.as_str() {
        "grace" => Ok(OutcallReply::new(200, "Grace")),
        _ => Err(Code::Busy.because("later")),
    });
    assert_eq!(refusal("look_up", json!({"path": "alan"})), Code::Busy);
    assert_eq!(call("look_up", json!({"path": "grace"})), json!({"id": 2, "name": "Grace"}));
    assert_eq!(testing::undo(row(3), false)[0].summary, "Created the customer “Grace”.");
    assert_eq!(store::len::<Customer>(), 1);
}

#[test]
#[should_panic(expected = "an undoable tool writes only to tables")]
fn an_undoable_tool_that_writes_raw_memory_is_stopped() {
    start();
    call("scribble", json!({}));
}

#[test]
fn an_unguarded_tool_is_named_and_never_undone() {
    start();
    assert_eq!(testing::unguarded_tools(), ["scribble_openly"]);
    call("scribble_openly", json!({}));
    assert_eq!(
        testing::undo(row(2), false)[0].obstacle.as_deref(),
        Some("The app cannot undo this.")
    );
    assert_eq!(store::len::<Customer>(), 2);
}
