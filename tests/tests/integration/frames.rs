//! The queries that frames and the shell live on.

use neutron_protocol::{
    Code,
    admin::{Grant, Pulse, Status},
    call::{CallRequest, CallResult, FunctionCall, Target},
};
use neutron_tests::instance::{Actor, Instance};
use serde_bytes::ByteBuf;
use serde_json::json;

use crate::{HOUR, READ_WRITE};

#[test]
fn only_reads_of_the_own_app_are_queries_and_they_leave_no_row() {
    let (instance, _) = Instance::with_probe();
    let query = |actor: &Actor, tool: &str| {
        let request = CallRequest::new(Target::Tool(tool.into()), "{}".into());
        let request = CallRequest { credential: actor.credential.clone(), ..request };
        let result = instance.query::<CallResult>(actor.signer, "call_query", (request,));
        result.map(|result| result.json).map_err(|refusal| refusal.code)
    };
    let (frame, token) =
        (instance.frame_of("probe", true), instance.holding(&instance.token("t", READ_WRITE)));
    let rows = instance.rows().len();
    assert_eq!(query(&frame, "count"), Ok("0".into()));
    for (actor, tool) in [(&frame, "bump"), (&frame, "notes_search"), (&token, "count")] {
        assert_eq!(query(actor, tool), Err(Code::NotAQuery), "{tool}");
    }
    let function = |name| {
        let call = FunctionCall::new("probe", name, candid::encode_args(()).unwrap());
        instance.query::<ByteBuf>(instance.owner, "function_query", (call,))
    };
    assert!(function("bump").is_err());
    assert_eq!(candid::decode_one::<u64>(&function("count").unwrap()).unwrap(), 0);
    assert_eq!(instance.rows().len(), rows);
}

#[test]
fn the_pulse_moves_with_writes_and_grants_and_the_balance_has_a_history() {
    let (instance, _) = Instance::with_probe();
    let pulse = || instance.query::<Pulse>(instance.owner, "pulse", ()).unwrap();
    let writes = || Vec::from_iter(pulse().writes.into_iter().map(|it| (it.app, it.revision)));
    instance.run("bump", json!({}));
    let after_one = writes();
    instance.run("count", json!({}));
    assert_eq!(writes(), after_one);
    instance.run("bump", json!({}));
    assert_ne!(writes(), after_one);

    let before = pulse().apps_revision;
    let grant = Grant { app: "notes".parse().unwrap(), tool: "notes_current".into() };
    instance.admin::<()>("app_set_frame_grant", ("probe", &grant, true)).unwrap();
    assert_ne!(pulse().apps_revision, before);
    assert_eq!(instance.app("probe").frame_grants, [grant]);
    instance.admin::<()>("app_remove", ("notes",)).unwrap();
    assert_eq!(instance.app("probe").frame_grants, []);

    (0..2).for_each(|_| instance.pass(HOUR));
    let Status { history, funding, .. } = instance.admin("status", ()).unwrap();
    let [.., earlier, last] = &history[..] else { panic!("{history:?}") };
    assert!(earlier.at_ms < last.at_ms && earlier.balance > last.balance);
    assert_eq!(last.balance, funding.iter().map(|line| line.balance).sum::<u128>());
    assert_eq!(pulse().days_left, Some(funding[0].days_left));
}
