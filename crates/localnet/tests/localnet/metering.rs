//! Instruction counts and limits. The specification's Performance counter section defines the
//! counters and leaves the weights to the platform.

use pocket_ic::ErrorCode::*;

use crate::support::{live, *};

/// The instructions that `work` takes, once page 0 has been written.
fn instructions(ic: &Ic, work: &str) -> u64 {
    let measure = |work| {
        let body = format!(
            "(drop (call $stable64_grow (i64.const 4))) (i32.store (i32.const 0) (i32.const 0))
             {work} (call $return (call $performance_counter (i32.const 0)))"
        );
        ic.update(ic.deploy(&go(&body)), "go").unwrap()
    };
    measure(work) - measure("")
}

/// Performance counter: operators have their weights, and each page is charged once per message.
#[test]
fn operators_and_pages_are_charged() {
    let ic = Ic::new();
    let load = "(drop (i32.load (i32.const 200000)))";
    let store = "(i32.store (i32.const 200000) (i32.const 1))";
    let stable_read = "(call $stable64_read (i64.const 0) (i64.const 0) (i64.const 8))";
    let stable_write = "(call $stable64_write (i64.const 65532) (i64.const 0) (i64.const 8))";
    for (work, expected) in [
        ("(drop (i64.div_u (i64.const 6) (i64.const 3)))", 13),
        (load, 80_003),
        (&load.repeat(2), 80_006),
        (store, 160_003),
        (&[load, store, store].concat(), 160_009),
        (
            "(memory.fill (i32.const 131072) (i32.const 1) (i32.const 65537))",
            2 * 160_000 + 65_537 + 103,
        ),
        ("(call $canister_cycle_balance128 (i32.const 200000))", 160_506),
        (stable_read, 80_036),
        (stable_write, 2 * 160_000 + 36),
    ] {
        assert_eq!(instructions(&ic, work), expected, "{work}");
    }
}

/// Performance counter: counter 1 includes the call context's earlier executions.
#[test]
fn counter_one_spans_the_call_context() {
    let ic = Ic::new();
    let canister = ic.deploy(&format!(
        "(elem (i32.const 6) $custom)
         (func $custom (param i32)
           (call $return (i64.sub (call $performance_counter (i32.const 1))
             (call $performance_counter (i32.const 0))))) {}",
        go("(memory.fill (i32.const 0x100000) (i32.const 0) (i32.const 0x100000))
            (call $begin 'count' (global.get $custom) (global.get $report)) (call $perform)")
    ));
    assert!(ic.update(canister, "go").unwrap() > 16 * 160_000);
}

/// Entry points: inspection, queries and updates each have their own instruction limit.
#[test]
fn each_kind_of_execution_has_its_limit() {
    // `debug_print` is charged by the bytes asked for, so this spends billions in no time.
    let spend = |millions: u64| {
        format!("(call $debug_print (i32.const 0) (i32.const {}))", millions * 1_000_000 / 50)
    };
    let ic = Ic::new();
    let run = |kind: &str, millions| {
        let body = format!(
            r#"(func (export "canister_{kind} go") {} (call $return (i64.const 0)))"#,
            spend(millions)
        );
        ic.update(ic.deploy(&body), "go")
    };
    assert_eq!(
        (run("update", 39_999), run("update", 40_000)),
        (Ok(0), Err(CanisterInstructionLimitExceeded))
    );
    assert_eq!(
        (run("query", 4_999), run("query", 5_000)),
        (Ok(0), Err(CanisterInstructionLimitExceeded))
    );
    let looping = ic.deploy(r#"(func (export "canister_inspect_message") (loop (br 0)))"#);
    assert_eq!(ic.update(looping, "bump"), Err(CanisterInstructionLimitExceeded));
}

/// Stable memory: a query may touch only 1 GiB of it.
#[test]
fn a_query_touches_at_most_a_gibibyte_of_stable_memory() {
    let ic = Ic::new();
    let canister = ic.deploy(
        r#"(func (export "canister_init") (drop (call $stable64_grow (i64.const 20000))))
           (func (export "canister_query scan") (local $offset i64)
             (loop
               (call $stable64_read (i64.const 0) (local.get $offset) (i64.const 1))
               (local.set $offset (i64.add (local.get $offset) (i64.const 65536)))
               (br 0)))"#,
    );
    assert_eq!(ic.query(canister, "scan"), Err(CanisterMemoryAccessLimitExceeded));
}

/// Not in the specification: the meter counts a call, its callee and its callback, and no query.
#[tokio::test]
async fn the_meter_adds_up_replicated_work() {
    let network = live::network().await;
    let agent = live::agent(network.port()).await;
    let body = go("(call $begin 'bump' (global.get $relay) (global.get $report)) (call $perform)");
    let canister = live::deploy(&agent, &body).await;
    let before = network.meter(canister).await;
    live::update(&agent, canister, "go").await.unwrap();
    live::query(&agent, canister, "count").await.unwrap();
    let after = network.meter(canister).await;

    assert_eq!(after.executions - before.executions, 3);
    let (ingress, call, reply) = (1_200_000 + 12 * 2_000, 260_000 + 14 * 1_000, 8 * 1_000);
    assert_eq!(after.message_fees - before.message_fees, ingress + call + reply + 3 * 5_000_000);
    // `go` reads page 0 and writes page 1, `bump` writes page 0, and the callback writes page 1.
    let pages = after.page_instructions - before.page_instructions;
    assert_eq!(pages, 80_000 + 3 * 160_000);
    assert!((pages + 10_000..pages + 20_000).contains(&(after.instructions - before.instructions)));
}
