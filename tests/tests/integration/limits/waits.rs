//! How long the kernel waits.

use neutron_protocol::{Code, install::Origin};
use neutron_tests::{draft::Draft, instance::Instance};
use serde_json::json;

use crate::{SECOND, start_hold, with_client};

#[test]
fn a_call_to_an_app() {
    let (instance, _) = Instance::with_probe();
    let message = start_hold(&instance, instance.owner, None);
    instance.assert_lasts(25 * SECOND, || instance.pic.ingress_status(message.clone()).is_none());
    assert_eq!(instance.finish(message).unwrap_err().code, Code::OutcomeUnknown);
}

#[test]
fn a_run() {
    let (instance, _) = Instance::with_probe();
    let ending = |seconds: u32| {
        let (before, script) = (instance.run("count", json!({})), with_client("c:tool('hold')"));
        let message = instance.submit(instance.owner, "run", json!({"script": script}), None);
        instance.tick_until(|| instance.run("count", json!({})) != before);
        // In one leap, so that the runner cannot end the run at its own deadline.
        instance.pass(seconds * SECOND);
        instance.finish(message).unwrap_err().code
    };
    assert_eq!([64, 66].map(ending), [Code::ScriptFailed, Code::OutcomeUnknown]);
}

#[test]
fn an_app_that_is_stopping() {
    let (instance, probe) = Instance::with_probe();
    let review = instance.review(&Draft::probe().version(101).archive(), Origin::File).unwrap();
    start_hold(&instance, instance.owner, None);
    let message = instance.submit_confirmation(&[review]);
    let status = || instance.pic.canister_status(probe, Some(instance.kernel)).unwrap();
    instance.tick_until(|| json!(status().status) == "stopping");
    instance.assert_lasts(60 * SECOND, || instance.pic.ingress_status(message.clone()).is_none());
}
