//! A rollback and a restore, after letters have left and a reader has opted out.

use std::time::Duration;

use neutron_protocol::{
    admin::AppInfo,
    broker::{Kind, ResourceName},
};
use neutron_tests::{
    TRILLION,
    cli::{Terminal, json_of},
    draft::Draft,
};
use serde_json::json;

use super::{Engine, TIMER, address};

impl Engine {
    fn switch(&self, kind: Kind, id: &str, on: bool) {
        let name = ResourceName { app: "revenue".parse().unwrap(), kind, id: id.into() };
        self.rig.admin::<()>("resource_switch", (name, on)).unwrap();
    }

    fn switch_sending_on(&self) {
        ["send", "sent", "replies"]
            .iter()
            .for_each(|id| self.switch(Kind::ProviderCalls, id, true));
    }

    /// Two of the three letters leave, and the first reader opts out.
    fn send_two_and_lose_a_reader(&self) {
        (1..=2).for_each(|id| _ = self.crm("sends.approve", json!({"id": id})));
        self.wait(TIMER);
        assert_eq!((self.mails(), self.click(&self.link(0))), (2, 200));
    }

    fn assert_nothing_was_forgotten(&self) {
        assert_eq!(self.suppressed(), [address(0)]);
        self.switch_sending_on();
        self.approve_all();
        self.wait(30 * TIMER);
        assert_eq!(self.resend.borrow().recipients(), Vec::from_iter((0..3).map(address)));
        self.tell("complained", 1, json!({}));
        assert_eq!(self.suppressed(), [address(0), address(1)]);
        assert_eq!(self.click(&self.link(1)), 200);
    }

    /// It runs on the wall clock.
    fn backed_up() -> (Self, Terminal) {
        let mut engine = Self::start_now(3);
        engine.rig.pic.add_cycles(engine.rig.kernel, 4 * TRILLION);
        let terminal = Terminal::at(&mut engine.rig.0);
        json_of(&mut terminal.neutron("backup monday"));
        (engine, terminal)
    }

    /// On the wall clock, until `is_done`.
    fn serve_until(&self, is_done: impl Fn() -> bool) {
        while !is_done() {
            self.rig.tick_serving(|outcall| self.resend.borrow_mut().answer(outcall));
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn send_two_live(&self) {
        (1..=2).for_each(|id| _ = self.crm("sends.approve", json!({"id": id})));
        self.serve_until(|| self.letters("sent").len() == 2);
        assert_eq!(self.click(&self.link(0)), 200);
    }
}

#[test]
fn a_rollback_forgets_no_opt_out_and_no_letter() {
    let engine = Engine::start(3);
    engine.rig.install(&Draft::revenue().version(201));
    engine.send_two_and_lose_a_reader();
    engine.crm("campaigns.create", json!({"name": "later"}));

    engine.rig.admin::<AppInfo>("app_rollback", ("revenue",)).unwrap();
    assert_eq!(engine.crm("campaigns.list", json!({}))["campaigns"].as_array().unwrap().len(), 1);
    engine.assert_nothing_was_forgotten();
}

#[test]
fn nor_does_a_restore_over_an_instance_that_answers() {
    let (mut engine, terminal) = Engine::backed_up();
    engine.send_two_live();

    let report = json_of(&mut terminal.neutron("restore monday --yes"));
    assert!(report["carried"].as_array().unwrap().contains(&"revenue".into()), "{report}");
    engine.rig.0.pic.stop_live();
    engine.assert_nothing_was_forgotten();
}

#[test]
fn after_a_wiped_kernel_nothing_leaves_until_a_person_confirms() {
    let (mut engine, terminal) = Engine::backed_up();
    engine.send_two_live();
    engine.rig.pic.uninstall_canister(engine.rig.kernel, Some(engine.rig.owner)).unwrap();

    let report = json_of(&mut terminal.neutron("restore monday --yes"));
    assert!(report["warnings"].to_string().contains("revenue could not say"), "{report}");
    assert!(report["warnings"].to_string().contains("enter it again"), "{report}");
    engine.rig.0.pic.stop_live();
    super::connect(&engine.rig);
    let (notes, kernel) = (engine.rig.notes, engine.rig.kernel);
    assert_eq!(engine.rig.pic.get_controllers(notes), [kernel]);
    assert!(engine.rig.pic.list_canister_snapshots(notes, Some(kernel)).unwrap().is_empty());
    engine.switch_sending_on();
    engine.approve_all();
    engine.wait(30 * TIMER);
    assert_eq!(engine.letter(3)["delay"]["reason"], "opt_outs_unconfirmed");
    assert_eq!(engine.mails(), 2);

    engine.crm("suppressions.confirm", json!({}));
    engine.wait(30 * TIMER);
    engine.assert_nothing_was_forgotten();
}
