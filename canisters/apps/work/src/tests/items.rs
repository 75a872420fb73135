use super::*;

#[test]
fn only_the_first_claim_wins_and_a_run_claims_for_its_caller() {
    start();
    add(json!({"title": "a", "status": "ready"}));
    let agent = token("agent");
    let run = Caller { kind: CallerKind::Run, id: agent.key(), ..agent };
    let item = call(&run, "items.claim", json!({"id": 1})).unwrap();
    assert_eq!((&item["assignee"], &item["status"]), (&json!("agent"), &json!("in_progress")));
    let late = call(&token("rival"), "items.claim", json!({"id": 1})).unwrap_err();
    assert!(late.code == Code::Conflict && late.message.contains("agent already has"), "{late}");
    refused("items.claim", json!({"id": 1}), Code::Conflict, "one assignee");
}

#[test]
fn ready_offers_what_the_caller_can_claim() {
    start();
    ok("projects.create", json!({"name": "Other"}));
    for assignee in ["", "rival", "agent"] {
        add(json!({"title": "a", "status": "ready", "assignee": assignee}));
    }
    add(json!({"title": "a"}));
    ok("items.create", json!({"project_id": "other", "title": "a", "status": "ready"}));
    let ready = |arguments| ids(&pages("ready", arguments, "items").concat());
    assert_eq!(ready(json!({"project": "site"})), [1, 3]);
    assert_eq!(ready(json!({})), [1, 3, 5]);
    refused("ready", json!({"project": "nowhere"}), Code::NotFound, "nowhere");
}

#[test]
fn an_edit_needs_the_current_revision_and_changes_only_what_it_names() {
    start();
    add(json!({"title": "a", "description": "d", "assignee": "design"}));
    let edit = |revision: u64, title: &str| json!({"id": 1, "expected_revision": revision, "title": title});
    let item = ok("items.update", edit(1, "b"));
    assert_eq!([&item["title"], &item["description"], &item["assignee"]], ["b", "d", "design"]);
    refused("items.update", edit(1, "c"), Code::Conflict, "is at 2, not 1");
    let blind = json!({"id": 1, "title": "c"});
    refused("items.update", blind, Code::InvalidArguments, "expected_revision");

    ok("items.comment", json!({"id": 1, "body": "Seen"}));
    assert_eq!(ok("items.update", edit(2, " b "))["revision"], 2);
    for blank in [json!(null), json!("")] {
        let all = json!({"id": 1, "expected_revision": 2, "status": blank, "description": blank, "assignee": blank});
        assert_eq!(ok("items.update", all)["revision"], 2);
    }
    let item = ok("items.update", json!({"id": 1, "expected_revision": 2, "assignee": ""}));
    assert_eq!((&item["assignee"], &item["revision"]), (&Value::Null, &json!(3)));
}

#[test]
fn text_as_typed_is_stored_and_found_like_clean_text() {
    start();
    let item = add(json!({
        "title": "\u{FEFF} Cafe\u{301}\r\n menu ",
        "description": "\r\n  one\r\nTwo \r\n",
        "assignee": " design ",
    }));
    assert_eq!(
        [&item["title"], &item["description"], &item["assignee"]],
        ["Café menu", "  one\nTwo", "design"]
    );
    add(json!({"title": "Café"}));
    assert_eq!(listed(json!({"q": " two CAFE\u{301}"})), [1]);
    assert_eq!(listed(json!({"assignee": "design "})), [1]);
    assert_eq!(listed(json!({"assignee": ""})), [2]);
}

#[test]
fn bad_text_is_refused_by_its_field() {
    start();
    add(json!({"title": "a"}));
    for (field, text, cause) in [
        ("title", " ".to_owned(), "`title` must not be blank"),
        ("title", "a\u{1b}[2J".to_owned(), "`title` holds the control character U+001B"),
        ("title", "a".repeat(201), "`title`"),
        ("description", "a".repeat(10_001), "`description`"),
        ("assignee", "a".repeat(65), "`assignee`"),
        ("due", "2027-02-29".to_owned(), "`due` must be a day of the calendar"),
        ("due", "01/02/2027".to_owned(), "written as 2027-01-31"),
        ("due", "2027-01-31T23:00".to_owned(), "written as 2027-01-31"),
        ("status", "doing".to_owned(), "in_progress"),
    ] {
        let mut new = json!({"project_id": "site", "title": "a"});
        new[field] = text.clone().into();
        refused("items.create", new, Code::InvalidArguments, cause);
        let edit = json!({"id": 1, "expected_revision": 1, field: text});
        refused("items.update", edit, Code::InvalidArguments, cause);
    }
    for body in ["\n".to_owned(), "a".repeat(4001)] {
        refused("items.comment", json!({"id": 1, "body": body}), Code::InvalidArguments, "`body`");
    }
    for limit in [0, 1001] {
        refused("items.list", json!({"limit": limit}), Code::InvalidArguments, "`limit`");
    }
}

#[test]
fn a_search_goes_straight_to_its_match_and_a_filter_reads_a_bounded_amount() {
    start();
    (0..450).for_each(|_| _ = add(json!({"title": "hay", "description": "a".repeat(10_000)})));
    add(json!({"title": "needle", "assignee": "me"}));
    let found = |filters| {
        Vec::from_iter(pages("items.list", filters, "items").iter().map(|page| ids(page)))
    };
    assert_eq!(found(json!({"q": "need"})), [[451]]);
    assert_eq!(found(json!({"q": "eedle"})), [[0; 0]]);
    assert_eq!(found(json!({"assignee": "me"})), [vec![], vec![451]]);
}

#[test]
fn labels_and_due_days_are_set_found_and_cleared() {
    start();
    let labels = [" Bug ", "bug", "", "Cafe\u{301} menu"];
    let item = add(json!({"title": "a", "due": " 2028-02-29 ", "labels": labels}));
    assert_eq!(
        (&item["due"], &item["labels"]),
        (&json!("2028-02-29"), &json!(["Bug", "Café menu"]))
    );
    add(json!({"title": "bug", "due": "2028-03-01", "status": "ready"}));
    add(json!({"title": "b", "labels": ["bug"], "status": "ready"}));
    let card = &ok("projects.board", json!({"id": "site"}))["columns"][0]["items"][0];
    assert_eq!([&card["due"], &card["labels"]], [&item["due"], &item["labels"]]);

    assert_eq!(listed(json!({"label": "BUG"})), [1, 3]);
    assert_eq!(listed(json!({"label": "café"})), [0; 0]);
    assert_eq!(listed(json!({"label": "bug", "status": "ready"})), [3]);
    assert_eq!(listed(json!({"q": "café"})), [1]);
    assert_eq!(listed(json!({"q": "bug", "status": "ready"})), [2, 3]);
    assert_eq!(listed(json!({"q": "bug", "label": "bug"})), [1, 3]);
    assert_eq!(listed(json!({"due_by": "2028-02-29"})), [1]);
    assert_eq!(listed(json!({"due_by": "2029-01-01"})), [1, 2]);
    refused("items.list", json!({"due_by": "soon"}), Code::InvalidArguments, "`due_by`");

    let moved = ok("items.move", json!({"id": 1, "expected_revision": 1, "to_status": "done"}));
    assert_eq!([&moved["due"], &moved["labels"]], [&item["due"], &item["labels"]]);
    let cleared =
        ok("items.update", json!({"id": 1, "expected_revision": 2, "due": "", "labels": []}));
    assert_eq!([cleared.get("due"), cleared.get("labels")], [None; 2]);
    assert_eq!(listed(json!({"label": "bug"})), [3]);
}

#[test]
fn comments_are_bounded_and_the_longest_still_fit_in_results() {
    start();
    add(json!({"title": "a", "description": "𝔸".repeat(10_000)}));
    add(json!({"title": "b"}));
    ok("items.comment", json!({"id": 2, "body": "Elsewhere"}));
    let comment = json!({"id": 1, "body": "𝔸".repeat(4000)});
    (0..200).for_each(|_| _ = ok("items.comment", comment.clone()));
    refused("items.comment", comment, Code::LimitReached, "at most 200 comments");
    let whole = json!({"id": 1, "limit": 200});
    assert!(ok("items.get", whole.clone()).to_string().len() < 512 * 1024);
    assert_eq!(ids(&pages("items.get", whole, "comments").concat()), Vec::from_iter(1..=200));
}
