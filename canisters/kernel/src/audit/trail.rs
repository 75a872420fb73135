//! What each open run has written and been refused. Closing its row moves that into the chain.

use std::cell::RefCell;

use neutron_protocol::{
    Code, Refusal,
    audit::{Ending, Outcome, Step, Trail},
};

use crate::memory::{Region, Stored, Table};

const MOST_STEPS: u32 = 256;

/// A row, and a step's number in it.
pub type Place = (u64, u32);

thread_local! {
    static STEPS: RefCell<Table<Place, Step>> =
        RefCell::new(Table::init(Region::AuditTrails.open()));
}

fn places(row: u64) -> std::ops::Range<Place> {
    (row, 0)..(row, MOST_STEPS)
}

pub fn add(row: u64, step: Step) -> Result<Place, Refusal> {
    STEPS.with_borrow_mut(|steps| {
        let number = steps.keys_range(places(row)).next_back().map_or(0, |(_, last)| last + 1);
        if number == MOST_STEPS {
            return Err(Code::LimitReached.because(format!(
                "a run makes at most {MOST_STEPS} writes and refused calls: split the work"
            )));
        }
        steps.insert((row, number), Stored(step));
        Ok((row, number))
    })
}

/// Does nothing if the row was closed meanwhile, and so goes on saying `unknown`.
pub fn end(place: Place, Ending { outcome, code }: Ending) {
    STEPS.with_borrow_mut(|steps| {
        if let Some(Stored(step)) = steps.get(&place) {
            steps.insert(place, Stored(Step { outcome, code, ..step }));
        }
    });
}

pub fn of(row: u64) -> Trail {
    let (refused, writes) = STEPS.with_borrow(|steps| {
        let steps = steps.values_range(places(row)).map(|Stored(step)| step);
        steps.partition(|step| step.outcome == Outcome::Refused)
    });
    Trail { writes, refused }
}

pub(super) fn take(row: u64) -> Trail {
    let trail = of(row);
    STEPS
        .with_borrow_mut(|steps| (0..trail.len() as u32).for_each(|n| _ = steps.remove(&(row, n))));
    trail
}
