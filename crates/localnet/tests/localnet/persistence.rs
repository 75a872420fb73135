//! The state directory. The specification's Request status section makes an answer final; the rest
//! is localnet's own.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use ic_agent::agent::CallResponse;
use localnet::{Network, NetworkConfig, StartError};
use tempfile::tempdir;

use crate::support::live::*;
use crate::support::number;

pub const CHILD_DIR: &str = "LOCALNET_TEST_CHILD_DIR";

/// `save` counts in a global, the heap and stable memory, then calls; `check` compares them.
pub const LEDGER: &str = r#"
    (func (export "canister_init") (drop (call $stable64_grow (i64.const 2))))
    (func (export "canister_update save")
      (call $bump)
      (i64.store (i32.const 200000) (global.get $count))
      (call $stable64_write (i64.const 65532) (i64.const 200000) (i64.const 8))
      (call $begin 'count' (global.get $relay) (global.get $trap)) (call $perform))
    (func (export "canister_query check")
      (call $stable64_read (i64.const 16) (i64.const 65532) (i64.const 8))
      (if (i64.ne (i64.load (i32.const 16)) (global.get $count)) (then unreachable))
      (call $return (i64.load (i32.const 200000))))"#;

pub async fn open(dir: &Path) -> Result<Network, StartError> {
    let module_cache = Some(dir.join("modules"));
    Network::start(NetworkConfig { dir: Some(dir.into()), module_cache, ..Default::default() })
        .await
}

/// A network in another process, which gets SIGKILL when dropped.
pub struct Process {
    child: Child,
    pub port: u16,
}

impl Process {
    /// Runs this test binary again, where the named test sees `CHILD_DIR` and only serves.
    pub fn spawn(test: &str, dir: &Path) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", test, "--nocapture"]).env(CHILD_DIR, dir);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        let port = lines.find_map(|line| line.unwrap().split_once("port ")?.1.parse().ok());
        Self { child, port: port.expect("the child serves") }
    }

    /// The child's side: serves until it is killed, or its parent is.
    pub async fn serve(dir: &Path) {
        let network = open(dir).await.unwrap();
        println!("port {}", network.port());
        tokio::task::spawn_blocking(|| std::io::stdin().lines().count()).await.unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[tokio::test]
async fn an_answered_update_survives_sigkill() {
    if let Some(dir) = std::env::var_os(CHILD_DIR) {
        return Process::serve(dir.as_ref()).await;
    }
    let dir = tempdir().unwrap();
    let spawn = || Process::spawn("persistence::an_answered_update_survives_sigkill", dir.path());
    let mut process = spawn();
    let first = agent(process.port).await;
    let canister =
        deploy(&first, &format!(r#"{LEDGER} (data (i32.const 512) "only in the child")"#)).await;
    assert!(matches!(open(dir.path()).await, Err(StartError::DirectoryInUse(_))));

    for answers_before_kill in 1..=4 {
        let client = agent(process.port).await;
        let mut calls = tokio::task::JoinSet::new();
        for client in vec![client; 12] {
            calls.spawn(async move { update(&client, canister, "save").await });
        }
        let mut answered = 0;
        for _ in 0..answers_before_kill {
            answered = answered.max(calls.join_next().await.unwrap().unwrap().unwrap());
        }
        drop(process);
        calls.shutdown().await;

        process = spawn();
        let client = agent(process.port).await;
        assert_eq!(client.read_root_key(), first.read_root_key());
        assert!(query(&client, canister, "check").await.unwrap() >= answered);
    }
    assert_eq!(fs::read_dir(dir.path().join("modules")).unwrap().count(), 1);
}

#[tokio::test]
async fn open_calls_and_known_requests_survive_a_restart() {
    let dir = tempdir().unwrap();
    let network = open(dir.path()).await.unwrap();
    let client = agent(network.port()).await;
    let (stalled, counter) = (deploy(&client, "").await, deploy(&client, "").await);
    let bump = client.update(&counter, "bump").sign().unwrap().signed_update;
    client.update_signed(counter, bump.clone()).await.unwrap();
    let CallResponse::Poll(id) = client.update(&stalled, "stall").call().await.unwrap() else {
        panic!("a stalled call was answered");
    };
    network.shutdown().await;

    let network = open(dir.path()).await.unwrap();
    let client = agent(network.port()).await;
    client.update_signed(counter, bump).await.unwrap();
    assert_eq!(query(&client, counter, "count").await.unwrap(), 1);
    update(&client, stalled, "bump").await.unwrap();
    assert_eq!(number(client.wait(&id, stalled).await.unwrap().0), 1);
}

#[tokio::test]
async fn a_torn_tail_is_dropped_and_other_damage_is_reported() {
    let dir = tempdir().unwrap();
    let journal = dir.path().join("journal");
    let network = open(dir.path()).await.unwrap();
    let canister = deploy(&agent(network.port()).await, LEDGER).await;
    network.shutdown().await;

    let first_batch = "localnet journal 2\n".len();
    let half_a_batch = fs::read(&journal).unwrap()[first_batch..][..60].to_vec();
    for (tail, count) in [&half_a_batch[..], &half_a_batch[..5], &[0; 4096]].into_iter().zip(1..) {
        fs::File::options().append(true).open(&journal).unwrap().write_all(tail).unwrap();
        let network = open(dir.path()).await.unwrap();
        assert_eq!(update(&agent(network.port()).await, canister, "save").await.unwrap(), count);
        network.shutdown().await;
    }

    let intact = fs::read(&journal).unwrap();
    let flipped = |at: usize| {
        let mut damaged = intact.clone();
        damaged[at] ^= 1;
        damaged
    };
    for (damaged, is_repairable) in [
        (flipped(0), false),
        (flipped(first_batch + 4), false),
        (flipped(first_batch + 55), false),
        (intact[..first_batch + 55].to_vec(), false),
        (flipped(intact.len() - 1), true),
        ([&intact[..], &[7; 100]].concat(), true),
    ] {
        fs::write(&journal, &damaged).unwrap();
        let Err(StartError::Damaged { whole_until, .. }) = open(dir.path()).await else {
            panic!("the damage was passed over");
        };
        assert!(fs::read(&journal).unwrap() == damaged);
        let kept = localnet::repair(dir.path());
        assert_eq!([whole_until.is_some(), kept.is_ok()], [is_repairable; 2]);
        if let Ok(kept) = kept {
            assert!(fs::read(kept.unwrap()).unwrap() == damaged);
            let network = open(dir.path()).await.unwrap();
            assert_eq!(query(&agent(network.port()).await, canister, "check").await.unwrap(), 3);
            network.shutdown().await;
        }
    }
}

#[tokio::test]
async fn the_journal_stays_bounded() {
    let dir = tempdir().unwrap();
    let network = open(dir.path()).await.unwrap();
    let client = agent(network.port()).await;
    let rewrite_two_mebibytes = r#"(func (export "canister_update fill")
        (call $bump)
        (memory.fill (i32.const 0x200000) (i32.wrap_i64 (global.get $count)) (i32.const 0x200000))
        (call $return (i64.const 0)))
      (func (export "canister_query last") (call $return (i64.load8_u (i32.const 0x3fffff))))"#;
    let canister = deploy(&client, rewrite_two_mebibytes).await;
    for _ in 0..30 {
        update(&client, canister, "fill").await.unwrap();
    }
    network.shutdown().await;
    assert!(fs::metadata(dir.path().join("journal")).unwrap().len() < 40 << 20);

    let network = open(dir.path()).await.unwrap();
    assert_eq!(query(&agent(network.port()).await, canister, "last").await.unwrap(), 30);
}

#[tokio::test]
async fn a_taken_port_is_reported() {
    let first = network().await;
    let second = Network::start(NetworkConfig { port: first.port(), ..Default::default() }).await;
    assert!(matches!(second, Err(StartError::PortTaken(port)) if port == first.port()));
}
