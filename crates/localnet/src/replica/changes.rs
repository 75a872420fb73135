//! A canister's history: the latest changes to its code and controllers.

use std::collections::VecDeque;

use candid::{Principal, Reserved};
use ic_management_canister_types::{
    self as api, ChangeDetails, ChangeOrigin, LoadSnapshotRecord, SnapshotSource,
};
use serde::{Deserialize, Serialize};

const RECENT_CHANGES: usize = 20;
const CHANGE_BYTES: usize = 160;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Changes {
    recent: VecDeque<Change>,
    pub total: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Change {
    time: u64,
    version: u64,
    origin: ChangeOrigin,
    details: Details,
}

/// A [`LoadSnapshotRecord`] holds a [`Reserved`], which postcard writes but cannot read back, so
/// it is kept without one. Journals depend on the order of the variants.
#[derive(Clone, Serialize, Deserialize)]
enum Details {
    Load { from: Option<Principal>, snapshot: Vec<u8>, version: u64, taken_at: u64 },
    Other(ChangeDetails),
}

impl Changes {
    pub fn push(&mut self, time: u64, version: u64, origin: ChangeOrigin, details: ChangeDetails) {
        if self.recent.len() == RECENT_CHANGES {
            self.recent.pop_front();
        }
        self.recent.push_back(Change { time, version, origin, details: details.into() });
        self.total += 1;
    }

    pub fn bytes(&self) -> usize {
        self.recent.len() * CHANGE_BYTES
    }

    pub fn latest(&self, count: u64) -> Vec<api::Change> {
        let older = self.recent.len().saturating_sub(count as usize);
        (self.recent.iter().skip(older).cloned())
            .map(|change| api::Change {
                timestamp_nanos: change.time,
                canister_version: change.version,
                origin: change.origin,
                details: Some(change.details.into()),
            })
            .collect()
    }
}

impl From<ChangeDetails> for Details {
    fn from(details: ChangeDetails) -> Self {
        match details {
            ChangeDetails::LoadSnapshot(load) => Self::Load {
                from: load.from_canister_id,
                snapshot: load.snapshot_id,
                version: load.canister_version,
                taken_at: load.taken_at_timestamp,
            },
            other => Self::Other(other),
        }
    }
}

impl From<Details> for ChangeDetails {
    fn from(details: Details) -> Self {
        match details {
            Details::Load { from, snapshot, version, taken_at } => {
                Self::LoadSnapshot(LoadSnapshotRecord {
                    from_canister_id: from,
                    snapshot_id: snapshot,
                    canister_version: version,
                    taken_at_timestamp: taken_at,
                    source: SnapshotSource::TakenFromCanister(Reserved),
                })
            }
            Details::Other(other) => other,
        }
    }
}
