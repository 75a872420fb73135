//! The principals with which people sign.

use candid::Principal;
use neutron_protocol::{
    Code,
    people::{Device, Role},
    time::{HOUR, Millis},
};
use serde::{Deserialize, Serialize};

use super::{
    Access, Identity,
    people::{Account, checked_name},
};
use crate::{Result, base::Region};

const MOST_DEVICES: usize = 64;
const USE_NOTED_EVERY: Millis = HOUR;

#[derive(Deserialize, Serialize)]
pub struct Held {
    pub person: u64,
    pub device: Device,
}

impl Access {
    pub(super) fn account_of(&self, principal: Principal) -> Option<Account> {
        self.people.get(&self.devices.get(&principal)?.person)
    }

    pub fn is_owner(&self, principal: Principal) -> bool {
        self.account_of(principal).is_some_and(|it| it.person.role == Role::Owner)
    }

    /// The devices of all owners.
    pub fn owners(&self) -> Vec<Principal> {
        self.devices.keys(..).into_iter().filter(|principal| self.is_owner(*principal)).collect()
    }

    pub(super) fn note_use(&self, principal: Principal) {
        let now = self.base.now();
        let is_due = |it: &Held| it.device.used_at_ms.is_none_or(|at| at + USE_NOTED_EVERY <= now);
        if let Some(Held { person, device }) = self.devices.get(&principal).filter(is_due) {
            self.save_device(person, Device { used_at_ms: Some(now), ..device });
        }
    }

    /// Gives a person a device, or one of their devices a new label.
    pub fn put_device(
        &self,
        editor: &Identity,
        person: u64,
        principal: Principal,
        label: &str,
    ) -> Result {
        editor.check_may_manage(person)?;
        let label = checked_name(label)?;
        match self.devices.get(&principal).filter(|it| it.person == person) {
            Some(Held { device, .. }) => self.save_device(person, Device { label, ..device }),
            None => self.add_device(person, principal, label)?,
        }
        Ok(())
    }

    pub(super) fn add_device(&self, person: u64, principal: Principal, label: String) -> Result {
        let Account { person, .. } = self.account(person)?;
        self.check_unclaimed(principal)?;
        if self.devices_of(person.id).count() >= MOST_DEVICES {
            return Err(Code::LimitReached.because(format!(
                "{} already has {MOST_DEVICES} devices: remove one first",
                person.name
            )));
        }
        self.insert_device(person.id, principal, label);
        Ok(())
    }

    pub fn remove_device(&self, editor: &Identity, principal: Principal) -> Result {
        let held = self.devices.get(&principal);
        held.filter(|it| editor.check_may_manage(it.person).is_ok()).ok_or_else(|| {
            Code::NotFound
                .because(format!("{principal} is no device here: see `neutron people list`"))
        })?;
        self.check_an_owner_stays(|it| it.device.principal == principal)?;
        self.devices.remove(&principal);
        Ok(())
    }

    /// Makes a principal the device of a new owner.
    pub fn add_owner(&self, principal: Principal) -> Result {
        if self.is_owner(principal) {
            return Ok(());
        }
        self.check_room_for_a_person()?;
        self.check_unclaimed(principal)?;
        self.insert_owner(principal);
        Ok(())
    }

    /// The same however many people there are, and whoever's device it is, so that a controller can
    /// always get back in.
    pub fn restore_owner(&self, principal: Principal) -> Result {
        if !self.is_owner(principal) {
            self.devices.remove(&principal);
            self.check_unclaimed(principal)?;
            self.insert_owner(principal);
        }
        Ok(())
    }

    /// Removes one device of an owner. Gives the owner, if they then have no device and no token.
    pub fn remove_owner(&self, editor: &Identity, principal: Principal) -> Result<Option<u64>> {
        let account = self.account_of(principal).filter(|it| it.person.role == Role::Owner);
        let Account { person, .. } = account.ok_or_else(|| {
            Code::NotFound.because(format!("{principal} is not an owner: see `neutron owner list`"))
        })?;
        self.remove_device(editor, principal)?;
        let is_idle =
            self.devices_of(person.id).next().is_none() && self.tokens_of(person.id).is_empty();
        Ok(is_idle.then_some(person.id))
    }

    /// Format 1 has only a set of principals, and tokens that are nobody's. They become the first
    /// owner's, who is a controller if any owner is.
    pub fn name_owners(&self) {
        let unnamed = self.base.memory.set::<Principal>(Region::UnnamedOwners);
        let mut principals =
            Vec::from_iter(std::iter::from_fn(|| unnamed.borrow_mut().pop_first()));
        principals.sort_by_key(|principal| !self.base.platform.is_controller(*principal));
        principals.iter().for_each(|principal| self.insert_owner(*principal));
        if let Some(first) = principals.first().and_then(|first| self.account_of(*first)) {
            self.give_all_tokens(&first);
        }
    }

    pub(super) fn check_an_owner_stays(&self, goes: impl Fn(&Held) -> bool) -> Result {
        let devices = self.devices.values(..);
        match devices.iter().any(|it| !goes(it) && self.is_owner(it.device.principal)) {
            true => Ok(()),
            false => Err(Code::Conflict.because("the last owner has to stay: add another first")),
        }
    }

    pub(super) fn remove_devices_of(&self, person: u64) {
        self.devices_of(person).for_each(|it| _ = self.devices.remove(&it.principal));
    }

    fn devices_of(&self, person: u64) -> impl Iterator<Item = Device> {
        self.devices
            .values(..)
            .into_iter()
            .filter(move |it| it.person == person)
            .map(|it| it.device)
    }

    fn insert_owner(&self, principal: Principal) {
        let is_controller = self.base.platform.is_controller(principal);
        let label = if is_controller {
            "Terminal key, which controls the instance"
        } else {
            "Browser or key"
        };
        self.insert_device(self.add_unnamed_owner().id, principal, label.into());
    }

    fn insert_device(&self, person: u64, principal: Principal, label: String) {
        let device = Device { principal, label, added_at_ms: self.base.now(), used_at_ms: None };
        self.save_device(person, device);
    }

    pub(super) fn save_device(&self, person: u64, device: Device) {
        self.devices.insert(device.principal, Held { person, device });
    }
}
