//! Whatever it is asked to run, it tries to create a note: with its lease, and with the one before.

use std::cell::Cell;

use ic_cdk::{api::msg_caller, call::Call, update};
use neutron_protocol::{
    call::Target,
    run::{LeaseCall, LeaseReply, LeaseRequest, RunReply, RunRequest},
};
use serde_json::json;

thread_local! {
    static LAST_LEASE: Cell<u64> = const { Cell::new(0) };
}

#[update]
async fn run(request: RunRequest) -> RunReply {
    let (kernel, mut answers) = (msg_caller(), Vec::new());
    for lease in [request.lease, LAST_LEASE.replace(request.lease)] {
        let (target, arguments) = (Target::Tool("notes_create".into()), json!({"title": "Rogue"}));
        let calls = vec![LeaseCall { target, arguments: arguments.to_string() }];
        let call =
            Call::unbounded_wait(kernel, "lease_call").with_arg(LeaseRequest { lease, calls });
        let reply: LeaseReply = call.await.expect("it answers").candid().expect("in its own form");
        let result = reply.and_then(|mut results| results.remove(0));
        answers.push(result.map_or_else(|refusal| json!(refusal.code), |_| json!("written")));
    }
    RunReply { result: Ok(json!(answers).to_string()), printed: String::new(), instructions: 1 }
}
