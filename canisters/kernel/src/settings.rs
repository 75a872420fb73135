//! The few values of which an instance has one.

use std::cell::RefCell;

use candid::Principal;
use ic_stable_structures::StableCell;
use neutron_protocol::vetkeys::MasterKey;
use serde::{Deserialize, Serialize};

use crate::{
    funding::Ledger,
    maintenance::Maintenance,
    memory::{Memory, Region, Stored},
    runs::runner::Runner,
};

/// The layout of stable memory that this code reads and writes.
pub const FORMAT: u32 = 1;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Settings {
    pub format: u32,
    pub proxy: Option<Principal>,
    pub allowed_origins: Vec<String>,
    pub gateways: Vec<String>,
    pub vetkd_key: Option<MasterKey>,
    pub last_approval_id: u64,
    pub decided_approval_bytes: u64,
    pub last_reservation_id: u64,
    pub last_slot_id: u64,
    pub last_token_id: u64,
    pub last_release_id: u64,
    pub kernel_ledger: Ledger,
    pub proxy_ledger: Ledger,
    pub runner: Option<Runner>,
    pub maintenance: Option<Maintenance>,
}

thread_local! {
    static SETTINGS: RefCell<StableCell<Stored<Settings>, Memory>> = RefCell::new(StableCell::init(
        Region::Settings.open(),
        Stored(Settings { format: FORMAT, ..Settings::default() }),
    ));
}

pub fn read<T>(look: impl FnOnce(&Settings) -> T) -> T {
    SETTINGS.with_borrow(|cell| look(&cell.get().0))
}

pub fn change<T>(edit: impl FnOnce(&mut Settings) -> T) -> T {
    let mut settings = read(Settings::clone);
    let outcome = edit(&mut settings);
    SETTINGS.with_borrow_mut(|cell| cell.set(Stored(settings)));
    outcome
}
