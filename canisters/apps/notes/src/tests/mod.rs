//! Notes, through the tools.

mod format_1;
mod undo;

use neutron_sdk::{
    CallerKind, Code, Refusal,
    testing::{self, set_now},
};
use serde_json::{Value, json};

use crate::note::Note;

fn try_call(tool: &str, arguments: Value) -> Result<Value, Refusal> {
    testing::call(&testing::caller(CallerKind::Owner, "owner", &[]), tool, arguments)
}

fn call(tool: &str, arguments: Value) -> Value {
    try_call(tool, arguments).unwrap()
}

fn refusal(tool: &str, arguments: Value) -> Code {
    try_call(tool, arguments).unwrap_err().code
}

fn ciphertext(key: &str, body: &str) -> Value {
    json!({"key": key.repeat(64), "title": "VElUTEU=", "body": body})
}

fn start_with_one_sealed() {
    crate::start_for_test();
    set_now(10);
    call("notes_sealed_create", json!({"ciphertext": ciphertext("a", "Zmlyc3Q=")}));
}

/// Changes note 1, and gives its revision and body.
fn update(kind: CallerKind, id: &str, mut change: Value) -> Result<Value, Code> {
    change["id"] = 1.into();
    let note = testing::call(&testing::caller(kind, id, &[]), "notes_update", change);
    note.map(|note| json!([note["revision"], note["body"]])).map_err(|refusal| refusal.code)
}

#[test]
fn only_whoever_has_seen_a_text_replaces_it() {
    crate::start_for_test();
    let agent = |change| update(CallerKind::Token, "3", change);
    call("notes_save", json!({"title": "", "body": "a"}));
    assert_eq!(agent(json!({"body": "b"})), Err(Code::Conflict));
    assert_eq!(agent(json!({"title": "b"})), Err(Code::Conflict));
    assert_eq!(agent(json!({"body": "b", "expected_revision": 1})), Ok(json!([2, "b"])));
    assert_eq!(agent(json!({"body": "c"})), Ok(json!([3, "c"])));
    assert_eq!(agent(json!({"body": "c"})), Ok(json!([3, "c"])));
    assert_eq!(update(CallerKind::Run, "token:3", json!({"body": "d"})), Ok(json!([4, "d"])));
    assert_eq!(agent(json!({"body": "e", "expected_revision": 3})), Err(Code::Conflict));

    let over =
        |revision| json!({"over": {"id": 1, "revision": revision}, "title": "", "body": "f"});
    assert_eq!(refusal("notes_save", over(3)), Code::Conflict);
    assert_eq!(call("notes_save", over(4))["revision"], 5);
    assert_eq!(agent(json!({"body": "g"})), Err(Code::Conflict));
}

#[test]
fn anyone_appends_and_gains_no_leave_to_replace_by_it() {
    crate::start_for_test();
    let agent = |change| update(CallerKind::Token, "3", change);
    call("notes_create", json!({"title": "List"}));
    assert_eq!(agent(json!({"append": "a"})), Ok(json!([2, "a"])));
    assert_eq!(agent(json!({"append": "b\n"})), Ok(json!([3, "a\nb\n"])));
    assert_eq!(agent(json!({"append": "c", "title": "", "body": ""})), Ok(json!([4, "a\nb\nc"])));
    assert_eq!(agent(json!({"body": "mine"})), Err(Code::Conflict));
    assert_eq!(refusal("notes_update", json!({"id": 1, "body": "mine"})), Code::Conflict);

    assert_eq!(agent(json!({"append": "é".repeat(49_995)})), Err(Code::InvalidArguments));
    assert_eq!(agent(json!({"append": "é".repeat(49_994)})).unwrap()[0], 5);
}

#[test]
fn the_plain_tools_see_only_that_a_note_is_encrypted_and_cannot_change_it() {
    start_with_one_sealed();
    let stored = call("notes_sealed_get", json!({"id": 1}));
    assert_eq!(stored["ciphertext"], ciphertext("a", "Zmlyc3Q="));
    assert_eq!(
        call("notes_get", json!({"id": 1})),
        json!({
            "id": 1, "revision": 1, "title": "Encrypted note", "body": "", "encrypted": true,
            "created_at_ms": 10, "updated_at_ms": 10,
        })
    );
    assert_eq!(
        call("notes_search", json!({}))["matches"],
        json!([{"id": 1, "title": "Encrypted note", "excerpt": "", "encrypted": true}])
    );
    for query in ["Zmlyc3Q", "note"] {
        assert_eq!(call("notes_search", json!({"query": query}))["matches"], json!([]));
    }

    assert_eq!(refusal("notes_update", json!({"id": 1, "body": "over"})), Code::Refused);
    assert_eq!(refusal("notes_delete", json!({"id": 1})), Code::Refused);
    assert_eq!(call("notes_sealed_get", json!({"id": 1})), stored);

    call("notes_sealed_delete", json!({"id": 1}));
    assert_eq!(refusal("notes_get", json!({"id": 1})), Code::NotFound);
    assert_eq!(refusal("notes_sealed_get", json!({"id": 1})), Code::NotFound);
}

#[test]
fn the_sealed_tools_leave_a_plain_note_alone() {
    start_with_one_sealed();
    let plain = call("notes_create", json!({"title": "Milk"}));
    assert_eq!(plain.get("encrypted"), None);
    let over = json!({"id": 2, "revision": 1, "ciphertext": ciphertext("a", ""), "edited": true});
    assert_eq!(refusal("notes_sealed_replace", over), Code::NotFound);
    assert_eq!(refusal("notes_sealed_delete", json!({"id": 2})), Code::NotFound);
    assert_eq!(call("notes_get", json!({"id": 2})), plain);
    assert_eq!(
        call("notes_sealed_titles", json!({"ids": [2, 1, 9]})),
        json!([{"id": 1, "key": "a".repeat(64), "title": "VElUTEU="}])
    );
}

#[test]
fn a_change_of_key_keeps_the_time_and_never_overwrites_an_edit() {
    start_with_one_sealed();
    let replace = |revision: u64, key, edited: bool| {
        let ciphertext = ciphertext(key, "bmV4dA==");
        let change =
            json!({"id": 1, "revision": revision, "ciphertext": ciphertext, "edited": edited});
        try_call("notes_sealed_replace", change).map_err(|refusal| refusal.code)
    };
    set_now(20);
    assert_eq!(replace(1, "a", true).unwrap()["updated_at_ms"], 20);
    set_now(30);
    assert_eq!(replace(1, "b", false), Err(Code::Conflict));
    assert_eq!(replace(2, "b", false).unwrap()["updated_at_ms"], 20);
}

#[test]
fn the_notes_of_one_key_are_found_a_page_at_a_time() {
    start_with_one_sealed();
    for key in ["b"].into_iter().chain(["a"; 1000]) {
        call("notes_sealed_create", json!({"ciphertext": ciphertext(key, "")}));
    }
    let page = |cursor| call("notes_sealed_with", json!({"key": "a".repeat(64), "cursor": cursor}));
    let ids = Vec::from_iter([1].into_iter().chain(3..=1001));
    assert_eq!(page(None), json!({"ids": ids, "next": 1002}));
    assert_eq!(page(Some(1002)), json!({"ids": [1002]}));
}

#[test]
fn the_longest_note_fits_when_encrypted_and_no_longer_one() {
    crate::start_for_test();
    let of = |length: usize| json!({"ciphertext": ciphertext("a", &"A".repeat(length))});
    call("notes_sealed_create", of(266_704));
    assert_eq!(refusal("notes_sealed_create", of(266_705)), Code::InvalidArguments);
}

#[test]
fn texts_reach_their_limits_and_no_further() {
    crate::start_for_test();
    for (tool, mut arguments, field, most) in [
        ("notes_create", json!({}), "title", 200),
        ("notes_create", json!({"title": "a"}), "body", 50_000),
        ("notes_search", json!({}), "query", 200),
    ] {
        arguments[field] = "é".repeat(most).into();
        call(tool, arguments.clone());
        arguments[field] = "é".repeat(most + 1).into();
        assert_eq!(refusal(tool, arguments), Code::InvalidArguments, "{field}");
    }
}

#[test]
fn a_page_and_the_store_reach_their_limits_and_no_further() {
    crate::start_for_test();
    let add = |count| {
        for _ in 0..count {
            Note::default().create().unwrap();
        }
    };
    let page = || {
        let page = call("notes_search", json!({}));
        (page["matches"].as_array().unwrap().len(), page.get("next").is_some())
    };
    add(20);
    assert_eq!(page(), (20, false));
    add(1);
    assert_eq!(page(), (20, true));
    let rest = call("notes_search", json!({"cursor": call("notes_search", json!({}))["next"]}));
    assert_eq!(rest, json!({"matches": [{"id": 1, "title": "", "excerpt": ""}]}));

    add(19_999 - 21);
    assert_eq!(call("notes_create", json!({"title": "Last"}))["id"], 20_000);
    assert_eq!(refusal("notes_create", json!({"title": "More"})), Code::LimitReached);
}

#[test]
fn every_word_must_start_one_of_the_notes_in_any_case_and_composition() {
    crate::start_for_test();
    call("notes_create", json!({"title": "Oslo", "body": "buy milk"}));
    call("notes_create", json!({"title": "Ärhus", "body": "first\nBuy MILK\nlast"}));
    let found = |query| call("notes_search", json!({"query": query}))["matches"].take();
    assert_eq!(
        found(" mil  a\u{308}RHUS "),
        json!([{"id": 2, "title": "Ärhus", "excerpt": "Buy MILK"}])
    );
    assert_eq!(found("ilk"), json!([]));
}
