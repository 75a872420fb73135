//! The PocketIC protocol, which the `pocket-ic` client defines and the specification does not.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use flate2::{Compression, write::GzEncoder};
use pocket_ic::common::rest::BlobCompression;
use pocket_ic::{IngressStatusResult, PocketIcBuilder};

use crate::support::{live, *};

const EXECUTABLE: &str = env!("CARGO_BIN_EXE_localnet-pocket-ic");

#[test]
fn a_submitted_call_waits_for_a_round() {
    let ic = Ic::new();
    let canister = ic.deploy("");
    let call = ic.submit_call(canister, USER, "bump", vec![]).unwrap();
    assert_eq!((ic.ingress_status(call.clone()), ic.count(canister)), (None, 0));
    ic.tick();
    assert_eq!(ic.ingress_status(call.clone()).unwrap().map(number), Ok(1));
    assert!(matches!(ic.ingress_status_as(call, STRANGER), IngressStatusResult::Forbidden(_)));
}

#[test]
fn the_test_controls_the_clock() {
    let ic = Ic::new();
    let canister = ic.deploy(r#"(func (export "canister_query now") (call $return (call $time)))"#);
    let later = ic.get_time() + Duration::from_secs(1_000);
    ic.set_time(later);
    assert_eq!(ic.query(canister, "now"), Ok(later.as_nanos_since_unix_epoch()));
}

#[test]
fn stable_memory_can_be_replaced() {
    let ic = Ic::new();
    let canister = ic
        .deploy(&go("(call $stable64_read (i64.const 16) (i64.const 65532) (i64.const 8))
          (call $return (i64.load (i32.const 16)))"));
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&[1; 65537]).unwrap();
    ic.set_stable_memory(canister, encoder.finish().unwrap(), BlobCompression::Gzip);
    assert_eq!(ic.update(canister, "go"), Ok(0x01_0101_0101));
    ic.set_stable_memory(canister, vec![2; 65536], BlobCompression::NoCompression);
    assert_eq!(ic.get_stable_memory(canister), [2; 65536]);
}

#[test]
fn a_live_instance_serves_agents_under_its_root_key() {
    let mut ic = Ic::with(None, PocketIcBuilder::new().with_nns_subnet());
    let port = ic.pic.make_live(None).port().unwrap();
    let (canister, root_key) = (ic.deploy(""), ic.root_key().unwrap());
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let agent = live::agent(port).await;
        assert_eq!(agent.read_root_key(), root_key);
        assert_eq!(live::update(&agent, canister, "bump").await.unwrap(), 1);
    });
    ic.pic.stop_live();
    assert!(!ic.auto_progress_enabled());
    assert!(std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[test]
#[should_panic(expected = "not implemented")]
fn a_second_application_subnet_is_refused() {
    Ic::with(None, PocketIcBuilder::new().with_application_subnet());
}

#[test]
fn the_client_can_launch_the_executable() {
    let params = pocket_ic::StartServerParams {
        server_binary: Some(EXECUTABLE.into()),
        ..Default::default()
    };
    let (mut child, url) =
        tokio::runtime::Runtime::new().unwrap().block_on(pocket_ic::start_server(params));
    let pic = PocketIcBuilder::new().with_server_url(url).with_application_subnet().build();
    let exists = pic.canister_exists(pic.create_canister());
    drop(pic);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(exists);
}

#[test]
fn the_executable_yields_to_an_earlier_one_and_refuses_a_bad_seed() {
    let port_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&port_file, "1\n").unwrap();
    let run = |seed| {
        Command::new(EXECUTABLE)
            .env("LOCALNET_SEED", seed)
            .arg("--port-file")
            .arg(port_file.path())
            .output()
    };
    assert!(run("1").unwrap().status.success());
    assert!(!run("one").unwrap().status.success());
    assert_eq!(std::fs::read_to_string(&port_file).unwrap(), "1\n");
}
