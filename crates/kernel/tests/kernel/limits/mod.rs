//! The kernel's limits, each at its value and one past it.

mod approvals;
mod apps;
mod people;
mod waits;
