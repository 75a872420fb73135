//! An app beside a double of one host, and what its work costs.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::Duration,
};

use candid::Principal;
use localnet::Meter;
use neutron_tests::cli::json_of;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Bench;

/// Longer than the app's timer, so that nothing is still to come.
const QUIET: Duration = Duration::from_secs(13);
const CHECKED_AT_ONCE: u64 = 10;

pub struct Outside {
    pub bench: Bench,
    app: Principal,
    requests: Arc<AtomicU64>,
}

/// Cycles for one item, in the proxy, the kernel and the app.
#[derive(Serialize)]
pub struct Cost {
    message_fees: u64,
    outcall_fees: u64,
    instructions: u64,
    app_instructions: u64,
    pub cycles_over_fees: f64,
}

impl Outside {
    /// The Revenue Engine, where `host` gives every request the same answer.
    pub fn open(host: &str, answer: &Value) -> Self {
        let answer = answer.to_string();
        Self::serving("revenue", host, move |_| answer.clone())
    }

    /// On an instance of its own.
    pub fn serving(
        id: &str,
        host: &str,
        answer: impl Fn(&[u8]) -> String + Send + 'static,
    ) -> Self {
        let requests = Arc::default();
        let bench = Bench::open_with(&[(host, serve(answer, Arc::clone(&requests)))]);
        let apps = json_of(&mut bench.neutron(&["app", "list"]));
        let app = apps.as_array().unwrap().iter().find(|app| app["id"] == id).unwrap();
        Self { app: app["canister"].as_str().unwrap().parse().unwrap(), bench, requests }
    }

    pub fn as_agent(&self, tool: &str, arguments: Value) -> Value {
        let mut result = self.bench.gateway.call(&self.bench.bearer, tool, arguments);
        assert!(result["structuredContent"].is_object(), "{result}");
        result["structuredContent"].take()
    }

    pub fn as_owner(&self, tool: &str, arguments: Value) -> Value {
        json_of(&mut self.bench.neutron(&["call", "--yes", tool, &arguments.to_string()]))
    }

    /// Makes the campaign `leads`.
    pub fn import(&self, people: u64, domains: u64) {
        let row = |number| format!("person.{number}@firm-{}.test,Ann,Ash,IE\n", number % domains);
        let rows: String = (0..people).map(row).collect();
        let csv = format!("Email,First Name,Last Name,Country\n{rows}");
        self.as_agent("crm.campaigns.create", json!({"name": "leads"}));
        for dry_run in [true, false] {
            let file = json!({"campaign": "leads", "csv": csv, "dry_run": dry_run});
            self.as_agent("people_import", file);
        }
    }

    /// Returns the last call's report.
    pub fn verify(&self, people: u64) -> Value {
        let pass = |_| self.as_agent("crm.people.verify", json!({"campaign": "leads"}));
        (0..people.div_ceil(CHECKED_AT_ONCE)).map(pass).fold(Value::Null, |_, report| report)
    }

    pub fn requests(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }

    /// Of `work`, and of all that follows until the double hears no more.
    pub fn cost(&self, items: u64, work: impl FnOnce()) -> Cost {
        let [proxy, kernel, _] = self.bench.canisters;
        let meters = || [proxy, kernel, self.app].map(|id| self.bench.meter(id));
        let before = meters();
        work();
        let mut requests = u64::MAX;
        while requests != self.requests() {
            requests = self.requests();
            thread::sleep(QUIET);
        }
        let after = meters();
        let each = |first: usize, reading: fn(&Meter) -> u128| {
            let sum = |meters: &[Meter]| meters[first..].iter().map(reading).sum::<u128>();
            (sum(&after) - sum(&before)) as u64 / items
        };
        let (message_fees, outcall_fees) =
            (each(0, |it| it.message_fees), each(0, |it| it.service_fees));
        let [instructions, app_instructions] =
            [0, 2].map(|first| each(first, |it| it.instructions.into()));
        let cycles_over_fees = 1.0 + instructions as f64 / (message_fees + outcall_fees) as f64;
        Cost { message_fees, outcall_fees, instructions, app_instructions, cycles_over_fees }
    }
}

/// Returns its port.
fn serve(answer: impl Fn(&[u8]) -> String + Send + 'static, requests: Arc<AtomicU64>) -> u16 {
    neutron_tests::outcalls::serve(move |_, body| {
        requests.fetch_add(1, Ordering::Relaxed);
        answer(body)
    })
}

impl Cost {
    pub fn cycles(&self) -> u64 {
        self.message_fees + self.outcall_fees + self.instructions
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [messages, outcalls, instructions, app] =
            [self.message_fees, self.outcall_fees, self.instructions, self.app_instructions]
                .map(|cycles| cycles as f64 / 1e6);
        writeln!(f, "  fees for each: {messages:.2} M for messages, {outcalls:.2} M for outcalls")?;
        writeln!(f, "  instructions: {instructions:.2} M, of which the app's are {app:.2} M")?;
        let (cycles, ratio) = (messages + outcalls + instructions, self.cycles_over_fees);
        write!(f, "  {cycles:.2} M cycles each, {ratio:.2} times the platform's fees")
    }
}
