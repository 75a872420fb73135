//! What one record's change means for the others. The tools check a request, then call this.

pub mod budgets;
pub mod credits;
pub mod delays;
pub mod erasure;
pub mod fields;
pub mod fleets;
pub mod ledger;
pub mod letters;
pub mod mailboxes;
pub mod people;
pub mod replies;
pub mod sequence;
pub mod suppressions;
pub mod upkeep;
