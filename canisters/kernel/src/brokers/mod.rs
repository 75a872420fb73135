//! The brokers, which do privileged things for an app without handing the privilege over.
//!
//! What a manifest declares becomes [`resources`]. Work on one holds a [`permit`], which is where
//! the switch, the caps, the recheck and the cost are. The rules themselves are in `neutron-broker`.

pub mod calls;
pub mod clock;
pub mod connections;
pub mod expected;
pub mod keys;
pub mod outcalls;
mod permit;
pub mod randomness;
mod resources;
pub mod webhooks;

use neutron_broker::declared::{self, Declaration};
use neutron_gate::Authority;
use neutron_manifest::Plan;
use neutron_protocol::{
    AppId, Refusal,
    broker::{Kind, Resource, ResourceName},
};

pub use self::permit::in_flight;
use self::{calls::reservations, keys::slots, resources::Record};
use crate::{identity::Identity, now};

/// Puts a release's declarations in force, in the message that commits it.
pub fn adopt(plan: &Plan) {
    redeclare(plan.app_id(), declared::of(plan));
}

/// Data that has gone back in time does not know what was since done at a provider, and would do
/// it again.
pub fn hold_after_rewind(app: &AppId) {
    for record in resources::of(app).iter().filter(|it| it.name.kind == Kind::ProviderCalls) {
        resources::switch(&record.name, false);
        resources::change(&record.name, |record| record.rewound_at_ms = Some(now()));
    }
}

pub fn forget(app: &AppId) {
    redeclare(app, Vec::new());
    slots::retire_all(app);
}

fn redeclare(app: &AppId, declarations: Vec<Declaration>) {
    let before = resources::of(app);
    for record in &before {
        clock::stop(&record.name);
        webhooks::withdraw(record);
    }
    let after = resources::declare(app, declarations);
    connections::follow(&before, &after);
    reservations::follow(app, &before, &after);
    slots::follow(app, &after);
    after.iter().for_each(serve);
}

/// Rebuilds what lives on the heap.
pub fn start() {
    resources::all().iter().for_each(serve);
}

fn serve(record: &Record) {
    clock::tasks::start(record);
    webhooks::publish(record);
}

pub fn switch(name: &ResourceName, enabled: bool) -> Result<(), Refusal> {
    if resources::get(name)?.enabled != enabled {
        resources::switch(name, enabled);
        clock::stop(name);
        if enabled {
            clock::tasks::start_all(&name.app);
        }
    }
    Ok(())
}

pub fn list(viewer: &Identity) -> Result<Vec<Resource>, Refusal> {
    let records = sole_app_of(viewer)?.map_or_else(resources::all, resources::of);
    let describe = |record: Record| Resource {
        provider: record.terms().provider().map(Into::into),
        ready: connections::is_ready(&record),
        url: webhooks::url(&record.name),
        enabled: record.enabled,
        rewound_at_ms: record.rewound_at_ms,
        usage: record.usage,
        name: record.name,
    };
    Ok(records.into_iter().map(describe).collect())
}

/// An app sees what is its own, and an owner everything.
fn sole_app_of(viewer: &Identity) -> Result<Option<&AppId>, Refusal> {
    match &viewer.authority {
        Authority::App { id, .. } => Ok(Some(id)),
        _ => viewer.require_owner().map(|()| None),
    }
}
