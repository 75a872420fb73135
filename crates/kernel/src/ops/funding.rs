//! Keeping the proxy, the runner and the apps in cycles.
//!
//! The kernel looks hourly and every so many calls, so an app can overshoot its cap by what it holds.
//! Of two looks that overlap, only the first keeps the books and fills. The second just asks.

use candid::Principal;
use neutron_protocol::{AppId, admin::Funds, maintenance::Job};

use super::{Kernel, proxy::Silence};
use crate::{
    Result,
    base::{BILLION, Base, Ledger, Settings, Work},
};

const SMALLEST_TOP_UP: u128 = 100 * BILLION;

/// When less than `low` lies above a canister's freezing reserve, it is filled to `full`. Both are
/// for 13 nodes.
#[derive(Clone, Copy)]
struct Level {
    low: u128,
    full: u128,
}

const WORKING: Level = Level { low: 150 * BILLION, full: 350 * BILLION };
/// An app over its cap gets only what keeps its data safe.
const RENT_ONLY: Level = Level { low: 10 * BILLION, full: 20 * BILLION };
/// An install must prepay 300 B. The rest lets it grow the canister by 100 MiB without freezing it.
const INSTALLING: Level = Level { low: 380 * BILLION, full: 400 * BILLION };
/// Room for about ten calls in flight.
const PROXYING: Level = Level { low: 500 * BILLION, full: 1000 * BILLION };
/// Room for every run to have a call in flight.
const RUNNING: Level = Level { low: 1000 * BILLION, full: 1200 * BILLION };

impl Level {
    fn shortfall(self, base: &Base, funds: Funds) -> u128 {
        match funds.balance >= funds.freezing_reserve + base.scaled(self.low) {
            true => 0,
            false => funds.freezing_reserve + base.scaled(self.full) - funds.balance,
        }
    }
}

impl Kernel {
    pub(super) async fn fund_app(&self, id: &AppId) -> bool {
        // The upload of its backup would count as its own spending.
        self.base.job() != Some(Job::Restore) && self.look(id, Ledger::observe).await.is_some()
    }

    /// As [`Kernel::fund_app`], where an owner's install has just been paid from the app's balance.
    pub(super) async fn fund_after_install(&self, id: &AppId) {
        self.look(id, |ledger, funds, now| {
            ledger.rebase(funds.balance);
            ledger.observe(funds, now);
        })
        .await;
    }

    async fn look(&self, id: &AppId, observe: impl FnOnce(&mut Ledger, Funds, u64)) -> Option<()> {
        let lock = self.base.lock(Work::Funding(id.clone()));
        let canister =
            self.apps.get(id).ok()?.backend.filter(|backend| backend.pause.is_none())?.canister;
        let funds = self.base.management().funds(canister).await.ok()?;
        let Some(_lock) = lock else { return Some(()) };
        let paid = self.base.scaled(self.apps.activity.take_paid(id));
        self.apps
            .change_backend(id, canister, |backend| {
                observe(&mut backend.ledger, funds, self.base.now());
                backend.ledger.paid_by_callers += paid;
            })
            .ok()?;
        let level =
            if self.apps.get(id).ok()?.is_over_cap(self.base.now()) { RENT_ONLY } else { WORKING };
        // A poor kernel gives what it can, if that thaws the app. It is then at its reserve, so tokens
        // stop before the app runs dry.
        let to_thaw = funds.freezing_reserve.saturating_sub(funds.balance);
        let amount = level.shortfall(&self.base, funds).min(self.base.spare_cycles().max(to_thaw));
        if let Ok(amount) = self.fill(canister, amount).await {
            let raise = |ledger: &mut Ledger| ledger.rebase(ledger.funds.balance + amount);
            self.apps.change_backend(id, canister, |backend| raise(&mut backend.ledger)).ok()?;
        }
        Some(())
    }

    /// Says whether the proxy answered.
    pub(super) async fn fund_proxy(&self) -> bool {
        let (Some(proxy), lock) = (self.base.proxy(), self.base.lock(Work::FundingProxy)) else {
            return false;
        };
        let report = self.proxy_funds().await;
        let Some(_lock) = lock else { return report.is_ok() };
        let shortfall = match report {
            Ok(funds) => {
                self.base.change_settings(|settings| {
                    settings.proxy_ledger.observe(funds, self.base.now())
                });
                PROXYING.shortfall(&self.base, funds)
            }
            Err(Silence::Frozen) => self.base.scaled(PROXYING.low),
            Err(Silence::Stopped) => 0,
        };
        if let Ok(amount) = self.fill(proxy, shortfall).await {
            self.base.change_settings(|settings| {
                settings.proxy_ledger.rebase(settings.proxy_ledger.funds.balance + amount);
            });
        }
        report.is_ok()
    }

    /// Says whether the runner's balance could be read.
    pub(super) async fn fund_runner(&self) -> bool {
        let (Some(id), lock) = (self.base.runner(), self.base.lock(Work::FundingRunner)) else {
            return false;
        };
        let Ok(funds) = self.base.management().funds(id).await else { return false };
        let Some(_lock) = lock else { return true };
        // What suspended runs hold comes back, and is neither spent nor lacking.
        let funds = Funds {
            balance: funds.balance + self.base.held_by_calls(self.calls.runs_under_way() as u32),
            ..funds
        };
        self.base.change_runner(|runner| runner.ledger.observe(funds, self.base.now()));
        if let Ok(amount) = self.fill(id, RUNNING.shortfall(&self.base, funds)).await {
            self.base.change_runner(|runner| runner.ledger.rebase(funds.balance + amount));
        }
        true
    }

    /// Keeps what an owner's install, backup or check has cost out of all but the apps' daily burn.
    pub(super) fn note_one_off_cost(&self) {
        self.base.change_settings(|Settings { kernel_ledger, proxy_ledger, runner, .. }| {
            let runners = runner.as_mut().map(|runner| &mut runner.ledger);
            for ledger in runners.into_iter().chain([kernel_ledger, proxy_ledger]) {
                ledger.has_one_off_cost = true;
            }
        });
    }

    /// Notes the kernel's own balance, counting in the `held` cycles and those of the calls to apps.
    pub(super) async fn observe_kernel(&self, held: u128) -> bool {
        let Ok(funds) = self.base.management().funds(self.base.platform.id()).await else {
            return false;
        };
        let status_call = 1;
        let calls = status_call + self.base.traffic.borrow().in_flight();
        let funds =
            Funds { balance: funds.balance + held + self.base.held_by_calls(calls), ..funds };
        self.base.change_settings(|Settings { kernel_ledger: ledger, .. }| {
            // With its calls counted in, only a top-up lifts it so far.
            if funds.balance > ledger.funds.balance + self.base.scaled(SMALLEST_TOP_UP) {
                ledger.rebase(funds.balance);
            }
            ledger.observe(funds, self.base.now());
        });
        true
    }

    /// Gives the canister enough to be snapshotted, and then to have code installed.
    pub(super) async fn fill_for_snapshot(&self, canister: Principal) -> Result {
        let funds = self.base.management().funds(canister).await?;
        // A snapshot doubles the rent, and with it the freezing reserve.
        let doubled = Funds { freezing_reserve: 2 * funds.freezing_reserve, ..funds };
        self.fill(canister, INSTALLING.shortfall(&self.base, doubled)).await.map(drop)
    }

    /// Gives the canister enough to have code installed, even from below the kernel's reserve.
    pub(super) async fn fill_from_reserve(&self, canister: Principal) -> Result {
        let funds = self.base.management().funds(canister).await?;
        self.base.management().deposit(canister, INSTALLING.shortfall(&self.base, funds)).await
    }

    /// Deposits `amount`, if that leaves the kernel its reserve.
    pub(super) async fn fill(&self, canister: Principal, amount: u128) -> Result<u128> {
        if amount > 0 {
            self.base.afford(amount)?;
        }
        self.base.management().deposit(canister, amount).await.map(|()| amount)
    }

    /// A new cap takes effect at once.
    pub async fn set_cap(&self, id: &AppId, daily_cap: u64) -> Result {
        let was_stopped = self.apps.get(id)?.is_over_cap(self.base.now());
        self.apps.change(id, |app| app.daily_cap = daily_cap)?;
        if was_stopped {
            self.fund_app(id).await;
            self.brokers.start_tasks(id);
        }
        Ok(())
    }
}
