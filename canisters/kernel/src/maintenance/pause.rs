//! The moment of a backup's snapshots, for which the instance is closed and the apps are stopped.
//!
//! The kernel keeps running, so it can end the pause should the controller never come back.

use std::{cell::Cell, time::Duration};

use ic_cdk_timers::TimerId;
use neutron_protocol::Refusal;

use super::loan;
use crate::{heap, install, lock::Lock};

const LONGEST: Duration = Duration::from_secs(30);

thread_local! {
    static LAPSE: Cell<Option<TimerId>> = const { Cell::new(None) };
}

pub fn is_on() -> bool {
    LAPSE.get().is_some()
}

pub async fn begin(_: &Lock) -> Result<(), Refusal> {
    arm();
    loan::stop().await?;
    // The time that the apps took to stop is not the controller's.
    arm();
    Ok(())
}

pub async fn end(_: &Lock) -> Result<(), Refusal> {
    loan::start().await?;
    disarm();
    Ok(())
}

fn arm() {
    disarm();
    let lapse = async || {
        if let Ok(lock) = install::lock()
            && is_on()
        {
            let _ = end(&lock).await;
        }
    };
    LAPSE.set(Some(heap::lasting(|| ic_cdk_timers::set_timer_interval(LONGEST, lapse))));
}

fn disarm() {
    LAPSE.take().into_iter().for_each(ic_cdk_timers::clear_timer);
}
