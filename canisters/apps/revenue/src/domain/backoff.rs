//! Waiting longer after each failure in a row, so that one fault cannot run through the outbox.

use neutron_sdk::{HOUR, MINUTE, Millis};
use serde::{Deserialize, Serialize};

const WAITS: [Millis; 5] = [10_000, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR];

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Backoff {
    pub cause: String,
    pub until_ms: Millis,
    failures: usize,
}

impl Backoff {
    pub fn after(earlier: Option<Self>, cause: String, now: Millis) -> Self {
        let failures = earlier.map_or(0, |it| it.failures);
        Self { cause, until_ms: now + WAITS[failures.min(WAITS.len() - 1)], failures: failures + 1 }
    }
}
