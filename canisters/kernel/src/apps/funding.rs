//! Keeping the apps in cycles, and counting what they spend.
//!
//! Spending is read from each canister's balance, which the app cannot misreport. The kernel looks
//! hourly and every so many calls, so a cap can be overshot by what the app holds.

use std::{cell::RefCell, collections::BTreeMap, time::Duration};

use candid::{Nat, Principal};
use ic_cdk_management_canister::{self as management, CanisterIdRecord};
use neutron_protocol::{
    AppId, Code, Refusal,
    time::{Millis, next_midnight},
};
use serde::{Deserialize, Serialize};

use crate::{
    cycles::{self, BILLION},
    lock::Work,
    now,
};

/// What a new app's canister starts with.
pub const ENDOWMENT: u128 = 400 * BILLION;
const DEFAULT_DAILY_CAP: u64 = 500 * BILLION as u64;
const CALLS_BETWEEN_LOOKS: u32 = 100;
/// A failed call may mean a frozen app, so it counts for more.
const WEIGHT_OF_A_FAILURE: u32 = 25;

/// When less than `low` lies above a canister's freezing reserve, it is filled to `full`.
#[derive(Clone, Copy)]
struct Level {
    low: u128,
    full: u128,
}

const WORKING: Level = Level { low: 150 * BILLION, full: 350 * BILLION };
/// An app over its cap gets only what keeps its data safe.
const RENT_ONLY: Level = Level { low: 10 * BILLION, full: 20 * BILLION };
/// An install must prepay 300 B.
const INSTALLING: Level = Level { low: 320 * BILLION, full: 350 * BILLION };

#[derive(Deserialize, Serialize)]
pub struct Account {
    pub daily_cap: u64,
    /// As last seen, plus what was deposited since.
    pub balance: u128,
    freezing_reserve: u128,
    /// What the balance would be had the app spent nothing today.
    unspent: u128,
    day_ends_ms: Millis,
}

impl Account {
    pub fn new() -> Self {
        Self {
            daily_cap: DEFAULT_DAILY_CAP,
            balance: 0,
            freezing_reserve: 0,
            unspent: 0,
            day_ends_ms: 0,
        }
    }

    pub fn spent_today(&self) -> u64 {
        let spent = if now() < self.day_ends_ms { self.unspent - self.balance } else { 0 };
        spent.try_into().unwrap_or(u64::MAX)
    }

    pub fn is_over_cap(&self) -> bool {
        self.spent_today() >= self.daily_cap
    }

    pub fn is_frozen(&self) -> bool {
        self.balance < self.freezing_reserve
    }

    pub fn deposit(&mut self, cycles: u128) {
        self.balance += cycles;
        self.unspent += cycles;
    }

    /// Net of rises, because a call in flight lowers the balance only for a while.
    fn observe(&mut self, &Funds { balance, freezing_reserve, .. }: &Funds) {
        self.freezing_reserve = freezing_reserve;
        if now() >= self.day_ends_ms {
            (self.unspent, self.day_ends_ms) = (self.balance, next_midnight(now()));
        }
        (self.balance, self.unspent) = (balance, self.unspent.max(balance));
    }
}

thread_local! {
    static CALLS_SINCE_LOOK: RefCell<BTreeMap<AppId, u32>> = RefCell::default();
}

pub fn count_call(app: &AppId, failed: bool) {
    CALLS_SINCE_LOOK.with_borrow_mut(|counts| {
        let count = counts.entry(app.clone()).or_default();
        *count += if failed { WEIGHT_OF_A_FAILURE } else { 1 };
        if *count >= CALLS_BETWEEN_LOOKS {
            counts.remove(app);
            let app = app.clone();
            ic_cdk_timers::set_timer(Duration::ZERO, async move { tend(&app).await });
        }
    });
}

/// Notes the app's balance, and tops it up if it is low. What fails waits for the next look.
pub async fn tend(id: &AppId) {
    let Some(_lock) = Work::Funding(id.clone()).lock() else { return };
    let _: Result<(), Refusal> = async {
        let canister = super::get(id)?.canister;
        let funds = Funds::of(canister).await?;
        super::change(id, |app| app.account.observe(&funds))?;
        let level = if super::get(id)?.account.is_over_cap() { RENT_ONLY } else { WORKING };
        let deposit = funds.fill(level).await?;
        super::change(id, |app| app.account.deposit(deposit))
    }
    .await;
}

/// Returns how much it had to deposit.
pub async fn prepare_for_install(canister: Principal) -> Result<u128, Refusal> {
    Funds::of(canister).await?.fill(INSTALLING).await
}

pub async fn deposit(canister_id: Principal, amount: u128) -> Result<(), Refusal> {
    cycles::afford(amount)?;
    management::deposit_cycles(&CanisterIdRecord { canister_id }, amount).await.map_err(unreached)
}

struct Funds {
    canister: Principal,
    balance: u128,
    freezing_reserve: u128,
}

impl Funds {
    async fn of(canister: Principal) -> Result<Self, Refusal> {
        let record = CanisterIdRecord { canister_id: canister };
        let status = management::canister_status(&record).await.map_err(unreached)?;
        let reserve = status.idle_cycles_burned_per_day * status.settings.freezing_threshold;
        let narrow = |cycles: Nat| u128::try_from(cycles.0).unwrap_or(u128::MAX / 2);
        let freezing_reserve = narrow(reserve / 86_400_u32);
        Ok(Self { canister, balance: narrow(status.cycles), freezing_reserve })
    }

    async fn fill(self, level: Level) -> Result<u128, Refusal> {
        if self.balance >= self.freezing_reserve + level.low {
            return Ok(0);
        }
        let amount = self.freezing_reserve + level.full - self.balance;
        deposit(self.canister, amount).await.map(|()| amount)
    }
}

fn unreached(_: ic_cdk::call::Error) -> Refusal {
    Code::Busy.because("the platform did not answer: retry in a moment")
}
