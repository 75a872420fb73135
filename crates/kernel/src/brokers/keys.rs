//! `vetkeys`: asking the network for a slot's public key, and for its key encrypted to one frame.

use ic_management_canister_types::{
    VetKDCurve, VetKDDeriveKeyArgs, VetKDDeriveKeyResult, VetKDKeyId, VetKDPublicKeyArgs,
    VetKDPublicKeyResult,
};
use neutron_broker::{
    capacity::Lane,
    slot::{self, Slot},
};
use neutron_protocol::{
    Code, Refusal,
    broker::{Kind, ResourceName},
    vetkeys::{Derivation, DerivedKey, KeyName, PublicKey},
};

use super::{Brokers, resources, slots};
use crate::{Result, access::Identity, platform::Service};

const DERIVATIONS: Lane = Lane { work: "derivations", per_resource: 1, per_app: 1, overall: 4 };
const LOOKUPS: Lane = Lane { work: "public-key lookups", per_resource: 4, per_app: 4, overall: 4 };

impl Brokers {
    pub async fn public_key(&self, viewer: &Identity, key: KeyName) -> Result<PublicKey> {
        let name = resources::name(&key.app, Kind::Vetkeys, &key.slot);
        match viewer.sole_app()? {
            Some(app) if *app != key.app => {
                return Err(Code::NotDeclared.because("an app reaches only its own key slots"));
            }
            Some(_) => drop(self.open_slot(&name)?.0.selected()?),
            None => viewer.check_reaches(&key.app)?,
        }
        let public = self.look_up(&name, key.generation).await?;
        self.access.recheck(viewer).map(|_| public)
    }

    async fn look_up(&self, name: &ResourceName, generation: u64) -> Result<PublicKey> {
        let (record, slot) = self.open_slot(name)?;
        if let Some(known) = slot.public_key(self.base.platform.id(), generation)? {
            return Ok(known);
        }
        let (context, key_id) = self.key_place(&slot, generation)?;
        let permit = self.permit(&record, LOOKUPS, 0)?;
        let arguments = VetKDPublicKeyArgs { canister_id: None, context, key_id };
        let reply = self.base.management().read("vetkd_public_key", (arguments,)).await;
        let reply: Result<VetKDPublicKeyResult> = reply.map_err(|_| refused());
        let key = self.recheck_slot(name, permit.settle(reply, 0))?.public_key;
        self.edit_slot(name, slot.summary.uid, |slot| slot.keep_public_key(generation, key));
        self.open_slot(name)?.1.public_key(self.base.platform.id(), generation)?.ok_or_else(refused)
    }

    pub async fn derive_key(&self, frame: &Identity, derivation: Derivation) -> Result<DerivedKey> {
        let Derivation { expected_slot_uid: uid, generation, transport_public_key, .. } =
            derivation;
        let name = resources::name(&derivation.frame.app, Kind::Vetkeys, &derivation.slot);
        slot::check_transport_key(&transport_public_key)?;
        let public = self.look_up(&name, generation).await?;
        self.access.recheck(frame)?;
        let (record, slot) = self.open_slot(&name)?;
        if slot.summary.uid != uid {
            return Err(slots::not_reserved());
        }

        let ((context, key_id), input) =
            (self.key_place(&slot, generation)?, public.derivation_input.to_vec());
        let transport_public_key = transport_public_key.into_vec();
        let arguments = VetKDDeriveKeyArgs { input, context, transport_public_key, key_id };
        let price =
            self.base.platform.price(Service::DerivedKey(&arguments.key_id)).ok_or_else(refused)?;
        let permit = self.permit(&record, DERIVATIONS, price)?;
        let reply = self.base.management().pay("vetkd_derive_key", arguments, price).await;
        let reply: Result<VetKDDeriveKeyResult> = reply.map_err(|_| refused());
        let spent = if reply.is_ok() { price } else { 0 };
        self.edit_slot(&name, uid, |Slot { summary, .. }| {
            summary.cycles += spent;
            summary.derivations += u64::from(reply.is_ok());
            summary.last_used_at_ms = Some(self.base.now());
        });

        let encrypted_key =
            self.recheck_slot(&name, permit.settle(reply, spent))?.encrypted_key.into();
        self.open_slot(&name)?.1.usable(generation)?;
        self.access.recheck(frame).map(|_| DerivedKey { encrypted_key, public })
    }

    /// Where the network finds a generation's keys.
    fn key_place(&self, slot: &Slot, generation: u64) -> Result<(Vec<u8>, VetKDKeyId)> {
        let name = slot.usable(generation)?.key_name.to_string();
        let context = slot.namespace(self.base.platform.id(), generation).context().0.into();
        Ok((context, VetKDKeyId { curve: VetKDCurve::Bls12_381_G2, name }))
    }

    /// A frame is told what became of the slot, since nothing took effect that it need know of.
    fn recheck_slot<T>(&self, name: &ResourceName, outcome: Result<T>) -> Result<T> {
        self.open_slot(name)?;
        outcome.map_err(|refusal| match refusal.code {
            Code::RevokedAfterDispatch => {
                Code::Disabled.because("the key slot changed meanwhile: ask again")
            }
            _ => refusal,
        })
    }
}

fn refused() -> Refusal {
    Code::ManagementFailure
        .because("the network gave no key: retry, and if that lasts run `neutron setup` again")
}
