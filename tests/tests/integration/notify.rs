//! Notifications through the real canister, and through the CLI.

use std::{
    fs::{self, File},
    io::Read,
};

use flate2::read::GzDecoder;
use neutron_protocol::{
    Digest,
    connection::Secret,
    notify::{NewTarget, TargetInfo},
};
use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    instance::Instance,
    outcalls::{header, rejected, reply},
};
use pocket_ic::common::rest::CanisterHttpReplication;
use serde_json::{Value, json};

use crate::{HOUR, READ_WRITE, SECOND};

const TOPIC: &str = "k3pt-0ut-0f-s1ght";

#[test]
fn one_node_tells_ntfy_of_a_request_across_an_upgrade_and_nothing_repeats_the_url() {
    let (instance, _) = Instance::with_probe();
    let url = format!("https://ntfy.sh/{TOPIC}");
    let new = NewTarget { url: Secret::new(&url), service: None };
    instance.admin::<TargetInfo>("notify_add", (&new,)).unwrap();
    let ask = json!({"tool": "send", "arguments": {}, "note": "To Ada"});
    let asked = instance.mcp_call(&instance.token("agent", READ_WRITE), "approval_request", ask);
    instance.upgrade(instance.kernel, "kernel");
    instance.pass(60 * SECOND);

    let message = instance.next_outcall();
    assert_eq!(
        (&message.url, &message.replication, &message.body[..]),
        (&url, &CanisterHttpReplication::NonReplicated, &b"From token agent."[..])
    );
    assert_eq!(header(&message, "x-click"), asked["structuredContent"]["link"].as_str());
    instance.answer(&message, rejected(1, &format!("Timeout at {url}")));
    instance.pass(2 * HOUR);
    assert!(instance.pic.get_canister_http().is_empty());

    let targets: Vec<TargetInfo> = instance.query(instance.owner, "notify_list", ()).unwrap();
    let shown = json!([targets, instance.rows()]).to_string();
    assert!(shown.contains("No answer") && shown.contains("notify.add"), "{shown}");
    let hash = Digest::of(candid::encode_one(&new).unwrap()).to_string();
    assert!(!shown.contains(TOPIC) && !shown.contains(&hash), "{shown}");
}

#[test]
fn one_look_serves_several_targets_at_once_and_each_has_its_own_outcome() {
    let (instance, _) = Instance::with_probe();
    let statuses = [200, 404, 500, 204];
    for status in statuses {
        let new = NewTarget { url: Secret::new(format!("a.example/{status}")), service: None };
        instance.admin::<TargetInfo>("notify_add", (new,)).unwrap();
    }
    let ask = json!({"tool": "send", "arguments": {}});
    instance.mcp_call(&instance.token("agent", READ_WRITE), "approval_request", ask);
    instance.pass(60 * SECOND);
    assert_eq!(instance.pic.get_canister_http().len(), statuses.len());
    instance.serve_outcalls(|it| reply(it.url.rsplit('/').next().unwrap().parse().unwrap(), ""));
    let targets: Vec<TargetInfo> = instance.query(instance.owner, "notify_list", ()).unwrap();
    let arrived = targets.into_iter().map(|it| it.last_delivery.unwrap().failure.is_none());
    assert_eq!(Vec::from_iter(arrived), [true, false, false, true]);
}

#[test]
fn a_target_is_in_no_backup_and_outlives_a_restore() {
    let home = tempfile::tempdir().unwrap();
    // It is offline, so no message leaves this machine.
    let dev = Dev::start(home.path());
    let run = |line: &str| neutron(home.path(), &Vec::from_iter(line.split(' ')));
    assert!(error_of(&mut run("notify test")).to_string().contains("notify add"));
    assert_eq!(error_of(&mut run("notify add http://a.example/"))["code"], "invalid_url");
    json_of(&mut run(&format!("notify add https://a.example/{TOPIC}")));
    json_of(&mut run("backup monday"));
    let mut image = Vec::new();
    let part = home.path().join(format!("monday/{}.stable.gz", dev.field("kernel")));
    GzDecoder::new(File::open(part).unwrap()).read_to_end(&mut image).unwrap();
    let image = String::from_utf8_lossy(&image);
    assert!(image.contains("notify.add") && !image.contains(TOPIC));

    json_of(&mut run("notify remove 1"));
    let file = home.path().join("url.txt");
    fs::write(&file, format!("\u{FEFF}https://b.example/{TOPIC}\r\n")).unwrap();
    json_of(run("notify add --service ntfy").stdin(File::open(file).unwrap()));
    json_of(&mut run("restore monday --yes"));
    assert_eq!(json_of(&mut run("notify add https://c.example/in"))["id"], 3);

    let tried = error_of(&mut run("notify test"));
    let outline = |it: &Value| {
        json!([it["id"], it["service"], it["address"], it["last_delivery"]["failure"].is_string()])
    };
    assert_eq!(
        Value::from_iter(tried.as_array().unwrap().iter().map(outline)),
        json!([[2, "ntfy", "b.example/…", true], [3, "hook", "c.example/…", true]])
    );
    let listed = stdout_of(&mut run("notify list"));
    assert!(listed.contains("No answer") && !listed.contains(TOPIC), "{listed}");
}
