use neutron_sdk::store;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;
use crate::domain::{comment::Comment, item::Item, plan::Plan, project::Project};

fn random_call(rng: &mut StdRng) -> (&'static str, Value) {
    let project = ["site", "shop", "art"].choose(rng);
    let text = ["Menu", "soup menu", "Bug", "語"].choose(rng);
    let (status, due) = (model::COLUMNS.choose(rng), ["", "2027-01-31"].choose(rng));
    let item = store::all::<Item>().choose(rng).map_or((1, 1), |it| (it.id, it.revision));
    let plan = store::all::<Plan>().choose(rng).map_or((1, 1), |it| (it.id, it.revision));
    let (item_id, id) =
        store::all::<Comment>().choose(rng).map_or((1, 1), |it| (it.item_id, it.id));
    let on = |(id, revision): (u64, u64), mut fields: Value| {
        (fields["id"], fields["expected_revision"]) = (id.into(), revision.into());
        fields
    };
    let new_item = json!({"project_id": project, "title": text, "status": status, "due": due, "labels": [text]});
    let calls = [
        (3, "work.projects.create", json!({"id": project, "name": text})),
        (1, "work.projects.update", json!({"id": project, "name": text})),
        (1, "work.projects.delete", json!({"id": project})),
        (3, "work.projects.plan_add", json!({"id": project, "title": text})),
        (1, "work.plans.update", on(plan, json!({"summary": text}))),
        (5, "work.plans.submit", on(plan, json!({}))),
        (6, "work.plans.decide", on(plan, json!({"accept": rng.random_bool(0.8)}))),
        (8, "work.plans.complete", on(plan, json!({}))),
        (1, "work.plans.delete", on(plan, json!({}))),
        (5, "work.items.create", new_item.clone()),
        (
            1,
            "work.items.create_many",
            json!({"id": project, "items": [{"title": text}, {"title": "a", "due": due}]}),
        ),
        (3, "work.items.update", on(item, new_item)),
        (2, "work.items.move", on(item, json!({"to_status": status}))),
        (3, "work.items.claim", on(item, json!({}))),
        (1, "work.items.delete", on(item, json!({}))),
        (5, "work.items.comment", json!({"id": item.0, "body": text})),
        (2, "work.comments.update", json!({"item_id": item_id, "id": id, "body": text})),
        (2, "work.comments.delete", json!({"item_id": item_id, "id": id})),
    ];
    let (_, tool, arguments) = calls.choose_weighted(rng, |(weight, ..)| *weight).unwrap();
    (tool, arguments.clone())
}

/// Says for each of the agent's calls whether it went back.
fn play(persons_share: f64) -> Vec<bool> {
    let play = move |seed| {
        crate::start_for_test();
        let mut rng = StdRng::seed_from_u64(seed);
        for _ in 0..100 {
            let (tool, arguments) = random_call(&mut rng);
            _ = testing::call(&token("earlier"), tool, arguments);
        }
        let entries =
            testing::check_undo(600, || (rng.random_bool(persons_share), random_call(&mut rng)));
        assert!(store::all::<Item>().iter().all(|it| store::has::<Project>(&it.project_id)));
        assert!(store::all::<Plan>().iter().all(|it| store::has::<Project>(&it.project_id)));
        assert!(store::all::<Comment>().iter().all(|it| store::has::<Item>(&it.item_id)));
        entries
    };
    // A thread of its own gives each seed empty stable memory.
    let entries = (0..2).flat_map(|seed| std::thread::spawn(move || play(seed)).join().unwrap());
    entries.map(|entry| entry.is_undone).collect()
}

#[test]
fn every_write_is_guarded() {
    start();
    assert_eq!(testing::unguarded_tools(), [""; 0]);
}

#[test]
fn all_that_an_agent_does_goes_back() {
    assert!(!play(0.0).contains(&false));
}

#[test]
fn undoing_an_agent_loses_nothing_that_a_person_wrote_and_leaves_no_orphan() {
    let outcomes = play(0.2);
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn an_undone_edit_raises_the_revision_and_a_comment_is_only_in_the_way_of_its_items_creation() {
    start();
    add(json!({"title": "Menu"}));
    ok("items.claim", json!({"id": 1}));
    ok("items.comment", json!({"id": 1, "body": "Seen"}));
    assert_eq!(undo(3), None);
    let item = ok("items.get", json!({"id": 1}));
    assert_eq!(
        json!([item["assignee"], item["revision"], item["comment_count"]]),
        json!([null, 3, 1])
    );
    assert_eq!(undo(2).unwrap(), "The item “Menu” has comments now.");
}

#[test]
fn undo_takes_no_project_past_its_limit_of_plans() {
    start();
    let add = || _ = ok("projects.plan_add", json!({"id": "site", "title": "a"}));
    add();
    ok("plans.delete", json!({"id": 1}));
    (0..200).for_each(|_| add());
    assert_eq!(undo(3).unwrap(), "A project holds at most 200 plans: delete some first.");
}
