//! What all brokers share: scope, the switch, usage, cycles, and what an install may ask for.

use std::collections::BTreeSet;

use candid::Principal;
use neutron_protocol::{
    Code,
    admin::{AppInfo, MintRequest, Minted},
    audit::Outcome,
    broker::{
        Kind::{self, *},
        Reservation, Resource, SOLE,
    },
    connection::Connection,
    install::Origin,
};
use neutron_tests::{
    BILLION, TRILLION, draft::Draft, instance::Reply, outcalls::reply, raw_app::RawApp,
};
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use super::{
    callee::Callee,
    delivering::{LEAVE, unsigned},
    internet::{answered, get, post},
    rig::{Rig, code, drop_item, item, name},
};
use crate::{
    READ_WRITE, SECOND, assert_upgrade_is_refused, cycles::leave_liquid, endings, person,
    upgrade_unstopped,
};

impl Rig {
    fn draw(&self) -> Result<Vec<u8>, Code> {
        self.envoy::<Reply<_>>("draw", ()).map_err(|refusal| refusal.code)
    }

    fn stored(&self) -> Vec<String> {
        let all: Vec<Connection> = self.query(self.owner, "connection_list", ()).unwrap();
        let stored =
            all.into_iter().filter(|it| it.key_at_ms.or(it.webhook_secret_at_ms).is_some());
        stored.map(|it| it.provider.id).collect()
    }
}

#[test]
fn randomness_is_fresh_four_at_a_time_and_only_for_a_backend_that_selects_it() {
    let rig = Rig::start();
    let pending = [(); 5].map(|()| rig.begin::<Reply<Vec<u8>>>("envoy", "draw", ()));
    let (drawn, refused): (Vec<_>, Vec<_>) =
        pending.into_iter().map(|it| it.finish()).partition(Result::is_ok);
    let drawn = BTreeSet::from_iter(drawn.into_iter().flatten());
    assert!(drawn.len() == 4 && drawn.iter().all(|bytes| bytes.len() == 32), "{drawn:?}");
    assert_eq!(Vec::from_iter(refused.into_iter().map(code)), [Code::Busy]);
    assert_eq!(rig.counts(Randomness, SOLE).0, 4);
    rig.switch(Randomness, SOLE, false);
    assert_eq!(rig.draw(), Err(Code::Disabled));

    let mut unselected = rig.relay("rival", &["randomness"]);
    unselected.manifest.as_object_mut().unwrap().remove("backend");
    rig.install(&unselected);
    let from_rival = rig.begin::<Reply<ByteBuf>>("rival", "broker_random", ());
    assert_eq!(code(from_rival.finish()), Code::NotDeclared);
    let from_rival = rig.begin::<Reply<u64>>("rival", "broker_timer_arm", ("a", "b", 10_u64));
    assert_eq!(code(from_rival.finish()), Code::NotDeclared);
}

#[test]
fn only_an_owner_switches_and_an_app_sees_only_its_own() {
    let rig = Rig::start();
    let seen = rig.envoy::<Reply<Vec<Resource>>>("resources", ()).unwrap();
    assert!(seen.len() == 14 && rig.resources().len() > 14);
    assert!(seen.iter().all(|it| it.name.app.as_str() == "envoy" && it.enabled));
    let kinds = BTreeSet::from_iter(seen.iter().map(|it| it.name.kind).chain([Other]));
    assert_eq!(kinds, BTreeSet::from_iter(Kind::ALL.iter().copied()));

    let bound =
        MintRequest { name: "bound".into(), principal: Some(person(1)), ..Default::default() };
    rig.admin::<Minted>("token_mint", (bound,)).unwrap();
    let switch_off = || (name(Randomness, SOLE), false);
    assert_eq!(code(rig.update::<()>(person(1), "resource_switch", switch_off())), Code::OwnerOnly);
    assert_eq!(code(rig.as_backend::<()>("resource_switch", switch_off())), Code::OwnerOnly);
    assert_eq!(code(rig.as_backend::<Vec<Connection>>("connection_list", ())), Code::OwnerOnly);
    assert_eq!(code(rig.as_backend::<Vec<Reservation>>("reservation_list", ())), Code::OwnerOnly);
    for stranger in [person(1), Principal::anonymous()] {
        for list in ["resource_list", "vetkey_list", "connection_list", "reservation_list"] {
            assert!(rig.query::<candid::Reserved>(stranger, list, ()).is_err(), "{list}");
        }
    }
    // No scope comes from a request, so an owner has none.
    assert!(rig.admin::<ByteBuf>("broker_random", ()).is_err());
    assert_eq!(
        code(rig.admin::<()>("resource_switch", (name(Randomness, "x"), false))),
        Code::NotDeclared
    );

    rig.draw().unwrap();
    rig.switch(Randomness, SOLE, false);
    let target = rig.rows().pop().unwrap().subject.target;
    assert!(target.contains("envoy") && target.contains("randomness"), "{target}");
    assert_eq!(endings(&rig, &target).last(), Some(&(Outcome::Ok, None)));
}

#[test]
fn upgrades_and_a_rollback_keep_what_an_owner_set_and_a_reinstall_inherits_nothing() {
    let rig = Rig::start();
    rig.connect_resend();
    rig.store("openrouter", Some("sk-or-v1-0123456789"), None).unwrap();
    let callee = Callee::reserved(&rig);
    rig.draw().unwrap();
    rig.switch(Randomness, SOLE, false);
    let state = || {
        let called = rig.call_out(callee.call("echo")).map(drop);
        (rig.draw().map(drop), rig.counts(Randomness, SOLE).0, called, rig.stored().len())
    };
    let set = (Err(Code::Disabled), 1, Ok(()), 2);

    rig.upgrade_envoy(|all| drop_item(&mut all["https_outcalls"]["endpoints"], "site"));
    assert_eq!((state(), rig.held_back(get("site", ""))), (set, Code::NotDeclared));
    rig.admin::<AppInfo>("app_rollback", ("envoy",)).unwrap();
    assert_eq!(state(), set);
    // Older data does not know what has been sent since.
    assert_eq!(rig.held_back(get("mail", "")), Code::Disabled);
    rig.switch(ProviderCalls, "mail", true);
    rig.upgrade_kernel();
    assert_eq!(state(), set);
    rig.exchange(get("site", ""), reply(200, "")).unwrap();
    rig.exchange(get("mail", ""), reply(200, "")).unwrap();

    // A release that fails changes no declaration.
    let broken = RawApp::new("envoy", json!([])).replying(b"not Candid").draft().version(200);
    assert_eq!((code(rig.try_install(&broken)), state()), (Code::BadResult, set));

    rig.upgrade_envoy(|all| drop(all.as_object_mut().unwrap().remove("connections")));
    rig.upgrade_envoy(|_| ());
    assert_eq!(rig.stored(), ["resend"]);

    rig.reinstall_envoy();
    assert_eq!(state(), (Ok(()), 1, Err(Code::NotReserved), 0));
    assert_eq!((rig.counts(HttpsOutcalls, "site").0, rig.reservations().len()), (0, 0));
    assert_eq!(rig.held_back(get("mail", "")), Code::NotConnected);
}

#[test]
fn a_key_that_was_only_attached_is_not_handed_out_after_an_upgrade_asks_for_it() {
    let rig = Rig::start();
    rig.connect_resend();
    rig.upgrade_envoy(|all| {
        item(&mut all["provider_calls"]["endpoints"], "mail")["path"] = "/e".into()
    });
    assert_eq!(rig.stored(), ["resend"]);
    rig.upgrade_envoy(|all| all["connections"]["providers"][0]["provider"] = "resend".into());
    assert_eq!(rig.acquire("envoy", "resend"), Err(Code::NotConnected));
}

#[test]
fn a_request_in_flight_is_nothing_to_the_app_that_replaces_its_own() {
    let rig = Rig::start();
    let _abandoned = rig.fetch(post("site", "from the first"));
    let request = rig.next_outcall();
    // The app is forgotten at once, and its canister stops only when its call has been answered.
    let removal = rig.submit_as::<Reply<()>>(rig.owner, "app_remove", ("envoy",));
    rig.pass(SECOND);
    rig.answer(&request, reply(200, "for the first"));
    removal.finish().unwrap();
    rig.install(&Draft::envoy());
    assert_eq!(rig.counts(HttpsOutcalls, "site"), (0, 0, None));
    rig.exchange(get("site", ""), reply(200, "")).unwrap();
}

#[test]
fn the_kernel_refuses_an_upgrade_with_no_stop_while_a_request_is_out() {
    let rig = Rig::start();
    rig.connect_resend();
    let sending = rig.fetch(post("mail", "{}"));
    let request = rig.next_outcall();
    assert_upgrade_is_refused(&rig, rig.kernel, "kernel");
    rig.answer(&request, reply(200, "sent"));
    assert_eq!(answered(sending.finish()), (200, "sent".into()));

    // An alarm that the request set would be a call too.
    rig.pass(SECOND);
    upgrade_unstopped(&rig, rig.kernel, "kernel").unwrap();
    rig.pass(SECOND);
    rig.exchange(get("mail", ""), reply(200, "")).unwrap();
    let runs = || rig.counts(ScheduledTasks, "often").0;
    let before = runs();
    rig.envoy::<Reply<u64>>("arm", ("later", "fired", 10_u64)).unwrap();
    rig.pass(15 * SECOND);
    assert_eq!((runs(), rig.journal().fired), (before + 1, vec!["later".to_owned()]));
}

#[test]
fn tokens_stop_before_paid_work_does_and_owners_can_still_switch() {
    let rig = Rig::start();
    rig.connect_resend();
    let (callee, slot) = (Callee::reserved(&rig), rig.reserve_slot("envoy", "main"));
    let agent = rig.holding(&rig.token("agent", READ_WRITE));
    leave_liquid(&rig, rig.kernel, 420 * BILLION as i128);
    assert_eq!(rig.call(agent, "notes_search", json!({})), Err(Code::LowCycles));
    rig.exchange(post("mail", "{}"), reply(200, "")).unwrap();

    leave_liquid(&rig, rig.kernel, 300 * BILLION as i128);
    assert_eq!(
        [get("site", ""), get("mail", "")].map(|it| rig.held_back(it)),
        [Code::LowCycles; 2]
    );
    assert_eq!(
        [rig.draw(), rig.call_out(callee.call("echo"))],
        [Err(Code::LowCycles), Err(Code::LowCycles)]
    );
    assert_eq!(code(rig.derive(rig.derivation(&slot, 1))), Code::LowCycles);
    rig.switch_off_and_on(HttpsOutcalls, "site");

    rig.pic.add_cycles(rig.kernel, TRILLION);
    rig.exchange(get("site", ""), reply(200, "")).unwrap();
    rig.derive(rig.derivation(&slot, 1)).unwrap();
}

#[test]
fn an_apps_cap_counts_its_requests_and_stops_its_tasks_but_no_opt_out() {
    let rig = Rig::at_midnight();
    let spent = || rig.app("envoy").spent_today;
    let before = spent();
    rig.exchange(get("site", ""), reply(200, "")).unwrap();
    let fee = rig.resource(HttpsOutcalls, "site").usage.cycles as u64;
    assert!(fee > 0 && spent() >= before + fee);
    rig.admin::<()>("app_set_cap", ("envoy", fee)).unwrap();
    assert_eq!(code(rig.call_function::<()>("envoy", "draw", ())), Code::OverBudget);
    let runs = || rig.counts(ScheduledTasks, "often").0;
    let before = runs();
    rig.pass(15 * SECOND);
    assert_eq!((runs(), rig.status_of(unsigned(LEAVE, ""))), (before, 202));

    rig.admin::<()>("app_set_cap", ("envoy", 10 * BILLION as u64)).unwrap();
    rig.pass(15 * SECOND);
    assert_eq!(runs(), before + 1);
}

#[test]
fn a_kind_or_a_provider_that_the_kernel_lacks_is_refused_by_name() {
    let rig = Rig::start();
    let refusal = |kind: &str, declaration: Value| {
        let mut draft = Draft::envoy().version(101);
        draft.manifest["capabilities"][kind] = declaration;
        draft.manifest["func"]["hook"]["async"] = false.into();
        if kind == "certified_assets" {
            draft.manifest["backend"]["capabilities"][kind] = json!({"api": 2});
        }
        let refusal = rig.review(&draft.archive(), Origin::File).unwrap_err();
        assert_eq!(refusal.code, Code::Unsupported, "{refusal}");
        refusal.message
    };
    let lacking = json!({
        "certified_assets": {
            "api": 2, "max_entries": 64, "max_committed_bytes": 1 << 24, "max_object_bytes": 4096,
            "max_pending_stages": 1, "max_staged_bytes": 1 << 23, "max_batch_operations": 2,
            "max_batch_bytes": 1 << 22, "max_idempotency_receipts": 2,
            "collections": [{"id": "all", "mount": "files", "kind": "publication"}],
        },
        "chain_key_signing": {"api": 1, "slots": [
            {"id": "main", "algorithm": "ecdsa_secp256k1", "purpose": "Signs.", "max_assertion_bytes": 64},
        ]},
        "http_routes": {"api": 1, "mounts": [{
            "id": "main", "surface": "shared_app_path", "methods": ["POST"], "handler": "hook",
            "mode": "http_post_update_handler", "max_request_bytes": 64, "max_response_bytes": 64,
            "max_calls_per_hour": 1, "forward_headers": [],
        }]},
        "public_ingress": {"api": 1, "routes": [{
            "protocol": "log", "id": "read", "handler": "journal", "mode": "query", "caller": "any",
            "max_request_bytes": 64, "max_response_bytes": 64,
        }]},
        "stable_store": {"api": 1, "stores": [{
            "id": "main", "purpose": "Stores.", "schema_version": 1, "max_entries": 1,
            "max_key_bytes": 8, "max_value_bytes": 8, "max_bytes": 16,
        }]},
    });
    for (kind, declaration) in lacking.as_object().unwrap() {
        let message = refusal(kind, declaration.clone());
        assert!(message.contains(kind) && !message.contains("webhooks"), "{message}");
    }
    let providers = json!([{"provider": "acme", "scopes": []}]);
    assert!(refusal("connections", json!({"api": 1, "providers": providers})).contains("acme"));
}
