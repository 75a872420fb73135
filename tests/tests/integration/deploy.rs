//! Deploying with the platform's own tools.

use std::{fs, os::unix::fs::symlink, path::Path, process::Command};

use neutron_protocol::identity::Bearer;
use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    mcp::Gateway,
    project_path,
};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The checkout by way of links, but with no `dist/`, so that a build has to produce its files.
fn unbuilt_checkout() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(project_path(".")).unwrap().map(Result::unwrap) {
        let name = entry.file_name();
        if !["dist", "icp.yaml", ".icp", ".dfx", ".neutron"].iter().any(|own| name == *own) {
            symlink(entry.path(), folder.path().join(name)).unwrap();
        }
    }
    folder
}

fn in_checkout(folder: &Path, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    command
}

#[test]
fn each_build_in_dfx_json_produces_its_files_and_icp_yaml_names_the_same() {
    let dfx: Value = serde_json::from_slice(&fs::read(project_path("dfx.json")).unwrap()).unwrap();
    let icp = fs::read_to_string(project_path("icp.yaml")).unwrap();
    let canisters = dfx["canisters"].as_object().unwrap();
    assert!(canisters.keys().eq(["kernel", "mcp"]));
    for (name, canister) in canisters {
        let folder = unbuilt_checkout();
        let [build, wasm, candid] =
            ["build", "wasm", "candid"].map(|key| canister[key].as_str().unwrap());
        stdout_of(in_checkout(folder.path(), "sh").args(["-c", build]));
        let module =
            Command::new("gzip").arg("-dc").arg(folder.path().join(wasm)).output().unwrap().stdout;
        let interface = fs::read_to_string(folder.path().join(candid)).unwrap();
        assert!(
            module.starts_with(b"\0asm") && String::from_utf8_lossy(&module).contains(&interface)
        );

        let entry = icp.split("- name: ").find(|entry| entry.starts_with(name)).unwrap();
        assert!([build, wasm, candid].iter().all(|named| entry.contains(named)), "{entry}");
    }
}

#[test]
fn icp_deploys_and_upgrades_and_the_docs_recover_from_a_lost_key() {
    let folder = unbuilt_checkout();
    let dev = Dev::spawn(&mut neutron(folder.path(), &["dev", "--port", "0", "--empty"]));
    let project = fs::read_to_string(project_path("icp.yaml")).unwrap();
    fs::write(
        folder.path().join("icp.yaml"),
        project.replace("http://127.0.0.1:8000", dev.field("url")),
    )
    .unwrap();

    let tools = project_path("node_modules/@icp-sdk/icp-cli-linux-x64/bin");
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
    let home = folder.path().join("icp-home");
    let isolate = |mut command: Command| {
        command.env("PATH", &path).env("ICP_HOME", &home).env("DO_NOT_TRACK", "1");
        command
    };
    let icp = |line: &str| {
        stdout_of(isolate(in_checkout(folder.path(), tools.join("icp"))).args(line.split(' ')))
    };
    icp("settings update-check disabled");
    icp("identity new deployer --storage plaintext");
    icp("deploy --identity deployer");

    let ids = fs::read(folder.path().join(".icp/data/mappings/local.ids.json")).unwrap();
    let ids: Value = serde_json::from_slice(&ids).unwrap();
    let [kernel, proxy] = ["kernel", "mcp"].map(|name| ids[name].as_str().unwrap());
    let location =
        ["--network", dev.field("url"), "--identity", "icp:deployer", "--kernel", kernel];
    let owner =
        |arguments: &[&str]| json_of(isolate(neutron(folder.path(), arguments)).args(location));
    let gateway = Gateway::new(dev.field("url"), proxy);
    owner(&["top-up", kernel, "6T"]);
    assert_eq!(owner(&["setup", "--proxy", proxy])["mcp_url"], gateway.url("/mcp"));
    let bearer = Bearer::presented(owner(&["token", "mint", "agent"])["token"].as_str().unwrap());
    let note =
        gateway.call(&bearer, "notes_create", json!({"title": "Deployed"}))["structuredContent"]
            .take();

    icp("deploy --identity deployer --mode upgrade");
    owner(&["setup", "--proxy", proxy]);
    assert_eq!(gateway.call(&bearer, "notes_get", json!({"id": 1}))["structuredContent"], note);
    let rows = owner(&["audit"]);
    assert_eq!(
        rows.as_array()
            .unwrap()
            .iter()
            .filter(|row| row["subject"]["action"] == "app.install")
            .count(),
        5
    );

    icp("identity new spare --storage plaintext");
    let [lost, spare] =
        ["deployer", "spare"].map(|name| icp(&format!("identity principal --identity {name}")));
    let doctor = isolate(neutron(folder.path(), &["doctor"])).args(location).output().unwrap();
    let advice = String::from_utf8(doctor.stdout).unwrap().replace("SPARE-PRINCIPAL", spare.trim());
    advice.lines().filter_map(|line| line.strip_prefix("    icp ")).for_each(|line| _ = icp(line));
    for canister in [kernel, proxy] {
        let settings = icp(&format!("canister settings show {canister} -n local --identity spare"));
        assert!(settings.contains(lost.trim()), "{advice}");
    }

    let docs = fs::read_to_string(project_path("docs/reference/recovery.md")).unwrap();
    let blocks = docs.split_once("## A lost key").unwrap().1.split("```sh\n").skip(1);
    let steps = blocks.flat_map(|block| block.split_once("```").unwrap().0.lines());
    for step in steps {
        let step =
            step.replace("LOST-PRINCIPAL", lost.trim()).replace("SPARE-PRINCIPAL", spare.trim());
        let step = step.replace("KERNEL-ID", kernel).replace("PROXY-ID", proxy);
        let step = step.replace("-n ic", "-n local").replace("--network ic", "--network URL");
        match step.replace("URL", dev.field("url")).split_once(' ').unwrap() {
            ("icp", line) => icp(line),
            (_, line) => {
                let mut command = neutron(folder.path(), &Vec::from_iter(line.split(' ')));
                command.args(["--kernel", kernel]);
                stdout_of(&mut isolate(command))
            }
        };
    }
    let signed = |name: &str, arguments: &[&str]| {
        let mut command = isolate(neutron(folder.path(), arguments));
        command.args(location.map(|word| word.replace("deployer", name)));
        command
    };
    assert_eq!(json_of(&mut signed("spare", &["owner", "list"])), json!([spare.trim()]));
    assert_eq!(json_of(&mut signed("spare", &["upgrade"]))["upgraded"], json!([]));
    assert_eq!(error_of(&mut signed("deployer", &["owner", "restore"]))["code"], "unauthenticated");
}
