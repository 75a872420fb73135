//! What has happened to the apps since the last upgrade, for open shells and for funding.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    mem::take,
    rc::Rc,
    time::Duration,
};

use neutron_protocol::{AppId, admin::Writes, time::Millis};

use crate::{base::Base, platform::Alarm};

const CALLS_BETWEEN_LOOKS: u64 = 100;
/// Dearer calls count for more, so that an app is looked at before it has spent 50 B.
const CYCLES_OF_A_CALL: u64 = 500_000_000;
/// A failed call may mean a frozen app, so it counts for more.
const WEIGHT_OF_A_FAILURE: u64 = 25;

pub struct Activity {
    base: Rc<Base>,
    /// Of the last change to any app's record or tools.
    revision: Cell<u64>,
    by_app: RefCell<HashMap<AppId, Usage>>,
}

#[derive(Default)]
struct Usage {
    last_write: Option<u64>,
    /// When it last asked for its people's attention.
    alert_at_ms: Option<Millis>,
    /// Of its calls since its balance was last looked at.
    weight: u64,
    /// The cycles that its callers have paid for since then.
    paid: u128,
}

impl Activity {
    pub(super) fn new(base: &Rc<Base>) -> Self {
        Self { base: base.clone(), revision: Cell::default(), by_app: RefCell::default() }
    }

    pub fn revision(&self) -> u64 {
        self.revision.get()
    }

    pub fn writes(&self) -> Vec<Writes> {
        let written = |(app, usage): (&AppId, &Usage)| {
            Some(Writes { app: app.clone(), revision: usage.last_write? })
        };
        let mut writes = Vec::from_iter(self.by_app.borrow().iter().filter_map(written));
        writes.sort_by(|a, b| a.app.cmp(&b.app));
        writes
    }

    pub fn note_alert(&self, app: &AppId) {
        self.change(app, |it| it.alert_at_ms = Some(self.base.now()));
    }

    pub fn alerts(&self) -> Vec<(AppId, Millis)> {
        let alert = |(app, usage): (&AppId, &Usage)| Some((app.clone(), usage.alert_at_ms?));
        self.by_app.borrow().iter().filter_map(alert).collect()
    }

    pub(super) fn note_apps(&self) {
        self.revision.update(|last| self.base.revision_after(last));
    }

    pub fn note_write(&self, app: &AppId) {
        self.change(app, |it| {
            it.last_write = Some(self.base.revision_after(it.last_write.unwrap_or(0)))
        });
    }

    pub fn count_call(&self, app: &AppId, failed: bool) {
        self.count(app, if failed { WEIGHT_OF_A_FAILURE } else { 1 }, 0);
    }

    pub fn count_work(&self, app: &AppId, cycles: u64, is_paid: bool) {
        self.count(app, cycles / CYCLES_OF_A_CALL, if is_paid { cycles.into() } else { 0 });
    }

    pub fn take_paid(&self, app: &AppId) -> u128 {
        self.change(app, |usage| take(&mut usage.paid))
    }

    pub(super) fn forget(&self, app: &AppId) {
        self.by_app.borrow_mut().remove(app);
        self.note_apps();
    }

    fn count(&self, app: &AppId, weight: u64, paid: u128) {
        self.change(app, |usage| {
            (usage.weight, usage.paid) = (usage.weight + weight, usage.paid + paid);
            if usage.weight >= CALLS_BETWEEN_LOOKS {
                usage.weight = 0;
                self.base.platform.set_alarm(Alarm::FundApp(app.clone()), Duration::ZERO);
            }
        });
    }

    fn change<T>(&self, app: &AppId, edit: impl FnOnce(&mut Usage) -> T) -> T {
        edit(self.by_app.borrow_mut().entry(app.clone()).or_default())
    }
}
