//! Many calls at once, on canisters funded with 2 T cycles, in shuffled orders.

use std::collections::{BTreeMap, BTreeSet};

use localnet::Chaos;
use neutron_protocol::{
    Code, Digest,
    audit::{Outcome, Row},
    identity::Bearer,
};
use neutron_tests::{instance::Instance, mcp::tool_call};
use serde_json::{Value, json};

use crate::{HOUR, READ_WRITE};

const CALLS: usize = 200;

/// Sends one keyed `notes_create` for each number, all before any runs. `Err` is a refusal's code.
fn burst(instance: &Instance, bearers: &[Bearer], numbers: &[usize]) -> Vec<Result<Value, Code>> {
    let submit = |number: &usize| {
        let arguments = json!({"title": number.to_string(), "idempotency_key": number.to_string()});
        instance
            .submit_mcp(&bearers[number % bearers.len()], &tool_call("notes_create", arguments))
            .unwrap()
    };
    let messages: Vec<_> = numbers.iter().map(submit).collect();
    let read = |(status, mut body): (u16, Value)| {
        assert_eq!(status, 200, "{body}");
        match body["result"]["_meta"]["neutron/code"].as_str() {
            Some(code) => Err(code.parse().unwrap()),
            None => Ok(body["result"]["structuredContent"].take()),
        }
    };
    messages.into_iter().map(|message| read(instance.finish_mcp(message))).collect()
}

fn start(seed: u64, fault_rate: f64) -> (Instance, Vec<Bearer>) {
    println!("seed {seed}");
    let instance = Instance::start_with(Some(Chaos { seed, fault_rate }));
    let bearers =
        (0..4).map(|number| instance.token(&format!("agent{number}"), READ_WRITE)).collect();
    // A fault may have kept the last token from the proxy.
    (0..4).for_each(|_| instance.pass(HOUR / 60));
    (instance, bearers)
}

/// Each stored note's id by its title's number. No title may be there twice.
fn stored(instance: &Instance) -> BTreeMap<usize, Value> {
    let (mut notes, mut cursor) = (BTreeMap::new(), Value::Null);
    loop {
        let search =
            || instance.call(instance.owner, "notes_search", json!({"cursor": cursor})).ok();
        let mut page = std::iter::repeat_with(search).take(20).flatten().next().unwrap();
        for note in page["matches"].as_array().unwrap() {
            let number = note["title"].as_str().unwrap().parse().unwrap();
            assert_eq!(
                notes.insert(number, note["id"].clone()),
                None,
                "note {number} was written twice"
            );
        }
        cursor = page["next"].take();
        if cursor.is_null() {
            return notes;
        }
    }
}

fn outcomes_of(rows: &[Row], number: usize) -> Vec<Outcome> {
    let hash = Some(Digest::of(json!({"title": number.to_string()}).to_string()));
    rows.iter().filter(|row| row.subject.arguments_sha256 == hash).map(|row| row.outcome).collect()
}

#[test]
fn each_call_ends_in_a_result_or_busy_and_each_write_matches_its_row() {
    for seed in 1..=3 {
        let (instance, bearers) = start(seed, 0.0);
        let results = burst(&instance, &bearers, &Vec::from_iter(0..CALLS));
        let (notes, rows) = (stored(&instance), instance.rows_for("notes_create"));
        for (number, result) in results.into_iter().enumerate() {
            let written = outcomes_of(&rows, number).contains(&Outcome::Ok);
            match result {
                Ok(note) => assert!(written && notes[&number] == note["id"], "call {number}"),
                Err(code) => assert!(
                    code == Code::Busy && !written && !notes.contains_key(&number),
                    "call {number}: {code}"
                ),
            }
        }
        println!("{} results, {} busy", notes.len(), CALLS - notes.len());
        assert!(!notes.is_empty());
        assert_eq!(rows.iter().filter(|row| row.outcome != Outcome::Refused).count(), notes.len());
    }
}

#[test]
fn with_lost_messages_too_retrying_by_key_writes_each_note_exactly_once() {
    let (instance, bearers) = start(4, 0.1);
    let (mut waiting, mut answered, mut codes) =
        (Vec::from_iter(0..CALLS), BTreeMap::new(), BTreeSet::new());
    for _ in 0..100 {
        let results = burst(&instance, &bearers, &waiting);
        for (number, result) in std::mem::take(&mut waiting).into_iter().zip(results) {
            match result {
                Ok(note) => drop(answered.insert(number, note["id"].clone())),
                Err(code) => {
                    codes.insert(code);
                    waiting.push(number);
                }
            }
        }
    }
    assert_eq!((answered.len(), stored(&instance)), (CALLS, answered));
    assert!(codes.is_subset(&[Code::Busy, Code::OutcomeUnknown].into()), "{codes:?}");

    let rows = instance.rows_for("notes_create");
    for number in 0..CALLS {
        let outcomes = outcomes_of(&rows, number);
        let count = |outcome| outcomes.iter().filter(|actual| **actual == outcome).count();
        // The one write has a row that says `ok`, or else one that admits not knowing.
        assert!(
            count(Outcome::Ok) == 1 || (count(Outcome::Ok) == 0 && count(Outcome::Unknown) > 0),
            "{outcomes:?}"
        );
    }
    if std::env::var_os("POCKET_IC_BIN").is_none() {
        assert!(rows.iter().any(|row| row.outcome == Outcome::Replayed), "no reply was lost");
    }
}
