//! How many rounds things take in mainnet mode.

use std::{fmt, time::SystemTime};

use localnet::Mainnet;
use neutron_protocol::{admin::Status, identity::Scope};
use neutron_tests::{
    TRILLION,
    cli::{Terminal, json_of},
    instance::Instance,
    mcp::tool_call,
    raw_app::RawApp,
};
use serde::Serialize;
use serde_json::json;

const APPS: [usize; 3] = [1, 50, 256];

#[derive(Serialize)]
pub struct Rounds {
    mcp_call: usize,
    /// Each for so many [`APPS`].
    status: [usize; 3],
    closed_for_upgrade: [u64; 3],
}

pub fn measure() -> Rounds {
    let instance = with_apps(1);
    let bearer = instance.token("agent", &[Scope::Read, Scope::Write]);
    let call = instance.submit_mcp(&bearer, &tool_call("notes_create", json!({"title": "Quick"})));
    let mcp_call = instance.rounds_for(&call.unwrap());
    // They spend their time waiting for rounds.
    let measured = std::thread::scope(|scope| {
        let threads = APPS.map(|apps| scope.spawn(move || status_and_upgrade(with_apps(apps))));
        threads.map(|thread| thread.join().unwrap())
    });
    Rounds {
        mcp_call,
        status: measured.map(|it| it.0),
        closed_for_upgrade: measured.map(|it| it.1),
    }
}

/// The kernel has 10 T to spare.
fn with_apps(apps: usize) -> Instance {
    // Each install moves the clock, which must still be behind the wall clock when it goes live.
    let start = SystemTime::now() - std::time::Duration::from_secs(6 * 3600);
    let instance = Instance::start_at(None, Some(Mainnet::default()), start);
    instance.pic.add_cycles(instance.kernel, 10 * TRILLION);
    for app in 1..apps {
        instance.install(&RawApp::new(&format!("app{app}"), json!([])).draft());
    }
    instance
}

fn status_and_upgrade(mut instance: Instance) -> (usize, u64) {
    instance.admin::<Status>("status", ()).unwrap();
    let nothing = candid::encode_args(()).unwrap();
    let call = instance.pic.submit_call(instance.kernel, instance.owner, "status", nothing);
    let status = instance.rounds_for(&call.unwrap());

    let terminal = Terminal::at(&mut instance);
    json_of(&mut terminal.neutron("upgrade"));
    let rows = instance.rows();
    let row = |action: &str| rows.iter().find(|row| row.subject.action == action).unwrap();
    let (begin, end) = (row("maintenance.begin"), row("maintenance.end"));
    let closed_ms = end.at_ms + end.duration_ms.unwrap() - begin.at_ms;
    (status, closed_ms.div_ceil(1000))
}

impl fmt::Display for Rounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mcp_call, status, closed_for_upgrade: closed } = self;
        write!(
            f,
            "An MCP call: {mcp_call}. With {APPS:?} apps, `status`: {status:?}, and an upgrade: {closed:?}"
        )
    }
}
