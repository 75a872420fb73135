//! Many letters, while calls are shuffled and lost, the provider fails, and both canisters upgrade.

use std::{collections::BTreeSet, time::Duration};

use candid::{CandidType, Principal};
use localnet::Chaos;
use neutron_protocol::install::Origin;
use neutron_tests::{
    draft::Draft,
    instance::{Instance, insist},
    module,
};
use pocket_ic::common::rest::RawEffectivePrincipal;
use serde_json::{Value, json};

use super::{Engine, TIMER, address, resend::Fault, set_up};
use crate::assert_upgrade_is_refused;

const LETTERS: usize = 500;
const SUPPRESSED: usize = 499;

impl Engine {
    /// Sends until `count` mails have left, and leaves the next request unanswered.
    fn send_until(&self, count: usize) {
        for round in 0.. {
            assert!(round < 20_000, "only {} mails left", self.mails());
            if self.mails() >= count {
                self.rig.pic.tick();
                if !self.rig.pic.get_canister_http().is_empty() {
                    return;
                }
            } else {
                self.rig.tick_serving(|outcall| self.resend.borrow_mut().answer(outcall));
            }
            self.rig.pic.advance_time(Duration::from_secs(1));
        }
    }

    fn upgrade_app_in_mid_send(&self) {
        let next = Draft::revenue().version(201).archive();
        let review = insist(|| self.rig.review(&next, Origin::File));
        self.send_until(100);
        let install = self.rig.submit_confirmation(&[review]);
        self.rig.serve_until_done(install, |outcall| self.resend.borrow_mut().answer(outcall));
        // A fault may have hit the upgrade itself.
        if self.rig.app("revenue").version.packed() != 201 {
            insist(|| self.rig.try_install(&Draft::revenue().version(201)));
        }
    }

    /// The stop waits for the request that is out, and turns away those that follow it.
    fn upgrade_kernel_in_mid_send(&self) {
        #[derive(CandidType)]
        struct Stop {
            canister_id: Principal,
        }
        self.send_until(300);
        let Instance { pic, kernel, owner, .. } = &*self.rig;
        assert_upgrade_is_refused(&self.rig, *kernel, "kernel");

        let stop = pic.submit_call_with_effective_principal(
            Principal::management_canister(),
            RawEffectivePrincipal::CanisterId(kernel.as_slice().into()),
            *owner,
            "stop_canister",
            candid::encode_one(Stop { canister_id: *kernel }).unwrap(),
        );
        let serve = |outcall: &_| self.resend.borrow_mut().answer(outcall);
        pic.await_call(self.rig.serve_until_done(stop.unwrap(), serve)).unwrap();
        pic.upgrade_canister(*kernel, module("kernel"), Vec::new(), Some(*owner)).unwrap();
        pic.start_canister(*kernel, Some(*owner)).unwrap();
    }
}

fn recipients(letters: Vec<Value>) -> BTreeSet<String> {
    letters.iter().map(|letter| letter["to"].as_str().unwrap().into()).collect()
}

#[test]
fn five_hundred_letters_each_leave_at_most_once_and_each_is_settled() {
    let instance = Instance::start_with(Some(Chaos { seed: 7, fault_rate: 0.03 }));
    set_up(&instance);
    let engine = Engine::on(instance);
    // A fault may have hit the run in which the app learns of its key.
    (0..3).for_each(|_| engine.wait(30 * TIMER));
    assert_eq!(engine.crm("sends.outbox", json!({}))["connected"], true);
    engine.fill(LETTERS + 1);
    use Fault::*;
    let faults = [SentThenSilent, TooManyRequests, SentThenHtml, ServerError, BadAddress];
    let fault = |number: usize| number.is_multiple_of(23).then(|| faults[number % faults.len()]);
    engine.resend.borrow_mut().faults.extend((1..2 * LETTERS).map(fault));
    engine.crm("campaigns.enrol", json!({"id": "c"}));
    engine.approve_all();
    engine.crm("suppressions.add", json!({"value": address(SUPPRESSED)}));

    engine.upgrade_app_in_mid_send();
    engine.upgrade_kernel_in_mid_send();
    for pause in 0.. {
        let outbox = engine.crm("sends.outbox", json!({}));
        if [&outbox["waiting"], &outbox["sending"]] == [0, 0] {
            break;
        }
        assert!(pause < 200, "{outbox}");
        engine.wait(30 * TIMER);
    }

    let [sent, failed, unknown] =
        ["sent", "failed", "unknown"].map(|status| recipients(engine.letters(status)));
    let resend = engine.resend.borrow();
    let reached: BTreeSet<String> = resend.recipients().into_iter().map(String::from).collect();
    let counts = [resend.requests, sent.len(), failed.len(), unknown.len()];
    println!("requests, sent, failed and unknown: {counts:?}");
    assert_eq!(reached.len(), resend.mails.len(), "someone got two mails");
    assert_eq!(sent.len() + failed.len() + unknown.len(), LETTERS);
    assert!(sent.is_subset(&reached) && failed.is_disjoint(&reached));
    assert!(!reached.contains(&address(SUPPRESSED)));
    assert!(sent.len() > 480 && !failed.is_empty() && resend.requests > LETTERS, "{counts:?}");
}
