//! A token's secret, expiry and budget, at the proxy and at the gate.

use neutron_protocol::{
    Code,
    admin::{MintRequest, Minted, TokenInfo},
};
use neutron_tests::{BILLION, instance::Instance, mcp::rpc};
use serde_json::json;

use crate::{HOUR, READ_WRITE, SCRIPTS, with_client};

fn named(name: &str) -> MintRequest {
    MintRequest { name: name.into(), ..MintRequest::default() }
}

#[test]
fn a_new_token_reads_and_writes_and_only_its_hash_is_kept() {
    let instance = Instance::start();
    let minted: Minted = instance.admin("token_mint", (named("agent"),)).unwrap();
    assert!(minted.token.scopes.iter().eq(READ_WRITE));
    let bearer = minted.bearer.unwrap();
    assert_eq!(bearer.expose().strip_prefix("nck_").unwrap().len(), 64);
    instance.mcp_call(&bearer, "notes_search", json!({}));

    for canister in [instance.kernel, instance.proxy] {
        let memory = instance.pic.get_stable_memory(canister);
        let memory = String::from_utf8_lossy(&memory);
        assert!(memory.contains(&bearer.digest().to_string()) && !memory.contains(bearer.expose()));
    }
}

#[test]
fn a_token_pays_for_an_apps_work_and_so_never_stops_an_owner() {
    let (instance, _) = Instance::with_probe();
    instance.admin::<()>("app_set_cap", ("probe", 3 * BILLION as u64)).unwrap();
    // The second read passes the platform's limit, so the app cannot say what it took.
    for (name, cycles, ending) in
        [("steady", 3 * BILLION, None), ("greedy", 6 * BILLION, Some(Code::AppFailed))]
    {
        let request = MintRequest { daily_budget: Some(5_500_000_000), ..named(name) };
        let agent = instance.holding(&instance.mint(request));
        let read = |()| instance.call(agent.clone(), "slow_read", json!({"cycles": cycles})).err();
        assert_eq!([(); 3].map(read), [ending, ending, Some(Code::OverBudget)]);
    }
    let scopes = Some(SCRIPTS.iter().copied().collect());
    let request = MintRequest { scopes, daily_budget: Some(9_000_000_000), ..named("scripted") };
    let script = with_client("for _ = 1, 3 do c:tool('slow_read', {cycles = 3e9}) end return 1");
    let stopped = instance.script(instance.holding(&instance.mint(request)), &script).unwrap_err();
    assert!(stopped.message.contains("budget is spent"), "{stopped}");

    instance.pass(HOUR);
    assert_eq!(instance.run("bump", json!({})), 1);
}

#[test]
fn an_expired_token_is_refused_at_the_proxy_and_at_the_gate() {
    let instance = Instance::start();
    let now = instance.now();
    let bearer = instance.mint(MintRequest { expires_at_ms: Some(now + 60_000), ..named("agent") });
    assert!(instance.mcp_call(&bearer, "notes_search", json!({}))["structuredContent"].is_object());

    instance.pass(HOUR / 30);
    assert!(instance.submit_mcp(&bearer, &rpc("ping", json!({}))).is_err());
    assert_eq!(
        instance.call(instance.holding(&bearer), "notes_search", json!({})),
        Err(Code::Unauthenticated)
    );

    let listed_after = |time| {
        instance.pass(time);
        instance.query::<Vec<TokenInfo>>(instance.owner, "token_list", ()).unwrap().len()
    };
    assert_eq!([6 * 24 * HOUR, 25 * HOUR].map(listed_after), [1, 0]);
}

#[test]
fn a_spent_budget_stops_a_token_until_the_next_day() {
    let instance = Instance::start();
    let bearer = instance.mint(MintRequest { daily_budget: Some(85_000_000), ..named("agent") });
    let search = || instance.call(instance.holding(&bearer), "notes_search", json!({})).err();
    assert_eq!([(); 3].map(|()| search()), [None, None, Some(Code::OverBudget)]);
    let tokens: Vec<TokenInfo> = instance.query(instance.owner, "token_list", ()).unwrap();
    assert!(tokens[0].spent_today > 85_000_000);
    // From then on it does not even cost the proxy an update.
    instance.tick_until(|| instance.submit_mcp(&bearer, &rpc("ping", json!({}))).is_err());

    instance.pass(24 * HOUR);
    assert!(instance.mcp_call(&bearer, "notes_search", json!({}))["structuredContent"].is_object());
}

#[test]
fn requests_that_never_reach_the_kernel_are_bounded_too() {
    let instance = Instance::start();
    let bearer = instance.token("agent", READ_WRITE);
    let padded = rpc("ping", json!({"padding": "x".repeat(500_000)}));
    let answered = (0..150).map_while(|_| instance.submit_mcp(&bearer, &padded).ok());
    let replies = answered.map(|message| instance.finish_mcp(message));
    // Each costs the proxy about 1 B cycles, of an allowance of 100 B.
    assert_eq!(replies.filter(|(status, _)| *status == 200).count(), 100);
}

#[test]
fn a_proxy_that_missed_changes_grants_nothing_and_catches_up() {
    let instance = Instance::start();
    let old = instance.token("old", READ_WRITE);
    instance.pic.stop_canister(instance.proxy, Some(instance.owner)).unwrap();
    instance.admin::<()>("token_revoke", ("old",)).unwrap();
    let minted: Minted = instance.admin("token_mint", (named("new"),)).unwrap();
    assert!(minted.warning.is_some());
    instance.pic.start_canister(instance.proxy, Some(instance.owner)).unwrap();

    let list = rpc("tools/list", json!({}));
    assert_eq!(instance.finish_mcp(instance.submit_mcp(&old, &list).unwrap()).0, 401);
    instance.pass(HOUR / 60);
    assert_eq!(
        instance.finish_mcp(instance.submit_mcp(&minted.bearer.unwrap(), &list).unwrap()).0,
        200
    );
}
