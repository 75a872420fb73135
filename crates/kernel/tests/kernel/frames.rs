//! What the kernel lets a frame do, whatever the shell in front of it does.

use neutron_protocol::{Code, admin::MintRequest, call::FunctionCall, identity::CallerKind};
use serde_json::json;

use crate::{
    actor::{Actor, named},
    app::Draft,
    network::CONTROLLER,
    person, refusal,
    world::World,
};

#[test]
fn a_frame_has_its_own_apps_tools_and_others_only_by_leave() {
    let mut world = World::with_probe();
    let (own, consented) = (world.frame_of("probe", false), world.frame_of("probe", true));
    let caller = world.call_as(&own, "whoami", json!({})).unwrap();
    assert_eq!((&caller["kind"], &caller["scopes"]), (&json!("frame"), &json!(["read", "write"])));
    let subject = world.rows_for("whoami").remove(0).subject;
    assert_eq!((subject.actor_kind, subject.via), (CallerKind::Frame, Some(CONTROLLER)));

    for (tool, code) in [
        ("send", Code::NeedsWire),
        ("send_if_armed", Code::NeedsWire),
        ("reset", Code::OwnerOnly),
        ("run", Code::MissingScope),
    ] {
        assert_eq!(world.call_as(&consented, tool, json!({})), Err(code));
    }
    assert_eq!(world.call_as(&own, "notes_search", json!({})), Err(Code::NotGranted));
    assert!(world.call_as(&consented, "notes_search", json!({})).is_ok());
    world.kernel.apps.grant(&"probe".parse().unwrap(), "notes_search").unwrap();
    assert!(world.call_as(&own, "notes_search", json!({})).is_ok());

    world.install(&Draft::probe().version(101)).unwrap();
    assert_eq!(world.call_as(&own, "whoami", json!({})), Err(Code::Unauthenticated));
}

#[test]
fn a_frame_calls_only_its_own_functions_and_only_an_owner_names_a_frame() {
    let mut world = World::with_probe();
    let bump_from = |app| {
        let call = FunctionCall::new("probe", "bump", candid::encode_args(()).unwrap());
        let call = FunctionCall { frame: Some(world.frame(app, true)), ..call };
        refusal(world.run(async |it| it.calls.call_function(CONTROLLER, call).await))
    };
    assert_eq!(["probe", "notes"].map(bump_from), [None, Some(Code::OwnerOnly)]);

    world.mint(MintRequest { principal: Some(person(1)), ..named("bound") });
    let forged = Actor { signer: person(1), ..world.frame_of("probe", true) };
    assert_eq!(world.call_as(&forged, "count", json!({})), Err(Code::Unauthenticated));
}
