//! Reading the log as rows: an opening entry joined with whatever completed it.

use neutron_protocol::audit::{Ending, Entry, Event, Outcome, Row, RowPage, RowQuery, Trail};

use super::Audit;

const DEFAULT_ROWS: u32 = 50;
const MOST_ROWS: u32 = 1000;
/// Bounds a query whose filter matches little.
const MOST_ENTRIES_READ: usize = 10_000;
/// Keeps a page of runs within a reply.
const MOST_STEPS_READ: usize = 5000;

impl Audit {
    pub fn rows(&self, query: &RowQuery) -> RowPage {
        let limit = query.limit.unwrap_or(DEFAULT_ROWS).clamp(1, MOST_ROWS) as usize;
        let wanted = |row: &Row| {
            query.actor_name.as_ref().is_none_or(|name| row.subject.is_by(name))
                && query.outcome.is_none_or(|outcome| outcome == row.outcome)
        };
        let journal = self.journal.borrow();
        let (mut rows, mut next, mut steps) = (Vec::new(), None, 0);
        let mut entries = journal.before(query.before.unwrap_or(u64::MAX));
        for entry in entries.by_ref().take(MOST_ENTRIES_READ) {
            next = Some(entry.seq);
            let row = self.row(entry);
            steps += row.as_ref().map_or(0, |row| row.writes.len() + row.refused.len());
            rows.extend(row.filter(wanted));
            if rows.len() == limit || steps >= MOST_STEPS_READ {
                break;
            }
        }
        RowPage { rows, next: entries.next().and(next) }
    }

    fn row(&self, entry: Entry) -> Option<Row> {
        let Entry { seq: id, at_ms, event: Event::Opened { subject, ending }, .. } = entry else {
            return None;
        };
        let (mut duration_ms, mut count, mut trail) = (None, 1, Trail::default());
        let ending = match (ending, self.journal.borrow().completion(id)) {
            (
                _,
                Some(Entry {
                    at_ms: closed_ms,
                    event: Event::Closed { ending, trail: kept, .. },
                    ..
                }),
            ) => {
                (duration_ms, trail) = (Some(closed_ms.saturating_sub(at_ms)), kept);
                ending
            }
            (Some(ending), completion) => {
                count = match completion {
                    Some(Entry { event: Event::Repeated { count, .. }, .. }) => count,
                    _ => self.streaks.count(&subject, id).unwrap_or(1),
                };
                ending
            }
            (None, _) => {
                trail = self.trails.of(id);
                let outcome = if self.is_running(id) { Outcome::Running } else { Outcome::Unknown };
                Ending { outcome, code: None }
            }
        };
        let (Ending { outcome, code }, Trail { writes, refused }) = (ending, trail);
        Some(Row { id, at_ms, subject, outcome, code, duration_ms, count, writes, refused })
    }
}
