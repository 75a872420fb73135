//! App manifests (`neutron.json`) and the capability plans that follow from them.
//!
//! A manifest is read, checked against constant tables of shapes, checked against the rules that
//! relate its parts, and normalised. The same tables generate [`SCHEMA`], so nothing is compiled at
//! run time. Code past the checks indexes the JSON freely, and relies on what they established.

mod catalogue;
mod fault;
mod json;
mod layout;
mod manifest;
pub mod parts;
mod patterns;
mod plan;
mod read;
mod report;
mod rules;
mod shape;

pub use fault::{Fault, Faults, MOST_FAULTS};
pub use manifest::{Context, Dependency, Function, FunctionKind, Manifest, Tile};
pub use patterns::is_free_header;
pub use plan::{
    Change, Comparison, Difference, Grant, MOST_REGISTRATIONS, Plan, Registration, Release,
    check_dependencies,
};
pub use shape::generate_schema;

/// The draft-07 JSON Schema for editors. It covers shapes, and not the rules between members.
pub const SCHEMA: &str = include_str!("../neutron.schema.json");

/// The size of the largest manifest.
pub const MOST_BYTES: usize = 256 << 10;
