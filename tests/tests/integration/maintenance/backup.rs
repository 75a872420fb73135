use std::{fs, path::Path};

use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    mcp::{send, tool_call},
    project_path,
};
use serde_json::json;

use crate::person;

const READS: [&str; 9] = [
    r#"call campaign_status {"campaign":"demo"}"#,
    "call crm.people.list",
    r#"call crm.sends.list {"status":"sent"}"#,
    "call crm.inbox.list",
    "call crm.suppressions.list",
    "call crm.deals.list",
    r#"call work_status {"project":"demo"}"#,
    "call notes_search",
    "connection list",
];

fn in_folder(folder: &Path, line: &str) -> std::process::Command {
    neutron(folder, &Vec::from_iter(line.split(' ')))
}

#[test]
fn the_demo_comes_back_whole_and_nothing_that_had_authority_does() {
    crate::keep_clear_of_midnight();
    let home = tempfile::tempdir().unwrap();
    let dev = Dev::start_with(home.path(), &["--demo"]);
    let run = |line: &str| json_of(&mut in_folder(home.path(), line));
    let refusal = |line: &str| error_of(&mut in_folder(home.path(), line))["error"].to_string();
    run(r#"call notes_create {"title":"Before"}"#);
    run(&format!("owner add {}", person(1)));
    let letter = run(r#"call crm.sends.list {"status":"queued"}"#)["sends"][0]["id"].take();
    let ask = json!({"tool": "crm.sends.approve", "arguments": {"id": letter}});
    dev.gateway().call(&dev.bearer(), "approval_request", ask);
    assert_eq!(run("approvals show 1")["approval"]["state"], "pending");
    let letters = |status: &str| {
        run(&format!(r#"call crm.sends.list {{"status":"{status}"}}"#))["sends"]
            .as_array()
            .unwrap()
            .len()
    };
    let [queued, approved] = ["queued", "approved"].map(letters);
    let (before, work) = (READS.map(run), run("app list")[4].take());
    assert_eq!(run("backup monday")["canisters"].as_array().unwrap().len(), 7);
    assert!(refusal("backup monday").contains("in use"));

    run(r#"call notes_create {"title":"After"}"#);
    run(r#"call crm.people.consent {"id":10000028,"basis":"opt_in","evidence":"Later"}"#);
    run(&format!("owner remove {}", person(1)));
    run("app remove work --yes");
    let tally = project_path("dist/test-apps/tally.neutron");
    json_of(in_folder(home.path(), "app install --yes").arg(tally));
    let changed = run("call crm.people.list");
    assert_ne!(changed, before[1]);

    // Nothing is touched without a yes, or on the word of a damaged file.
    assert!(refusal("restore monday").contains("are deleted: tally"));
    let part = home.path().join(format!("monday/{}.stable.gz", dev.field("proxy")));
    let bytes = fs::read(&part).unwrap();
    fs::write(&part, &bytes[1..]).unwrap();
    assert!(refusal("restore monday --yes").contains("stable.gz is damaged"));
    fs::write(&part, bytes).unwrap();
    assert_eq!(run("call crm.people.list"), changed);

    let said = stdout_of(&mut in_folder(home.path(), "restore monday --yes"));
    assert!(said.contains("carried across for") && !said.contains("revenue could not"), "{said}");
    assert!(said.contains("neutron app switch revenue provider_calls send on"), "{said}");
    for (read, before) in READS.into_iter().zip(&before) {
        assert_eq!(run(read), *before, "{read}");
    }
    assert!(approved > 0);
    assert_eq!(["queued", "approved"].map(letters), [queued, approved]);
    let apps = run("app list");
    assert_eq!(apps.as_array().unwrap().len(), 5);
    assert!(apps[4]["id"] == "work" && apps[4]["canister"] != work["canister"]);

    assert_eq!(run("token list"), json!([]));
    let call = tool_call("notes_search", json!({}));
    assert_eq!(send(dev.gateway().post_mcp(&dev.bearer()).json(&call)).status, 401);
    assert_eq!(run("approvals show 1")["approval"]["state"], "void");
    assert_eq!(run("owner list").as_array().unwrap().len(), 1);
    assert_eq!(run("audit --verify")["verified"], true);
    assert!(run("audit").to_string().contains("instance.restore"));

    drop(dev);
    let dev = Dev::start(home.path());
    let found = dev.gateway().call(&dev.bearer(), "notes_search", json!({}));
    assert_eq!(found["structuredContent"], before[7]);
}
