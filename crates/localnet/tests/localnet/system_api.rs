//! Which system calls exist, and where each is legal.

use pocket_ic::ErrorCode::*;

use crate::support::*;

/// Every place where a test can put a system call.
const PLACES: [&str; 10] = [
    "start",
    "init",
    "pre_upgrade",
    "update",
    "query",
    "replicated",
    "inspect",
    "reply",
    "reject",
    "task",
];

/// Whether `call` runs without trapping in `place`.
fn is_legal(ic: &Ic, call: &str, place: &str) -> bool {
    let hook =
        |name: &str, rest: &str| format!(r#"(func (export "canister_{name}") {call} {rest})"#);
    let reply = "(call $return (i64.const 0))";
    let callback = |method: &str| {
        let begin = format!("(call $begin '{method}' (global.get $custom) (global.get $custom))");
        format!("(elem (i32.const 6) $custom) (func $custom (param i32) {call} {reply})")
            + &go(&(begin + "(call $perform)"))
    };
    let installs = |body: &str| {
        ic.reinstall_canister(ic.create_canister(), module(body), vec![], None).is_ok()
    };
    match place {
        "start" => installs(&format!("(func $start {call}) (start $start)")),
        "init" => installs(&hook("init", "")),
        "pre_upgrade" => {
            ic.upgrade_canister(ic.deploy(&hook(place, "")), module(""), vec![], None).is_ok()
        }
        "update" => ic.update(ic.deploy(&hook("update go", reply)), "go").is_ok(),
        "query" => ic.query(ic.deploy(&hook("query go", reply)), "go").is_ok(),
        "replicated" => ic.update(ic.deploy(&hook("query go", reply)), "go").is_ok(),
        "inspect" => {
            ic.update(ic.deploy(&hook("inspect_message", "(call $accept_message)")), "bump").is_ok()
        }
        "reply" => ic.update(ic.deploy(&callback("count")), "go").is_ok(),
        "reject" => ic.update(ic.deploy(&callback("missing")), "go").is_ok(),
        _ => {
            let arm =
                r#"(func (export "canister_init") (drop (call $global_timer_set (i64.const 1))))"#;
            let canister = ic.deploy(&(hook("global_timer", "(call $bump)") + arm));
            ic.tick();
            ic.count(canister) == 1
        }
    }
}

/// Overview of imports: one call from each group, in every kind of execution.
#[test]
fn each_call_is_legal_only_where_the_table_says() {
    let ic = Ic::new();
    let new_call =
        "(call $call_new 'a' 'b' (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0))";
    for (call, legal) in [
        ("(drop (call $stable64_size))", &*PLACES.join(" ")),
        ("(drop (call $time))", &PLACES[1..].join(" ")),
        ("(drop (call $msg_arg_data_size))", "init update query replicated inspect reply"),
        ("(drop (call $msg_deadline))", "update query replicated reply reject"),
        ("(drop (call $msg_reject_code))", "reply reject"),
        (
            "(call $msg_cycles_accept128 (i64.const 0) (i64.const 0) (i32.const 0))",
            "update replicated reply reject",
        ),
        (new_call, "update reply reject task"),
        ("(call $certified_data_set 'data')", "init pre_upgrade update reply reject task"),
        ("(drop (call $root_key_size))", "init pre_upgrade update replicated reply reject task"),
        ("(drop (call $data_certificate_size))", "query"),
        ("(drop (call $msg_method_name_size))", "inspect"),
    ] {
        let found: Vec<_> = PLACES.into_iter().filter(|place| is_legal(&ic, call, place)).collect();
        assert_eq!(found.join(" "), legal, "{call}");
    }
}

/// Certified data: at most 32 bytes.
#[test]
fn certified_data_is_small() {
    let ic = Ic::new();
    let set = |size| {
        let body = format!(
            "(call $certified_data_set (i32.const 0) (i32.const {size}))
              (call $return (i64.const 0))"
        );
        ic.update(ic.deploy(&go(&body)), "go")
    };
    assert_eq!((set(32), set(33)), (Ok(0), Err(CanisterContractViolation)));
}

/// Root key: a canister reads the key that agents verify certificates with, in DER.
#[test]
fn the_root_key_is_the_networks() {
    let ic = Ic::with(None, pocket_ic::PocketIcBuilder::new().with_nns_subnet());
    let canister = ic
        .deploy(&go("(call $root_key_copy (i32.const 0) (i32.const 0) (call $root_key_size))
         (call $reply_with (i32.const 0) (call $root_key_size))"));
    let key = ic.update_call(canister, USER, "go", vec![]).unwrap();
    assert_eq!((key.len(), Some(key)), (133, ic.root_key()));
}

/// Environment variables: a canister reads what its settings hold, and traps on other names.
#[test]
fn environment_variables_come_from_the_settings() {
    let ic = Ic::new();
    let canister = ic
        .deploy(&go("(call $env_var_value_copy 'NAME' (i32.const 16) (i32.const 0) (i32.const 1))
         (call $return (i64.load (i32.const 16)))"));
    assert_eq!(ic.update(canister, "go"), Err(CanisterContractViolation));
    let variable = pocket_ic::EnvironmentVariable { name: "NAME".into(), value: "*".into() };
    let settings = pocket_ic::CanisterSettings {
        environment_variables: Some(vec![variable]),
        ..Default::default()
    };
    ic.update_canister_settings(canister, None, settings).unwrap();
    assert_eq!(ic.update(canister, "go"), Ok(b'*'.into()));
}

/// Overview of imports: every function that the `ic0` crate declares links, with its own type.
#[test]
fn the_whole_system_api_links() {
    let signatures = [
        (
            "(result i32)",
            "msg_arg_data_size msg_caller_size msg_caller_info_data_size msg_caller_info_signer_size
             msg_reject_code msg_reject_msg_size canister_self_size canister_status subnet_self_size
             subnet_self_node_count msg_method_name_size call_perform root_key_size env_var_count
             data_certificate_present data_certificate_size in_replicated_execution",
        ),
        (
            "(param i32 i32 i32)",
            "msg_arg_data_copy msg_caller_copy msg_caller_info_data_copy msg_caller_info_signer_copy
             msg_reject_msg_copy canister_self_copy subnet_self_copy msg_method_name_copy
             root_key_copy data_certificate_copy cost_http_request_v2",
        ),
        ("(param i32 i32)", "msg_reply_data_append msg_reject call_on_cleanup call_data_append
             certified_data_set debug_print trap"),
        (
            "(param i32)",
            "msg_cycles_available128 msg_cycles_refunded128 canister_cycle_balance128
             canister_liquid_cycle_balance128 call_with_best_effort_response cost_create_canister",
        ),
        ("", "msg_reply accept_message"),
        ("(result i64)", "msg_deadline canister_version stable64_size time"),
        ("(param i64 i64 i32)", "msg_cycles_accept128 cycles_burn128 cost_call cost_http_request"),
        ("(param i32 i32 i32 i32 i32 i32 i32 i32)", "call_new"),
        ("(param i64 i64)", "call_cycles_add128"),
        ("(param i64) (result i64)", "stable64_grow global_timer_set"),
        ("(param i64 i64 i64)", "stable64_read stable64_write"),
        ("(param i32) (result i64)", "performance_counter"),
        ("(param i32 i32) (result i32)", "is_controller env_var_name_exists env_var_value_size"),
        ("(param i32 i32 i32 i32) (result i32)", "cost_sign_with_ecdsa cost_sign_with_schnorr
             cost_vetkd_derive_key"),
        ("(param i32) (result i32)", "env_var_name_size"),
        ("(param i32 i32 i32 i32)", "env_var_name_copy"),
        ("(param i32 i32 i32 i32 i32)", "env_var_value_copy"),
    ];
    let imports: String = (signatures.iter())
        .flat_map(|(ty, names)| names.split_whitespace().map(move |name| (ty, name)))
        .map(|(ty, name)| format!(r#"(import "ic0" "{name}" (func {ty}))"#))
        .collect();
    let (ic, wasm) = (Ic::new(), wat::parse_str(format!("(module {imports})")).unwrap());
    assert_eq!(ic.reinstall_canister(ic.create_canister(), wasm, vec![], None), Ok(()));
}
