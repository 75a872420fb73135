//! Counting repeated refusals, so that nobody can push history out by being refused.
//!
//! Between two hourly rounds a caller gets one row for each target and code. Past a few of those,
//! it gets one for each code.

use neutron_protocol::{Code, audit::Subject};
use serde::{Deserialize, Serialize};

use crate::base::Table;

const DISTINCT_ROWS: usize = 16;
const OTHER_TARGETS: &str = "(others)";

#[derive(Deserialize, Serialize)]
pub struct Streak {
    action: String,
    target: String,
    code: Code,
    row: u64,
    count: u64,
}

/// By caller.
pub struct Streaks(pub Table<String, Vec<Streak>>);

impl Streaks {
    /// Counts the refusal on an earlier row, or has `write_row` begin one.
    pub fn record(&self, mut subject: Subject, code: Code, write_row: impl FnOnce(Subject) -> u64) {
        let key = subject.actor_key();
        let mut streaks = self.0.get(&key).unwrap_or_default();
        let find = |streaks: &[Streak], subject: &Subject| {
            let same = (&subject.action, &subject.target, code);
            streaks.iter().position(|streak| (&streak.action, &streak.target, streak.code) == same)
        };
        if streaks.len() >= DISTINCT_ROWS && find(&streaks, &subject).is_none() {
            (subject.target, subject.app) = (OTHER_TARGETS.to_owned(), None);
        }
        match find(&streaks, &subject) {
            Some(at) => streaks[at].count += 1,
            None => {
                let (action, target) = (subject.action.clone(), subject.target.clone());
                streaks.push(Streak { action, target, code, row: write_row(subject), count: 1 });
            }
        }
        self.0.insert(key, streaks);
    }

    /// The count so far of a row that is still being counted.
    pub fn count(&self, subject: &Subject, row: u64) -> Option<u64> {
        Some(self.0.get(&subject.actor_key())?.iter().find(|streak| streak.row == row)?.count)
    }

    /// Ends every streak, and returns each row that was repeated with its count.
    pub fn take_counts(&self) -> Vec<(u64, u64)> {
        let repeated = self.0.values(..).into_iter().flatten().filter(|streak| streak.count > 1);
        self.0.clear();
        repeated.map(|streak| (streak.row, streak.count)).collect()
    }
}
