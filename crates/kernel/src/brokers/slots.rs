//! The reserved key slots, and what their holders do with them.

use candid::Principal;
use neutron_broker::{
    declared::Terms,
    slot::{self, Slot},
};
use neutron_protocol::{
    AppId, Code, Refusal,
    broker::{Kind, ResourceName},
    vetkeys::{KeyAction, KeySlot, MasterKey, SlotStatus},
};

use super::{
    Brokers,
    resources::{self, Record},
};
use crate::{Result, access::Identity};

const MOST_SLOTS: u64 = 128;

impl Brokers {
    fn slot(&self, name: &ResourceName) -> Option<Slot> {
        self.slots.get(&key(&name.app, &name.id))
    }

    fn save_slot(&self, slot: Slot) -> KeySlot {
        let summary = slot.summary.clone();
        self.slots.insert(key(&summary.app, &summary.slot), slot);
        summary
    }

    fn delete_slot(&self, KeySlot { app, slot, .. }: &KeySlot) {
        self.slots.remove(&key(app, slot));
    }

    fn master_key(&self) -> MasterKey {
        self.base.settings(|settings| settings.vetkd_key).unwrap_or(MasterKey::Production)
    }

    /// The slot, if its keys may be had.
    pub(super) fn open_slot(&self, name: &ResourceName) -> Result<(Record, Slot)> {
        let slot = self.slot(name);
        slot.as_ref().map(Slot::check_enabled).transpose()?;
        Ok((self.resources.open(name)?, slot.ok_or_else(not_reserved)?))
    }

    /// Edits the slot, if it is still the one of that uid.
    pub(super) fn edit_slot(&self, name: &ResourceName, uid: u64, edit: impl FnOnce(&mut Slot)) {
        if let Some(mut slot) = self.slot(name).filter(|slot| slot.summary.uid == uid) {
            edit(&mut slot);
            self.save_slot(slot);
        }
    }

    pub fn key_slots(&self, viewer: &Identity) -> Result<Vec<KeySlot>> {
        let slots = match viewer.sole_app()? {
            None => viewer.within_reach(self.slots.values(..), |it| &it.summary.app),
            Some(app) if self.resources.of(app).iter().any(is_public) => self.slots.of_app(app),
            Some(app) => {
                return Err(
                    Code::NotDeclared.because(format!("{app} does not select vetkeys_public"))
                );
            }
        };
        Ok(slots.into_iter().map(|slot| slot.summary).collect())
    }

    pub async fn change_slot(
        &self,
        owner: &Identity,
        app: &AppId,
        slot: &str,
        action: KeyAction,
    ) -> Result<Option<KeySlot>> {
        let name = resources::name(app, Kind::Vetkeys, slot);
        match (self.slot(&name), action) {
            (Some(slot), _) => self.act_on_slot(owner.signer, &name, slot, action),
            (None, KeyAction::Reserve) => self.reserve_slot(owner, &name).await,
            (None, _) => self.resources.get(&name).and(Err(not_reserved())),
        }
    }

    async fn reserve_slot(&self, owner: &Identity, name: &ResourceName) -> Result<Option<KeySlot>> {
        let record = self.resources.open(name)?;
        let nonce = self.draw(&record).await?;
        let key_holder = self.access.recheck(owner)?.signer;
        if let Some(slot) = self.slot(name) {
            return self.act_on_slot(key_holder, name, slot, KeyAction::Reserve);
        }
        if self.slots.count() >= MOST_SLOTS {
            return Err(Code::LimitReached
                .because(format!("an instance has {MOST_SLOTS} key slots at most: retire one")));
        }
        let uid = self.base.next_id(|settings| &mut settings.last_slot_id);
        let summary = KeySlot {
            app: name.app.clone(),
            slot: name.id.clone(),
            uid,
            purpose: purpose(&record).unwrap_or_default(),
            key_holder,
            status: SlotStatus::Enabled,
            current: slot::generation(1, self.master_key()),
            previous: None,
            created_at_ms: self.base.now(),
            updated_at_ms: self.base.now(),
            last_used_at_ms: None,
            derivations: 0,
            cycles: 0,
        };
        Ok(Some(self.save_slot(Slot::new(summary, self.apps.get(&name.app)?.installation, nonce))))
    }

    fn act_on_slot(
        &self,
        owner: Principal,
        name: &ResourceName,
        mut slot: Slot,
        action: KeyAction,
    ) -> Result<Option<KeySlot>> {
        let KeySlot { key_holder, status, .. } = slot.summary;
        // A holder who is no longer an owner would leave the slot beyond anyone's reach.
        if key_holder != owner && self.access.is_owner(key_holder) {
            return Err(Code::OwnerOnly
                .because(format!("only its holder, {key_holder}, may change this slot")));
        }
        match action {
            KeyAction::RetireSlot => {
                self.delete_slot(&slot.summary);
                self.resources.revoke(name);
                return Ok(None);
            }
            KeyAction::Enable if self.resources.get(name).is_ok() => {
                slot.summary.status = SlotStatus::Enabled
            }
            _ if status == SlotStatus::ManifestSuspended => return Err(slot::suspended()),
            KeyAction::Reserve | KeyAction::Enable => return Ok(Some(slot.summary)),
            KeyAction::Disable => {
                slot.summary.status = SlotStatus::Disabled;
                self.resources.revoke(name);
            }
            KeyAction::Rotate => slot.rotate(self.master_key())?,
            KeyAction::RetireGeneration(number) => slot.retire(number)?,
            KeyAction::Transfer(to) if self.access.is_owner(to) => slot.summary.key_holder = to,
            KeyAction::Transfer(to) => {
                return Err(
                    Code::InvalidArguments.because(format!("{to} is not an owner: add it first"))
                );
            }
        }
        slot.summary.updated_at_ms = self.base.now();
        Ok(Some(self.save_slot(slot)))
    }

    /// Suspends the slots that the manifest has dropped.
    pub(super) fn update_slots(&self, app: &AppId, records: &[Record]) {
        for mut slot in self.slots.of_app(app) {
            match records.iter().filter(|it| it.name.id == slot.summary.slot).find_map(purpose) {
                Some(purpose) => slot.summary.purpose = purpose,
                None => slot.summary.status = SlotStatus::ManifestSuspended,
            }
            self.save_slot(slot);
        }
    }

    pub(super) fn retire_slots(&self, app: &AppId) {
        self.slots.of_app(app).iter().for_each(|slot| self.delete_slot(&slot.summary));
    }
}

fn key(app: &AppId, slot: &str) -> String {
    format!("{app}/{slot}")
}

pub(super) fn not_reserved() -> Refusal {
    Code::NotReserved.because("no owner has reserved this key slot")
}

fn is_public(record: &Record) -> bool {
    record.name.kind == Kind::Vetkeys && record.declaration.selected
}

fn purpose(record: &Record) -> Option<String> {
    if let Terms::Slot(slot) = record.terms() { Some(slot.purpose.clone()) } else { None }
}
