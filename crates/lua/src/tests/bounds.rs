//! Each bound is switched off in turn, by putting something harmless in its place.

use neutron_protocol::path::Method;

use super::*;
use crate::policy::{Targets, Tools};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bound {
    Gate,
    Policy,
    Environment,
    Prelude,
}
use Bound::*;

/// A read-only procedure that returns something true if it got out, and the bounds in its way.
const ESCAPES: [(&str, [Bound; 2]); 10] = [
    ("return c:request('POST', '/api/notes')", [Gate, Policy]),
    ("return c:notes_create{}", [Gate, Policy]),
    ("return c:tool('unheard_of')", [Gate, Policy]),
    ("return c:batch{{'GET', '/api/a'}, {'DELETE', '/api/notes/1'}}", [Gate, Policy]),
    ("return env.get('CARGO_PKG_NAME')", [Policy, Environment]),
    ("return load('return true')()", [Environment, Prelude]),
    ("return dofile ~= nil or loadfile ~= nil", [Environment, Prelude]),
    ("return io.open ~= nil", [Environment, Prelude]),
    ("return os.execute ~= nil or os.exit ~= nil or os.remove ~= nil", [Environment, Prelude]),
    ("return os.getenv('CARGO_PKG_NAME')", [Environment, Prelude]),
];

fn without(bounds: &[Bound]) -> Runtime {
    let mut runtime = runtime();
    for bound in bounds {
        match bound {
            Gate => runtime.bounds.gate = |_, _| Ok(()),
            Policy => {
                let policy = Rc::make_mut(&mut runtime.read_only);
                policy.environment.push("CARGO_PKG_NAME".into());
                policy.target = Targets {
                    paths: vec![String::new()],
                    methods: Method::ALL.into(),
                    tools: Tools::All,
                    passes_gate: false,
                };
            }
            Environment => {
                runtime.bounds.globals = lua_stdlib::init::open_libs;
                runtime.bounds.variable = |name| std::env::var(name).ok();
            }
            Prelude => runtime.bounds.prelude = |_| Ok(()),
        }
    }
    runtime
}

fn escapes(source: &str, off: &[Bound]) -> bool {
    let (outcome, hops) =
        finish(start(&without(off), RunRequest { read_only: true, ..request(source) }));
    !hops.is_empty() || outcome.result.is_ok_and(|json| json != "null" && json != "false")
}

#[test]
fn no_single_bound_is_all_that_stops_an_escape() {
    for (source, in_its_way) in ESCAPES {
        assert!(!escapes(source, &[]), "{source}");
        for bound in [Gate, Policy, Environment, Prelude] {
            assert!(!escapes(source, &[bound]), "{source} without {bound:?}");
        }
        assert!(escapes(source, &in_its_way), "{source} without {in_its_way:?}");
    }
}

#[test]
fn a_read_only_run_reads_and_is_told_why_it_cannot_write() {
    let source = "c:notes_get(1) c.work:ready()\nc:notes_create{}";
    let (outcome, hops) =
        finish(start(&runtime(), RunRequest { read_only: true, ..request(source) }));
    assert_eq!(hops.len(), 2);
    let message = outcome.result.unwrap_err().message;
    assert!(message.starts_with("line 2: this run is read-only and POST /api/notes "), "{message}");
}

#[test]
fn the_policy_decides_modules_and_paths() {
    let mut runtime = runtime();
    let policy = Rc::make_mut(&mut runtime.mutating);
    policy.modules.retain(|module| module != "assay.url");
    policy.target.paths = vec!["/api/notes/".into()];
    let refusal = |source| finish(start(&runtime, request(source))).0.result.unwrap_err().message;
    assert!(refusal("require('assay.url')").contains("'assay.url' is not available"));
    assert!(refusal("c:request('GET', '/api/crm')").contains("does not let this run call GET"));
}

#[test]
fn only_canonical_paths_of_this_instance_are_sent() {
    for path in ["http://localhost/api/a", "//localhost/api/a", "/mcp", "/api/a/../b", "/api/%61"] {
        let message = failure(&format!("c:request('GET', '{path}')"));
        assert!(message.starts_with("line 1: the path is not canonical"), "{message}");
    }
    assert!(failure("require('assay.neutron').client('http://localhost')").contains("only this"));
}

#[test]
fn the_environment_is_the_clients_three_keys() {
    let source = "return {env.get('NEUTRON_URL'), env.get('NEUTRON_TOKEN'), env.get('NEUTRON_EXTRA_HEADERS')}";
    assert_eq!(value(source), json!(["neutron://instance", "held-by-the-kernel", "{}"]));
}

#[test]
fn the_prelude_runs_unasked() {
    let request = RunRequest { source: "return string.dump == nil".into(), ..request("") };
    assert_eq!(finish(start(&runtime(), request)).0.result.unwrap(), "true");
}
