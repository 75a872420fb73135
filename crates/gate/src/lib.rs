//! Who may call what. Every decision here is a function of its arguments: no storage, no clock and
//! no Internet Computer runtime.

mod approval;
mod arguments;
mod authority;
pub mod budget;
mod condition;
mod decision;
mod lease;
mod registry;
mod rules;
mod surface;
mod tool;
pub mod traffic;
mod words;

pub use self::{
    approval::{Frozen, check_may_decide, check_shown_bytes, freeze},
    arguments::merge as merge_arguments,
    authority::{Authority, is_match, not_yours},
    decision::{Admitted, Denied, decide, decide_approved},
    lease::Lease,
    registry::{Approval, Registration, Registry, TOKENS_PATH},
    rules::{OwnersRule, Rules},
    tool::{Kind, Tool},
    words::{describe_final_acts, describe_procedure, describe_surface, describe_tool},
};
