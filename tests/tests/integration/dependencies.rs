//! Functions, and the apps that depend on them.

use neutron_protocol::{Code, audit::Outcome, identity::CallerKind};
use neutron_tests::{TRILLION, draft::Draft, instance::Instance, raw_app::RawApp};
use serde_json::{Value, json};

fn needing(app: &str, min_version: u64, function: &str) -> Value {
    json!({"counter": {"app": app, "min_version": min_version, "functions": [function]}})
}

fn dependent() -> Draft {
    Draft::probe().with("dependencies", needing("tally", 100, "tally_add"))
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
fn dependencies_are_checked_at_install_upgrade_and_removal() {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, TRILLION);
    let refusal = |draft: Draft| {
        let refusal = instance.try_install(&draft).unwrap_err();
        assert_eq!(refusal.code, Code::Dependency, "{refusal}");
        refusal.message
    };
    let wanting = |dependencies| Draft::empty("pages").with("dependencies", dependencies);
    assert!(refusal(dependent()).contains("tally"));
    instance.install(&Draft::tally());
    assert!(refusal(wanting(needing("tally", 200, "tally_add"))).contains("0.2.0"));
    assert!(refusal(wanting(needing("tally", 100, "tally_reset"))).contains("tally_reset"));

    instance.install(&wanting(needing("tally", 100, "tally_add")));
    assert!(refusal(RawApp::new("tally", json!([])).draft().version(101)).contains("pages"));
    let remove = |app: &str| instance.admin::<()>("app_remove", (app,)).map_err(|no| no.code);
    assert_eq!(remove("tally"), Err(Code::Dependency));
    assert_eq!(
        [remove("pages"), remove("tally"), remove("tally")],
        [Ok(()), Ok(()), Err(Code::NotFound)]
    );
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
