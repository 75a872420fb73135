//! A project's plans.

use neutron_sdk::{
    Caller, Result,
    store::{self, Limit, List, Source, paged},
    tool,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Cursor, stamp};
use crate::domain::{
    Expected,
    plan::{Move, Plan},
    project::{ID_LENGTH, Project},
};

const TITLE_LENGTH: usize = 120;
const SUMMARY_LENGTH: usize = 10_000;

paged!(Plans { plans: Heading, next: u64 });

#[derive(JsonSchema, Serialize)]
pub struct Heading {
    id: u64,
    title: String,
    status: &'static str,
    revision: u64,
}

impl From<Plan> for Heading {
    fn from(plan: Plan) -> Self {
        Self { id: plan.id, status: plan.status(), title: plan.title, revision: plan.revision }
    }
}

/// Lists a project's plans, oldest first. work.plans.get gives one whole.
#[tool(read, name = "work.projects.plans", route = "GET /api/work/projects/{id}/plans")]
pub fn list(
    #[schemars(length(max = ID_LENGTH))] id: String,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Plans> {
    let plans = Source::List(List::belonging_to::<Project>(&store::need::<Project>(&id)?.id));
    Ok(plans.page(cursor.map(Into::into), limit, |plan: Plan| Some(plan.into())).into())
}

/// Adds a plan to a project, as a draft.
#[tool(write, additive, name = "work.projects.plan_add")]
#[tool(route = "POST /api/work/projects/{id}/plans")]
pub fn add(
    caller: &Caller,
    #[schemars(length(max = ID_LENGTH))] id: String,
    #[schemars(length(max = TITLE_LENGTH))] title: String,
    #[schemars(length(max = SUMMARY_LENGTH))] summary: Option<String>,
) -> Result<Plan> {
    let (project, summary) = (store::need::<Project>(&id)?, summary.unwrap_or_default());
    let plan = Plan::new(store::next_id::<Plan>()?, project.id, &title, &summary, stamp(caller))?;
    store::put(&plan);
    plan.check_fits().map(|()| plan)
}

/// Returns a plan, with who took each step so far and when.
#[tool(read, name = "work.plans.get", route = "GET /api/work/plans/{id}")]
pub fn get(id: u64) -> Result<Plan> {
    store::need::<Plan>(&id)
}

/// Replaces a plan's title or summary. That makes it a draft again, whatever had been decided.
#[tool(write, name = "work.plans.update", route = "PATCH /api/work/plans/{id}")]
pub fn update(
    id: u64,
    expected_revision: Expected,
    #[schemars(length(min = 1, max = TITLE_LENGTH))] title: Option<String>,
    /// Empty clears it.
    #[schemars(length(max = SUMMARY_LENGTH))]
    summary: Option<String>,
) -> Result<Plan> {
    store::add(store::need::<Plan>(&id)?.edit(
        expected_revision,
        title.as_deref(),
        summary.as_deref(),
    )?)
}

/// Deletes a plan, and returns what it held. An owner can undo that.
#[tool(write, name = "work.plans.delete", route = "DELETE /api/work/plans/{id}")]
pub fn delete(id: u64, expected_revision: Option<Expected>) -> Result<Plan> {
    let plan = store::need::<Plan>(&id)?;
    expected_revision.map_or(Ok(()), |expected| expected.check("plan", id, plan.revision))?;
    store::delete(&id)
}

/// Submits a draft for a decision.
#[tool(write, name = "work.plans.submit", route = "POST /api/work/plans/{id}/submit")]
pub fn submit(caller: &Caller, id: u64, expected_revision: Expected) -> Result<Plan> {
    advance(caller, id, expected_revision, Move::Submit)
}

/// Accepts or rejects a submitted plan.
#[tool(write, name = "work.plans.decide", route = "POST /api/work/plans/{id}/decide")]
pub fn decide(caller: &Caller, id: u64, accept: bool, expected_revision: Expected) -> Result<Plan> {
    advance(caller, id, expected_revision, Move::Decide { accept })
}

/// Marks an accepted plan as carried out.
#[tool(write, name = "work.plans.complete", route = "POST /api/work/plans/{id}/complete")]
pub fn complete(caller: &Caller, id: u64, expected_revision: Expected) -> Result<Plan> {
    advance(caller, id, expected_revision, Move::Complete)
}

fn advance(caller: &Caller, id: u64, expected: Expected, step: Move) -> Result<Plan> {
    store::add(store::need::<Plan>(&id)?.advance(expected, step, stamp(caller))?)
}
