//! What the Revenue Engine reads and writes: addresses, lead files, replies and messages.
//!
//! Nothing here has storage or a clock, so the canister and the command line share it.

mod address;
mod country;
pub mod dns;
mod domain;
pub mod export;
pub mod fields;
pub mod import;
mod lead;
pub mod message;
mod name;
mod placeholder;
pub mod relay;
pub mod reply;
mod text;

pub use address::Address;
pub use country::Country;
pub use domain::Domain;
pub use lead::{Lead, TEXTS};
pub use placeholder::is_placeholder;
