//! Budgets, cycles, expiry and approvals, one rule at a time.

use candid::Principal;
use neutron_protocol::{
    Code,
    admin::MintRequest,
    approval::{ApprovalRequest, Decision, State},
    audit::Outcome,
    call::{CallRequest, Target},
};
use serde_json::json;

use crate::{
    HOUR,
    network::{BILLION, CONTROLLER as OWNER},
    world::{World, install, owner, request, script, token},
};

pub fn asking(token: &str, arguments: &serde_json::Value) -> ApprovalRequest {
    let CallRequest { credential, target, arguments, .. } = request(token, "send", arguments);
    ApprovalRequest { credential, target, arguments, note: None, then: None }
}

pub fn approving(id: u64) -> Decision {
    Decision { credential: None, id, approve: true, reason: None, left_out: None }
}

fn with_agent() -> World {
    let mut world = World::new();
    world.mint(token("agent"));
    world
}

fn owners_call(world: &mut World) -> Result<(), Code> {
    let request = CallRequest::new(Target::Tool("bump".into()), "{}".to_owned());
    world.run(async |it| it.calls.call(OWNER, request).await).map(drop).map_err(|no| no.code)
}

#[test]
fn a_budget_pays_for_the_apps_work_at_every_door_and_is_new_at_midnight() {
    let work = json!({"work": 3_000_000_000_u64});
    for (tool, arguments, calls) in [("count", work.clone(), 3), ("run", script("count", &work), 1)]
    {
        let mut world = World::new();
        world.mint(MintRequest { daily_budget: Some(7_000_000_000), ..token("agent") });
        let made =
            (0..5).take_while(|_| world.call("agent", tool, arguments.clone()).is_ok()).count();
        assert_eq!(
            (made, world.call("agent", tool, arguments.clone())),
            (calls, Err(Code::OverBudget))
        );
        assert_eq!(owners_call(&mut world), Ok(()));
        world.pass(24 * HOUR);
        assert_eq!(world.call("agent", tool, arguments), Ok(()));
    }
}

#[test]
fn a_run_is_refunded_what_it_did_not_use() {
    let mut world = with_agent();
    world.call("agent", "run", script("count", &json!({}))).unwrap();
    assert!(
        (70_000_000..80_000_000)
            .contains(&world.kernel.access.tokens(&owner(&world.kernel))[0].spent_today)
    );
}

#[test]
fn as_the_balance_falls_tokens_stop_first_and_owners_last() {
    let mut world = with_agent();
    let low = Err(Code::LowCycles);
    for (billions, expected) in
        [(400, [Ok(()); 2]), (399, [low, Ok(())]), (92, [low, Ok(())]), (91, [low; 2])]
    {
        world.network.balance.set(billions * BILLION);
        assert_eq!([world.call("agent", "bump", json!({})), owners_call(&mut world)], expected);
    }
}

#[test]
fn a_caller_holds_16_slots_and_leaves_others_room() {
    let mut world = with_agent();
    world.mint(token("other"));
    let mut begin = |token| {
        let request = request(token, "count", &json!({}));
        world
            .begin(async |it| it.calls.call(OWNER, request).await)
            .take()
            .map(|it| it.unwrap_err().code)
    };
    assert_eq!(["agent"; 16].map(&mut begin), [None; 16]);
    assert_eq!(["agent", "other"].map(begin), [Some(Code::Busy), None]);
}

#[test]
fn a_caller_who_is_revoked_in_mid_call_gets_no_result_and_the_row_says_what_happened() {
    let mut world = with_agent();
    let request = request("agent", "bump", &json!({}));
    let heard = world.begin(async |it| it.calls.call(OWNER, request).await);
    world.run(async |it| it.revoke(&owner(it), "agent").await).unwrap();
    assert_eq!(heard.take().unwrap().unwrap_err().code, Code::RevokedAfterDispatch);
    let row = world.rows().remove(0);
    assert_eq!(
        (row.outcome, row.code, world.written.len()),
        (Outcome::Ok, Some(Code::RevokedAfterDispatch), 1)
    );
}

#[test]
fn an_expired_token_is_refused_at_once_and_listed_for_a_week() {
    let mut world = World::new();
    let expires_at_ms = Some((world.network.time.get() + HOUR).as_millis() as u64);
    world.mint(MintRequest { expires_at_ms, ..token("agent") });
    let after = |time| {
        world.pass(time);
        (world.call("agent", "count", json!({})).err(), world.kernel.access.token_count())
    };
    let gone = Some(Code::Unauthenticated);
    assert_eq!(
        [HOUR / 2, HOUR / 2, 167 * HOUR, HOUR].map(after),
        [(None, 1), (gone, 1), (gone, 1), (gone, 0)]
    );
}

#[test]
fn a_request_is_void_once_its_token_or_its_app_is_another_and_lapses_in_a_week() {
    type Change = fn(&mut World);
    let changes: [(Change, State); 4] = [
        (|world| world.pass(167 * HOUR), State::Pending),
        (|world| world.pass(168 * HOUR), State::Expired),
        (|world| world.run(async |it| it.revoke(&owner(it), "agent").await).unwrap(), State::Void),
        (|world| _ = world.run(async |it| install(it, 101).await).unwrap(), State::Void),
    ];
    for (change, state) in changes {
        let mut world = with_agent();
        assert_eq!(world.call("agent", "send", json!({})), Err(Code::NeedsWire));
        world
            .run(async |it| it.calls.request_approval(OWNER, asking("agent", &json!({}))).await)
            .unwrap();
        change(&mut world);
        assert_eq!(world.kernel.calls.approvals.list(&owner(&world.kernel))[0].state, state);
        let decided = world.run(async |it| it.calls.decide(OWNER, approving(1)).await);
        assert_eq!([decided.is_ok(), world.written.len() == 1], [state == State::Pending; 2]);
    }
}

#[test]
fn a_pairing_link_works_once_and_ends_with_its_hour_or_its_issuer() {
    let mut world = World::new();
    let [first, second] = [b"first", b"other"].map(Principal::self_authenticating);
    let mut code = || {
        let link =
            world.run(async |it| it.access.begin_pairing(&owner(it), None).await).unwrap().link;
        link.split_once("#pair=").unwrap().1.to_owned()
    };
    let (used, late) = (code(), code());
    let access = world.kernel.access.clone();
    assert_eq!(
        [first, second].map(|it| access.claim_pairing(&used, it, None).is_ok()),
        [true, false]
    );

    access.remove_owner(&owner(&world.kernel), OWNER).unwrap();
    assert!(access.open_link(&late).is_err());
    access.add_owner(OWNER).unwrap();
    assert!(access.open_link(&late).is_ok());
    world.pass(HOUR);
    assert!(access.open_link(&late).is_err());
}

#[test]
fn a_principal_has_one_role_and_the_last_owner_stays() {
    let world = World::new();
    let (access, app) = (&world.kernel.access, world.kernel.apps.list()[0].canister.unwrap());
    for taken in [app, Principal::from_slice(b"proxy"), Principal::anonymous()] {
        assert_eq!(access.add_owner(taken).unwrap_err().code, Code::Conflict);
    }
    assert_eq!(access.remove_owner(&owner(&world.kernel), OWNER).unwrap_err().code, Code::Conflict);
}
