//! The routes under `/api/work`. Each reads, asks the domain, and stores what it gives back.

pub mod comments;
pub mod items;
pub mod plans;
pub mod projects;

use neutron_sdk::{Caller, now};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::Stamp;

/// The `next` of the page before.
#[derive(Deserialize, JsonSchema)]
pub struct Cursor(u64);

impl From<Cursor> for neutron_sdk::store::Cursor {
    fn from(Cursor(id): Cursor) -> Self {
        id.into()
    }
}

/// A run has a kind and an id of its own, but its caller's name. So what a script claims or writes
/// is its caller's.
fn stamp(caller: &Caller) -> Stamp {
    Stamp { by: caller.name.clone(), at_ms: now() }
}
