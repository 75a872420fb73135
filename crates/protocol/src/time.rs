//! Times are milliseconds since 1970, which JSON readers hold exactly. Days are UTC days.

use serde::{Deserialize, Serialize};

pub type Millis = u64;

pub const MINUTE: Millis = 60_000;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;

pub const fn from_nanos(nanos: u64) -> Millis {
    nanos / 1_000_000
}

/// The midnight that ends the day of `now`.
pub const fn next_midnight(now: Millis) -> Millis {
    (now / DAY + 1) * DAY
}

/// What one caller has spent since midnight.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Spending {
    until_ms: Millis,
    cycles: u64,
}

impl Spending {
    pub fn today(self, now: Millis) -> u64 {
        if now < self.until_ms { self.cycles } else { 0 }
    }

    pub fn plus(self, cycles: u64, now: Millis) -> Self {
        Self { until_ms: next_midnight(now), cycles: self.today(now).saturating_add(cycles) }
    }

    /// Takes back `cycles` that were added at `then`, unless that day is over.
    pub fn minus(self, cycles: u64, then: Millis) -> Self {
        let refund = if self.until_ms == next_midnight(then) { cycles } else { 0 };
        Self { cycles: self.cycles.saturating_sub(refund), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spending_adds_up_until_midnight() {
        let spending = Spending::default().plus(5, DAY).plus(7, DAY + 1);
        assert_eq!(spending.today(2 * DAY - 1), 12);
        assert_eq!([DAY, DAY - 1].map(|then| spending.minus(5, then).today(DAY)), [7, 12]);
        assert_eq!(spending.today(2 * DAY), 0);
        assert_eq!(spending.plus(1, 2 * DAY).today(2 * DAY), 1);
    }
}
