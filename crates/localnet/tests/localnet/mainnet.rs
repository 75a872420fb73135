//! Rounds as the IC's scheduler runs them, and what mainnet mode adds.

use std::time::Duration;

use candid::{CandidType, Nat, Principal};
use localnet::{CYCLES_LEDGER, Mainnet, Network, NetworkConfig};
use pocket_ic::ErrorCode::*;
use pocket_ic::common::rest::RawEffectivePrincipal;
use serde::Deserialize;

use crate::support::snapshots::take_args;
use crate::support::*;

fn rounds(ic: &Ic, call: &pocket_ic::common::rest::RawMessageId) -> usize {
    (0..).take_while(|_| ic.ingress_status(call.clone()).is_none()).inspect(|_| ic.tick()).count()
}

#[test]
fn canisters_answer_each_other_within_a_round_and_management_takes_one_each_way() {
    let ic = Ic::new();
    let calling = |method| {
        go(&format!(
            "(call $begin '{method}' (global.get $relay) (global.get $report)) (call $perform)"
        ))
    };
    for (method, callee, expected) in
        [("bump", ic.deploy(""), 1), ("raw_rand", Principal::management_canister(), 3)]
    {
        let call =
            ic.submit_call(ic.deploy(&calling(method)), USER, "go", callee.as_slice().into());
        assert_eq!(rounds(&ic, &call.unwrap()), expected, "{method}");
    }
}

#[test]
fn a_round_takes_one_snapshot() {
    let ic = Ic::new();
    let calls = [ic.deploy(""), ic.deploy(""), ic.deploy("")].map(|canister| {
        let effective = RawEffectivePrincipal::CanisterId(canister.as_slice().into());
        let (callee, args) =
            (Principal::management_canister(), candid::encode_one(take_args(canister)));
        ic.submit_call_with_effective_principal(
            callee,
            effective,
            USER,
            "take_canister_snapshot",
            args.unwrap(),
        )
    });
    assert_eq!(calls.map(|call| rounds(&ic, &call.unwrap())), [1, 1, 1]);
}

#[test]
fn a_trap_in_a_cleanup_is_told_too() {
    let ic = Ic::new();
    let canister = ic.deploy(&go("(call $begin 'count' (global.get $trap) (global.get $trap))
        (call $call_on_cleanup (global.get $trap) (i32.const 0)) (call $perform)"));
    let reject = ic.update_call(canister, USER, "go", canister.as_slice().into()).unwrap_err();
    assert!(reject.reject_message.contains("call_on_cleanup also failed"), "{reject}");
}

#[test]
fn prices_grow_with_the_nodes() {
    let quote = go("(call $cost_call (i64.const 0) (i64.const 0) (i32.const 0))
        (call $reply_with (i32.const 0) (i32.const 8))");
    let [small, large] = [13, 34].map(|nodes| {
        let ic = Ic::like_mainnet(nodes);
        let canister = ic.deploy(&quote);
        let before = ic.cycle_balance(canister);
        let quoted = ic.update(canister, "go").unwrap();
        [quoted as f64, (before - ic.cycle_balance(canister)) as f64]
    });
    for (small, large) in small.into_iter().zip(large) {
        assert!((large / small - 34.0 / 13.0).abs() < 1e-4, "{small} {large}");
    }
}

#[test]
fn a_large_snapshot_holds_back_the_next() {
    let ic = Ic::like_mainnet(13);
    let canister = ic.deploy(&go("(call $return (call $stable64_grow (i64.const 4000)))"));
    ic.update(canister, "go").unwrap();
    let snapshot = ic.take(canister).unwrap();
    // 250 MiB, of which each round forgives 75.
    let loads = [(); 3].map(|()| ic.load(canister, &snapshot));
    assert_eq!(
        loads,
        [Err(CanisterHeapDeltaRateLimited), Err(CanisterHeapDeltaRateLimited), Ok(())]
    );
}

#[test]
fn the_ledger_keeps_accounts_and_carries_an_order_out_once() {
    #[derive(CandidType)]
    struct Account {
        owner: Principal,
    }
    #[derive(CandidType)]
    struct Payment {
        to: Account,
        amount: u128,
        created_at_time: Option<u64>,
    }
    #[derive(CandidType, Debug, Deserialize, PartialEq)]
    struct Created {
        canister_id: Principal,
    }
    #[derive(CandidType, Debug, Deserialize, PartialEq)]
    enum Refusal {
        InsufficientFunds { balance: u128 },
        Duplicate { canister_id: Option<Principal> },
        TooOld,
    }
    let ic = Ic::like_mainnet(13);
    let created_at_time = Some(ic.get_time().as_nanos_since_unix_epoch());
    let send = |method, amount| {
        let payment = Payment { to: Account { owner: USER }, amount, created_at_time };
        ic.update_call(CYCLES_LEDGER, USER, method, candid::encode_one(payment).unwrap()).unwrap()
    };
    let create = || {
        candid::decode_one::<Result<Created, Refusal>>(&send("create_canister", TRILLION)).unwrap()
    };

    assert_eq!(create(), Err(Refusal::InsufficientFunds { balance: 0 }));
    send("provisional_mint", 3 * TRILLION);
    let canister_id = Some(create().unwrap().canister_id);
    assert_eq!(create(), Err(Refusal::Duplicate { canister_id }));
    let (balance,): (Nat,) =
        pocket_ic::query_candid(&ic, CYCLES_LEDGER, "icrc1_balance_of", (Account { owner: USER },))
            .unwrap();
    assert_eq!(balance, 2 * TRILLION - 100_000_000);
    ic.advance_time(Duration::from_secs(25 * 3600));
    assert_eq!(create(), Err(Refusal::TooOld));
}

#[tokio::test]
async fn answers_are_lost_and_the_gateway_keeps_preflights_to_itself() {
    let mainnet = Some(Mainnet::default());
    let network = Network::start(NetworkConfig { mainnet, ..Default::default() }).await.unwrap();
    let (url, client) = (live::url(network.port()), live::http());
    let mut lost = 0;
    for _ in 0..80 {
        let status =
            async { client.get(format!("{url}/api/v2/status")).send().await?.bytes().await };
        lost += usize::from(status.await.is_err());
    }
    assert!(lost > 0);
    let preflight = client.request(reqwest::Method::OPTIONS, format!("{url}/mcp")).send().await;
    let allowed = preflight.unwrap().headers()["access-control-allow-headers"].clone();
    assert!(!allowed.to_str().unwrap().contains("authorization"));
}
