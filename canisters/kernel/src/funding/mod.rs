//! Keeping the proxy, the runner and the apps in cycles.
//!
//! The kernel looks hourly and every so many calls, so an app can overshoot its cap by what it holds.
//! Of two looks that overlap, only the first keeps the books and fills. The second just asks.

pub mod history;
mod ledger;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    mem::take,
    time::Duration,
};

use candid::Principal;
use ic_cdk::api::canister_self;
use ic_cdk_management_canister::{self as management, CanisterIdRecord};
use neutron_protocol::{AppId, Code, Refusal, admin::Funds, maintenance::Job};

pub use self::ledger::Ledger;
use crate::{
    apps,
    cycles::{self, BILLION},
    dispatch,
    lock::Work,
    maintenance, now, proxy,
    runs::{self, runner},
    settings::{self, Settings},
};

const CALLS_BETWEEN_LOOKS: u64 = 100;
/// Dearer calls count for more, so that an app is looked at before it has spent 50 B.
const CYCLES_OF_A_CALL: u64 = 500_000_000;
/// A failed call may mean a frozen app, so it counts for more.
const WEIGHT_OF_A_FAILURE: u64 = 25;

const SMALLEST_TOP_UP: u128 = 100 * BILLION;

/// When less than `low` lies above a canister's freezing reserve, it is filled to `full`.
#[derive(Clone, Copy)]
pub struct Level {
    low: u128,
    full: u128,
}

const WORKING: Level = Level { low: 150 * BILLION, full: 350 * BILLION };
/// An app over its cap gets only what keeps its data safe.
const RENT_ONLY: Level = Level { low: 10 * BILLION, full: 20 * BILLION };
/// An install must prepay 300 B.
pub const INSTALLING: Level = Level { low: 320 * BILLION, full: 350 * BILLION };
/// Room for about ten calls in flight.
const PROXYING: Level = Level { low: 500 * BILLION, full: 1000 * BILLION };
/// Room for every run to have a call in flight.
const RUNNING: Level = Level { low: 1000 * BILLION, full: 1200 * BILLION };
/// They can use 100 B cycles between them.
const RUNS_BETWEEN_LOOKS: u32 = 25;

impl Level {
    pub fn shortfall(self, funds: Funds) -> u128 {
        match funds.balance >= funds.freezing_reserve + self.low {
            true => 0,
            false => funds.freezing_reserve + self.full - funds.balance,
        }
    }
}

/// Since the last look at an app.
#[derive(Default)]
struct Activity {
    weight: u64,
    /// The cycles that its callers have paid for.
    paid: u128,
}

thread_local! {
    static ACTIVITY: RefCell<BTreeMap<AppId, Activity>> = RefCell::default();
    static RUNS: Cell<u32> = const { Cell::new(0) };
}

pub fn count_call(app: &AppId, failed: bool) {
    note(app, if failed { WEIGHT_OF_A_FAILURE } else { 1 }, 0);
}

pub fn count_work(app: &AppId, cycles: u64, is_paid: bool) {
    note(app, cycles / CYCLES_OF_A_CALL, if is_paid { cycles.into() } else { 0 });
}

fn note(app: &AppId, weight: u64, paid: u128) {
    ACTIVITY.with_borrow_mut(|apps| {
        let activity = apps.entry(app.clone()).or_default();
        (activity.weight, activity.paid) = (activity.weight + weight, activity.paid + paid);
        if activity.weight >= CALLS_BETWEEN_LOOKS {
            activity.weight = 0;
            let app = app.clone();
            ic_cdk_timers::set_timer(Duration::ZERO, async move { _ = tend(&app).await });
        }
    });
}

/// Notes the app's balance and tops it up if it is low. Says whether the balance could be read.
pub async fn tend(id: &AppId) -> bool {
    // The upload of its backup would count as its own spending.
    maintenance::job() != Some(Job::Restore) && look(id, Ledger::observe).await.is_some()
}

/// As [`tend`], where an owner's install has just been paid from the app's balance.
pub async fn tend_after_install(id: &AppId) {
    look(id, |ledger, funds, now| {
        ledger.excuse(funds.balance);
        ledger.observe(funds, now);
    })
    .await;
}

async fn look(id: &AppId, observe: impl FnOnce(&mut Ledger, Funds, u64)) -> Option<()> {
    let lock = Work::Funding(id.clone()).lock();
    let canister = apps::get(id).ok()?.backend.filter(|backend| backend.pause.is_none())?.canister;
    let funds = funds_of(canister).await.ok()?;
    let Some(_lock) = lock else { return Some(()) };
    let paid = ACTIVITY.with_borrow_mut(|apps| apps.get_mut(id).map(|it| take(&mut it.paid)));
    apps::change_backend(id, canister, |backend| {
        observe(&mut backend.ledger, funds, now());
        backend.ledger.paid_by_callers += paid.unwrap_or_default();
    })
    .ok()?;
    let level = if apps::get(id).ok()?.is_over_cap() { RENT_ONLY } else { WORKING };
    // A poor kernel gives what it can, if that thaws the app. It is then at its reserve, so tokens
    // stop before the app runs dry.
    let to_thaw = funds.freezing_reserve.saturating_sub(funds.balance);
    let amount = level.shortfall(funds).min(cycles::spare().max(to_thaw));
    if let Ok(amount) = fill(canister, amount).await {
        let raise = |ledger: &mut Ledger| ledger.excuse(ledger.funds.balance + amount);
        apps::change_backend(id, canister, |backend| raise(&mut backend.ledger)).ok()?;
    }
    Some(())
}

/// Says whether the proxy answered.
pub async fn tend_proxy() -> bool {
    let (Some(proxy), lock) = (proxy::id(), Work::FundingProxy.lock()) else { return false };
    let report = proxy::funds().await;
    let Some(_lock) = lock else { return report.is_ok() };
    let shortfall = match report {
        Ok(funds) => {
            settings::change(|settings| settings.proxy_ledger.observe(funds, now()));
            PROXYING.shortfall(funds)
        }
        Err(proxy::Silence::Frozen) => PROXYING.low,
        Err(proxy::Silence::Stopped) => 0,
    };
    if let Ok(amount) = fill(proxy, shortfall).await {
        settings::change(|settings| {
            settings.proxy_ledger.excuse(settings.proxy_ledger.funds.balance + amount);
        });
    }
    report.is_ok()
}

pub fn count_run() {
    RUNS.set((RUNS.get() + 1) % RUNS_BETWEEN_LOOKS);
    if RUNS.get() == 0 {
        ic_cdk_timers::set_timer(Duration::ZERO, async { _ = tend_runner().await });
    }
}

/// Says whether the runner's balance could be read.
pub async fn tend_runner() -> bool {
    let (Some(id), lock) = (runner::id(), Work::FundingRunner.lock()) else { return false };
    let Ok(funds) = funds_of(id).await else { return false };
    let Some(_lock) = lock else { return true };
    // What suspended runs hold comes back, and is neither spent nor lacking.
    let funds =
        Funds { balance: funds.balance + cycles::held_by_calls(runs::under_way()), ..funds };
    runner::change(|runner| runner.ledger.observe(funds, now()));
    if let Ok(amount) = fill(id, RUNNING.shortfall(funds)).await {
        runner::change(|runner| runner.ledger.excuse(funds.balance + amount));
    }
    true
}

/// Records that the runner's balance has just paid for an owner's install.
pub async fn excuse_runner(id: Principal) {
    if let Ok(funds) = funds_of(id).await {
        runner::change(|runner| runner.ledger.excuse(funds.balance));
    }
}

/// Notes the kernel's own balance, counting in what `other_calls` and the calls to apps hold.
pub async fn observe_kernel(other_calls: u32) -> bool {
    let Ok(funds) = funds_of(canister_self()).await else { return false };
    let status_call = 1;
    let held = cycles::held_by_calls(status_call + other_calls + dispatch::calls_in_flight());
    let funds = Funds { balance: funds.balance + held, ..funds };
    settings::change(|Settings { kernel_ledger: ledger, .. }| {
        // With its calls counted in, only a top-up lifts it so far.
        if funds.balance > ledger.funds.balance + SMALLEST_TOP_UP {
            ledger.excuse(funds.balance);
        }
        ledger.observe(funds, now());
    });
    true
}

/// Records cycles that the kernel gave away. They are the receiver's to burn.
pub fn note_gift(amount: u128) {
    settings::change(|settings| {
        settings.kernel_ledger.excuse(settings.kernel_ledger.funds.balance.saturating_sub(amount));
    });
}

pub async fn funds_of(canister_id: Principal) -> Result<Funds, Refusal> {
    let status = management::canister_status(&CanisterIdRecord { canister_id }).await;
    let status = status.map_err(unreached)?;
    let threshold = status.settings.freezing_threshold;
    Ok(Funds::new(status.cycles, status.idle_cycles_burned_per_day, threshold))
}

/// Gives the canister enough to be snapshotted, and then to have code installed.
pub async fn fill_for_snapshot(canister: Principal) -> Result<(), Refusal> {
    let funds = funds_of(canister).await?;
    // A snapshot doubles the rent, and with it the freezing reserve.
    let doubled = Funds { freezing_reserve: 2 * funds.freezing_reserve, ..funds };
    fill(canister, INSTALLING.shortfall(doubled)).await.map(drop)
}

/// Deposits `amount`, if that leaves the kernel its reserve.
pub async fn fill(canister: Principal, amount: u128) -> Result<u128, Refusal> {
    if amount > 0 {
        cycles::afford(amount)?;
    }
    deposit(canister, amount).await.map(|()| amount)
}

pub async fn deposit(canister_id: Principal, amount: u128) -> Result<(), Refusal> {
    if amount > 0 {
        let record = CanisterIdRecord { canister_id };
        management::deposit_cycles(&record, amount).await.map_err(unreached)?;
        note_gift(amount);
    }
    Ok(())
}

fn unreached(_: ic_cdk::call::Error) -> Refusal {
    Code::Busy.because("the platform did not answer: retry in a moment")
}
