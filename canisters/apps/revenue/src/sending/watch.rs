//! Noticing a relay that has fallen silent, or that cannot go on without a person.

use neutron_sdk::{Job, Millis, jobs, now, store};

use super::handover;
use crate::{domain::mailbox::Relayed, storage::lists};

pub fn job() -> Job {
    Job::when("relays", next_due, run)
}

fn next_due() -> Option<Millis> {
    let alert = lists::earliest(lists::alerts).and_then(|it| it.alert_at_ms);
    alert.into_iter().chain(handover::next_deadline()).min()
}

async fn run() {
    handover::give_up_late();
    for relayed in lists::until(lists::alerts, now(), usize::MAX) {
        store::put(&Relayed { alert_at_ms: None, has_news: false, ..relayed });
        jobs::ask_for_attention();
    }
}
