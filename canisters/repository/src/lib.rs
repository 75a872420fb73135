//! A setup repository and update source in one: its controllers publish, and anyone reads.
//!
//! Stable memory holds the truth (see [`memory`]). The heap holds only what may be lost: the
//! certified trees and unfinished uploads. Nothing here awaits, so each change is whole.

mod archives;
mod documents;
mod endpoints;
mod lifecycle;
mod memory;
mod releases;
mod served;
mod setups;
#[cfg(test)]
mod tests;
mod uploads;
