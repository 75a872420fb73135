//! What one record's change means for the others. The tools check a request, then call this.

pub mod budgets;
pub mod delays;
pub mod erasure;
pub mod fleets;
pub mod ledger;
pub mod letters;
pub mod people;
pub mod replies;
pub mod sequence;
pub mod suppressions;
pub mod upkeep;
