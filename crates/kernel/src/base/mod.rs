//! What every layer stands on: the platform, stable memory, settings, locks and cycles.

mod cycles;
mod gateways;
mod ledger;
mod lock;
mod maintenance;
pub mod management;
mod memory;
mod settings;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    rc::Rc,
};

use candid::{CandidType, Principal};
use ic_stable_structures::StableCell;
use neutron_broker::capacity::InFlight;
use neutron_gate::traffic::Traffic;
use neutron_protocol::{
    Code,
    encoding::{Arguments, encode},
    stored::check_format,
    time::{self, Millis},
};
use serde::de::DeserializeOwned;

pub use self::{
    cycles::BILLION,
    ledger::Ledger,
    lock::{Lock, Work},
    memory::{Map, Memories, Memory, Region, Set, Stored, Table},
    settings::{Runner, Settings},
};
use crate::{
    Result,
    platform::{Call, Failure, Platform},
};

/// The layout of stable memory that this code reads and writes.
const FORMAT: u32 = 2;
/// What the platform runs of one message in a round.
const SLICE_INSTRUCTIONS: u64 = 2_000_000_000;

pub struct Base {
    pub platform: Rc<dyn Platform>,
    pub memory: Memories,
    settings: RefCell<StableCell<Stored<Settings>, Memory>>,
    locks: RefCell<BTreeSet<Work>>,
    /// Callers' calls in flight.
    pub traffic: RefCell<Traffic>,
    /// The brokers' calls in flight.
    pub brokered: RefCell<InFlight>,
    /// While a backup takes its snapshots.
    pub is_paused: Cell<bool>,
    roots: Cell<Roots>,
}

/// The two trees that share the certified data.
#[derive(Clone, Copy, Default)]
pub struct Roots {
    pub audit: [u8; 32],
    pub site: [u8; 32],
}

impl Base {
    pub fn new(platform: Rc<dyn Platform>, memory: Memories) -> Self {
        let mut settings =
            StableCell::init(memory.open(Region::Settings), Stored(Settings::default()));
        let Stored(stored) = settings.get().clone();
        check_format(stored.format, FORMAT);
        settings.set(Stored(Settings { format: FORMAT, ..stored }));
        memory.write_layout();
        Self {
            platform,
            memory,
            settings: settings.into(),
            locks: RefCell::default(),
            traffic: RefCell::default(),
            brokered: RefCell::default(),
            is_paused: Cell::default(),
            roots: Cell::default(),
        }
    }

    pub fn now(&self) -> Millis {
        time::from_nanos(self.platform.time())
    }

    /// Later than `revision`, and than any before an upgrade. Several messages can share one time.
    pub fn revision_after(&self, revision: u64) -> u64 {
        self.platform.time().max(revision + 1)
    }

    pub fn roots(&self) -> Roots {
        self.roots.get()
    }

    pub fn certify(&self, roots: Roots) {
        self.roots.set(roots);
        self.platform.certify(neutron_certified::certified_data(roots.audit, roots.site));
    }

    /// Calls a canister whose replies are trusted.
    pub async fn call<R: CandidType + DeserializeOwned>(
        &self,
        canister: Principal,
        method: &str,
        arguments: impl Arguments,
        wait_seconds: Option<u32>,
    ) -> Result<R, Failure> {
        let arguments = &encode(arguments);
        decode(
            self.platform.call(Call { canister, method, arguments, cycles: 0, wait_seconds }).await,
        )
    }

    /// Ends this message if it has done a slice of work, so that none nears the limit and other
    /// calls run between them.
    pub async fn yield_if_long(&self) -> Result {
        if self.platform.message_instructions() < SLICE_INSTRUCTIONS {
            return Ok(());
        }
        match self.call::<()>(self.platform.id(), "idle", (), None).await {
            Err(Failure::Unsent(_)) => {
                Err(Code::Busy.because("the kernel cannot make another call: retry in a moment"))
            }
            // A reject arrives in a new message too.
            _ => Ok(()),
        }
    }
}

fn decode<R: CandidType + DeserializeOwned>(reply: Result<Vec<u8>, Failure>) -> Result<R, Failure> {
    candid::decode_one(&reply?).map_err(|_| Failure::Unreadable)
}
