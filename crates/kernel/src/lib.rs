//! The kernel: every call to an app's tool passes its gate and leaves a row in its audit log.
//!
//! Each folder is a layer, with one struct that owns its state. A layer imports only those that are
//! listed before it here. It reaches a later one by returning a value, or by setting an
//! [`Alarm`](platform::Alarm). A call's whole way is in `call/pipeline.rs`.
//!
//! Stable memory holds the truth. The heap holds only what may be lost.

pub mod platform;

mod base;

mod audit;

mod apps;

mod access;

mod notify;

mod brokers;

mod call;

mod site;

mod ops;

pub use self::{
    access::{Audience, Identity},
    brokers::Account,
    ops::Kernel,
    site::ShellFiles,
};

pub type Result<T = (), E = neutron_protocol::Refusal> = std::result::Result<T, E>;
