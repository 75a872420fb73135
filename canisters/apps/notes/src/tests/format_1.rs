use neutron_sdk::memory::{self, StableBTreeMap, StableCell, Stored};

use super::*;

#[test]
fn notes_of_format_1_open_whole_and_no_id_is_given_again() {
    let old = |id: u64, title: &str, body: &str| json!({"id": id, "title": title, "body": body, "created_at_ms": 1, "updated_at_ms": 2});
    let with = |mut note: Value, more: Value| {
        note.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        note
    };
    let mut notes = StableBTreeMap::init(memory::open(0));
    (1..=250_u64).for_each(|id| _ = notes.insert(id, Stored(old(id, "Milk", &format!("Oat{id}")))));
    notes.insert(
        251,
        Stored(with(old(251, "Own", ""), json!({"edits": 4, "author": "owner:owner"}))),
    );
    notes.insert(252, Stored(with(old(252, "Encrypted note", ""), json!({"encrypted": true}))));
    let head = json!({"revision": 3, "key": "a".repeat(64), "title": "VElUTEU="});
    StableBTreeMap::init(memory::open(2)).insert(252_u64, Stored(head));
    StableBTreeMap::init(memory::open(3)).insert(252_u64, "Zmlyc3Q=".to_owned());
    StableCell::new(memory::open(1), 300_u64);
    testing::set_format_before(1);
    crate::start_for_test();

    for id in 1..=250 {
        let expected = with(old(id, "Milk", &format!("Oat{id}")), json!({"revision": 1}));
        assert_eq!(call("notes_get", json!({"id": id})), expected);
    }
    assert_eq!(call("notes_search", json!({"query": "oat250"}))["matches"][0]["id"], 250);
    assert_eq!(call("notes_search", json!({"query": "encrypted"}))["matches"], json!([]));
    assert_eq!(
        call("notes_sealed_get", json!({"id": 252})),
        json!({
            "stamp": {"id": 252, "revision": 3, "created_at_ms": 1, "updated_at_ms": 2},
            "ciphertext": ciphertext("a", "Zmlyc3Q="),
        })
    );
    assert_eq!(call("notes_sealed_with", json!({"key": "a".repeat(64)})), json!({"ids": [252]}));

    assert_eq!(refusal("notes_update", json!({"id": 7, "body": "Rye"})), Code::Conflict);
    let informed = json!({"id": 7, "body": "Rye", "expected_revision": 1});
    assert_eq!(call("notes_update", informed)["revision"], 2);
    assert_eq!(call("notes_update", json!({"id": 251, "body": "Rye"}))["revision"], 6);
    assert_eq!(call("notes_create", json!({"title": "Next"}))["id"], 301);
}
