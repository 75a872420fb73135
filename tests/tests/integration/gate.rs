//! Who may call what.

use candid::Principal;
use neutron_protocol::{
    Code::{self, *},
    admin::{MintRequest, Minted, TokenInfo},
    audit::Outcome,
    call::{CallRequest, Credential, Target},
    dispatch::Output,
    identity::{Bearer, Scope},
};
use neutron_tests::instance::{Actor, Instance};
use serde_json::{Value, json};

use crate::{READ_WRITE, endings, person};

/// One call for each kind of mark: read, write, wire, wire by arguments, wire by state, owner.
fn calls() -> [(&'static str, Value); 6] {
    [
        ("count", json!({})),
        ("schedule", json!({})),
        ("send", json!({})),
        ("schedule", json!({"live": true})),
        ("send_if_armed", json!({})),
        ("reset", json!({})),
    ]
}

const OK: Option<Code> = None;
const WIRE: Option<Code> = Some(NeedsWire);
const OWNER: Option<Code> = Some(OwnerOnly);

fn code_of(word: &Value) -> Option<Code> {
    word.as_str().map(|word| word.parse().unwrap())
}

#[test]
fn an_owner_may_do_everything_and_may_hold_wire_back() {
    let (instance, _) = Instance::with_probe();
    assert_eq!(
        calls().map(|(tool, arguments)| instance.call(instance.owner, tool, arguments).err()),
        [OK; 6]
    );
    let careful = calls().map(|(tool, arguments)| {
        let request = CallRequest::new(Target::Tool(tool.into()), arguments.to_string());
        let request = CallRequest { withhold_wire: Some(true), ..request };
        instance.admin::<Output>("call", (request,)).err().map(|refusal| refusal.code)
    });
    assert_eq!(careful, [OK, OK, WIRE, WIRE, WIRE, OK]);
}

#[test]
fn an_app_reaches_only_its_grants_and_never_wire() {
    let (instance, _) = Instance::with_probe();
    let relay = |tool: &str, arguments| {
        instance.run("relay", json!({"name": tool, "arguments": arguments}))
    };
    let outcomes = || calls().map(|(tool, arguments)| code_of(&relay(tool, arguments)["refused"]));
    assert_eq!(outcomes(), [Some(NotGranted); 6]);
    for (tool, _) in calls() {
        instance.admin::<()>("app_grant", ("probe", tool)).unwrap();
    }
    assert_eq!(outcomes(), [OK, OK, WIRE, WIRE, WIRE, OWNER]);

    instance.admin::<()>("app_grant", ("probe", "notes_create")).unwrap();
    assert_eq!(relay("notes_create", json!({"title": "From an app"}))["id"], 1);
    assert_eq!(relay("notes_get", json!({"id": 1})), json!({"refused": "not_granted"}));
    instance.admin::<()>("app_ungrant", ("probe", "notes_create")).unwrap();
    assert_eq!(relay("notes_create", json!({"title": "Again"})), json!({"refused": "not_granted"}));
    assert_eq!(instance.rows_for("notes_create")[0].subject.actor_key(), "app:probe");
}

#[test]
fn a_stranger_is_refused_before_consensus_and_leaves_no_row() {
    let instance = Instance::start();
    let bearer = instance.token("agent", READ_WRITE);
    let rows = instance.rows();
    let mut request = CallRequest::new(Target::Tool("notes_search".into()), "{}".into());
    for credential in [None, Some(Credential::Bearer(bearer))] {
        request.credential = credential;
        for signer in [person(1), Principal::anonymous(), instance.proxy] {
            let call = candid::encode_one(&request).unwrap();
            assert!(instance.pic.submit_call(instance.kernel, signer, "call", call).is_err());
            let listed = instance.query::<Vec<TokenInfo>>(signer, "token_list", ());
            assert_eq!(listed.unwrap_err().code, Unauthenticated);
        }
    }
    let forged = instance.holding(&Bearer::from_entropy([0; 32]));
    assert_eq!(instance.call(forged, "notes_search", json!({})), Err(Unauthenticated));
    assert_eq!(instance.rows(), rows);
}

#[test]
fn an_app_is_told_who_calls_and_answers_nobody_else() {
    let (instance, probe) = Instance::with_probe();
    let bearer = instance.token("agent", &[Scope::Read]);
    let told = instance.mcp_call(&bearer, "whoami", json!({}))["structuredContent"].take();
    let person = json!({"id": 1, "name": "Owner", "role": "owner"});
    assert_eq!(
        told,
        json!({"kind": "token", "id": "1", "name": "agent", "scopes": ["read"], "person": person})
    );

    let dispatch =
        neutron_protocol::dispatch::Dispatch { digest: Default::default(), calls: vec![] };
    let direct = |signer| {
        instance.pic.query_call(
            probe,
            signer,
            "app_probe__tools_query",
            candid::encode_one(&dispatch).unwrap(),
        )
    };
    assert!(direct(instance.kernel).is_ok());
    assert!(direct(instance.owner).is_err());
}

#[test]
fn a_token_with_every_scope_is_still_no_owner() {
    let instance = Instance::start();
    let (agent, scopes) = (person(1), Some(Scope::ALL.iter().copied().collect()));
    let mint = |name: &str| MintRequest {
        name: name.into(),
        scopes: scopes.clone(),
        ..MintRequest::default()
    };
    instance
        .admin::<Minted>("token_mint", (MintRequest { principal: Some(agent), ..mint("agent") },))
        .unwrap();
    instance.token("other", Scope::ALL);

    let refusals = [
        instance.update::<Minted>(agent, "token_mint", (mint("child"),)).map(drop),
        instance.update(agent, "token_revoke", ("other",)),
        instance.update(agent, "owner_add", (person(2),)),
        instance.update(agent, "owner_restore", ()),
        instance.update(agent, "app_grant", ("notes", "notes_get")),
        instance.update(agent, "app_set_cap", ("notes", 0_u64)),
        instance.query::<Vec<TokenInfo>>(agent, "token_list", ()).map(drop),
    ];
    assert_eq!(refusals.map(|reply| reply.unwrap_err().code), [OwnerOnly; 7]);
    assert_eq!(endings(&instance, "child"), [(Outcome::Refused, OWNER)]);

    let borrowed = Actor { signer: agent, credential: Some(Credential::TokenName("other".into())) };
    assert_eq!(instance.call(borrowed, "notes_search", json!({})), Err(Unauthenticated));
}

#[test]
fn the_last_owner_stays_and_a_controller_can_come_back() {
    let instance = Instance::start();
    let (deployer, second) = (instance.owner, person(1));
    assert_eq!(instance.admin::<()>("owner_remove", (deployer,)).unwrap_err().code, Conflict);
    for unfit in [Principal::anonymous(), instance.proxy, instance.notes] {
        assert_eq!(instance.admin::<()>("owner_add", (unfit,)).unwrap_err().code, Conflict);
    }
    instance.admin::<()>("owner_add", (second,)).unwrap();
    instance.update::<()>(second, "owner_remove", (deployer,)).unwrap();
    assert_eq!(instance.query(second, "owner_list", ()), Ok(vec![second]));
    assert!(instance.query::<Vec<Principal>>(deployer, "owner_list", ()).is_err());

    instance.admin::<()>("owner_restore", ()).unwrap();
    assert_eq!(instance.rows().last().unwrap().subject.action, "owner.restore");
}
