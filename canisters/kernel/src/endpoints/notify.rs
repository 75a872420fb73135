//! The methods with which people say where they are notified.

use ic_cdk::{query, update};
use neutron_protocol::notify::{NewTarget, TargetInfo};

use super::{Reply, person_action, person_query};
use crate::kernel;

#[query]
fn notify_list() -> Reply<Vec<TargetInfo>> {
    person_query(|it, viewer| it.notifier.list(viewer))?
}

/// The row lacks even the URL's hash, from which a topic could be guessed.
#[update]
async fn notify_add(new: NewTarget) -> Reply<TargetInfo> {
    person_action("notify.add", "", (), async |person, ()| kernel().notifier.add(person, new)).await
}

#[update]
async fn notify_test(id: u64) -> Reply<TargetInfo> {
    person_action("notify.test", id, id, async |person, id| {
        kernel().notifier.test(person, id).await
    })
    .await
}

#[update]
async fn notify_remove(id: u64) -> Reply<()> {
    person_action("notify.remove", id, id, async |person, id| kernel().notifier.remove(person, id))
        .await
}
