//! The timer that makes the lookups. It makes one at a time, which leaves a slot free for sending.

use std::cell::Cell;

use neutron_sdk::{Millis, brokers::Timer, now};
use revenue_formats::dns::{Resolver, Route};

use super::{
    cache, mail_records,
    resolver::{Cloudflare, Failure},
};

const SOON: Timer = Timer { key: "dns", function: "dns_lookups" };
/// An armed key keeps its deadline, so a distant retry must not hold the key that new work needs.
const LATER: Timer = Timer { key: "dns_retry", ..SOON };
const SHORTEST_DELAY_SECONDS: u64 = 10;
/// An upgrade of the app waits for a run to end.
const LONGEST_RUN: Millis = 60_000;
/// After so many in a row the fault is likely the resolver's, and asking on would only cost cycles.
const MOST_FAILURES: u32 = 3;
const BACKOFF: Millis = 60_000;

thread_local! {
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
    static ARMED_UNTIL: Cell<Millis> = const { Cell::new(0) };
    static RESUMES_AT: Cell<Millis> = const { Cell::new(0) };
}

struct Running;

impl Running {
    fn start() -> Option<Self> {
        (!IS_RUNNING.replace(true)).then(|| Self)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        IS_RUNNING.set(false);
    }
}

/// For a tool that has queued a question.
pub fn wake() {
    if !IS_RUNNING.get() && now() >= ARMED_UNTIL.get() {
        ARMED_UNTIL.set(now() + SHORTEST_DELAY_SECONDS * 1000);
        SOON.arm_unheard(SHORTEST_DELAY_SECONDS);
    }
}

pub async fn dns_lookups() {
    let Some(running) = Running::start() else { return };
    ARMED_UNTIL.set(0);
    let may_go_on = work(&Cloudflare).await;
    drop(running);
    if may_go_on {
        resume().await;
    }
}

/// Arms the timer for whatever waits. The scheduled task calls it too, since an upgrade loses timers.
pub async fn resume() {
    let of_addresses = cache::next().and_then(|it| it.due_at_ms());
    let of_addresses = of_addresses.map(|due| due.max(RESUMES_AT.get()));
    let Some(due) = mail_records::next().map(|_| now()).or(of_addresses) else { return };
    let seconds = due.saturating_sub(now()).div_ceil(1000);
    // If the kernel refuses, the questions stay queued for the next check or scheduled run.
    if seconds <= SHORTEST_DELAY_SECONDS {
        _ = SOON.arm(SHORTEST_DELAY_SECONDS).await;
    } else {
        _ = LATER.cancel().await;
        _ = LATER.arm(seconds).await;
    }
}

/// Answers what is due. False if lookups are barred, so that only a new check or the scheduled task
/// tries again.
pub async fn work(resolver: &impl Resolver<Failure = Failure>) -> bool {
    let (ends, mut failures) = (now() + LONGEST_RUN, 0);
    while now() < ends {
        // A person is waiting for these, so they go before any addresses.
        if let Some(recheck) = mail_records::next() {
            match recheck.run(resolver).await {
                Ok(()) => continue,
                Err(_) => break,
            }
        }
        let due = cache::next().filter(|it| it.due_at_ms() <= Some(now()));
        let Some(entry) = due.filter(|_| now() >= RESUMES_AT.get()) else { break };
        let found = match entry.route() {
            Some(route) => Ok(route),
            None => Route::of(&entry.domain, resolver).await,
        };
        match found {
            Ok(route) => {
                failures = 0;
                // The rest of a crowd waits for the next run, which has instructions of its own.
                if !cache::record_route(&entry.domain, route) {
                    break;
                }
            }
            Err(Failure::Busy) => break,
            Err(failure @ Failure::Barred(_)) => {
                cache::record_failure(&entry.domain, &failure);
                return false;
            }
            Err(failure) => {
                cache::record_failure(&entry.domain, &failure);
                failures += 1;
                if failures == MOST_FAILURES {
                    RESUMES_AT.set(now() + BACKOFF);
                    break;
                }
            }
        }
    }
    true
}
