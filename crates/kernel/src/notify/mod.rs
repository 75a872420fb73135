//! Telling people what needs them: their targets, what each is due, and sending it.
//!
//! Nothing is queued. A target remembers what it has been told, and each look compares that with how
//! things stand. So a burst is one message, a request that has been decided is none, and an upgrade
//! loses nothing.

mod due;
mod send;

use std::{rc::Rc, time::Duration};

use neutron_broker::notify::Address;
use neutron_protocol::{
    Code,
    heap::lasting,
    notify::{Delivery, NewTarget, TargetInfo},
    time::Millis,
};
use serde::{Deserialize, Serialize};

use self::due::Told;
pub use self::due::{Alert, News};
use crate::{
    Result,
    access::{Access, Identity},
    base::{Base, Region, Table},
    platform::Alarm,
};

const MOST_TARGETS_EACH: usize = 4;
/// Looks fall on multiples of this, so that any number of requests share one.
const TICK_MS: Millis = 10_000;

pub struct Notifier {
    base: Rc<Base>,
    access: Rc<Access>,
    targets: Table<u64, Target>,
}

#[derive(Deserialize, Serialize)]
pub struct Target {
    id: u64,
    person: u64,
    address: Address,
    added_at_ms: Millis,
    last_delivery: Option<Delivery>,
    told: Told,
}

/// For when something has happened that a person may want to hear of.
pub fn look_soon(base: &Base) {
    look_after(base, base.now());
}

fn look_after(base: &Base, time: Millis) {
    let tick = (time / TICK_MS + 1) * TICK_MS;
    let delay = Duration::from_millis(tick.saturating_sub(base.now()));
    lasting(|| base.platform.set_alarm(Alarm::Notify(tick), delay));
}

impl Notifier {
    pub fn new(base: &Rc<Base>, access: &Rc<Access>) -> Self {
        let targets = base.memory.table(Region::NotifyTargets);
        Self { base: base.clone(), access: access.clone(), targets }
    }

    /// An upgrade has lost the alarms.
    pub fn resume(&self) {
        if self.targets.count() > 0 {
            look_soon(&self.base);
        }
    }

    /// An owner sees everyone's, and anyone else their own.
    pub fn list(&self, viewer: &Identity) -> Result<Vec<TargetInfo>> {
        let all = self.targets().into_iter();
        let visible = all.filter(|target| viewer.check_may_manage(target.person).is_ok());
        visible.map(|target| self.describe(&target)).collect()
    }

    /// Adding the same again, as after a lost reply, adds nothing.
    pub fn add(&self, caller: &Identity, new: NewTarget) -> Result<TargetInfo> {
        let (person, address) = (caller.require_person()?.id, Address::new(new)?);
        let own = Vec::from_iter(self.targets().into_iter().filter(|it| it.person == person));
        if let Some(same) = own.iter().find(|target| target.address == address) {
            return self.describe(same);
        }
        if own.len() >= MOST_TARGETS_EACH {
            return Err(Code::LimitReached.because(format!(
                "a person is notified in at most {MOST_TARGETS_EACH} places: remove one first"
            )));
        }
        let id = self.base.next_id(|settings| &mut settings.last_target_id);
        let (added_at_ms, told) = (self.base.now(), Told::default());
        let target = Target { id, person, address, added_at_ms, last_delivery: None, told };
        let info = self.describe(&target)?;
        self.targets.insert(id, target);
        look_soon(&self.base);
        Ok(info)
    }

    pub fn remove(&self, caller: &Identity, id: u64) -> Result {
        self.managed_by(caller, id).map(|_| _ = self.targets.remove(&id))
    }

    pub fn forget_removed_people(&self) {
        for target in self.targets() {
            if self.access.account(target.person).is_err() {
                self.targets.remove(&target.id);
            }
        }
    }

    pub fn targets(&self) -> Vec<Target> {
        self.targets.values(..)
    }

    /// After a restore, which gives requests' numbers out again.
    pub fn take(&self, carried: Vec<Target>) {
        self.targets.clear();
        for target in carried {
            self.base.change_settings(|it| it.last_target_id = it.last_target_id.max(target.id));
            self.targets.insert(target.id, Target { told: Told::default(), ..target });
        }
        self.forget_removed_people();
    }

    fn managed_by(&self, caller: &Identity, id: u64) -> Result<Target> {
        self.targets.get(&id).filter(|it| caller.check_may_manage(it.person).is_ok()).ok_or_else(
            || {
                Code::NotFound
                    .because(format!("there is no notification target {id}: list them again"))
            },
        )
    }

    fn describe(&self, target: &Target) -> Result<TargetInfo> {
        Ok(TargetInfo {
            id: target.id,
            person: self.access.account(target.person)?.person,
            service: target.address.service,
            address: target.address.masked(),
            added_at_ms: target.added_at_ms,
            last_delivery: target.last_delivery.clone(),
        })
    }
}
