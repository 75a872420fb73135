//! Functions, and the apps that depend on them.

use neutron_protocol::{Code, audit::Outcome, identity::CallerKind};
use neutron_tests::{TRILLION, draft::Draft, instance::Instance};
use serde_json::json;

fn dependent() -> Draft {
    let counter = json!({"app": "tally", "min_version": 100, "functions": ["tally_add"]});
    Draft::probe().with("dependencies", json!({"counter": counter}))
}

#[test]
fn an_app_calls_what_it_declared_through_the_kernel_and_nothing_else() {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, 2 * TRILLION);
    instance.install_together(&[&dependent(), &Draft::tally()]).unwrap();
    let depend = |alias: &str, function: &str| {
        let arguments = json!({"alias": alias, "function": function, "amount": 4});
        instance.call(instance.owner, "depend", arguments)
    };
    assert_eq!(depend("counter", "tally_add"), Ok(json!(4)));
    let row = instance.rows_for("tally_add").remove(0);
    assert_eq!(
        (row.subject.action.as_str(), row.subject.actor_kind, row.outcome),
        ("function.call", CallerKind::App, Outcome::Ok)
    );

    for (alias, function) in
        [("tally", "tally_add"), ("counter", "tools_update"), ("probe", "bump")]
    {
        assert!(depend(alias, function).is_err(), "{alias}.{function}");
        assert_eq!(instance.rows_for(function).last().unwrap().code, Some(Code::NotGranted));
    }
    assert_eq!(instance.run("tally_add", json!({"amount": 0})), 4);
}

#[test]
fn an_owner_calls_public_functions_and_reads_their_interface() {
    let (instance, _) = Instance::with_probe();
    instance.install(&Draft::tally());
    let call =
        |app, function| instance.call_function::<u64>(app, function, ()).map_err(|no| no.code);
    assert_eq!([call("probe", "bump"), call("probe", "count")], [Ok(1), Ok(1)]);
    assert_eq!(call("tally", "tally_add"), Err(Code::NotGranted));
    assert_eq!(call("probe", "tools_update"), Err(Code::NotFound));

    let interface: Option<String> =
        instance.query(instance.owner, "app_interface", ("probe",)).unwrap();
    assert!(interface.unwrap().contains("app_probe__count : () -> (nat64) query"));
}
