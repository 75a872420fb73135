//! Letters that leave through a provider, and what comes back.
//!
//! No tool waits for the network. An approved letter lies in the `outbox`, and the `scheduler` hands
//! it to the provider as a `submission`. `webhooks` are the way back in, and `catch_up` asks for the
//! `events` that never came.

pub mod arrivals;
mod catch_up;
mod events;
mod outbox;
mod rates;
pub mod report;
pub mod scheduler;
pub mod submission;
pub mod webhooks;

use neutron_sdk::{Caller, CallerKind};

/// Who a record names as its author when no caller made it. It has no scope.
pub fn author(name: &str) -> Caller {
    Caller {
        kind: CallerKind::App,
        id: name.into(),
        name: name.into(),
        scopes: Default::default(),
        person: None,
    }
}
