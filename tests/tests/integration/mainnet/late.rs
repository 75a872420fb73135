//! A call that outlasts its HTTP request, on a simulated clock.

use localnet::Mainnet;
use neutron_protocol::identity::Bearer;
use neutron_tests::{draft::Draft, instance::Instance, mcp::tool_call};
use serde_json::{Value, json};

use crate::{HOUR, SCRIPTS};

/// Each is a second.
const MOST_ROUNDS: usize = 22;

fn timed(instance: &Instance, bearer: &Bearer, name: &str, arguments: Value) -> Value {
    let message = instance.submit_mcp(bearer, &tool_call(name, arguments)).unwrap();
    assert!(instance.rounds_for(&message) <= MOST_ROUNDS);
    instance.finish_mcp(message).1["result"].take()
}

#[test]
fn a_slow_run_answers_with_a_handle_and_runs_once() {
    let instance = Instance::like_mainnet(Mainnet::default());
    instance.install(&Draft::probe());
    let [bearer, other] = ["agent", "other"].map(|name| instance.token(name, SCRIPTS));
    // The kernel gives up on each `hold` after 25 s.
    let script = crate::with_client(r#"c:tool("hold", {}); c:tool("hold", {}); return "at last""#);

    let first = timed(&instance, &bearer, "run", json!({"script": script}));
    assert_eq!(first["_meta"]["neutron/code"], "still_running", "{first}");
    let said = first["content"][0]["text"].as_str().unwrap();
    let path = said.split(' ').find(|word| word.starts_with("/api/")).unwrap();
    let fetch =
        |bearer| timed(&instance, bearer, "api_request", json!({"method": "GET", "path": path}));
    assert_eq!(fetch(&other)["_meta"]["neutron/code"], "outcome_unknown");
    assert_eq!(fetch(&bearer), first);
    for _ in 0..2 {
        assert_eq!(fetch(&bearer)["structuredContent"], json!({"result": "at last"}));
    }
    instance.call_function::<()>("probe", "release", ()).unwrap();
    assert_eq!((instance.run("count", json!({})), instance.rows_for("run").len()), (json!(2), 1));

    instance.pass(HOUR);
    assert_eq!(fetch(&bearer)["_meta"]["neutron/code"], "outcome_unknown");
}
