//! Editing and deleting what was made.

use super::*;

#[test]
fn a_comment_is_edited_by_its_author_or_an_owner_and_its_id_is_never_given_again() {
    start();
    add(json!({"title": "a"}));
    ["One", "Tow"].iter().for_each(|body| _ = ok("items.comment", json!({"id": 1, "body": body})));
    let edit = |body: &str| json!({"item_id": 1, "id": 2, "body": body});
    assert_eq!(ok("comments.update", edit("Tow ")).get("edited"), None);
    assert_eq!(
        call(&token("rival"), "comments.update", edit("No")).unwrap_err().code,
        Code::Refused
    );
    refused("comments.update", edit(" "), Code::InvalidArguments, "`body`");
    assert_eq!(ok("comments.update", edit("Two"))["edited"]["by"], "agent");
    let owners =
        call(&testing::caller(CallerKind::Owner, "ada", &[]), "comments.update", edit("2"))
            .unwrap();
    assert_eq!(
        [&owners["body"], &owners["created"]["by"], &owners["edited"]["by"]],
        ["2", "agent", "ada"]
    );

    assert_eq!(ok("comments.delete", json!({"item_id": 1, "id": 2})), owners);
    refused("comments.update", edit("Two"), Code::NotFound, "no comment 2 on item 1");
    ok("items.comment", json!({"id": 1, "body": "Undone"}));
    assert_eq!(undo(testing::last_row()), None);
    ok("items.comment", json!({"id": 1, "body": "Four"}));
    assert_eq!(ids(&pages("items.get", json!({"id": 1, "limit": 1}), "comments").concat()), [1, 4]);
    let item = ok("items.get", json!({"id": 1}));
    assert_eq!([&item["comment_count"], &item["revision"]], [2, 1]);
}

#[test]
fn a_plan_with_a_new_text_is_a_draft_again() {
    start();
    ok("projects.plan_add", json!({"id": "site", "title": "Relaunch", "summary": "In May"}));
    ok("plans.submit", json!({"id": 1, "expected_revision": 1}));
    let accepted = ok("plans.decide", json!({"id": 1, "expected_revision": 2, "accept": true}));
    let edit = |revision: u64, summary: &str| json!({"id": 1, "expected_revision": revision, "summary": summary});
    refused("plans.update", edit(2, "In June"), Code::Conflict, "is at 3");
    assert_eq!(ok("plans.update", edit(3, "In May ")), accepted);
    let plan = ok("plans.update", edit(3, "In June"));
    assert_eq!(
        [&plan["title"], &plan["summary"], &plan["status"]],
        ["Relaunch", "In June", "draft"]
    );
    assert_eq!(plan.get("decided"), None);

    refused("plans.delete", json!({"id": 1, "expected_revision": 3}), Code::Conflict, "is at 4");
    assert_eq!(ok("plans.delete", json!({"id": 1})), plan);
    assert_eq!(ok("projects.plan_add", json!({"id": "site", "title": "Next"}))["id"], 2);
    assert_eq!(ok("projects.list", json!({}))["projects"][0]["plan_count"], 1);
}

#[test]
fn an_item_changes_project_and_is_deleted_with_its_comments() {
    start();
    ok("projects.create", json!({"name": "Shop"}));
    let empty = testing::contents();
    add(json!({"title": "Menu", "labels": ["bug"]}));
    ok("items.comment", json!({"id": 1, "body": "Seen"}));
    let to = |project: &str| json!({"id": 1, "expected_revision": 1, "project_id": project});
    refused("items.update", to("nowhere"), Code::NotFound, "nowhere");
    let item = ok("items.update", to("shop"));
    assert_eq!(["site", "shop"].map(|id| listed(json!({"project_id": id}))), [vec![], vec![1]]);

    refused("items.delete", json!({"id": 1, "expected_revision": 1}), Code::Conflict, "is at 2");
    assert_eq!(ok("items.delete", json!({"id": 1})), item);
    assert_eq!(testing::contents(), empty);
    assert_eq!(add(json!({"title": "Next"}))["id"], 2);
}

#[test]
fn a_project_is_renamed_and_goes_and_comes_back_with_all_that_it_holds() {
    start();
    ok("projects.plan_add", json!({"id": "site", "title": "Relaunch"}));
    for id in 1..=30 {
        add(json!({"title": "Menu"}));
        ok("items.comment", json!({"id": id, "body": "Seen"}));
    }
    ok("projects.choose", json!({"id": "site"}));
    let project = ok("projects.update", json!({"id": "site", "name": " Web\nsite "}));
    assert_eq!([&project["id"], &project["name"]], ["site", "Web site"]);
    let whole = testing::contents();

    assert_eq!(ok("projects.delete", json!({"id": "site"})), project);
    assert_eq!(ok("projects.list", json!({})), json!({"projects": []}));
    assert_eq!(Vec::from_iter(testing::contents().into_values()), [json!({"project_id": "site"})]);
    assert_eq!(
        testing::activity(Filter::default())[0].summary,
        "Deleted the project “Web site”. Deleted the plan “Relaunch”. Deleted 30 items. Deleted 30 comments."
    );
    assert_eq!(undo(testing::last_row()), None);
    assert_eq!(testing::contents(), whole);
    assert_eq!(ok("projects.list", json!({}))["chosen"], "site");
}
