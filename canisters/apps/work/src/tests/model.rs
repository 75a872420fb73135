//! Random calls, against a model that keeps no counts and no lists.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

pub const COLUMNS: [&str; 6] =
    ["backlog", "ready", "in_progress", "in_review", "done", "cancelled"];
const PROJECTS: [&str; 2] = ["site", "shop"];
const NAMES: [&str; 2] = ["agent", "rival"];

/// Records as lists show them. A plan has its project beside it.
#[derive(Default)]
struct Model {
    items: Vec<Value>,
    plans: Vec<(Value, Value)>,
}

impl Model {
    fn apply(&mut self, name: &str, tool: &str, given: &Value) -> Result<(), Code> {
        let known = |project: &Value| PROJECTS.iter().any(|id| project == id);
        match tool {
            "items.create" if !known(&given["project_id"]) => return Err(Code::NotFound),
            "projects.plan_add" if !known(&given["id"]) => return Err(Code::NotFound),
            "items.create" => self.items.push(json!({
                "id": self.items.len() + 1, "project_id": given["project_id"], "title": "a",
                "status": given["status"], "assignee": null, "revision": 1, "comment_count": 0,
            })),
            "projects.plan_add" => {
                let id = self.plans.len() + 1;
                let plan = json!({"id": id, "title": "a", "status": "draft", "revision": 1});
                self.plans.push((given["id"].clone(), plan));
            }
            _ => {
                let record = self.record(tool, &given["id"]).ok_or(Code::NotFound)?;
                if given.get("expected_revision").is_some_and(|seen| *seen != record["revision"]) {
                    return Err(Code::Conflict);
                }
                *record = changed(record, name, tool, given)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, tool: &str, id: &Value) -> Option<&mut Value> {
        let index = id.as_u64()? as usize - 1;
        match tool.starts_with("plans.") {
            true => self.plans.get_mut(index).map(|(_, plan)| plan),
            false => self.items.get_mut(index),
        }
    }

    fn compare_with_the_app(&self) {
        for project in [None, Some(PROJECTS[0]), Some(PROJECTS[1])] {
            for status in COLUMNS.map(Some).into_iter().chain([None]) {
                let mut expected = self.items.clone();
                expected.retain(|item| project.is_none_or(|id| item["project_id"] == id));
                expected.retain(|item| status.is_none_or(|status| item["status"] == status));
                let filters = json!({"project_id": project, "status": status, "limit": 7});
                assert_eq!(pages("items.list", filters, "items").concat(), expected);
            }
        }
        for project in ok("projects.list", json!({}))["projects"].as_array().unwrap() {
            let id = &project["id"];
            for status in COLUMNS {
                let here = |item: &&Value| item["project_id"] == *id && item["status"] == status;
                assert_eq!(project["counts"][status], self.items.iter().filter(here).count());
            }
            let plans = self.plans.iter().filter(|(of, _)| of == id).map(|(_, plan)| plan.clone());
            let plans: Vec<_> = plans.collect();
            assert_eq!(project["plan_count"], plans.len());
            assert_eq!(pages("projects.plans", json!({"id": id}), "plans").concat(), plans);
        }
        for item in &self.items {
            let comments = pages("items.get", json!({"id": item["id"]}), "comments").concat();
            assert_eq!(item["comment_count"], comments.len());
        }
    }
}

fn changed(old: &Value, name: &str, tool: &str, given: &Value) -> Result<Value, Code> {
    let mut new = old.clone();
    let one_more = |field: &str| json!(old[field].as_u64().unwrap() + 1);
    let holder = old["assignee"].as_str();
    new["status"] = match (tool, old["status"].as_str().unwrap()) {
        ("items.comment", _) => {
            new["comment_count"] = one_more("comment_count");
            return Ok(new);
        }
        ("items.move", _) => given["to_status"].clone(),
        ("items.update", _) if given["title"] == " " => return Err(Code::InvalidArguments),
        ("items.update", _) => {
            match given["assignee"].as_str() {
                None => {}
                Some("") => new["assignee"] = Value::Null,
                Some(assignee) => new["assignee"] = assignee.into(),
            }
            given["status"].clone()
        }
        ("items.claim", "in_progress") if holder.is_some() => return Err(Code::Conflict),
        ("items.claim", "backlog" | "ready" | "in_progress") => {
            if holder.is_some_and(|holder| holder != name) {
                return Err(Code::Conflict);
            }
            new["assignee"] = name.into();
            "in_progress".into()
        }
        ("plans.submit", "draft") => "submitted".into(),
        ("plans.decide", "submitted") if given["accept"] == true => "accepted".into(),
        ("plans.decide", "submitted") => "rejected".into(),
        ("plans.complete", "accepted") => "completed".into(),
        _ => return Err(Code::Refused),
    };
    if new != *old {
        new["revision"] = one_more("revision");
    }
    Ok(new)
}

fn random_call(rng: &mut StdRng, model: &mut Model) -> (&'static str, Value) {
    let project = ["site", "site", "shop", "shop", "nowhere"].choose(rng);
    let status = COLUMNS.choose(rng);
    let assignee = [NAMES[0], NAMES[1], ""].get(rng.random_range(0..4));
    let title = ["a", "a", "a", " "].choose(rng);
    let (tool, mut given) = match rng.random_range(0..16) {
        0 => {
            return (
                "items.create",
                json!({"project_id": project, "title": "a", "status": status}),
            );
        }
        1 => return ("projects.plan_add", json!({"id": project, "title": "a"})),
        2 => ("items.comment", json!({"body": "a"})),
        3..=4 => ("items.move", json!({"to_status": status})),
        5..=6 => ("items.update", json!({"title": title, "status": status, "assignee": assignee})),
        7..=9 => ("items.claim", json!({})),
        10..=11 => ("plans.submit", json!({})),
        12..=13 => ("plans.decide", json!({"accept": rng.random_bool(0.6)})),
        _ => ("plans.complete", json!({})),
    };
    let records = if tool.starts_with("plans.") { model.plans.len() } else { model.items.len() };
    given["id"] = rng.random_range(1..=records + 1).into();
    if tool != "items.comment" && (tool != "items.claim" || rng.random_bool(0.5)) {
        let current = model.record(tool, &given["id"]).and_then(|old| old["revision"].as_u64());
        given["expected_revision"] =
            (current.unwrap_or(1) - u64::from(rng.random_bool(0.15))).into();
    }
    (tool, given)
}

/// Returns the kinds of outcome that came up.
fn play(seed: u64) -> BTreeSet<String> {
    start();
    ok("projects.create", json!({"name": "Shop"}));
    let (mut rng, mut model) = (StdRng::seed_from_u64(seed), Model::default());
    let mut outcomes = BTreeSet::new();
    for step in 1..=600 {
        let name = NAMES.choose(&mut rng).unwrap();
        let (tool, given) = random_call(&mut rng, &mut model);
        let outcome = call(&token(name), tool, given.clone()).map(drop).map_err(|no| no.code);
        assert_eq!(outcome, model.apply(name, tool, &given), "seed {seed}: {tool} {given}");
        outcomes.insert(format!("{tool} {outcome:?}"));
        if step % 50 == 0 {
            model.compare_with_the_app();
        }
    }
    outcomes
}

#[test]
fn counts_and_lists_follow_any_calls_and_a_refusal_changes_nothing() {
    // A thread of its own gives each seed empty stable memory.
    let played = (0..6).map(|seed| std::thread::spawn(move || play(seed)).join().unwrap());
    let outcomes: BTreeSet<_> = played.flatten().collect();
    for tool in ["items.claim", "plans.submit", "plans.decide", "plans.complete"] {
        for outcome in ["Ok(())", "Err(Conflict)", "Err(Refused)", "Err(NotFound)"] {
            assert!(outcomes.contains(&format!("{tool} {outcome}")), "no {tool} gave {outcome}");
        }
    }
}
