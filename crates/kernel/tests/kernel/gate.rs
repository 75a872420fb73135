//! Who may call what.

use neutron_protocol::{
    Code::{self, *},
    admin::MintRequest,
    audit::Outcome,
    call::Credential,
    identity::Scope,
};
use serde_json::{Value, json};

use crate::{
    READ_WRITE,
    actor::{Actor, named, scoped},
    network::CONTROLLER,
    person,
    world::World,
};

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
const SCOPE: Option<Code> = Some(MissingScope);
const WIRE: Option<Code> = Some(NeedsWire);
const OWNER: Option<Code> = Some(OwnerOnly);

const BY_SCOPES: [(&[Scope], [Option<Code>; 6]); 8] = [
    (&[Scope::Read], [OK, SCOPE, SCOPE, SCOPE, SCOPE, OWNER]),
    (&[Scope::Write], [SCOPE, OK, WIRE, WIRE, WIRE, OWNER]),
    (&[Scope::Scripts], [SCOPE, SCOPE, SCOPE, SCOPE, SCOPE, OWNER]),
    (&[Scope::Wire], [SCOPE, SCOPE, SCOPE, SCOPE, SCOPE, OWNER]),
    (&[Scope::Approvals], [SCOPE, SCOPE, SCOPE, SCOPE, SCOPE, OWNER]),
    (READ_WRITE, [OK, OK, WIRE, WIRE, WIRE, OWNER]),
    (&[Scope::Write, Scope::Wire], [SCOPE, OK, OK, OK, OK, OWNER]),
    (Scope::ALL, [OK, OK, OK, OK, OK, OWNER]),
];

#[test]
fn each_way_of_holding_a_token_meets_each_scope_alike() {
    let mut world = World::with_probe();
    for (number, (scopes, expected)) in (0..).zip(BY_SCOPES) {
        let name = format!("bearer{number}");
        let through_proxy = world.holder(scoped(&name, scopes));
        let bound = scoped(&format!("bound{number}"), scopes);
        let bound = world.holder(MintRequest { principal: Some(person(number)), ..bound });
        assert!(bound.credential.is_none(), "a bound token has no bearer");
        let by_name = Actor { signer: CONTROLLER, credential: Some(Credential::TokenName(name)) };
        for actor in [through_proxy, bound, by_name] {
            let actual =
                calls().map(|(tool, arguments)| world.call_as(&actor, tool, arguments).err());
            assert_eq!(actual, expected, "{actor:?} with {scopes:?}");
        }
    }
    // Two sets of scopes reach what needs `wire`, in three ways each. No refusal wrote.
    let (with_wire, without): (Vec<_>, Vec<_>) =
        world.written.iter().partition(|it| it.caller.scopes.contains(&Scope::Wire));
    assert_eq!(with_wire.iter().filter(|it| it.tool.starts_with("send")).count(), 12);
    assert!(without.iter().all(|it| it.tool != "send" && it.arguments == "{}"));
}

#[test]
fn revoking_in_mid_call_withholds_the_result_and_records_the_write() {
    let mut world = World::with_probe();
    let agent = world.holder(named("agent"));
    let heard = world.begin_call(&agent, "bump", json!({}));
    assert_eq!(world.endings("bump"), [(Outcome::Running, None)]);

    let held = world.network.in_flight.take();
    world.revoke("agent");
    // A new token of the same name is another caller.
    world.mint(named("agent"));
    world.network.in_flight.replace(held);
    world.settle();

    assert_eq!(heard.take().unwrap().unwrap_err().code, RevokedAfterDispatch);
    assert_eq!(world.endings("bump"), [(Outcome::Ok, Some(RevokedAfterDispatch))]);
    assert_eq!(world.call_as(&agent, "count", json!({})), Err(Unauthenticated));
}
