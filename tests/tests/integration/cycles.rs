//! Freezing, the kernel's reserve, funding and apps' caps.

use std::time::Duration;

use candid::Principal;
use neutron_protocol::{Code, admin::Status, time::next_midnight};
use neutron_tests::{
    BILLION, TRILLION,
    draft::Draft,
    instance::{Instance, Reply},
    mcp::rpc,
};
use pocket_ic::CanisterSettings;
use serde_json::json;

use crate::{HOUR, READ_WRITE};

/// Raises the freezing threshold until only `liquid` cycles lie above it. Negative freezes.
pub fn leave_liquid(instance: &Instance, canister: Principal, liquid: i128) {
    let controller = Some(instance.pic.get_controllers(canister)[0]);
    let status = instance.pic.canister_status(canister, controller).unwrap();
    let reserve = instance.pic.cycle_balance(canister).checked_add_signed(-liquid).unwrap();
    let seconds = candid::Nat::from(reserve * 86_400) / status.idle_cycles_burned_per_day;
    let settings = CanisterSettings { freezing_threshold: Some(seconds), ..Default::default() };
    instance.pic.update_canister_settings(canister, controller, settings).unwrap();
}

const FAR_BELOW: i128 = -5 * TRILLION as i128;

#[test]
fn each_canister_recovers_from_freezing_after_a_top_up() {
    let instance = Instance::start();
    let bearer = instance.token("agent", READ_WRITE);
    let create = || instance.mcp_call(&bearer, "notes_create", json!({"title": "Note"}));
    for (number, canister) in (1..).zip([instance.notes, instance.kernel, instance.proxy]) {
        leave_liquid(&instance, canister, FAR_BELOW);
        if canister == instance.proxy {
            assert!(instance.submit_mcp(&bearer, &rpc("ping", json!({}))).is_err());
        } else {
            assert_eq!(create()["_meta"]["neutron/code"], "busy");
        }
        if canister == instance.notes {
            assert!(instance.admin::<Status>("status", ()).unwrap().funding[3].frozen);
        }
        instance.pic.add_cycles(canister, 7 * TRILLION);
        assert_eq!(create()["structuredContent"]["id"], number);
    }
}

#[test]
fn the_kernel_tops_up_a_frozen_app_and_a_frozen_proxy_by_itself() {
    let instance = Instance::start();
    let bearer = instance.token("agent", READ_WRITE);
    instance.pic.add_cycles(instance.kernel, TRILLION);
    for canister in [instance.notes, instance.proxy] {
        leave_liquid(&instance, canister, -10 * BILLION as i128);
    }
    assert_eq!(instance.call(instance.owner, "notes_search", json!({})), Err(Code::Busy));
    instance.pass(HOUR);
    assert_eq!(
        instance.mcp_call(&bearer, "notes_search", json!({}))["structuredContent"],
        json!({"matches": []})
    );
}

#[test]
fn below_its_reserve_the_kernel_refuses_installs_and_keeps_serving_owners() {
    let instance = Instance::start();
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    leave_liquid(&instance, instance.kernel, 180 * BILLION as i128);

    assert_eq!(instance.try_install(&Draft::tally()).unwrap_err().code, Code::LowCycles);
    assert_eq!(instance.script(instance.owner, "return 1").unwrap_err().code, Code::LowCycles);
    assert_eq!(instance.call(agent, "notes_search", json!({})), Err(Code::LowCycles));
    assert_eq!(instance.run("notes_create", json!({"title": "Still here"}))["id"], 1);
    assert!(instance.admin::<Status>("status", ()).unwrap().below_reserve);
}

#[test]
fn on_a_poor_instance_a_token_is_stopped_before_it_has_drained_an_app() {
    let (instance, probe) = Instance::with_probe();
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    leave_liquid(&instance, probe, 160 * BILLION as i128);
    leave_liquid(&instance, instance.kernel, 500 * BILLION as i128);
    let burn = |_| instance.call(agent.clone(), "burn", json!({"cycles": 30 * BILLION as u64}));
    assert_eq!((0..10).map(burn).find_map(Result::err), Some(Code::LowCycles));
    assert_eq!(instance.run("bump", json!({})), 1);
}

#[test]
fn an_apps_cap_stops_calls_to_it_but_not_its_rent() {
    let (instance, probe) = Instance::with_probe();
    // The cap is renewed at midnight.
    instance.pass(Duration::from_millis(next_midnight(instance.now()) - instance.now()));
    instance.admin::<()>("app_set_cap", ("probe", 3 * BILLION as u64)).unwrap();
    instance.run("burn", json!({"cycles": 3 * BILLION as u64}));
    leave_liquid(&instance, probe, BILLION as i128);
    let before = instance.pic.cycle_balance(probe);

    instance.pass(HOUR);
    assert_eq!(instance.call(instance.owner, "count", json!({})), Err(Code::OverBudget));
    assert!((10 * BILLION..30 * BILLION).contains(&(instance.pic.cycle_balance(probe) - before)));
    assert_eq!(instance.run("notes_search", json!({})), json!({"matches": []}));

    instance.pass(24 * HOUR);
    assert_eq!(instance.run("count", json!({})), 0);
}

#[test]
fn status_gives_each_canisters_balance_burn_and_days_left() {
    let (instance, probe) = Instance::with_probe();
    instance.run("burn", json!({"cycles": 2 * BILLION as u64}));
    let Status { funding, .. } = instance.admin("status", ()).unwrap();
    let names: Vec<_> = funding.iter().map(|line| line.name.as_str()).collect();
    assert_eq!(names, ["kernel", "mcp", "(runner)", "notes", "probe"]);
    for line in &funding {
        let actual = instance.pic.cycle_balance(line.canister);
        assert!(line.answered && line.balance.abs_diff(actual) < BILLION, "{line:?} has {actual}");
        assert!(line.daily_burn > 0 && u128::from(line.days_left) <= actual / line.daily_burn);
    }
    let [kernel, _, _, notes, burner] = &funding[..] else { unreachable!() };
    assert!(burner.canister == probe && (2 * BILLION..3 * BILLION).contains(&burner.daily_burn));
    assert!((100..200).contains(&burner.days_left) && notes.days_left > 200, "{funding:?}");
    assert!(u128::from(kernel.days_left) < kernel.balance / burner.daily_burn, "it funds the rest");
}

#[test]
fn a_top_up_of_the_kernel_forgets_none_of_the_days_spending() {
    let instance = Instance::start();
    let burn = || instance.admin::<Status>("status", ()).unwrap().funding[0].daily_burn;
    instance.pic.add_cycles(instance.kernel, TRILLION);
    burn();
    for _ in 0..5 {
        instance.run("notes_search", json!({"query": "x".repeat(100)}));
    }
    let before = burn();
    instance.pic.add_cycles(instance.kernel, 10 * TRILLION);
    assert!((before..before + BILLION).contains(&burn()), "{before} {}", burn());
}

#[test]
fn two_rounds_at_once_both_hear_from_every_canister() {
    let instance = Instance::start();
    let Instance { pic, kernel, owner, .. } = &instance;
    let ask = |()| pic.submit_call(*kernel, *owner, "status", candid::encode_args(()).unwrap());
    for message in [(); 2].map(ask) {
        let status: Reply<Status> =
            candid::decode_one(&pic.await_call(message.unwrap()).unwrap()).unwrap();
        assert_eq!(Vec::from_iter(status.unwrap().funding.iter().map(|it| it.answered)), [true; 4]);
    }
}

#[test]
fn the_reserve_is_400_billion() {
    let instance = Instance::start();
    let is_below_with = |billions: i128| {
        // A message that is running has prepaid 40 B.
        leave_liquid(&instance, instance.kernel, (billions + 40) * BILLION as i128);
        instance.admin::<Status>("status", ()).unwrap().below_reserve
    };
    assert_eq!([401, 399].map(is_below_with), [false, true]);
}
