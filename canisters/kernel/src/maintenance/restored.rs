//! The first thing that a kernel does when it wakes from a backup, before any call can reach it.
//!
//! Whatever was revoked, decided or sent since the backup is unknown to it. So nothing that carried
//! authority then carries any now.

use ic_cdk::trap;
use neutron_protocol::{
    audit::Ending,
    maintenance::{Job, Restored},
};

use super::loan;
use crate::{
    approvals,
    apps::{self, Rewind, release},
    audit, brokers,
    facts::Cargo,
    identity::Identity,
    install::discard,
    owners, tokens,
};

/// A trap fails the upgrade, which leaves the kernel stopped.
pub fn wake(Restored { owners: current_owners, canisters }: Restored) {
    super::set(Some(Job::Restore));
    tokens::revoke_all();
    approvals::void_all("the instance was restored from a backup");
    for mut app in apps::all() {
        brokers::hold_after_rewind(&app.id);
        // Its snapshot is no part of a backup.
        if let Some(previous) = app.previous.take() {
            release::remove(previous.release);
        }
        if let Some(backend) = &mut app.backend {
            backend.rewind = Some(Rewind::Awaits(Cargo::default()));
        }
        app.save();
    }
    let known = Vec::from_iter(loan::members().into_iter().map(|member| member.canister));
    canisters.into_iter().filter(|canister| !known.contains(canister)).for_each(discard::add);

    let restorer = owners::replace(&current_owners).and_then(|()| Identity::of_caller(None));
    let subject = match &restorer {
        Ok(restorer) => audit::subject(restorer, "instance.restore", "", &[]),
        Err(refusal) => trap(refusal.to_string()),
    };
    audit::open(subject).close(Ending::of(&restorer));
}
