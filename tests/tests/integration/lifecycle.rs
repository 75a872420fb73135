//! Upgrading the kernel and the proxy.

use neutron_protocol::{Code, admin::TokenInfo};
use neutron_tests::{draft::Draft, instance::Instance, mcp::tool_call};
use serde_json::json;

use crate::{HOUR, READ_WRITE, assert_upgrade_is_refused, upgrade_unstopped};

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

    instance.upgrade(instance.kernel, "kernel");
    assert_eq!(state(), before);
    instance.pass(HOUR / 60);
    instance.upgrade(instance.proxy, "mcp");
    instance.install(&Draft::notes().version(201));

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
fn the_proxy_refuses_an_upgrade_with_no_stop_while_a_call_is_out() {
    let (instance, _) = Instance::with_probe();
    let bearer = instance.token("agent", READ_WRITE);
    let held = instance.submit_mcp(&bearer, &tool_call("hold", json!({}))).unwrap();
    instance.tick_until(|| instance.run("count", json!({})) == 1);
    assert_upgrade_is_refused(&instance, instance.proxy, "mcp");

    instance.call_function::<()>("probe", "release", ()).unwrap();
    let (status, reply) = instance.finish_mcp(held);
    assert_eq!((status, &reply["result"]["structuredContent"]), (200, &json!({"result": 1})));

    upgrade_unstopped(&instance, instance.proxy, "mcp").unwrap();
    assert_eq!(instance.mcp_call(&bearer, "bump", json!({}))["structuredContent"]["result"], 2);
}
