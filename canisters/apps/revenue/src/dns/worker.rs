//! The job that makes the lookups. It makes one at a time, which leaves a slot free for sending.

use std::cell::Cell;

use neutron_sdk::{Job, Millis, now};
use revenue_formats::dns::{Resolver, Route};

use super::{
    cache, mail_records,
    resolver::{Cloudflare, Failure},
};

/// An upgrade of the app waits for a run to end.
const LONGEST_RUN: Millis = 60_000;
/// After so many in a row the fault is likely the resolver's, and asking on would only cost cycles.
const MOST_FAILURES: u32 = 3;
const BACKOFF: Millis = 60_000;

thread_local! {
    static IS_BARRED: Cell<bool> = const { Cell::new(false) };
    static RESUMES_AT: Cell<Millis> = const { Cell::new(0) };
}

pub fn job() -> Job {
    Job::when("dns", due, || work(&Cloudflare))
}

/// Once lookups are barred, only a new check or the scheduled task has them tried again.
pub fn resume() {
    IS_BARRED.set(false);
}

fn due() -> Option<Millis> {
    let of_addresses = || cache::next().filter(|_| !IS_BARRED.get())?.due_at_ms;
    mail_records::next().map(|_| now()).or_else(|| Some(of_addresses()?.max(RESUMES_AT.get())))
}

/// Answers what is due.
pub async fn work(resolver: &impl Resolver<Failure = Failure>) {
    let (ends, mut failures) = (now() + LONGEST_RUN, 0);
    while now() < ends {
        // A person is waiting for these, so they go before any addresses.
        if let Some(recheck) = mail_records::next() {
            match recheck.run(resolver).await {
                Ok(()) => continue,
                Err(_) => break,
            }
        }
        let due = cache::next().filter(|it| it.due_at_ms <= Some(now()));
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
                return IS_BARRED.set(true);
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
}
