//! Letters that leave through a provider, and what comes back.
//!
//! No tool waits for the network. An approved letter lies in the `outbox`, and the `scheduler` hands
//! it to the `provider` as a `submission`. `events`, `arrivals` and `links` are the ways back in, and
//! `catch_up` asks for the events that never came.

pub mod arrivals;
pub mod catch_up;
pub mod events;
pub mod links;
pub mod outbox;
pub mod provider;
mod rates;
pub mod report;
mod resend;
pub mod scheduler;
pub mod state;
pub mod submission;

use neutron_sdk::{Caller, CallerKind, brokers::Receipt};

/// The provider that the manifest names.
pub type Mailer = resend::Resend;

/// Who a record names as its author when no caller made it. It has no scope.
pub fn author(name: &str) -> Caller {
    Caller { kind: CallerKind::App, id: name.into(), name: name.into(), scopes: Default::default() }
}

fn receipt(status: u16, body: &str) -> Receipt {
    Receipt { status, body: body.into() }
}
