//! Reading the log as rows: an opening entry joined with whatever completed it.

use neutron_protocol::audit::{Ending, Entry, Event, Outcome, Row, RowPage, RowQuery};

use super::{JOURNAL, is_running, journal::Journal, refusals};

const DEFAULT_ROWS: u32 = 50;
const MOST_ROWS: u32 = 1000;
/// Bounds a query whose filter matches little.
const MOST_ENTRIES_READ: usize = 10_000;

pub fn rows(query: &RowQuery) -> RowPage {
    let limit = query.limit.unwrap_or(DEFAULT_ROWS).clamp(1, MOST_ROWS) as usize;
    let wanted = |row: &Row| {
        query.actor_name.as_ref().is_none_or(|name| *name == row.subject.actor_name)
            && query.outcome.is_none_or(|outcome| outcome == row.outcome)
    };
    JOURNAL.with_borrow(|journal| {
        let head = journal.head();
        let (mut rows, mut oldest_read) = (Vec::new(), head.first);
        let end = query.before.map_or(head.next, |before| before.min(head.next));
        for seq in (head.first..end).rev().take(MOST_ENTRIES_READ) {
            oldest_read = seq;
            rows.extend(row(journal, seq).filter(wanted));
            if rows.len() == limit {
                break;
            }
        }
        RowPage { rows, next: (oldest_read > head.first).then_some(oldest_read) }
    })
}

fn row(journal: &Journal, id: u64) -> Option<Row> {
    let Entry { at_ms, event: Event::Opened { subject, ending }, .. } = journal.entry(id)? else {
        return None;
    };
    let (ending, duration_ms, count) = match (ending, journal.completion(id)) {
        (_, Some(Entry { at_ms: closed_ms, event: Event::Closed { ending, .. }, .. })) => {
            (ending, Some(closed_ms.saturating_sub(at_ms)), 1)
        }
        (Some(ending), Some(Entry { event: Event::Repeated { count, .. }, .. })) => {
            (ending, None, count)
        }
        (Some(ending), _) => (ending, None, refusals::count(&subject, id).unwrap_or(1)),
        (None, _) => {
            let outcome = if is_running(id) { Outcome::Running } else { Outcome::Unknown };
            (Ending { outcome, code: None }, None, 1)
        }
    };
    Some(Row { id, at_ms, subject, outcome: ending.outcome, code: ending.code, duration_ms, count })
}
