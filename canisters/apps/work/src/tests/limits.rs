//! The board's limits, each at its value and one past it.

use neutron_sdk::{
    memory::{self, StableBTreeMap},
    store::Record,
};

use super::*;
use crate::domain::{comment::Comment, item::Item};

#[test]
fn texts() {
    start();
    let (item, plan) =
        (json!({"project_id": "site", "title": "a"}), json!({"id": "site", "title": "a"}));
    for (tool, mut arguments, field, most) in [
        ("projects.create", json!({"name": "A"}), "id", 40),
        ("projects.create", json!({}), "name", 120),
        ("projects.plan_add", plan.clone(), "title", 120),
        ("projects.plan_add", plan, "summary", 10_000),
        ("items.create", item.clone(), "title", 200),
        ("items.create", item.clone(), "description", 10_000),
        ("items.create", item, "assignee", 64),
        ("items.comment", json!({"id": 1}), "body", 4000),
        ("items.list", json!({}), "q", 100),
    ] {
        arguments[field] = "a".repeat(most).into();
        ok(tool, arguments.clone());
        arguments[field] = "a".repeat(most + 1).into();
        refused(tool, arguments, Code::InvalidArguments, &format!("`{field}`"));
    }
}

#[test]
fn page_sizes() {
    start();
    for (tool, mut arguments, most) in
        [("items.list", json!({}), 1000), ("projects.board", json!({"id": "site"}), 50)]
    {
        arguments["limit"] = most.into();
        ok(tool, arguments.clone());
        arguments["limit"] = (most + 1).into();
        refused(tool, arguments, Code::InvalidArguments, "`limit`");
    }
}

#[test]
fn labels() {
    start();
    let item = |labels: Vec<String>| json!({"project_id": "site", "title": "a", "labels": labels});
    let of = |lengths: &[usize]| {
        item(('a'..).zip(lengths).map(|(it, length)| it.to_string().repeat(*length)).collect())
    };
    for (most, more) in
        [(&[40][..], &[41][..]), (&[1; 10], &[1; 11]), (&[40, 40, 20], &[40, 40, 21])]
    {
        ok("items.create", of(most));
        refused("items.create", of(more), Code::InvalidArguments, "labels");
    }
}

#[test]
fn a_project_that_is_deleted() {
    for (records, title) in [(2000, "a".to_owned()), (1500, "a".repeat(200))] {
        let fill = move || {
            start();
            (0..records).for_each(|_| _ = add(json!({"title": title})));
            add(json!({"title": "a"}));
            refused(
                "projects.delete",
                json!({"id": "site"}),
                Code::LimitReached,
                "delete some of its items",
            );
            ok("items.delete", json!({"id": records + 1}));
            assert_eq!(ok("projects.delete", json!({"id": "site"}))["counts"]["backlog"], records);
        };
        std::thread::spawn(fill).join().unwrap();
    }
}

/// These are too many to make, so their tables are filled with blanks.
#[test]
fn items_and_comments() {
    start();
    for (memory, most, tool, arguments) in [
        (Item::MEMORY, 50_000, "work.items.create", json!({"project_id": "site", "title": "a"})),
        (Comment::MEMORY, 100_000, "work.items.comment", json!({"id": 1, "body": "a"})),
    ] {
        let mut table = StableBTreeMap::init(memory::open(memory));
        (1..most).for_each(|number| _ = table.insert(format!("-{number:06}"), Vec::<u8>::new()));
        let create =
            || testing::call(&testing::agent(), tool, arguments.clone()).err().map(|no| no.code);
        assert_eq!([create(), create()], [None, Some(Code::LimitReached)]);
    }
}
