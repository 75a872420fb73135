//! A project's plans.

use neutron_sdk::{Caller, Refusal, tool};
use schemars::JsonSchema;
use serde::Serialize;

use super::stamp;
use crate::{
    domain::{
        Expected,
        plan::{Move, Plan},
        project::ID_LENGTH,
    },
    page::{Cursor, Limit, Window, paged},
    store,
};

paged!(Plans { plans: Heading });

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
) -> Result<Plans, Refusal> {
    Ok(store::plans(&store::project(&id)?, Window::new(cursor, limit), Heading::from).into())
}

/// Adds a plan to a project, as a draft.
#[tool(write, additive, name = "work.projects.plan_add")]
#[tool(route = "POST /api/work/projects/{id}/plans")]
pub fn add(
    caller: &Caller,
    #[schemars(length(max = ID_LENGTH))] id: String,
    #[schemars(length(max = 120))] title: String,
    #[schemars(length(max = 10_000))] summary: Option<String>,
) -> Result<Plan, Refusal> {
    let summary = summary.unwrap_or_default();
    store::add_plan(store::project(&id)?, |plan| {
        Plan::new(plan, id, &title, &summary, stamp(caller))
    })
}

/// Returns a plan, with who took each step so far and when.
#[tool(read, name = "work.plans.get", route = "GET /api/work/plans/{id}")]
pub fn get(id: u64) -> Result<Plan, Refusal> {
    store::plan(id)
}

/// Submits a draft for a decision.
#[tool(write, name = "work.plans.submit", route = "POST /api/work/plans/{id}/submit")]
pub fn submit(caller: &Caller, id: u64, expected_revision: Expected) -> Result<Plan, Refusal> {
    advance(caller, id, expected_revision, Move::Submit)
}

/// Accepts or rejects a submitted plan, for good.
#[tool(write, name = "work.plans.decide", route = "POST /api/work/plans/{id}/decide")]
pub fn decide(
    caller: &Caller,
    id: u64,
    accept: bool,
    expected_revision: Expected,
) -> Result<Plan, Refusal> {
    advance(caller, id, expected_revision, Move::Decide { accept })
}

/// Marks an accepted plan as carried out.
#[tool(write, name = "work.plans.complete", route = "POST /api/work/plans/{id}/complete")]
pub fn complete(caller: &Caller, id: u64, expected_revision: Expected) -> Result<Plan, Refusal> {
    advance(caller, id, expected_revision, Move::Complete)
}

fn advance(caller: &Caller, id: u64, expected: Expected, step: Move) -> Result<Plan, Refusal> {
    store::plan(id)?.advance(expected, step, stamp(caller)).map(store::put_plan)
}
