//! The docs: their commands work, their lists are whole, and their links lead somewhere.

mod guides;
mod limits;
pub mod reader;
mod reference;
mod tutorial;
