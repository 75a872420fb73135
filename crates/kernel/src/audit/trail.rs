//! What each open run has written and been refused. Closing its row moves that into the chain.

use std::ops::Range;

use neutron_protocol::{
    Code,
    audit::{Ending, Outcome, Step, Trail},
};

use crate::{Result, base::Table};

const MOST_STEPS: u32 = 256;

/// A row, and a step's number in it.
pub type Place = (u64, u32);

pub struct Trails(pub(super) Table<Place, Step>);

impl Trails {
    /// Where the row's next step goes.
    pub fn next(&self, row: u64) -> Result<Place> {
        match self.0.last_key(places(row)).map_or(0, |(_, last)| last + 1) {
            MOST_STEPS => Err(Code::LimitReached.because(format!(
                "a run makes at most {MOST_STEPS} writes and refused calls: split the work"
            ))),
            number => Ok((row, number)),
        }
    }

    pub fn add(&self, place: Place, step: Step) {
        self.0.insert(place, step);
    }

    /// Does nothing if the row was closed meanwhile, and so goes on saying `unknown`.
    pub fn end(&self, place: Place, Ending { outcome, code }: Ending) {
        if let Some(step) = self.0.get(&place) {
            self.add(place, Step { outcome, code, ..step });
        }
    }

    pub fn of(&self, row: u64) -> Trail {
        let steps = self.0.values(places(row)).into_iter();
        let (refused, writes) = steps.partition(|step| step.outcome == Outcome::Refused);
        Trail { writes, refused }
    }

    pub(super) fn take(&self, row: u64) -> Trail {
        let trail = self.of(row);
        (0..trail.len() as u32).for_each(|number| _ = self.0.remove(&(row, number)));
        trail
    }
}

fn places(row: u64) -> Range<Place> {
    (row, 0)..(row, MOST_STEPS)
}
