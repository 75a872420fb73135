//! What takes rounds, and what the platform holds back.

use std::io::Read;

use flate2::read::GzDecoder;
use localnet::Mainnet;
use neutron_protocol::{
    admin::Status,
    maintenance::{Job, JobRequest},
};
use neutron_tests::{
    TRILLION,
    cli::{Terminal, json_of},
    draft::Draft,
    instance::Instance,
    mcp::tool_call,
    module,
    raw_app::RawApp,
};
use pocket_ic::common::rest::BlobCompression;
use serde_json::json;

use crate::{READ_WRITE, SECOND};

#[test]
fn a_call_takes_one_round_and_more_apps_take_no_more() {
    let instance = Instance::like_mainnet(Mainnet::default());
    instance.pic.add_cycles(instance.kernel, 10 * TRILLION);
    let bearer = instance.token("agent", READ_WRITE);
    let call = instance.submit_mcp(&bearer, &tool_call("notes_create", json!({"title": "Quick"})));
    assert_eq!(instance.rounds_for(&call.unwrap()), 1);

    let rounds = || {
        let job = candid::encode_one(JobRequest { job: Job::Upgrade, uploads: Vec::new() });
        let nothing = || candid::encode_args(()).unwrap();
        instance.admin::<Status>("status", ()).unwrap();
        [("status", nothing()), ("maintenance_begin", job.unwrap()), ("maintenance_end", nothing())]
            .map(|(method, argument)| {
                let call =
                    instance.pic.submit_call(instance.kernel, instance.owner, method, argument);
                instance.rounds_for(&call.unwrap())
            })
    };
    let with_one_app = rounds();
    for number in 0..8 {
        instance.install(&RawApp::new(&format!("app{number}"), json!([])).draft());
    }
    assert_eq!(rounds(), with_one_app);
    assert!(with_one_app[0] <= 4, "{with_one_app:?}");
}

#[test]
fn a_token_pays_what_its_subnet_asks() {
    let spent = |nodes| {
        let instance = Instance::like_mainnet(Mainnet { nodes, ..Mainnet::default() });
        let bearer = instance.token("agent", READ_WRITE);
        instance.mcp_call(&bearer, "notes_create", json!({"title": "Dear"}));
        let tokens: Vec<neutron_protocol::admin::TokenInfo> =
            instance.query(instance.owner, "token_list", ()).unwrap();
        tokens[0].spent_today as f64
    };
    let ratio = spent(34) / spent(13);
    assert!((ratio - 34.0 / 13.0).abs() < 0.05, "{ratio}");
}

#[test]
fn a_large_app_is_upgraded_and_restored_though_the_platform_holds_it_back() {
    let mut instance = Instance::like_mainnet(super::live(13));
    instance.pic.add_cycles(instance.kernel, 10 * TRILLION);
    let draft = RawApp::new("large", json!([])).draft();
    let large = instance.install(&draft).canister.unwrap();
    let mut data = vec![0; 160 << 20];
    data[100 << 20] = 7;
    instance.pic.set_stable_memory(large, data.clone(), BlobCompression::NoCompression);
    instance.install(&draft.version(200));
    instance.admin::<neutron_protocol::admin::AppInfo>("app_rollback", ("large",)).unwrap();
    instance.pass(SECOND);

    let terminal = Terminal::at(&mut instance);
    json_of(&mut terminal.neutron("backup kept"));
    instance.pic.set_stable_memory(large, Vec::new(), BlobCompression::NoCompression);
    json_of(&mut terminal.neutron("restore kept --yes"));
    assert!(instance.pic.get_stable_memory(large) == data);
}

#[test]
fn no_function_has_half_the_complexity_that_the_platform_allows() {
    let unpacked = |name| {
        let mut wasm = Vec::new();
        GzDecoder::new(&module(name)[..]).read_to_end(&mut wasm).map(|_| wasm).unwrap()
    };
    let of_app =
        |draft: Draft| draft.files.into_iter().find(|it| it.0.starts_with("wasm/")).unwrap().1;
    let core = ["kernel", "mcp", "runner", "repository"].map(|name| (name, unpacked(name)));
    let apps = [
        ("connectors", Draft::connectors()),
        ("notes", Draft::notes()),
        ("revenue", Draft::revenue()),
        ("work", Draft::work()),
    ];
    let apps = apps.map(|(name, draft)| (name, of_app(draft)));
    for (name, wasm) in core.into_iter().chain(apps) {
        let share = localnet::complexity(&wasm).unwrap();
        assert!(share < 0.5, "{name}: {share}");
    }
}
