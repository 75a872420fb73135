//! The instance's balance, hour by hour.

use neutron_protocol::{admin::Sample, time::HOUR};

use crate::base::Table;

const HOURS_KEPT: u64 = 30 * 24;

pub struct History(pub Table<u64, Sample>);

impl History {
    /// The last sample of each hour stands for it.
    pub fn record(&self, sample: Sample) {
        self.0.insert(sample.at_ms / HOUR, sample);
        if self.0.count() > HOURS_KEPT {
            self.0.pop_first();
        }
    }

    /// Oldest first.
    pub fn samples(&self) -> Vec<Sample> {
        self.0.values(..)
    }
}

#[cfg(test)]
mod tests {
    use neutron_protocol::stored::memory_manager;

    use super::*;
    use crate::base::{Memories, Region};

    #[test]
    fn the_721st_hour_pushes_out_the_first() {
        let history = History(Memories(memory_manager()).table(Region::BalanceHistory));
        let record_hour =
            |hour: u64| history.record(Sample { at_ms: hour * HOUR, balance: hour.into() });
        let kept = || (history.samples().len(), history.samples()[0].balance);
        (1..=720).for_each(record_hour);
        assert_eq!(kept(), (720, 1));
        record_hour(721);
        assert_eq!(kept(), (720, 2));
    }
}
