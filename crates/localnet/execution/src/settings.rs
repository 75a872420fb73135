//! What a canister's controllers can configure.

use std::collections::{BTreeMap, BTreeSet};

use candid::{Nat, Principal};
use ic_management_canister_types::{
    CanisterSettings, DefiniteCanisterSettings, EnvironmentVariable, LogVisibility,
    SnapshotVisibility, StatusVisibility,
};
use serde::{Deserialize, Serialize};

use crate::cost::Prices;
use crate::limits::{GIB, KIB, MIB, STABLE_BYTES};
use crate::reject::{Reject, reject, require};

const MAX_PRINCIPALS: usize = 10;
const MAX_VARIABLES: usize = 20;
const MAX_VARIABLE_BYTES: usize = 128;

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub controllers: BTreeSet<Principal>,
    pub environment: BTreeMap<String, String>,
    pub log_memory_limit: usize,
    pub minimum_call_cycles: u128,
    compute_allocation: u64,
    memory_allocation: u64,
    freezing_threshold: u64,
    reserved_cycles_limit: u128,
    log_visibility: LogVisibility,
    snapshot_visibility: SnapshotVisibility,
    status_visibility: StatusVisibility,
    wasm_memory_limit: u64,
    wasm_memory_threshold: u64,
}

/// The three visibilities are types of their own, with the same cases.
macro_rules! shows {
    ($name:ident, $field:ident: $kind:ident) => {
        pub fn $name(&self, viewer: &Principal) -> bool {
            self.controllers.contains(viewer)
                || match &self.$field {
                    $kind::Controllers => false,
                    $kind::Public => true,
                    $kind::AllowedViewers(viewers) => viewers.contains(viewer),
                }
        }
    };
}

impl Settings {
    pub fn new(controller: Principal) -> Self {
        Self {
            controllers: [controller].into(),
            environment: BTreeMap::new(),
            log_memory_limit: 4 * KIB,
            minimum_call_cycles: 0,
            compute_allocation: 0,
            memory_allocation: 0,
            freezing_threshold: 30 * 24 * 60 * 60,
            reserved_cycles_limit: 5_000_000_000_000,
            log_visibility: LogVisibility::Controllers,
            snapshot_visibility: SnapshotVisibility::Controllers,
            status_visibility: StatusVisibility::Controllers,
            wasm_memory_limit: 3 * GIB,
            wasm_memory_threshold: 0,
        }
    }

    /// These settings with the given ones replaced.
    pub fn with(&self, change: CanisterSettings) -> Result<Self, Reject> {
        let mut next = self.clone();
        macro_rules! numbers {
            ($($field:ident = $given:ident <= $max:expr;)*) => {$(
                if let Some(value) = change.$given {
                    next.$field = at_most(stringify!($given), value, $max)?;
                }
            )*};
        }
        numbers! {
            compute_allocation = compute_allocation <= 100;
            memory_allocation = memory_allocation <= STABLE_BYTES + 4 * GIB;
            freezing_threshold = freezing_threshold <= u64::MAX;
            reserved_cycles_limit = reserved_cycles_limit <= u128::MAX;
            minimum_call_cycles = minimum_incoming_canister_call_cycles <= u128::MAX;
            log_memory_limit = log_memory_limit <= 2 * MIB;
            wasm_memory_limit = wasm_memory_limit <= 1 << 48;
            wasm_memory_threshold = wasm_memory_threshold <= 1 << 48;
        }
        macro_rules! visibilities {
            ($($field:ident: $kind:ident;)*) => {$(
                if let Some(visibility) = change.$field {
                    if let $kind::AllowedViewers(viewers) = &visibility {
                        check_principals(stringify!($field), viewers)?;
                    }
                    next.$field = visibility;
                }
            )*};
        }
        visibilities! {
            log_visibility: LogVisibility;
            snapshot_visibility: SnapshotVisibility;
            status_visibility: StatusVisibility;
        }
        if let Some(controllers) = change.controllers {
            check_principals("controllers", &controllers)?;
            next.controllers = controllers.into_iter().collect();
        }
        if let Some(variables) = change.environment_variables {
            next.environment = environment(variables)?;
        }
        Ok(next)
    }

    pub fn rent(&self, prices: Prices, used_bytes: u64, seconds: u64) -> u128 {
        prices.rent(used_bytes.max(self.memory_allocation), self.compute_allocation, seconds)
    }

    /// The balance below which a canister of this size is frozen.
    pub fn freezing_reserve(&self, prices: Prices, used_bytes: u64) -> u128 {
        self.rent(prices, used_bytes, self.freezing_threshold)
    }

    pub fn heap_limit(&self) -> u64 {
        if self.wasm_memory_limit == 0 { 4 * GIB } else { self.wasm_memory_limit }
    }

    pub fn is_low_on_heap(&self, heap_bytes: u64) -> bool {
        self.heap_limit().saturating_sub(heap_bytes) < self.wasm_memory_threshold
    }

    shows!(shows_logs_to, log_visibility: LogVisibility);
    shows!(shows_status_to, status_visibility: StatusVisibility);
    shows!(shows_snapshots_to, snapshot_visibility: SnapshotVisibility);

    pub fn controller_list(&self) -> Vec<Principal> {
        self.controllers.iter().copied().collect()
    }

    pub fn report(&self) -> DefiniteCanisterSettings {
        let variables = self.environment.clone().into_iter();
        DefiniteCanisterSettings {
            controllers: self.controller_list(),
            compute_allocation: self.compute_allocation.into(),
            memory_allocation: self.memory_allocation.into(),
            freezing_threshold: self.freezing_threshold.into(),
            reserved_cycles_limit: self.reserved_cycles_limit.into(),
            minimum_incoming_canister_call_cycles: self.minimum_call_cycles.into(),
            log_visibility: self.log_visibility.clone(),
            log_memory_limit: self.log_memory_limit.into(),
            snapshot_visibility: self.snapshot_visibility.clone(),
            status_visibility: self.status_visibility.clone(),
            wasm_memory_limit: self.wasm_memory_limit.into(),
            wasm_memory_threshold: self.wasm_memory_threshold.into(),
            environment_variables: variables
                .map(|(name, value)| EnvironmentVariable { name, value })
                .collect(),
        }
    }
}

/// Narrows a Candid number, refusing one above `max`.
pub fn at_most<T>(name: &str, value: Nat, max: T) -> Result<T, Reject>
where
    T: TryFrom<u128> + PartialOrd + std::fmt::Display,
{
    u128::try_from(value.0)
        .ok()
        .and_then(|value| T::try_from(value).ok())
        .filter(|value| *value <= max)
        .ok_or_else(|| reject!(InvalidManagementPayload, "{name} must be at most {max}"))
}

fn check_principals(name: &str, principals: &[Principal]) -> Result<(), Reject> {
    require!(
        principals.len() <= MAX_PRINCIPALS,
        InvalidManagementPayload,
        "{name} may list at most {MAX_PRINCIPALS} principals"
    );
    Ok(())
}

fn environment(variables: Vec<EnvironmentVariable>) -> Result<BTreeMap<String, String>, Reject> {
    let count = variables.len();
    let map: BTreeMap<_, _> = variables.into_iter().map(|it| (it.name, it.value)).collect();
    require!(
        count == map.len()
            && count <= MAX_VARIABLES
            && map.iter().all(|(name, value)| name.len().max(value.len()) <= MAX_VARIABLE_BYTES),
        InvalidManagementPayload,
        "there may be {MAX_VARIABLES} environment variables, with distinct names, \
         and {MAX_VARIABLE_BYTES} bytes in each name and value"
    );
    Ok(map)
}
