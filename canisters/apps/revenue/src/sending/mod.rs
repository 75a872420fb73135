//! Letters that leave through a provider or a mailbox, and what comes back.
//!
//! No tool waits for the network. An approved letter lies in the `outbox`, and the `scheduler` hands
//! it to the provider as a `submission`. `webhooks` are the way back in, and `catch_up` asks for the
//! `events` that never came. A mailbox's relay asks for each letter (`handover`) and brings its `findings`, and `watch`
//! notices when it stops.

pub mod arrivals;
mod catch_up;
mod events;
pub mod findings;
pub mod handover;
mod outbox;
mod rates;
pub mod report;
pub mod scheduler;
pub mod submission;
pub mod watch;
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
