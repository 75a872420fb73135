use super::*;

#[test]
fn a_project_gets_an_id_that_fits_in_a_path() {
    start();
    let id_for = |name: &str| ok("projects.create", json!({"name": name}))["id"].take();
    assert_eq!(id_for("  Q3 launch: web/app "), "q3-launch-web-app");
    assert_eq!(id_for("Økonomi"), "project-3");
    assert_eq!(id_for("…"), "project-4");
    assert_eq!(id_for(&"long ".repeat(20)), "project-5");

    assert_eq!(["C++", "C#", "C"].map(id_for), ["c", "c-2", "c-3"]);
    assert_eq!(["Project 10", "…"].map(id_for), ["project-10", "project-10-2"]);
    let longest = "a".repeat(40);
    assert_eq!([id_for(&longest), id_for(&format!("{longest}!"))], [&*longest, "project-12"]);

    refused("projects.create", json!({"name": "c#"}), Code::Conflict, r#"project "C#" (c-2)"#);
    refused("projects.create", json!({"name": "A", "id": "site"}), Code::Conflict, "site is taken");
    refused("projects.create", json!({"name": " \n"}), Code::InvalidArguments, "`name`");
    for id in ["A", "a/b", "..", "a b", &"a".repeat(41)] {
        refused("projects.create", json!({"name": "A", "id": id}), Code::InvalidArguments, "`id`");
    }
    refused("projects.board", json!({"id": "Site"}), Code::NotFound, "there is no project");
}

#[test]
fn a_board_counts_whole_columns_and_the_list_continues_them() {
    start();
    for status in ["ready", "done", "ready", "ready"] {
        ok("items.create", json!({"project_id": "site", "title": "a", "status": status}));
    }
    let board = ok("projects.board", json!({"id": "site", "limit": 2}));
    let columns = board["columns"].as_array().unwrap();
    let counts: Vec<_> = columns.iter().map(|column| column["count"].clone()).collect();
    assert_eq!(counts, [0, 3, 0, 0, 1, 0]);
    assert_eq!(ids(columns[1]["items"].as_array().unwrap()), [1, 3]);
    let rest = json!({"project_id": "site", "status": "ready", "cursor": columns[1]["next"]});
    assert_eq!(ids(&pages("items.list", rest, "items").concat()), [4]);
}

#[test]
fn the_largest_board_fits_in_a_result() {
    start();
    let id = "a".repeat(40);
    ok("projects.create", json!({"name": "𝔸".repeat(120), "id": id}));
    let labels = Vec::from_iter(('𝕒'..).take(10).map(|letter| letter.to_string().repeat(10)));
    let mut item = json!({
        "project_id": id, "title": "𝔸".repeat(200), "assignee": "𝔸".repeat(64),
        "due": "2027-01-31", "labels": labels,
    });
    for status in model::COLUMNS.repeat(50) {
        item["status"] = status.into();
        ok("items.create", item.clone());
    }
    let bytes = ok("projects.board", json!({"id": id, "limit": 50})).to_string().len();
    assert!((300 * 364 * 4..512 * 1024).contains(&bytes), "{bytes}");
}

#[test]
fn a_plan_records_who_took_each_step() {
    start();
    ok("projects.plan_add", json!({"id": "site", "title": "Relaunch", "summary": "In May"}));
    let early = json!({"id": 1, "expected_revision": 1});
    refused("plans.complete", early.clone(), Code::Refused, "only an accepted plan");
    testing::set_now(10);
    ok("plans.submit", early);
    testing::set_now(20);
    let decision = json!({"id": 1, "accept": true, "expected_revision": 2});
    call(&token("lead"), "plans.decide", decision).unwrap();
    testing::set_now(30);
    ok("plans.complete", json!({"id": 1, "expected_revision": 3}));
    assert_eq!(
        ok("plans.get", json!({"id": 1})),
        json!({
            "id": 1, "project_id": "site", "title": "Relaunch", "summary": "In May",
            "status": "completed", "revision": 4,
            "created": {"by": "agent", "at_ms": 0},
            "submitted": {"by": "agent", "at_ms": 10},
            "decided": {"by": "lead", "at_ms": 20},
            "completed": {"by": "agent", "at_ms": 30},
        })
    );
}

/// `work_status` reads one page of plans.
#[test]
fn a_project_holds_no_more_plans_than_one_page() {
    start();
    let plan = json!({"id": "site", "title": "𝔸".repeat(120), "summary": "a".repeat(10_000)});
    (0..200).for_each(|_| _ = ok("projects.plan_add", plan.clone()));
    refused("projects.plan_add", plan, Code::LimitReached, "at most 200 plans");
    let pages = pages("projects.plans", json!({"id": "site", "limit": 200}), "plans");
    assert_eq!(pages.iter().map(Vec::len).collect::<Vec<_>>(), [200]);
}

#[test]
fn projects_are_bounded_and_paged() {
    start();
    (2..=200).for_each(|number| _ = ok("projects.create", json!({"name": format!("P{number}")})));
    refused("projects.create", json!({"name": "More"}), Code::LimitReached, "200 projects");
    let pages = pages("projects.list", json!({}), "projects");
    assert_eq!(pages.iter().map(Vec::len).collect::<Vec<_>>(), [50; 4]);
    assert_eq!(pages[3][49]["id"], "p200");
}
