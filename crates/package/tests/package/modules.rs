//! Which modules can be confined, and what is left of them.

use neutron_package::sections;
use neutron_protocol::{Code, Refusal};
use serde_json::{Value, json};
use wasmparser::{Parser, Payload};

use crate::{KERNEL, UPDATE, assert_refused, confine, manifest, wasm};

fn confine_text(fields: &str) -> Result<Vec<u8>, Refusal> {
    confine(&wasm(fields), KERNEL)
}

fn exporting(names: &[&str], functions: Value) -> Result<Vec<u8>, Refusal> {
    let exports: String = names.iter().map(|name| format!(r#"(func (export "{name}"))"#)).collect();
    let manifest = manifest(json!({"func": functions}));
    neutron_package::confine(&wasm(&format!("(memory 1) {exports}")), &manifest, KERNEL)
}

#[test]
fn what_the_platform_would_enter_unasked_is_refused_by_name() {
    for name in [
        "canister_global_timer",
        "canister_update <ic-cdk internal> timer_executor",
        "canister_heartbeat",
        "canister_on_low_wasm_memory",
        "canister_query http_request",
        "canister_update app_demo__undeclared",
        "canister_update app_demo__hidden",
        "canister_update app_other__tools_update",
        "canister_update app_demo__tools_query",
        "canister_composite_query app_demo__tools_query",
        "canister_future_hook",
    ] {
        let functions = json!({"hidden": {"type": "internal"}});
        assert_refused(exporting(&[name], functions), Code::InvalidModule, name);
    }
}

#[test]
fn a_declared_function_is_exported_in_its_mode() {
    for exports in [&[][..], &["canister_update app_demo__get"]] {
        let confined = exporting(exports, json!({"get": {"type": "query"}}));
        assert_refused(confined, Code::InvalidModule, "canister_query app_demo__get");
    }
    for name in ["tools_query", "tools_update"] {
        assert_refused(exporting(&[UPDATE], json!({name: {}})), Code::InvalidManifest, name);
    }
}

#[test]
fn other_exports_and_sections_are_dropped() {
    let mut module = wasm(&format!(
        r#"(memory 1) (global (export "__heap_base") i32 (i32.const 0))
           (func $named (export "get_candid_pointer") (result i32) i32.const 0)
           (func (export "canister_init") (export "{UPDATE}"))"#
    ));
    sections::append(&mut module, sections::TOOLS, b"[]");
    sections::append(&mut module, "icp:private notes", b"kept");

    let (confined, mut names) = (confine(&module, KERNEL).unwrap(), Vec::new());
    for payload in Parser::new(0).parse_all(&confined) {
        match payload.unwrap() {
            Payload::ExportSection(all) => names.extend(all.into_iter().map(|it| it.unwrap().name)),
            Payload::CustomSection(section) => names.push(section.name()),
            _ => {}
        }
    }
    assert_eq!(
        names,
        ["memory", "canister_inspect_message", "canister_init", UPDATE, "icp:private notes"]
    );
}

#[test]
fn what_a_guard_could_not_rely_on_is_refused() {
    for (fields, naming) in [
        ("", "no memory"),
        ("(memory 0)", "no memory"),
        ("(memory 1) (memory 1)", "multiple memories"),
        ("(memory i64 1)", "memory64"),
        ("(memory 1 1 shared)", "threads"),
        ("(memory 1) (func try_table (catch_all 0) end)", "exceptions"),
        (
            "(memory 1) (type $t (func)) (func (param funcref) ref.null $t call_ref $t)",
            "function references",
        ),
        (r#"(import "ic0" "memory" (memory 1))"#, "`ic0.memory`"),
        (r#"(import "env" "call_new" (func)) (memory 1)"#, "`env.call_new`"),
        (r#"(import "ic0" "call_simple" (func)) (memory 1)"#, "`call_simple`"),
        (
            r#"(import "ic0" "call_new" (func (param i64))) (memory 1)"#,
            "`ic0.call_new` with the wrong type",
        ),
        (r#"(import "ic0" "trap" (func)) (memory 1)"#, "`ic0.trap` with the wrong type"),
        (r#"(memory (export "canister_init") 1)"#, "`canister_init` with the wrong type"),
        (r#"(memory 1) (func (export "canister_init") (param i32))"#, "wrong type"),
        ("(memory 1) (func i32.add)", "type mismatch"),
        // An index just past the module's own would be a guard's.
        ("(memory 1) (func call 1)", "unknown function 1"),
    ] {
        assert_refused(confine_text(fields), Code::InvalidModule, naming);
    }
    assert_refused(confine(b"\x1f\x8b\x08", KERNEL), Code::InvalidModule, "without gzip");
}

#[test]
fn a_module_built_to_exhaust_the_validator_is_refused() {
    let results = |count| format!("(func (result {}) unreachable)", "i32 ".repeat(count));
    for (fields, naming) in [
        (results(129), "129 parameters and results"),
        (format!("{} (func {} unreachable)", results(128), "call 0 ".repeat(800)), "open at once"),
        ("(func)".repeat(50_001), "50001 functions"),
        (r#"(import "ic0" "time" (func))"#.repeat(1001), "1001 imports"),
    ] {
        assert_refused(confine_text(&format!("{fields} (memory 1)")), Code::SizeLimit, naming);
    }
    for (id, bytes, naming) in [(9, 1 << 20, "declarations"), (10, 10 << 20, "bytes of code")] {
        let mut module = wasm_encoder::Module::new();
        module.section(&wasm_encoder::RawSection { id, data: &vec![0; bytes + 1] });
        assert_refused(confine(&module.finish(), KERNEL), Code::SizeLimit, naming);
    }
}
