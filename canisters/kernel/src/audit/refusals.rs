//! Counting repeated refusals, so that nobody can push history out by being refused.
//!
//! Between two hourly rounds a caller gets one row for each target and code. Past a few of those,
//! it gets one for each code.

use std::cell::RefCell;

use neutron_protocol::{Code, audit::Subject};
use serde::{Deserialize, Serialize};

use crate::memory::{Region, Stored, Table};

const DISTINCT_ROWS: usize = 16;
const OTHER_TARGETS: &str = "(others)";

#[derive(Deserialize, Serialize)]
struct Streak {
    action: String,
    target: String,
    code: Code,
    row: u64,
    count: u64,
}

thread_local! {
    static STREAKS: RefCell<Table<String, Vec<Streak>>> =
        RefCell::new(Table::init(Region::AuditRefusals.open()));
}

fn streaks_of(subject: &Subject) -> Vec<Streak> {
    STREAKS.with_borrow(|table| table.get(&subject.actor_key())).unwrap_or_default().0
}

/// Counts the refusal on an earlier row, or has `write_row` begin one.
pub fn record(mut subject: Subject, code: Code, write_row: impl FnOnce(Subject) -> u64) {
    let (key, mut streaks) = (subject.actor_key(), streaks_of(&subject));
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
    STREAKS.with_borrow_mut(|table| table.insert(key, Stored(streaks)));
}

/// The count so far of a row that is still being counted.
pub fn count(subject: &Subject, row: u64) -> Option<u64> {
    streaks_of(subject).iter().find(|streak| streak.row == row).map(|streak| streak.count)
}

/// Ends every streak, and returns each row that was repeated with its count.
pub fn take_counts() -> Vec<(u64, u64)> {
    STREAKS.with_borrow_mut(|table| {
        let streaks = table.values().flat_map(|Stored(streaks)| streaks);
        let repeated = streaks.filter(|streak| streak.count > 1);
        let counts = repeated.map(|streak| (streak.row, streak.count)).collect();
        table.clear_new();
        counts
    })
}
