//! Creating, configuring, stopping and deleting canisters.

use std::sync::Arc;

use candid::Principal;
use ic_management_canister_types::{
    CanisterSettings, ChangeDetails, ControllersChangeRecord, CreationRecord,
    ProvisionalCreateCanisterWithCyclesArgs, UpdateSettingsArgs,
};

use super::nothing;
use crate::limits;
use crate::reject::{Reject, reject, require};
use crate::replica::canister::{Status, Stop};
use crate::replica::message::Origin;
use crate::replica::{Canister, Replica, builtin, canister_id};
use crate::settings::{Settings, at_most};

const MAX_CANISTERS: usize = 10_000;
const DEFAULT_FREE_CYCLES: u128 = 100_000_000_000_000;

impl Replica {
    pub(in crate::replica) fn create_paid(
        &mut self,
        origin: Origin,
        settings: Option<CanisterSettings>,
        cycles: u128,
    ) -> Result<Principal, Reject> {
        let fee = self.prices().new_canister();
        require!(
            cycles >= fee,
            InsufficientCyclesForCreateCanister,
            "a canister costs {fee} cycles"
        );
        self.create(origin, None, settings, cycles - fee)
    }

    pub(super) fn create_free(
        &mut self,
        origin: Origin,
        args: ProvisionalCreateCanisterWithCyclesArgs,
    ) -> Result<Principal, Reject> {
        let cycles = args.amount.map(|amount| at_most("amount", amount, u128::MAX)).transpose()?;
        if let Some(id) = args.specified_id {
            let is_hosted = matches!(id.as_slice(), [_, _, _, _, _, _, _, _, 1, 1]);
            require!(is_hosted, CanisterNotHostedBySubnet, "{id} is not a canister id");
            require!(!self.is_taken(id), CanisterIdAlreadyExists, "the id {id} is taken");
        }
        self.create(origin, args.specified_id, args.settings, cycles.unwrap_or(DEFAULT_FREE_CYCLES))
    }

    fn create(
        &mut self,
        origin: Origin,
        id: Option<Principal>,
        settings: Option<CanisterSettings>,
        cycles: u128,
    ) -> Result<Principal, Reject> {
        let has_room = self.state.canisters.len() < MAX_CANISTERS;
        require!(
            has_room,
            MaxNumberOfCanistersReached,
            "the subnet holds {MAX_CANISTERS} canisters"
        );
        let settings = Settings::new(origin.sender()).with(settings.unwrap_or_default())?;
        let controllers = settings.controller_list();
        let id = id.unwrap_or_else(|| self.unused_id());
        self.state.canisters.insert(id, Canister::new(id, settings, self.prices(), cycles));
        let creation = CreationRecord { controllers, environment_variables_hash: None };
        self.record(id, origin, ChangeDetails::Creation(creation))?;
        Ok(id)
    }

    fn unused_id(&mut self) -> Principal {
        while self.is_taken(canister_id(self.state.next_canister)) {
            self.state.next_canister += 1;
        }
        canister_id(self.state.next_canister)
    }

    fn is_taken(&self, id: Principal) -> bool {
        self.state.canisters.contains_key(&id)
            || self.state.deleted.contains(&id)
            || builtin::exists(id)
    }

    pub(super) fn update_settings(
        &mut self,
        origin: Origin,
        args: UpdateSettingsArgs,
    ) -> Result<(), Reject> {
        let canister = self.canister_mut(args.canister_id)?;
        let changes_controllers = args.settings.controllers.is_some();
        canister.settings = Arc::new(canister.settings.with(args.settings)?);
        canister.version += 1;
        if changes_controllers {
            let change =
                ControllersChangeRecord { controllers: canister.settings.controller_list() };
            self.record(args.canister_id, origin, ChangeDetails::ControllersChange(change))?;
        }
        Ok(())
    }

    pub(super) fn start(&mut self, id: Principal) -> Result<(), Reject> {
        let canister = self.canister_mut(id)?;
        canister.version += 1;
        if let Status::Stopping(stops) = std::mem::replace(&mut canister.status, Status::Running) {
            for Stop { origin, refund, .. } in stops {
                let reject = reject!(CanisterStoppingCancelled, "canister {id} was started again");
                self.respond(origin, Err(reject), refund);
            }
        }
        Ok(())
    }

    /// [`Self::finish_stopping`] responds.
    pub(super) fn stop(
        &mut self,
        id: Principal,
        origin: Origin,
        refund: u128,
    ) -> Result<(), Reject> {
        let stop = Stop { origin, refund, timeout: self.state.time + limits::STOP_TIMEOUT };
        let canister = self.canister_mut(id)?;
        canister.version += 1;
        match &mut canister.status {
            Status::Running => canister.status = Status::Stopping(vec![stop]),
            Status::Stopping(stops) => stops.push(stop),
            Status::Stopped => self.respond(origin, Ok(nothing()), refund),
        }
        Ok(())
    }

    pub(in crate::replica) fn finish_stopping(&mut self) {
        let now = self.state.time;
        let mut ended = Vec::new();
        for canister in self.state.canisters.values_mut() {
            let Status::Stopping(stops) = &mut canister.status else { continue };
            if canister.contexts.is_empty() && canister.callbacks.is_empty() {
                ended.extend(stops.drain(..).map(|stop| (stop, Ok(nothing()))));
                canister.status = Status::Stopped;
                canister.version += 1;
            } else {
                let late = reject!(
                    StopCanisterRequestTimeout,
                    "canister {} still has open calls",
                    canister.id
                );
                let expired = stops.extract_if(.., |stop| stop.timeout <= now);
                ended.extend(expired.map(|stop| (stop, Err(late.clone()))));
            }
        }
        for (stop, response) in ended {
            self.respond(stop.origin, response, stop.refund);
        }
    }

    pub(super) fn delete(&mut self, id: Principal, origin: Origin) -> Result<(), Reject> {
        let is_stopped = matches!(self.canister(id)?.status, Status::Stopped);
        require!(
            origin.sender() != id,
            CanisterInvalidController,
            "a canister cannot delete itself"
        );
        require!(is_stopped, CanisterNotStopped, "canister {id} must be stopped first");
        self.state.canisters.remove(&id);
        self.state.deleted.insert(id);
        Ok(())
    }
}
