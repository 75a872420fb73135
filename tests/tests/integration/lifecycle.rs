//! Installs and upgrades.

use neutron_protocol::{Code, admin::TokenInfo, audit::Outcome};
use neutron_tests::{BILLION, instance::Instance, module, raw_app};
use serde_json::json;

use crate::{HOUR, READ_WRITE, endings, start_hold};

fn upgrade(instance: &Instance, canister: candid::Principal, name: &str) {
    let (pic, owner) = (&instance.pic, Some(instance.owner));
    pic.stop_canister(canister, owner).unwrap();
    pic.upgrade_canister(canister, module(name), Vec::new(), owner).unwrap();
    pic.start_canister(canister, owner).unwrap();
}

/// The same code under another hash: gzip's header has a timestamp at bytes 4 to 8.
fn rebuilt(name: &str) -> Vec<u8> {
    let mut module = module(name);
    module[4] ^= 1;
    module
}

#[test]
fn upgrading_each_canister_loses_nothing() {
    let (instance, _) = Instance::with_probe();
    let bearer = instance.token("agent", READ_WRITE);
    let create = || {
        instance.mcp_call(&bearer, "notes_create", json!({"title": "Kept", "idempotency_key": "k"}))
    };
    let note = create()["structuredContent"].take();
    instance.admin::<()>("app_grant", ("probe", "notes_get")).unwrap();
    instance.run("offer", json!({"name": "waiting", "listed": true}));
    (0..3).for_each(|_| drop(instance.mcp_call(&bearer, "reset", json!({}))));
    let tokens = || instance.query::<Vec<TokenInfo>>(instance.owner, "token_list", ()).unwrap();
    let state = || (instance.rows(), tokens(), json!(instance.app("probe")));
    let before = state();

    upgrade(&instance, instance.kernel, "canisters/kernel");
    assert_eq!(state(), before);
    instance.pass(HOUR / 60);
    upgrade(&instance, instance.proxy, "canisters/mcp");
    let old = instance.app("notes");
    let new = instance.try_install("notes", rebuilt("apps/notes")).unwrap();
    assert!(new.canister == old.canister && new.module_sha256 != old.module_sha256);

    let again = create();
    assert_eq!(
        (&again["structuredContent"], &again["_meta"]["neutron/replayed"]),
        (&note, &json!(true))
    );
    assert_eq!(instance.run("relay", json!({"name": "notes_get", "arguments": {"id": 1}})), note);
    assert_eq!(instance.run("notes_create", json!({"title": "Next"}))["id"], 2);
    assert_eq!(instance.call(instance.owner, "waiting", json!({})), Err(Code::UnknownTool));
}

#[test]
fn an_upgrade_closes_open_rows_as_unknown() {
    let (instance, _) = Instance::with_probe();
    start_hold(&instance, instance.owner, None);
    let entries = || {
        instance
            .query::<Vec<serde_bytes::ByteBuf>>(instance.owner, "audit_entries", (0_u64,))
            .unwrap()
    };
    let before = entries().len();
    // Not stopped first, which is how a row comes to be open.
    let kernel = module("canisters/kernel");
    instance
        .pic
        .upgrade_canister(instance.kernel, kernel, Vec::new(), Some(instance.owner))
        .unwrap();

    assert_eq!(endings(&instance, "hold"), [(Outcome::Unknown, None)]);
    assert_eq!(entries().len(), before + 1);
}

#[test]
fn a_failed_install_leaves_no_app_and_the_next_reuses_its_canister() {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, 1000 * BILLION);
    let failures = [
        (b"not Wasm".to_vec(), Code::AppFailed),
        (module("apps/notes"), Code::AppFailed),
        (raw_app::replying("tally", b"not Candid"), Code::BadResult),
    ];
    for (bad, code) in failures {
        assert_eq!(instance.try_install("tally", bad).unwrap_err().code, code);
    }
    assert_eq!(
        instance.try_install("kernel", Vec::new()).unwrap_err().code,
        Code::InvalidArguments
    );
    assert!(instance.catalog(instance.owner).unavailable.is_empty());

    let balance = instance.pic.cycle_balance(instance.kernel);
    let app = instance.try_install("tally", module("test-apps/tally")).unwrap();
    assert!(balance - instance.pic.cycle_balance(instance.kernel) < 100 * BILLION);
    assert_eq!(instance.pic.get_controllers(app.canister), [instance.kernel]);
}

#[test]
fn a_refused_upgrade_leaves_the_old_app_serving() {
    let instance = Instance::start();
    let (note, old) =
        (instance.run("notes_create", json!({"title": "Kept"})), instance.app("notes"));
    assert_eq!(
        instance.try_install("notes", b"not Wasm".to_vec()).unwrap_err().code,
        Code::AppFailed
    );
    assert_eq!(instance.run("notes_get", json!({"id": 1})), note);
    assert_eq!(instance.app("notes").module_sha256, old.module_sha256);
}

#[test]
fn an_app_that_will_not_stop_is_left_as_it_was() {
    let (instance, _) = Instance::with_probe();
    start_hold(&instance, instance.owner, None);
    let request = neutron_protocol::admin::InstallRequest {
        app: "probe".parse().unwrap(),
        module: rebuilt("test-apps/probe").into(),
    };
    let request = candid::encode_one(request).unwrap();
    let message =
        instance.pic.submit_call(instance.kernel, instance.owner, "app_install", request).unwrap();
    instance.tick_until(|| instance.call(instance.owner, "count", json!({})) == Err(Code::Busy));

    instance.pass(HOUR / 3600);
    instance.pass(HOUR / 30);
    instance.pic.await_call(message).unwrap();
    assert_eq!(endings(&instance, "probe").last(), Some(&(Outcome::Failed, Some(Code::AppFailed))));
    assert_eq!(instance.run("count", json!({})), 1);
}
