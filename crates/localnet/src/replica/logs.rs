//! A canister's log: a ring of its latest lines.

use std::collections::VecDeque;

use ic_management_canister_types::{CanisterLogFilter, CanisterLogRecord};
use serde::{Deserialize, Serialize};

/// What each record occupies besides its content.
const RECORD_BYTES: usize = 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Logs {
    records: VecDeque<CanisterLogRecord>,
    bytes: usize,
    next_index: u64,
}

impl Logs {
    pub fn append(&mut self, lines: Vec<Vec<u8>>, timestamp_nanos: u64, limit: usize) {
        for mut content in lines {
            content.truncate(limit.saturating_sub(RECORD_BYTES));
            self.bytes += RECORD_BYTES + content.len();
            self.records.push_back(CanisterLogRecord {
                idx: self.next_index,
                timestamp_nanos,
                content,
            });
            self.next_index += 1;
        }
        self.forget_while(|logs| logs.bytes > limit);
    }

    /// The index that the next line will have.
    pub fn end(&self) -> u64 {
        self.next_index
    }

    pub fn forget_before(&mut self, index: u64) {
        self.forget_while(|logs| logs.records.front().is_some_and(|oldest| oldest.idx < index));
    }

    fn forget_while(&mut self, condition: impl Fn(&Self) -> bool) {
        while condition(self)
            && let Some(oldest) = self.records.pop_front()
        {
            self.bytes -= RECORD_BYTES + oldest.content.len();
        }
    }

    pub fn select(&self, filter: Option<CanisterLogFilter>) -> Vec<CanisterLogRecord> {
        let wanted = |record: &&CanisterLogRecord| match filter {
            None => true,
            Some(CanisterLogFilter::ByIdx { start, end }) => (start..end).contains(&record.idx),
            Some(CanisterLogFilter::ByTimestampNanos { start, end }) => {
                (start..end).contains(&record.timestamp_nanos)
            }
        };
        self.records.iter().filter(wanted).cloned().collect()
    }
}
