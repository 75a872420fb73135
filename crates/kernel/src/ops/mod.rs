//! Running the instance: starting it, installing and funding apps, the proxy, backups and restores.

mod funding;
mod history;
mod ingress;
mod install;
mod maintenance;
mod notify;
mod oauth;
mod people;
mod probes;
mod proxy;
mod status;

use std::{cell::Cell, rc::Rc, time::Duration};

use candid::Principal;
use ic_stable_structures::{DefaultMemoryImpl, memory_manager::MemoryManager};
use neutron_protocol::{heap::lasting, maintenance::Restored};

use self::{history::History, install::Uploads};
use crate::{
    Result,
    access::Access,
    apps::Apps,
    audit::Audit,
    base::{Base, Memories, Region},
    brokers::Brokers,
    call::Calls,
    notify::Notifier,
    platform::{Alarm, Platform},
    site::{ShellFiles, Site},
};

const HOUR: Duration = Duration::from_secs(3600);

/// All of the kernel's state, layer by layer.
pub struct Kernel {
    base: Rc<Base>,
    pub audit: Rc<Audit>,
    pub apps: Rc<Apps>,
    pub access: Rc<Access>,
    pub notifier: Notifier,
    pub brokers: Rc<Brokers>,
    pub calls: Calls,
    pub site: Site,
    pub uploads: Uploads,
    history: History,
    /// How often in a row the proxy could not be told of a change.
    proxy_failures: Cell<u32>,
}

impl Kernel {
    /// Opens what `memory` holds, and builds the heap from it. No app may name a tool as in `reserved`.
    ///
    /// # Panics
    /// If it cannot be read, so that the upgrade fails and the old kernel goes on serving.
    pub fn open(
        platform: Rc<dyn Platform>,
        memory: MemoryManager<DefaultMemoryImpl>,
        shell: ShellFiles,
        reserved: &'static [&'static str],
    ) -> Self {
        let base = Rc::new(Base::new(platform, Memories(memory)));
        let (audit, apps) = (Rc::new(Audit::new(&base)), Rc::new(Apps::new(&base, reserved)));
        let access = Rc::new(Access::new(&base, &audit, &apps));
        let brokers = Rc::new(Brokers::new(&base, &audit, &apps, &access));
        Self {
            notifier: Notifier::new(&base, &access),
            calls: Calls::new(&base, &audit, &apps, &access),
            site: lasting(|| Site::new(&base, &apps, &brokers, shell)),
            uploads: Uploads::new(&base, &apps),
            history: History(base.memory.table(Region::BalanceHistory)),
            proxy_failures: Cell::default(),
            base,
            audit,
            apps,
            access,
            brokers,
        }
    }

    pub fn start_new(&self, deployer: Principal) {
        // An anonymous deployer is no owner. A controller can name one with `owner_restore`.
        let _ = self.access.add_owner(deployer);
        self.start();
    }

    pub fn start_upgraded(&self, controller: Principal, restored: Option<Restored>) -> Result {
        self.note_one_off_cost();
        self.access.name_owners();
        self.access.forget_removed_apps();
        // What was waiting on an alarm is gone with the heap.
        self.base.platform.set_alarm(Alarm::UpdateProxy, Duration::ZERO);
        self.base.platform.set_alarm(Alarm::RecoverInstall, Duration::ZERO);
        self.start();
        restored.map_or(Ok(()), |restored| self.wake_restored(controller, restored))
    }

    fn start(&self) {
        self.start_tasks();
        self.notifier.resume();
        self.audit.settle();
        self.base.platform.set_alarm(Alarm::HourlyRound, HOUR);
    }

    fn start_tasks(&self) {
        self.apps.ids().iter().for_each(|app| self.brokers.start_tasks(app));
    }

    pub async fn ring(&self, alarm: Alarm) {
        match alarm {
            Alarm::HourlyRound => self.hourly_round().await,
            Alarm::RecoverInstall => self.recover_install().await,
            Alarm::EndBackupPause => _ = self.resume_after_backup().await,
            Alarm::UpdateProxy => _ = self.update_proxy().await,
            Alarm::FundApp(app) => _ = self.fund_app(&app).await,
            Alarm::FundRunner => _ = self.fund_runner().await,
            Alarm::Notify(_) => self.notify().await,
            Alarm::Wake(resource, key) => self.brokers.ring((resource, key)).await,
            Alarm::Job(app, job) => self.brokers.ring_job(&app, job).await,
        }
    }

    async fn hourly_round(&self) {
        self.audit.settle();
        self.uploads.drop_stale();
        self.access.drop_expired_tokens();
        self.end_abandoned_backup().await;
        // An alarm runs as a call from the kernel to itself.
        self.funding_round(1).await;
        self.notify().await;
    }
}
