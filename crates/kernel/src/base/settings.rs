//! The few values of which an instance has one.

use candid::Principal;
use neutron_protocol::{Digest, vetkeys::MasterKey};
use serde::{Deserialize, Serialize};

use super::{Base, Ledger, Stored, maintenance::Maintenance};

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Settings {
    pub format: u32,
    pub proxy: Option<Principal>,
    pub allowed_origins: Vec<String>,
    pub gateways: Vec<String>,
    pub shell_domain: Option<String>,
    pub mcp_domain: Option<String>,
    pub vetkd_key: Option<MasterKey>,
    pub last_approval_id: u64,
    pub decided_approval_bytes: u64,
    pub last_person_id: u64,
    pub last_reservation_id: u64,
    pub last_sign_in: u64,
    pub last_slot_id: u64,
    pub last_target_id: u64,
    pub last_token_id: u64,
    pub last_release_id: u64,
    pub kernel_ledger: Ledger,
    pub proxy_ledger: Ledger,
    pub runner: Option<Runner>,
    pub maintenance: Option<Maintenance>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Runner {
    pub canister: Principal,
    /// Absent while its code is being changed, or if that failed.
    pub module: Option<Digest>,
    pub ledger: Ledger,
}

impl Base {
    pub fn settings<T>(&self, look: impl FnOnce(&Settings) -> T) -> T {
        look(&self.settings.borrow().get().0)
    }

    pub fn change_settings<T>(&self, edit: impl FnOnce(&mut Settings) -> T) -> T {
        let mut settings = self.settings(Settings::clone);
        let outcome = edit(&mut settings);
        self.settings.borrow_mut().set(Stored(settings));
        outcome
    }

    pub fn next_id(&self, last: fn(&mut Settings) -> &mut u64) -> u64 {
        self.change_settings(|settings| {
            *last(settings) += 1;
            *last(settings)
        })
    }

    pub fn proxy(&self) -> Option<Principal> {
        self.settings(|settings| settings.proxy)
    }

    pub fn runner(&self) -> Option<Principal> {
        self.settings(|settings| Some(settings.runner?.canister))
    }

    pub fn change_runner(&self, edit: impl FnOnce(&mut Runner)) {
        self.change_settings(|settings| settings.runner.as_mut().map(edit));
    }
}
