//! Transactions. A journal notes what each record was, so that the work can be rolled back or kept as history.

use std::{cell::RefCell, collections::BTreeMap};

use super::{raw, record::AnyMarks};
use crate::Result;

pub type MarksOf = fn(Option<&[u8]>) -> AnyMarks;

#[derive(Default)]
pub struct Journal {
    written: BTreeMap<(u8, String), Written>,
    counts: Vec<(String, i64)>,
    is_past_tool: bool,
    /// Whom no history may be kept about.
    pub forgotten: Vec<String>,
}

pub struct Written {
    order: usize,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// Only `after_write` has touched it.
    pub is_side_effect: bool,
    marks_of: MarksOf,
}

thread_local! {
    /// The innermost is last.
    static OPEN: RefCell<Vec<Journal>> = const { RefCell::new(Vec::new()) };
}

fn with_innermost(edit: impl FnOnce(&mut Journal)) {
    OPEN.with_borrow_mut(|open| open.last_mut().map(edit));
}

pub fn note(
    memory: u8,
    key: String,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    marks_of: MarksOf,
) {
    with_innermost(|it| {
        it.add(
            (memory, key),
            Written { order: 0, before, after, is_side_effect: it.is_past_tool, marks_of },
        )
    });
}

pub fn note_count(name: &str, change: i64) {
    with_innermost(|journal| journal.counts.push((name.into(), change)));
}

pub fn note_forgotten(subject: &str) {
    with_innermost(|journal| journal.forgotten.push(subject.into()));
}

pub fn begin_side_effects() {
    with_innermost(|journal| journal.is_past_tool = true);
}

/// The caller ends the journal, by keeping it or rolling it back.
pub fn journaled<T>(work: impl FnOnce() -> T) -> (T, Journal) {
    OPEN.with_borrow_mut(|open| open.push(Journal::default()));
    let outcome = work();
    (outcome, OPEN.with_borrow_mut(Vec::pop).expect("it was pushed above"))
}

/// Leaves nothing behind in the store if `work` refuses. Every write tool already runs so.
pub fn transaction<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (outcome, journal) = journaled(work);
    if outcome.is_ok() {
        journal.keep()
    } else {
        journal.roll_back()
    }
    outcome
}

impl Journal {
    fn add(&mut self, place: (u8, String), written: Written) {
        let order = self.written.len();
        match self.written.get_mut(&place) {
            Some(first) => first.after = written.after,
            None => _ = self.written.insert(place, Written { order, ..written }),
        }
    }

    /// In the order in which they were first written.
    pub fn records(&self) -> Vec<(&(u8, String), &Written)> {
        let mut records = Vec::from_iter(&self.written);
        records.sort_by_key(|(_, written)| written.order);
        records
    }

    pub fn keep(self) {
        with_innermost(|outer| {
            let mut records = Vec::from_iter(self.written);
            records.sort_by_key(|(_, written)| written.order);
            for (place, mut written) in records {
                written.is_side_effect |= outer.is_past_tool;
                outer.add(place, written);
            }
            outer.counts.extend(self.counts);
            outer.forgotten.extend(self.forgotten);
        });
    }

    pub fn roll_back(self) {
        for ((memory, key), Written { before, marks_of, .. }) in self.written {
            let after = raw::write(memory, &key, before.as_deref());
            raw::update_marks(
                memory,
                &key,
                marks_of(after.as_deref()),
                marks_of(before.as_deref()),
            );
        }
        self.counts.into_iter().for_each(|(name, change)| _ = raw::add_to(name, -change));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transaction_among_the_side_effects_is_one_too() {
        let write = |key: &str| {
            note(0, key.into(), None, Some(Vec::new()), |_| Default::default());
            Ok(())
        };
        let (_, journal) = journaled(|| {
            transaction(|| write("own")).unwrap();
            begin_side_effects();
            transaction(|| write("later")).unwrap();
        });
        let marks = journal.records().into_iter().map(|(_, it)| it.is_side_effect);
        assert_eq!(Vec::from_iter(marks), [false, true]);
    }
}
