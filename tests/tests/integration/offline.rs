//! Where `neutron dev` lets a canister's outcalls go, and the command line its own calls.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
};

use ic_agent::Agent;
use neutron_author::managed::Managed;
use neutron_tests::{
    cli::{Dev, neutron, stdout_of},
    outcalls::serve_with_status,
};

/// `fetch` passes its argument to `http_request`, and replies with the response or the reject's words.
const FETCHER: &str = r#"(module
  (import "ic0" "call_new" (func $new (param i32 i32 i32 i32 i32 i32 i32 i32)))
  (import "ic0" "call_data_append" (func $append (param i32 i32)))
  (import "ic0" "call_cycles_add" (func $pay (param i64)))
  (import "ic0" "call_perform" (func $perform (result i32)))
  (import "ic0" "msg_arg_data_size" (func $arg_size (result i32)))
  (import "ic0" "msg_arg_data_copy" (func $arg_copy (param i32 i32 i32)))
  (import "ic0" "msg_reject_msg_size" (func $words_size (result i32)))
  (import "ic0" "msg_reject_msg_copy" (func $words_copy (param i32 i32 i32)))
  (import "ic0" "msg_reply_data_append" (func $say (param i32 i32)))
  (import "ic0" "msg_reply" (func $reply))
  (memory 1) (data (i32.const 0) "http_request") (table funcref (elem $replied $rejected))
  (func $arg (result i32 i32)
    (call $arg_copy (i32.const 16) (i32.const 0) (call $arg_size)) (i32.const 16) (call $arg_size))
  (func $replied (param i32) (call $say (call $arg)) (call $reply))
  (func $rejected (param i32)
    (call $words_copy (i32.const 16) (i32.const 0) (call $words_size))
    (call $say (i32.const 16) (call $words_size)) (call $reply))
  (func (export "canister_update fetch")
    (call $new (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 12)
      (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 0))
    (call $append (call $arg)) (call $pay (i64.const 30000000000)) (drop (call $perform))))"#;

#[tokio::test]
async fn the_harness_is_offline_and_a_mapped_host_is_still_reached() {
    let double = TcpListener::bind("127.0.0.1:0").unwrap();
    let mapping = format!("mapped.invalid=http://{}", double.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = double.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 10\r\n\r\nthe double").unwrap();
    });
    let folder = tempfile::tempdir().unwrap();
    let options = ["dev", "--port", "0", "--empty", "--map-host", &mapping];
    let dev = Dev::spawn(&mut neutron(folder.path(), &options));
    let agent = Agent::builder().with_url(dev.field("url")).build().unwrap();
    agent.fetch_root_key().await.unwrap();
    let fetcher = Managed::create(&agent).await.unwrap();
    fetcher.deploy(&wat::parse_str(FETCHER).unwrap()).await.unwrap();

    for (host, expected) in [("mapped.invalid", "the double"), ("other.invalid", "is offline")] {
        let request = format!(
            r#"(record {{ url = "https://{host}/"; method = variant {{ get }};
                 headers = vec {{}}; is_replicated = opt false }})"#
        );
        let request = candid_parser::parse_idl_args(&request).unwrap().to_bytes().unwrap();
        let reply = agent.update(&fetcher.id, "fetch").with_arg(request).await.unwrap();
        let reply = String::from_utf8_lossy(&reply);
        assert!(reply.contains(expected), "{reply}");
    }
}

#[test]
fn a_local_instance_is_reached_past_a_proxy_that_the_environment_names() {
    let folder = tempfile::tempdir().unwrap();
    let (_dev, proxy) = (Dev::start(folder.path()), serve_with_status(|_, _| (403, String::new())));
    let mut status = neutron(folder.path(), &["status"]);
    status.env_remove("NO_PROXY").env_remove("no_proxy");
    stdout_of(status.env("HTTP_PROXY", format!("http://127.0.0.1:{proxy}")));
}
