//! Asking DNS. A lookup takes seconds, so a tool only notes its question, and a job asks it.

pub mod cache;
pub mod mail_records;
mod resolver;
mod worker;

pub use self::worker::{job, resume};
#[cfg(test)]
pub use self::{resolver::Failure, worker::work};
