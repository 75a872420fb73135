//! The instruction counts in `tests/instructions.json`, and what an idle instance burns.
//!
//! Both use a clock that only moves when told to, so they do not depend on the machine.

use std::{
    collections::BTreeMap,
    fmt, fs,
    time::{Duration, SystemTime},
};

use candid::Principal;
use neutron_protocol::{admin::Status, identity::Scope};
use neutron_tests::{draft::Draft, instance::Instance, mcp::rpc, project_path};
use serde::Serialize;
use serde_json::json;

use crate::revenue::leads;

const FILE: &str = "tests/instructions.json";
const ALLOWED_RISE: f64 = 1.1;
const MOMENT: Duration = Duration::from_secs(1_800_000_000);
const HOUR: Duration = Duration::from_secs(3600);
const IDLE_DAYS: u32 = 3;

/// In all canisters together.
#[derive(Serialize)]
pub struct Counts(BTreeMap<&'static str, u64>);

fn start() -> (Instance, Vec<Principal>) {
    let instance = Instance::start_at(None, None, SystemTime::UNIX_EPOCH + MOMENT);
    [Draft::agent(), Draft::revenue(), Draft::work()]
        .iter()
        .for_each(|app| _ = instance.install(app));
    instance.pass(HOUR / 60);
    let Status { funding, .. } = instance.admin("status", ()).unwrap();
    (instance, funding.iter().map(|line| line.canister).collect())
}

pub fn measure() -> Counts {
    let ((instance, canisters), mut counts) = (start(), BTreeMap::new());
    let bearer = instance.token("agent", &[Scope::Read, Scope::Write, Scope::Scripts]);
    let spent = || canisters.iter().map(|id| instance.meter(*id).instructions).sum::<u64>();
    let mut count = |name, times: u64, work: &dyn Fn()| {
        let before = spent();
        (0..times).for_each(|_| work());
        counts.insert(name, (spent() - before) / times);
    };
    let mcp = |tool, arguments| {
        let result = instance.mcp_call(&bearer, tool, arguments);
        assert!(result["isError"] != true, "{result}");
    };

    count("notes_create", 10, &|| mcp("notes_create", json!({"title": "Groceries"})));
    count("notes_get", 10, &|| mcp("notes_get", json!({"id": 1})));
    count("run", 10, &|| mcp("run", json!({"script": "return 1"})));
    count("tools_list", 3, &|| {
        let listing = instance.submit_mcp(&bearer, &rpc("tools/list", json!({}))).unwrap();
        assert_eq!(instance.finish_mcp(listing).0, 200);
    });
    mcp("crm.campaigns.create", json!({"name": "big"}));
    count("people_import_1000", 1, &|| {
        for dry_run in [true, false] {
            mcp(
                "people_import",
                json!({"campaign": "big", "csv": leads(0..1000), "dry_run": dry_run}),
            );
        }
    });
    count("people_list", 10, &|| mcp("crm.people.list", json!({"campaign": "big"})));
    count("campaign_status", 10, &|| mcp("campaign_status", json!({"campaign": "big"})));
    count("app_upgrade", 1, &|| _ = instance.install(&Draft::notes().version(201)));
    count("kernel_upgrade", 1, &|| instance.upgrade(instance.kernel, "kernel"));
    Counts(counts)
}

impl Counts {
    pub fn record(&self) {
        fs::write(project_path(FILE), format!("{:#}\n", json!(self))).unwrap();
    }

    pub fn check(&self) {
        let committed: BTreeMap<String, u64> =
            serde_json::from_slice(&fs::read(project_path(FILE)).unwrap()).unwrap();
        let allowed = |name: &str| committed.get(name).map_or(0.0, |it| *it as f64 * ALLOWED_RISE);
        let risen =
            Vec::from_iter(self.0.iter().filter(|(name, now)| **now as f64 >= allowed(name)));
        assert!(
            risen.is_empty(),
            "{risen:?} rose by 10% over {FILE}: mend that, or ./x record counts"
        );
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, count)| write!(f, "\n  {name:<22}{count:>14}"))
    }
}

#[derive(Serialize)]
pub struct Idle {
    cycles_in_30_days: u128,
    /// The part of that which is rent.
    rent_in_30_days: u128,
}

pub fn idle() -> Idle {
    let (instance, canisters) = start();
    let balance = || canisters.iter().map(|id| instance.pic.cycle_balance(*id)).sum::<u128>();
    let before = balance();
    (0..24 * IDLE_DAYS).for_each(|_| instance.pass(HOUR));
    let cycles_in_30_days = (before - balance()) * 30 / u128::from(IDLE_DAYS);
    let daily_rent = |id: &Principal| {
        let status = instance.pic.canister_status(*id, Some(instance.pic.get_controllers(*id)[0]));
        u128::try_from(status.unwrap().idle_cycles_burned_per_day.0).unwrap()
    };
    Idle { cycles_in_30_days, rent_in_30_days: 30 * canisters.iter().map(daily_rent).sum::<u128>() }
}

impl fmt::Display for Idle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [all, rent] = [self.cycles_in_30_days, self.rent_in_30_days].map(|it| it as f64 / 1e9);
        write!(f, "30 idle days: {all:.0} B cycles, of which {rent:.0} B are rent")
    }
}
