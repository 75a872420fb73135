use neutron_sdk::{store, testing::Filter};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

fn random_call(rng: &mut StdRng) -> (&'static str, Value) {
    let id = rng.random_range(1..=store::last_number("note") + 1);
    let revision = store::get::<Note>(&id).map(|note| note.revision);
    let [title, body] = [(); 2].map(|()| ["Milk", "oat milk", "Rye", "語"].choose(rng));
    match rng.random_range(0..6) {
        0 | 1 => ("notes_create", json!({"title": title, "body": body})),
        2 => ("notes_update", json!({"id": id, "title": title, "expected_revision": revision})),
        3 => ("notes_update", json!({"id": id, "body": body})),
        4 => ("notes_update", json!({"id": id, "append": body})),
        _ => ("notes_delete", json!({"id": id})),
    }
}

/// Says for each of the agent's calls whether it went back.
fn play(persons_share: f64) -> Vec<bool> {
    let play = move |seed| {
        start_with_one_sealed();
        (0..5).for_each(|_| _ = call("notes_create", json!({"title": "Mine", "body": "Oat"})));
        let mut rng = StdRng::seed_from_u64(seed);
        testing::check_undo(250, || (rng.random_bool(persons_share), random_call(&mut rng)))
    };
    // A thread of its own gives each seed empty stable memory.
    let entries = (0..4).flat_map(|seed| std::thread::spawn(move || play(seed)).join().unwrap());
    entries.map(|entry| entry.is_undone).collect()
}

fn undo_last() -> bool {
    let filter = Filter { row: Some(testing::last_row()), ..Filter::default() };
    testing::undo(filter, false)[0].is_undone
}

#[test]
fn every_write_is_guarded() {
    crate::start_for_test();
    assert_eq!(testing::unguarded_tools(), [""; 0]);
}

#[test]
fn all_that_an_agent_does_goes_back() {
    assert!(!play(0.0).contains(&false));
}

#[test]
fn undoing_an_agent_loses_nothing_that_a_person_wrote() {
    let outcomes = play(0.3);
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn an_undone_edit_cannot_be_written_over_blindly() {
    crate::start_for_test();
    let agent = |change| update(CallerKind::Token, "3", change);
    call("notes_create", json!({"title": "Milk", "body": "Oat"}));
    agent(json!({"body": "Rye", "expected_revision": 1})).unwrap();
    assert!(undo_last());
    assert_eq!(agent(json!({"body": "Rye"})), Err(Code::Conflict));
    assert_eq!(agent(json!({"body": "Rye", "expected_revision": 2})), Err(Code::Conflict));
    assert_eq!(agent(json!({"append": "Rye"})), Ok(json!([4, "Oat\nRye"])));

    call("notes_delete", json!({"id": 1}));
    assert_eq!(testing::activity(Filter::default())[0].summary, "Deleted the note “Milk”.");
}

#[test]
fn an_encrypted_note_comes_back_but_never_under_a_key_that_it_has_left() {
    start_with_one_sealed();
    let stored = || call("notes_sealed_get", json!({"id": 1}));
    let replace = |key, body| {
        let (revision, ciphertext) = (&stored()["stamp"]["revision"], ciphertext(key, body));
        let change =
            json!({"id": 1, "revision": revision, "ciphertext": ciphertext, "edited": true});
        call("notes_sealed_replace", change);
    };
    replace("a", "c2Vjb25k");
    assert!(undo_last());
    call("notes_sealed_delete", json!({"id": 1}));
    assert!(undo_last());
    assert_eq!(stored()["ciphertext"], ciphertext("a", "Zmlyc3Q="));

    replace("a", "c2Vjb25k");
    replace("b", "dGhpcmQ=");
    let history = testing::activity(Filter::default());
    assert!(!history.is_empty() && history.iter().all(|entry| entry.changes.is_empty()));
    assert!(testing::undo(Filter::default(), false).iter().all(|entry| entry.obstacle.is_some()));
    assert_eq!(stored()["ciphertext"], ciphertext("b", "dGhpcmQ="));
}

#[test]
fn a_request_to_delete_names_its_note_and_is_refused_until_there_is_one() {
    crate::start_for_test();
    let preview = || testing::preview("notes_delete", &json!({"id": 1}));
    assert_eq!(preview().unwrap_err().code, Code::NotFound);
    call("notes_create", json!({"title": "Milk"}));
    assert_eq!(preview().unwrap().subject.as_deref(), Some("Milk"));
}
