use neutron_sdk::memory::{self, StableBTreeMap, StableBTreeSet, StableCell, Stored};

use super::*;

#[test]
fn a_board_of_format_1_opens_whole_with_its_cursors_and_ids() {
    let stamp = json!({"by": "ada", "at_ms": 5});
    let project = |id: &str, number: u64, ready: u64, plans: u64| {
        let counts = json!({"backlog": 0, "ready": ready, "in_progress": 0, "in_review": 0, "done": 0, "cancelled": 0});
        json!({"id": id, "number": number, "name": "A", "counts": counts, "plan_count": plans, "created": stamp})
    };
    let item = |id: u64| {
        json!({
            "id": id, "project_id": "site", "title": format!("Menu{id}"), "description": "Soup", "status": "ready",
            "assignee": "ada", "revision": 3, "comment_count": if id == 7 { 2 } else { 0 },
            "created": stamp, "updated": stamp,
        })
    };
    let comment = |id: u64| json!({"id": id, "item_id": 7, "body": "Seen", "created": stamp});
    let plan = json!({
        "id": 1, "project_id": "art", "title": "B", "summary": "C", "revision": 2,
        "created": stamp, "status": "submitted", "submitted": stamp,
    });
    let projects = [project("site", 1, 150, 0), project("art", 2, 0, 1)];
    for (number, project) in (1_u64..).zip(&projects) {
        StableBTreeMap::init(memory::open(0)).insert(number, Stored(project.clone()));
        StableBTreeMap::init(memory::open(1))
            .insert(project["id"].as_str().unwrap().to_owned(), number);
    }
    for id in 1..=150 {
        StableBTreeMap::init(memory::open(2)).insert(id, Stored(item(id)));
        StableBTreeSet::init(memory::open(3)).insert((0_u64, id));
    }
    (1..=2).for_each(|id| {
        _ = StableBTreeMap::init(memory::open(4)).insert((7_u64, id), Stored(comment(id)))
    });
    StableBTreeMap::init(memory::open(5)).insert(1_u64, Stored(plan.clone()));
    StableBTreeSet::init(memory::open(6)).insert((2_u64, 1_u64));
    StableCell::new(memory::open(7), Some("art".to_owned()));
    testing::set_format_before(1);
    crate::start_for_test();

    assert_eq!(ok("projects.list", json!({})), json!({"projects": projects, "chosen": "art"}));
    assert_eq!(ok("plans.get", json!({"id": 1})), plan);
    for id in 1..=150 {
        let mut expected = item(id);
        expected["comments"] = if id == 7 { json!([comment(1), comment(2)]) } else { json!([]) };
        assert_eq!(ok("items.get", json!({"id": id})), expected);
    }
    assert_eq!(listed(json!({"q": "menu150 soup"})), [150]);
    assert_eq!(listed(json!({"status": "ready", "cursor": 149})), [149, 150]);
    assert_eq!(ok("items.get", json!({"id": 7, "cursor": 2}))["comments"], json!([comment(2)]));
    assert_eq!(ok("projects.list", json!({"cursor": 2}))["projects"], json!([projects[1]]));

    ok("items.delete", json!({"id": 150}));
    ok("plans.delete", json!({"id": 1}));
    assert_eq!(add(json!({"title": "Next"}))["id"], 151);
    assert_eq!(ok("items.comment", json!({"id": 7, "body": "Next"}))["id"], 3);
    assert_eq!(ok("projects.plan_add", json!({"id": "art", "title": "Next"}))["id"], 2);
    assert_eq!(ok("projects.create", json!({"name": "Next"}))["number"], 3);
}
