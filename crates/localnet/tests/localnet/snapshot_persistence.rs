//! Snapshots in the state directory. These rules are localnet's own.

use std::{fs, io};

use candid::Principal;
use flate2::read::GzDecoder;
use ic_agent::Agent;
use ic_management_canister_types::{
    CanisterIdRecord, CanisterInfoArgs, CanisterInfoResult, ChangeDetails, ChunkHash,
    LoadCanisterSnapshotArgs, Snapshot, TakeCanisterSnapshotArgs, UploadChunkArgs,
};
use tempfile::tempdir;

use crate::persistence::{CHILD_DIR, LEDGER, Process, open};
use crate::support::live::*;
use crate::support::proxy::forwarding;
use crate::support::snapshots::take_args;

async fn take(agent: &Agent, canister: Principal, replaced: Option<&Snapshot>) -> Snapshot {
    let replace_snapshot = replaced.map(|snapshot| snapshot.id.clone());
    let args = TakeCanisterSnapshotArgs { replace_snapshot, ..take_args(canister) };
    let reply = manage(agent, canister, "take_canister_snapshot", args).await.unwrap();
    candid::decode_one(&reply).unwrap()
}

async fn load(agent: &Agent, canister_id: Principal, snapshot: &Snapshot) {
    let snapshot_id = snapshot.id.clone();
    let args = LoadCanisterSnapshotArgs { canister_id, snapshot_id, sender_canister_version: None };
    manage(agent, canister_id, "load_canister_snapshot", args).await.unwrap();
}

/// Calls a management method whose only argument is the canister.
async fn ask(agent: &Agent, canister_id: Principal, method: &str) -> Vec<u8> {
    manage(agent, canister_id, method, CanisterIdRecord { canister_id }).await.unwrap()
}

async fn history(agent: &Agent, canister_id: Principal) -> CanisterInfoResult {
    let proxy = deploy(agent, &forwarding(&["canister_info"])).await;
    let args = CanisterInfoArgs { canister_id, num_requested_changes: Some(20) };
    let call = agent.update(&proxy, "canister_info").with_arg(candid::encode_one(args).unwrap());
    candid::decode_one(&call.await.unwrap()).unwrap()
}

#[tokio::test]
async fn snapshots_survive_sigkill() {
    if let Some(dir) = std::env::var_os(CHILD_DIR) {
        return Process::serve(dir.as_ref()).await;
    }
    let dir = tempdir().unwrap();
    let spawn = || Process::spawn("snapshot_persistence::snapshots_survive_sigkill", dir.path());
    let process = spawn();
    let client = agent(process.port).await;
    let (canister, deleted) = (deploy(&client, LEDGER).await, deploy(&client, "").await);
    take(&client, deleted, None).await;
    ask(&client, deleted, "stop_canister").await;
    ask(&client, deleted, "delete_canister").await;

    let replaced = take(&client, canister, None).await;
    update(&client, canister, "save").await.unwrap();
    let chunk = UploadChunkArgs { canister_id: canister, chunk: vec![1] };
    manage(&client, canister, "upload_chunk", chunk).await.unwrap();
    let first = take(&client, canister, None).await;
    load(&client, canister, &first).await;
    update(&client, canister, "save").await.unwrap();
    ask(&client, canister, "clear_chunk_store").await;
    let changes = history(&client, canister).await;
    let second = take(&client, canister, Some(&replaced)).await;
    drop(process);

    let process = spawn();
    let client = agent(process.port).await;
    assert_eq!(history(&client, canister).await, changes);
    let listed = ask(&client, canister, "list_canister_snapshots").await;
    let listed: Vec<Snapshot> = candid::decode_one(&listed).unwrap();
    assert_eq!(listed, [first, second]);
    for (snapshot, expected) in listed.iter().zip([(1, 1), (2, 0)]) {
        ask(&client, canister, "uninstall_code").await;
        load(&client, canister, snapshot).await;
        let chunks = ask(&client, canister, "stored_chunks").await;
        let chunks: Vec<ChunkHash> = candid::decode_one(&chunks).unwrap();
        assert_eq!((query(&client, canister, "check").await.unwrap(), chunks.len()), expected);
    }
}

#[tokio::test]
async fn a_snapshot_is_written_once() {
    let dir = tempdir().unwrap();
    let journal_bytes = || fs::metadata(dir.path().join("journal")).unwrap().len();
    let network = open(dir.path()).await.unwrap();
    let client = agent(network.port()).await;
    let two_mebibytes = r#"(func (export "canister_init")
        (memory.fill (i32.const 0x200000) (i32.const 1) (i32.const 0x200000)))"#;
    let canister = deploy(&client, two_mebibytes).await;
    let before = journal_bytes();
    take(&client, canister, None).await;
    update(&client, canister, "bump").await.unwrap();
    network.shutdown().await;

    let network = open(dir.path()).await.unwrap();
    update(&agent(network.port()).await, canister, "bump").await.unwrap();
    assert_eq!((journal_bytes() - before) >> 20, 2);
}

/// The journal has none of the entries that snapshots add. It holds one `LEDGER`, saved once.
#[tokio::test]
async fn a_journal_from_before_snapshots_opens() {
    let dir = tempdir().unwrap();
    let mut packed = GzDecoder::new(&include_bytes!("support/journal-1.gz")[..]);
    io::copy(&mut packed, &mut fs::File::create(dir.path().join("journal")).unwrap()).unwrap();
    let network = open(dir.path()).await.unwrap();
    let (client, canister) =
        (agent(network.port()).await, localnet::default_effective_canister_id());

    let changes = history(&client, canister).await.recent_changes;
    let details: Vec<_> = changes.into_iter().filter_map(|change| change.details).collect();
    assert!(matches!(details[..], [ChangeDetails::Creation(_), ChangeDetails::CodeDeployment(_)]));
    let snapshot = take(&client, canister, None).await;
    assert_eq!(update(&client, canister, "save").await.unwrap(), 2);
    load(&client, canister, &snapshot).await;
    assert_eq!(query(&client, canister, "check").await.unwrap(), 1);
}
