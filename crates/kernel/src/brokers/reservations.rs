//! The call targets that owners have reserved, each for one app.

use std::collections::BTreeMap;

use candid::Principal;
use neutron_broker::{
    declared::{self, Calls, Terms},
    reservation,
};
use neutron_manifest::Plan;
use neutron_protocol::{
    AppId, Code,
    broker::{Kind, Reservation, ReservationAction, ReservationScope, SOLE},
};

use super::{
    Brokers,
    resources::{self, Record},
};
use crate::Result;

const MOST_PER_APP: usize = 256;
const MOST_OVERALL: usize = 2048;

/// The reservations as they would be, so that a change is made whole or not at all.
struct Draft<'a> {
    brokers: &'a Brokers,
    holders: BTreeMap<ReservationScope, AppId>,
}

impl Draft<'_> {
    fn reserve(&mut self, app: &AppId, terms: &Calls, scope: &ReservationScope) -> Result {
        reservation::check(terms, scope)?;
        scope.principal.map(|canister| self.brokers.check_target(canister)).transpose()?;
        match self.holders.get(scope) {
            Some(holder) if holder == app => return Ok(()),
            Some(holder) => {
                return Err(Code::Conflict.because(format!(
                    "{} is reserved for {holder}: release it first",
                    key(scope)
                )));
            }
            None => {}
        }
        let held = self.holders.values().filter(|holder| *holder == app).count();
        if held >= MOST_PER_APP || self.holders.len() >= MOST_OVERALL {
            return Err(Code::LimitReached.because(format!(
                "an app has {MOST_PER_APP} reservations at most, and an instance {MOST_OVERALL}"
            )));
        }
        self.holders.insert(scope.clone(), app.clone());
        Ok(())
    }

    fn release(&mut self, app: &AppId, scope: &ReservationScope) {
        if self.holders.get(scope) == Some(app) {
            self.holders.remove(scope);
        }
    }
}

impl Brokers {
    fn holder(&self, scope: &ReservationScope) -> Option<AppId> {
        Some(self.reservations.get(&key(scope))?.app)
    }

    pub fn reservations(&self) -> Vec<Reservation> {
        self.reservations.values(..)
    }

    fn reservations_of(&self, app: &AppId) -> Vec<Reservation> {
        self.reservations().into_iter().filter(|reservation| reservation.app == *app).collect()
    }

    /// These trust the kernel, or are its to control.
    fn check_target(&self, canister: Principal) -> Result {
        let fixed =
            [Principal::management_canister(), Principal::anonymous(), self.base.platform.id()];
        if fixed.contains(&canister)
            || [self.base.proxy(), self.base.runner()].contains(&Some(canister))
            || self.apps.by_canister(canister).is_some()
            || self.apps.discarded.borrow().contains(&canister)
        {
            return Err(Code::TargetBlocked.because(format!(
                "{canister} is the platform's or this instance's, and no app may call it"
            )));
        }
        Ok(())
    }

    pub(super) fn check_reserved(&self, app: &AppId, canister: Principal, method: &str) -> Result {
        self.check_target(canister)?;
        if !reservation::is_method(method) {
            return Err(Code::InvalidArguments.because("a method has letters, digits and `_`"));
        }
        let holder = reservation::tiers(canister, method).iter().find_map(|it| self.holder(it));
        if holder.as_ref() != Some(app) {
            return Err(Code::NotReserved
                .because(format!("no owner has reserved {method} of {canister} for {app}")));
        }
        Ok(())
    }

    fn draft_reservations(&self) -> Draft<'_> {
        let holders = self.reservations().into_iter().map(|it| (it.scope, it.app)).collect();
        Draft { brokers: self, holders }
    }

    fn commit_reservations(
        &self,
        Draft { mut holders, .. }: Draft,
        app: &AppId,
        created_by: Principal,
    ) {
        for Reservation { scope, .. } in self.reservations_of(app) {
            if holders.remove(&scope).is_none() {
                self.reservations.remove(&key(&scope));
            }
        }
        for (scope, app) in holders.into_iter().filter(|(_, holder)| holder == app) {
            let id = self.base.next_id(|settings| &mut settings.last_reservation_id);
            let installation = self.apps.get(&app).map_or(0, |app| app.installation);
            let new = Reservation {
                id,
                app,
                installation,
                scope,
                created_at_ms: self.base.now(),
                created_by,
            };
            self.reservations.insert(key(&new.scope), new);
        }
    }

    pub fn change_reservations(
        &self,
        owner: Principal,
        app: &AppId,
        actions: &[ReservationAction],
    ) -> Result<Vec<Reservation>> {
        let record = self.resources.get(&resources::name(app, Kind::BackendCalls, SOLE))?;
        let (terms, mut draft) =
            (calls(record.terms()).expect("its terms"), self.draft_reservations());
        for action in actions {
            match action {
                ReservationAction::Reserve(scope) => draft.reserve(app, terms, scope)?,
                ReservationAction::Release(scope) => draft.release(app, scope),
            }
        }
        let loses_one =
            self.reservations_of(app).iter().any(|held| !draft.holders.contains_key(&held.scope));
        if loses_one {
            self.resources.revoke(&record.name);
        }
        self.commit_reservations(draft, app, owner);
        Ok(self.reservations_of(app))
    }

    pub fn check_reservations(&self, plans: &[Plan]) -> Result {
        let mut draft = self.draft_reservations();
        for plan in plans {
            let installed = self.resources.of(plan.app_id());
            for terms in declared::of(plan).iter().filter_map(|it| calls(&it.terms)) {
                let mut wanted = newly_wanted(terms, &installed);
                wanted.try_for_each(|scope| draft.reserve(plan.app_id(), terms, scope))?;
            }
        }
        Ok(())
    }

    /// Drops what the manifest no longer allows, and makes what it asks for at install.
    pub(super) fn update_reservations(&self, app: &AppId, before: &[Record], after: &[Record]) {
        let (terms, mut draft) =
            (after.iter().find_map(|it| calls(it.terms())), self.draft_reservations());
        let is_allowed = |scope: &_| terms.is_some_and(|it| reservation::check(it, scope).is_ok());
        draft.holders.retain(|scope, holder| holder != app || is_allowed(scope));
        if let Some(terms) = terms {
            for scope in newly_wanted(terms, before) {
                // One that an owner gave to another app during the install stays that app's.
                let _ = draft.reserve(app, terms, scope);
            }
        }
        self.commit_reservations(draft, app, self.base.platform.id());
    }
}

fn key(ReservationScope { principal, method }: &ReservationScope) -> String {
    let principal = principal.map_or_else(|| "*".into(), |it| it.to_text());
    format!("{principal}/{}", method.as_deref().unwrap_or("*"))
}

fn calls(terms: &Terms) -> Option<&Calls> {
    if let Terms::Calls(calls) = terms { Some(calls) } else { None }
}

/// Leaves out what the installed release asked for too, which an owner may have released since.
fn newly_wanted<'a>(
    terms: &'a Calls,
    installed: &'a [Record],
) -> impl Iterator<Item = &'a ReservationScope> {
    let old = installed.iter().find_map(|it| calls(it.terms()));
    let is_new = move |scope: &&_| old.is_none_or(|old| !old.install_reservations.contains(scope));
    terms.install_reservations.iter().filter(is_new)
}
