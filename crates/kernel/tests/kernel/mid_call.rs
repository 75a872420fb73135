//! An upgrade of the kernel with calls out, which a controller can force with `skip_pre_upgrade`.

use candid::decode_one;
use ic_management_canister_types::{CanisterIdRecord, LoadCanisterSnapshotArgs};
use neutron_protocol::{
    Code,
    audit::Outcome,
    broker::{Kind, Method, Outcall, OutcallReply},
    connection::{NewCredential, Secret},
};
use serde_json::json;

use crate::{
    SECOND,
    actor::OWNER,
    app::Draft,
    refusal,
    world::{World, script},
};

#[test]
fn an_upgrade_closes_open_rows_as_unknown() {
    let mut world = World::new();
    world.begin_call(OWNER, "bump", json!({}));
    let before = world.kernel.audit.entries(0).len();
    world.upgrade_kernel();
    assert_eq!(world.endings("bump"), [(Outcome::Unknown, None)]);
    assert_eq!(world.kernel.audit.entries(0).len(), before + 1);
}

#[test]
fn an_upgrade_of_the_kernel_in_mid_run_keeps_the_writes_on_the_row() {
    let mut world = World::new();
    world.begin_call(OWNER, "run", json!({"script": "bump {}\nbump {}"}));
    world.deliver_until(|world| world.written.len() == 1);
    world.upgrade_kernel();
    world.settle();

    let row = world.rows_for("run").remove(0);
    let outcomes = Vec::from_iter(row.writes.iter().map(|write| write.outcome));
    assert_eq!((row.outcome, outcomes), (Outcome::Unknown, vec![Outcome::Ok, Outcome::Unknown]));
    assert!(world.call_as(OWNER, "run", script("count", &json!({}))).is_ok());
    assert_eq!(world.written.len(), 2);
}

#[test]
fn an_upgrade_of_the_kernel_in_the_middle_takes_the_change_back() {
    let mut world = World::with(&[Draft::notes()]);
    let (old, start) = (world.app("notes"), world.answered.len());
    let next = |world: &World, method: &str, from: usize| {
        (from..world.answered.len()).find(|at| world.answered[*at].0 == method)
    };
    // The second app's install keeps the batch open once `notes` has been overwritten.
    let packages = [Draft::notes().version(101), Draft::tally()].map(|it| world.upload(&it));
    let reviews = world.review(&packages).unwrap();
    world.begin_install(&reviews);
    world.deliver_until(|world| next(world, "create_canister", start).is_some());
    let taken = next(&world, "take_canister_snapshot", start).unwrap();
    let overwritten = next(&world, "install_chunked_code", taken).unwrap();
    world.upgrade_kernel();
    world.pass(60 * SECOND);

    let loaded = next(&world, "load_canister_snapshot", overwritten).unwrap();
    let load: LoadCanisterSnapshotArgs = decode_one(&world.answered[loaded].1).unwrap();
    assert_eq!(
        (Some(load.canister_id), load.snapshot_id),
        (old.canister, taken.to_be_bytes().into())
    );
    let started = next(&world, "start_canister", loaded).unwrap();
    let start: CanisterIdRecord = decode_one(&world.answered[started].1).unwrap();
    assert_eq!(start.canister_id, load.canister_id);
    assert!(next(&world, "delete_canister", overwritten).is_some());

    let releases =
        Vec::from_iter(world.kernel.apps.list().into_iter().map(|it| (it.id, it.release)));
    assert_eq!(releases, [(old.id, old.release)]);
    assert!(world.call_as(OWNER, "notes_search", json!({})).is_ok());
}

#[test]
fn a_kernel_upgraded_in_mid_request_leaves_it_unknown_and_frees_its_place() {
    let mail = json!({
        "id": "mail", "provider": "resend", "purpose": "Sends.", "path": "/emails",
        "methods": ["post"], "request_headers": [], "max_request_bytes": 8192,
        "max_response_bytes": 4096, "max_calls_per_day": 100,
    });
    let capabilities = json!({"provider_calls": {"api": 1, "endpoints": [mail]}});
    let mut world = World::with(&[Draft::tally().with("capabilities", capabilities)]);
    let (app, key) = (world.app("tally"), Some(Secret::new("re_Qx7vTk2mZp9LwB4nHs6dJc8f")));
    let new = NewCredential { key, ..NewCredential::of(app.id, "resend") };
    world.kernel.brokers.connect(new).unwrap();
    let send = |world: &mut World| {
        let outcall = Outcall {
            account: None,
            endpoint: "mail".into(),
            method: Method::Post,
            path: String::new(),
            query_params: Vec::new(),
            headers: Vec::new(),
            body: b"{}".to_vec().into(),
            idempotency_key: Some("one-letter-0000001".into()),
            max_response_bytes: None,
            first_sent_at_ms: None,
        };
        let signer = app.canister.unwrap();
        world.begin(async move |it| it.brokers.outcall(signer, Kind::ProviderCalls, outcall).await)
    };
    send(&mut world);
    assert_eq!(send(&mut world).take().map(refusal), Some(Some(Code::Busy)));
    world.upgrade_kernel();
    assert_eq!(world.endings("resend mail"), [(Outcome::Unknown, None)]);

    let heard = send(&mut world);
    for (_, outcall) in world.network.outcalls.take() {
        outcall.send(OutcallReply::new(200, "")).unwrap();
    }
    world.run(async |_| ());
    assert_eq!(heard.take().unwrap().unwrap().status, 200);
    assert_eq!(world.endings("resend mail"), [(Outcome::Unknown, None), (Outcome::Ok, None)]);
}
