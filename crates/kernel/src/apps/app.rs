//! What is stored of an installed app.

use std::collections::BTreeSet;

use candid::Principal;
use neutron_protocol::{
    AppId, Code, Digest,
    admin::Grant,
    origin::Nonce,
    time::{Millis, Spending},
};
use serde::{Deserialize, Serialize};

use super::release::ReleaseId;
use crate::{
    Result,
    base::{BILLION, Ledger, management::SnapshotId},
};

const DEFAULT_DAILY_CAP: u64 = 500 * BILLION as u64;

#[derive(Deserialize, Serialize)]
pub struct App {
    pub id: AppId,
    /// The id of its first release.
    pub installation: u64,
    installed_at_ms: Millis,
    pub grants: BTreeSet<Grant>,
    /// The shell enforces these.
    pub frame_grants: BTreeSet<Grant>,
    pub release: ReleaseId,
    pub previous: Option<Previous>,
    pub backend: Option<Backend>,
    pub daily_cap: u64,
    /// What the kernel has paid for its outcalls. It counts towards the cap.
    pub brokered: Spending,
}

/// What a rollback returns to.
#[derive(Deserialize, Serialize)]
pub struct Previous {
    pub release: ReleaseId,
    pub snapshot: Option<SnapshotId>,
    pub replaced_at_ms: Millis,
}

#[derive(Deserialize, Serialize)]
pub struct Backend {
    pub canister: Principal,
    pub ledger: Ledger,
    pub pause: Option<Pause>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rewind: Option<Rewind>,
}

/// A restore of which the app has not yet been told.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Rewind {
    /// No call reaches the app until it has these facts.
    Awaits(Collected),
    /// Its code takes no facts. Should its next release, that one must learn that some are missing.
    Unheard,
}

/// Set while the app's code is being changed. No call reaches it, so going back loses nothing.
#[derive(Deserialize, Serialize)]
pub struct Pause {
    pub restore: Option<SnapshotId>,
}

/// What is known of an app's stored facts. By default there are none, and some may be missing.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Collected {
    pub is_whole: bool,
    pub has_news: bool,
}

impl App {
    pub fn new(id: AppId, release: ReleaseId, now: Millis) -> Self {
        Self {
            id,
            installation: release,
            installed_at_ms: now,
            grants: BTreeSet::new(),
            frame_grants: BTreeSet::new(),
            release,
            previous: None,
            backend: None,
            daily_cap: DEFAULT_DAILY_CAP,
            brokered: Spending::default(),
        }
    }

    /// New at each installation, so that none inherits another's browser storage.
    pub fn nonce(&self) -> Nonce {
        Digest::of(format!("{} {} {}", self.id, self.installation, self.installed_at_ms)).into()
    }

    pub fn canister(&self) -> Option<Principal> {
        self.backend.as_ref().map(|backend| backend.canister)
    }

    pub fn awaited_facts(&self) -> Option<Collected> {
        match self.backend.as_ref()?.rewind? {
            Rewind::Awaits(facts) => Some(facts),
            Rewind::Unheard => None,
        }
    }

    /// On its own account.
    pub fn spent_today(&self, now: Millis) -> u64 {
        let ledger = self.backend.as_ref().map(|backend| backend.ledger).unwrap_or_default();
        let spent = ledger.spent_today(now).saturating_sub(ledger.paid_by_callers);
        (spent + u128::from(self.brokered.today(now))).try_into().unwrap_or(u64::MAX)
    }

    pub fn is_over_cap(&self, now: Millis) -> bool {
        self.spent_today(now) >= self.daily_cap
    }

    pub fn check_cap(&self, now: Millis) -> Result {
        self.check_below(self.daily_cap, now)
    }

    /// A token can set off public requests, so they leave a quarter of the cap for all else.
    pub fn check_public_share(&self, now: Millis) -> Result {
        self.check_below(self.daily_cap - self.daily_cap / 4, now)
    }

    fn check_below(&self, cap: u64, now: Millis) -> Result {
        if self.spent_today(now) >= cap {
            return Err(Code::OverBudget.because(format!(
                "{} has spent its daily cap: wait for midnight UTC, or an owner raises it with \
                 `neutron app cap`",
                self.id
            )));
        }
        Ok(())
    }
}
