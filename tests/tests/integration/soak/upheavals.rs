//! Installs, upgrades and a shortage of cycles, each with calls and letters under way.

use candid::Principal;
use neutron_protocol::{admin::AppInfo, install::Origin};
use neutron_tests::{
    BILLION, TRILLION,
    draft::Draft,
    instance::{Reply, insist},
    raw_app::RawApp,
};
use pocket_ic::{
    CanisterSettings,
    common::rest::{RawEffectivePrincipal, RawMessageId},
};
use serde_json::json;

use super::Soak;
use crate::brokers::sending::TIMER;

const DAY_SECONDS: u128 = 86_400;

pub struct Archives {
    pub notes: Vec<u8>,
    revenue: Vec<u8>,
    broken_notes: Vec<u8>,
    visitor: Vec<u8>,
}

impl Archives {
    pub fn pack() -> Self {
        let broken = RawApp::new("notes", json!([])).replying(b"not Candid").draft().version(300);
        Self {
            notes: Draft::notes().archive(),
            revenue: Draft::revenue().archive(),
            broken_notes: broken.archive(),
            visitor: RawApp::new("visitor", json!([])).draft().archive(),
        }
    }
}

impl Soak {
    fn finish_serving(&self, message: RawMessageId) -> Vec<u8> {
        let (instance, serve) = (self.instance(), |outcall: &_| self.engine.answer(outcall));
        instance.pic.await_call(instance.serve_until_done(message, serve)).unwrap()
    }

    pub fn install(&mut self, archive: fn(&Archives) -> &Vec<u8>) -> Reply<Vec<AppInfo>> {
        let instance = self.instance();
        if instance.pic.cycle_balance(instance.kernel) < instance.scaled(10 * TRILLION) {
            instance.pic.add_cycles(instance.kernel, instance.scaled(5 * TRILLION));
        }
        let review = insist(|| instance.review(archive(&self.archives), Origin::File));
        let confirmation = instance.submit_confirmation(&[review]);
        (0..4).for_each(|_| self.write());
        candid::decode_one(&self.finish_serving(confirmation)).unwrap()
    }

    /// Leaves a letter's request waiting for the provider.
    fn begin_to_send(&mut self) {
        self.import_and_send();
        self.instance().pass(TIMER);
    }

    pub fn upgrade_notes(&mut self) {
        let upgraded = self.install(|it| &it.notes);
        self.ledger.count(if upgraded.is_ok() { "upgrades" } else { "upgrades undone" });
    }

    pub fn upgrade_revenue(&mut self) {
        self.begin_to_send();
        let upgraded = self.install(|it| &it.revenue);
        self.ledger.count(if upgraded.is_ok() { "upgrades" } else { "upgrades undone" });
    }

    pub fn fail_an_upgrade(&mut self) {
        assert!(self.install(|it| &it.broken_notes).is_err());
        self.ledger.count("upgrades undone");
    }

    pub fn install_or_remove(&mut self) {
        if self.instance().admin::<()>("app_remove", ("visitor",)).is_err() {
            let _may_meet_a_fault = self.install(|it| &it.visitor);
        }
    }

    pub fn upgrade_kernel(&mut self) {
        self.begin_to_send();
        self.upgrade(self.instance().kernel, "kernel");
    }

    pub fn upgrade_proxy(&mut self) {
        self.upgrade(self.instance().proxy, "mcp");
    }

    fn upgrade(&mut self, canister_id: Principal, name: &str) {
        #[derive(candid::CandidType)]
        struct Stop {
            canister_id: Principal,
        }
        (0..4).for_each(|_| self.write_over_mcp());
        let instance = self.instance();
        instance.pic.tick();
        let stop = instance.pic.submit_call_with_effective_principal(
            Principal::management_canister(),
            RawEffectivePrincipal::CanisterId(canister_id.as_slice().into()),
            instance.owner,
            "stop_canister",
            candid::encode_one(Stop { canister_id }).unwrap(),
        );
        self.finish_serving(stop.unwrap());
        instance.upgrade(canister_id, name);
    }

    /// A high freezing threshold leaves the kernel less and less to spend.
    pub fn starve(&mut self) {
        self.begin_to_send();
        for spare in [450, 300, 190, 100, 45] {
            self.land_all();
            let instance = self.instance();
            let status = instance.pic.canister_status(instance.kernel, Some(instance.owner));
            let rent: u128 = status.unwrap().idle_cycles_burned_per_day.0.try_into().unwrap();
            let frozen =
                instance.pic.cycle_balance(instance.kernel) - instance.scaled(spare * BILLION);
            self.set_threshold(frozen * DAY_SECONDS / rent);
            for operation in [Self::write, Self::write_over_mcp, Self::run, Self::ask, Self::decide]
            {
                operation(self);
                operation(self);
            }
            self.land_all();
            self.engine.wait(TIMER);
            self.set_threshold(30 * DAY_SECONDS);
        }
    }

    fn set_threshold(&self, seconds: u128) {
        let instance = self.instance();
        let settings =
            CanisterSettings { freezing_threshold: Some(seconds.into()), ..Default::default() };
        instance
            .pic
            .update_canister_settings(instance.kernel, Some(instance.owner), settings)
            .unwrap();
    }
}
