//! The instance at a glance, and the round that funds it.

use std::collections::BTreeSet;

use candid::Principal;
use futures::future::join4;
use ic_management_canister_types::{CanisterSettings, LogVisibility};
use neutron_protocol::{
    AppId, Code,
    admin::{Funding, Pulse, Sample, Status},
    maintenance::RUNNER,
};

use super::Kernel;
use crate::{
    Result,
    access::{Account, Identity},
    base::Ledger,
};

/// Which canisters a round could look at.
#[derive(Default)]
struct Seen {
    kernel: bool,
    proxy: bool,
    runner: bool,
    apps: BTreeSet<AppId>,
}

impl Kernel {
    /// Says who may read the app's log, beside the kernel. The platform gives a log only to a query.
    pub async fn share_log(&self, app: &AppId, viewer: Option<Principal>) -> Result<Principal> {
        let canister = self.apps.get(app)?.canister();
        let canister = canister.ok_or_else(|| {
            Code::NotFound.because(format!("{app} has no backend, and so no log"))
        })?;
        let visibility = viewer.map_or(LogVisibility::Controllers, |viewer| {
            LogVisibility::AllowedViewers(vec![viewer])
        });
        let settings = CanisterSettings { log_visibility: Some(visibility), ..Default::default() };
        self.base.management().update_settings(canister, settings).await.map(|()| canister)
    }

    /// Makes a round first, so that the figures are current.
    pub async fn status(&self) -> Status {
        let funding = self.funding_round(0).await;
        Status {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            below_reserve: self.base.is_below_reserve(),
            proxy: self.base.proxy(),
            allowed_origins: self.base.settings(|settings| settings.allowed_origins.clone()),
            owners: self.access.accounts().iter().filter(|it| it.apps.is_none()).count() as u64,
            tokens: self.access.token_count(),
            audit_entries: self.audit.head().next,
            apps: self.apps.list(),
            funding,
            shell_url: self.base.shell_url(),
            shell_domain: self.base.settings(|settings| settings.shell_domain.clone()),
            mcp_origin: self.base.proxy_origins().into_iter().next(),
            history: self.history.samples(),
            awaiting_facts: Some(self.apps_awaiting_facts()),
        }
    }

    /// What an open shell polls for.
    pub fn pulse(&self, viewer: &Identity) -> Result<Pulse> {
        let Account { person, apps, .. } = self.access.account(viewer.require_person()?.id)?;
        Ok(Pulse {
            person,
            apps,
            proxy: self.base.proxy(),
            mcp_origin: self.base.proxy_origins().into_iter().next(),
            apps_revision: self.apps.activity.revision(),
            writes: viewer.within_reach(self.apps.activity.writes(), |it| &it.app),
            pending_approvals: self.calls.approvals.pending_ids(viewer),
            answered_approvals: self.calls.approvals.answered_ids(viewer),
            below_reserve: self.base.is_below_reserve(),
            days_left: self.days_left().filter(|_| viewer.is_owner()),
        })
    }

    /// As of the last round, if there has been one.
    pub(super) fn days_left(&self) -> Option<u64> {
        let kernel = self.funding_report(&Seen::default()).swap_remove(0);
        (kernel.balance > 0).then_some(kernel.days_left)
    }

    pub(super) async fn funding_round(&self, other_calls: u32) -> Vec<Funding> {
        self.recover_install().await;
        if self.base.job().is_some() {
            self.note_one_off_cost();
        }
        let look = async |app: AppId| self.fund_app(&app).await.then_some(app);
        let before = self.base.platform.balance();
        // This goes last, when the others' calls have taken their cycles from the balance.
        let own = async {
            let held = before - self.base.platform.balance();
            self.observe_kernel(held + self.base.held_by_calls(other_calls)).await
        };
        let apps = self.base.in_batches(self.apps.ids(), look);
        let (apps, proxy, runner, kernel) =
            join4(apps, self.fund_proxy(), self.fund_runner(), own).await;
        let seen = Seen { kernel, proxy, runner, apps: apps.into_iter().flatten().collect() };
        let report = self.funding_report(&seen);
        let balance = report.iter().map(|line| line.balance).sum();
        self.history.record(Sample { at_ms: self.base.now(), balance });
        report
    }

    fn funding_report(&self, seen: &Seen) -> Vec<Funding> {
        let line = |name: &str, canister: Principal, ledger: Ledger, answered: bool| Funding {
            name: name.to_owned(),
            canister,
            balance: ledger.funds.balance,
            answered,
            frozen: ledger.is_frozen(),
            daily_burn: ledger.daily_burn(self.base.now()),
            days_left: ledger.days_left(ledger.daily_burn(self.base.now())),
        };
        let (mut own, proxys) =
            self.base.settings(|settings| (settings.kernel_ledger, settings.proxy_ledger));
        let mut lines = vec![line("kernel", self.base.platform.id(), own, seen.kernel)];
        lines.extend(self.base.proxy().map(|proxy| line("mcp", proxy, proxys, seen.proxy)));
        lines.extend(
            self.base
                .settings(|it| it.runner)
                .map(|it| line(RUNNER, it.canister, it.ledger, seen.runner)),
        );
        lines.extend(self.apps.all().into_iter().filter_map(|app| {
            let (backend, answered) = (app.backend?, seen.apps.contains(&app.id));
            Some(line(app.id.as_str(), backend.canister, backend.ledger, answered))
        }));
        // A top-up since the last round counts at once.
        own.rebase(
            own.funds.balance.max(own.funds.freezing_reserve + self.base.platform.balance()),
        );
        lines[0].days_left = own.days_left(lines.iter().map(|line| line.daily_burn).sum());
        lines
    }
}
