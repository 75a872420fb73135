//! Taking calls back.

mod calls;
mod random;
mod rules;

use std::collections::{BTreeMap, BTreeSet};

use neutron_sdk::{
    store::{self, Record},
    testing::Filter,
};

use super::{provider::*, *};
use crate::{
    dns::cache::MailDomain,
    domain::{import::Preview, letter::Letter, person::FieldNames, sequence::Sequence},
};

type Contents = BTreeMap<(u8, String), Value>;

/// The store, without the numbers and field names that only grow, the permits to import and the answers of DNS.
fn data() -> Contents {
    let mut all = testing::contents();
    all.retain(|(memory, key), _| {
        ![Preview::MEMORY, MailDomain::MEMORY, FieldNames::MEMORY].contains(memory)
            && !["previews/", "dns-due/", "lookups/"].iter().any(|it| key.starts_with(it))
    });
    for ((memory, _), record) in &mut all {
        match *memory {
            Letter::MEMORY => _ = record["revision"].take(),
            Sequence::MEMORY => _ = record["last_step_id"].take(),
            _ => {}
        }
    }
    all
}

#[track_caller]
fn assert_same(now: &Contents, wanted: &Contents) {
    let places = BTreeSet::from_iter(now.keys().chain(wanted.keys()));
    let differing = places.into_iter().filter(|it| now.get(it) != wanted.get(it));
    let line =
        |it| format!("{it:?} is {}\n  and not {}\n", json!(now.get(it)), json!(wanted.get(it)));
    let lines = String::from_iter(differing.take(8).map(line));
    assert!(lines.is_empty(), "{lines}");
}

/// Makes the agent's call, and gives its row.
#[track_caller]
fn row(tool: &str, arguments: Value) -> u64 {
    testing::set_now(now() + 1000);
    ok(tool, arguments);
    testing::last_row()
}

fn obstacle(row: u64) -> Option<String> {
    testing::set_now(now() + 1000);
    testing::undo(Filter { row: Some(row), ..Filter::default() }, false).remove(0).obstacle
}

#[track_caller]
fn undo(row: u64) {
    assert_eq!(obstacle(row), None);
}

#[track_caller]
fn undo_is_refused(row: u64, words: &str) {
    let (before, obstacle) = (testing::contents(), obstacle(row).expect("it went back"));
    assert!(obstacle.contains(words), "{obstacle}");
    assert_same(&testing::contents(), &before);
}

#[test]
fn every_write_is_undoable_or_protective_or_takes_a_person() {
    start();
    let mut writes = testing::descriptors();
    writes.retain(|it| !it.annotations.read_only && !it.annotations.needs_person());
    let of_kind = |kind: Value| {
        let tools = writes.iter().filter(|it| json!(it.annotations.undo) == kind);
        Vec::from_iter(tools.map(|it| it.name.trim_start_matches("crm.")))
    };
    assert_eq!(of_kind(Value::Null), [""; 0]);
    assert_eq!(of_kind("protective".into()), calls::PROTECTIVE);
}

#[test]
fn an_import_of_5000_rows_goes_back() {
    start();
    let before = data();
    let rows =
        String::from_iter((0..5000).map(|n| format!("p{n}@d{}.example,Firm {}\n", n % 7, n % 50)));
    assert_eq!(import("c", &format!("email,company\n{rows}"))["accepted"], 5000);
    undo(testing::last_row());
    assert_same(&data(), &before);
}
