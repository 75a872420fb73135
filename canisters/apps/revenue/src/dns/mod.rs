//! Asking DNS. A lookup takes seconds, so a tool only notes its question, and a timer asks it.

pub mod cache;
pub mod mail_records;
mod resolver;
mod worker;

use self::worker::wake;
pub use self::worker::{dns_lookups, resume};
#[cfg(test)]
pub use self::{resolver::Failure, worker::work};
