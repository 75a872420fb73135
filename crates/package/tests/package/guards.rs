//! Runs confined modules.

use candid::Principal;
use serde_json::json;

use crate::{
    KERNEL, STRANGER, UPDATE, confine, manifest,
    replica::{CALL_NEW, Canister},
    wasm,
};

const NOT_TO_THEM: &str = "an app may call only its kernel";
const NOT_FROM_THEM: &str = "only its kernel may call an app";
const PAGE: usize = 1 << 16;

/// A module of two pages whose one method runs `body`.
fn module(fields: &str, body: &str) -> Vec<u8> {
    wasm(&format!(r#"{fields} (memory (export "memory") 2) (func (export "{UPDATE}") {body})"#))
}

fn confined(module: &[u8]) -> Canister {
    Canister::start(&confine(module, KERNEL).unwrap()).unwrap()
}

fn arguments(callee: usize, size: usize) -> String {
    [callee, size, 1, 2, 3, 4, 5, 6].map(|value| format!("i32.const {value} ")).concat()
}

/// Each way to reach `call_new` with the callee at address 0: declarations, then code.
pub fn routes() -> Vec<(String, String)> {
    let indirect = "i32.const 0 call_indirect (param i32 i32 i32 i32 i32 i32 i32 i32)";
    let store = |reference: &str| format!("(table.set (i32.const 0) ({reference})) {indirect}");
    let table = "(table 1 funcref)";
    [
        ("".into(), "call $call_new".into()),
        ("".into(), "return_call $call_new".into()),
        (CALL_NEW.replace("$call_new", "$again"), "call $again".into()),
        ("(table funcref (elem $call_new))".into(), indirect.into()),
        ("(table funcref (elem $call_new))".into(), indirect.replace("call_", "return_call_")),
        ("(table funcref (elem (ref.func $call_new)))".into(), indirect.into()),
        (format!("{table} (elem declare func $call_new)"), store("ref.func $call_new")),
        (format!(r#"{table} (export "alias" (func $call_new))"#), store("ref.func $call_new")),
        (format!("{table} (global $f funcref (ref.func $call_new))"), store("global.get $f")),
        (
            format!("{table} (elem $e func $call_new)"),
            format!("(table.init $e (i32.const 0) (i32.const 0) (i32.const 1)) {indirect}"),
        ),
    ]
    .map(|(fields, call): (String, String)| {
        (format!("{CALL_NEW} {fields}"), arguments(0, 10) + &call)
    })
    .into()
}

fn call_out(canister: &mut Canister, callee: Principal) -> Result<(), String> {
    canister.memory()[..callee.as_slice().len()].copy_from_slice(callee.as_slice());
    canister.run(UPDATE, KERNEL)
}

#[test]
fn every_route_to_call_new_reaches_the_kernel_alone() {
    for (fields, body) in routes() {
        let module = module(&fields, &body);
        let mut free = Canister::start(&module).unwrap();
        call_out(&mut free, STRANGER).unwrap();
        assert_eq!(free.seen().calls[0].0, STRANGER, "the route is real: {body}");

        let mut canister = confined(&module);
        assert_eq!(call_out(&mut canister, STRANGER), Err(NOT_TO_THEM.into()), "{fields} {body}");
        call_out(&mut canister, KERNEL).unwrap();
        assert_eq!(canister.seen().calls, [(KERNEL, [1, 2, 3, 4, 5, 6])], "{fields} {body}");
    }
}

#[test]
fn the_callee_has_the_kernels_length_and_lies_within_memory() {
    let call = |at, size| confined(&module(CALL_NEW, &(arguments(at, size) + "call $call_new")));
    for size in [0, 9, 11] {
        assert_eq!(call_out(&mut call(0, size), KERNEL), Err(NOT_TO_THEM.into()), "{size} bytes");
    }

    let mut at_the_end = call(2 * PAGE - 10, 10);
    at_the_end.memory()[2 * PAGE - 10..].copy_from_slice(KERNEL.as_slice());
    at_the_end.run(UPDATE, KERNEL).unwrap();
    assert_eq!(at_the_end.seen().calls[0].0, KERNEL);

    let mut wrapping = call(u32::MAX as usize - 3, 10);
    assert!(wrapping.run(UPDATE, KERNEL).is_err());
    assert_eq!(wrapping.seen().calls, []);
}

#[test]
fn the_start_function_and_the_hooks_run_for_anyone_but_call_out_to_nobody() {
    let escape = format!("(func $escape {} call $call_new)", arguments(0, 10));
    let starting = module(&format!("{CALL_NEW} {escape} (start $escape)"), "");
    let started = Canister::start(&confine(&starting, KERNEL).unwrap());
    assert_eq!(started.err().as_deref(), Some(NOT_TO_THEM));

    for hook in ["canister_init", "canister_pre_upgrade", "canister_post_upgrade"] {
        let module =
            module(&format!(r#"{CALL_NEW} {escape} (export "{hook}" (func $escape))"#), "");
        assert_eq!(confined(&module).run(hook, STRANGER), Err(NOT_TO_THEM.into()));
    }
}

#[test]
fn every_method_answers_the_kernel_alone() {
    let methods = [
        UPDATE,
        "canister_query app_demo__tools_query",
        "canister_query app_demo__get",
        "canister_update app_demo__put",
        "canister_update app_demo__lend",
    ];
    let manifest = manifest(json!({"func": {
        "get": {"type": "query"},
        "put": {},
        "lend": {"type": "internal", "expose": "apps"},
        "hidden": {"type": "internal"},
    }}));
    // Exporting an import leaves no body to put a guard in.
    let exports = methods.map(|name| format!(r#"(export "{name}" (func $f))"#)).concat();
    let module =
        wasm(&format!(r#"(import "ic0" "accept_message" (func $f)) (memory 1) {exports}"#));
    let module = neutron_package::confine(&module, &manifest, KERNEL).unwrap();

    let longer = Principal::from_slice(&[KERNEL.as_slice(), &[0]].concat());
    for method in methods {
        let mut canister = Canister::start(&module).unwrap();
        for caller in [STRANGER, longer, Principal::anonymous(), Principal::management_canister()] {
            assert_eq!(canister.run(method, caller), Err(NOT_FROM_THEM.into()), "{method}");
        }
        assert!(!canister.seen().accepted);
        canister.run(method, KERNEL).unwrap();
        assert!(canister.seen().accepted);
    }
}

#[test]
fn no_stack_pointer_fools_the_guard_or_loses_a_byte() {
    let pointer = |value: i64| format!("(global (mut i32) (i32.const {value}))");
    for (global, scratch) in [
        (String::new(), 0),
        ("(global (mut i64) (i64.const 4096))".into(), 0),
        ("(global i32 (i32.const 4096))".into(), 0),
        (pointer(4096), 4064),
        (pointer(4099), 4064),
        (pointer(2 * PAGE as i64), 2 * PAGE - 32),
        (pointer(2 * PAGE as i64 + 31), 2 * PAGE - 32),
        (pointer(2 * PAGE as i64 + 32), 0),
        (pointer(0), 0),
        (pointer(-1), 0),
    ] {
        let mut canister = confined(&module(&global, ""));
        canister.memory().fill(0xa5);
        canister.run(UPDATE, KERNEL).unwrap();
        assert_eq!(canister.seen().scratch, scratch, "{global}");
        assert!(canister.memory().iter().all(|byte| *byte == 0xa5), "{global}");

        canister.memory()[scratch..][..10].copy_from_slice(KERNEL.as_slice());
        assert_eq!(canister.run(UPDATE, STRANGER), Err(NOT_FROM_THEM.into()), "{global}");
    }
}

#[test]
fn a_callee_under_the_scratch_is_judged_as_the_module_wrote_it() {
    let fields = format!("{CALL_NEW} (global (mut i32) (i32.const 32))");
    let mut canister = confined(&module(&fields, &(arguments(0, 10) + "call $call_new")));
    assert_eq!(call_out(&mut canister, STRANGER), Err(NOT_TO_THEM.into()));
    assert_eq!((canister.seen().scratch, canister.seen().calls.len()), (0, 0));
}

#[test]
fn a_modules_own_inspect_message_gives_way_to_one_that_accepts_nothing() {
    let inspect = "canister_inspect_message";
    let own = format!(r#"(import "ic0" "accept_message" (func)) (export "{inspect}" (func 0))"#);
    for fields in [own.as_str(), ""] {
        let mut canister = confined(&module(fields, ""));
        canister.run(inspect, KERNEL).unwrap();
        assert!(!canister.seen().accepted);
    }
}

#[test]
fn cycles_can_be_neither_sent_nor_burned() {
    for (name, types) in [
        ("call_cycles_add", "i64"),
        ("call_cycles_add128", "i64 i64"),
        ("cycles_burn128", "i64 i64 i32"),
    ] {
        let arguments: String = types.split(' ').map(|ty| format!("{ty}.const 1 ")).collect();
        let import = format!(r#"(import "ic0" "{name}" (func (param {types})))"#);
        let mut canister = confined(&module(&import, &(arguments + "call 0")));
        assert_eq!(canister.run(UPDATE, KERNEL), Err("an app may not send or burn cycles".into()));
        assert!(!canister.seen().spent_cycles);
    }
}

#[test]
fn both_guards_together_take_about_a_hundred_instructions() {
    let fields = format!("{CALL_NEW} (global (mut i32) (i32.const 4096))");
    let module = module(&fields, &(arguments(0, 10) + "call $call_new"));
    let [free, guarded] =
        [Canister::start(&module).unwrap(), confined(&module)].map(|mut canister| {
            // The first run also pays for compiling.
            (0..2).for_each(|_| call_out(&mut canister, KERNEL).unwrap());
            canister.fuel_of_last_run()
        });
    assert!(guarded - free <= 120, "{guarded} against {free}");
}
