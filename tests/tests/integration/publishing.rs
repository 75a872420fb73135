//! The commands for manifests, packages and repositories, off the tutorial's straight path.

use std::{fs, os::unix::fs::symlink, path::Path, process::Command};

use neutron_package::{Limits, Package};
use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    draft::Draft,
    noise,
};
use serde_json::{Value, json};

const MANIFEST: &str =
    "{\n  \"format\": 3,\n  \"id\": \"pages\",\n  \"name\": \"Pages\",\n  \"version\": 100\n}\n";

fn command(folder: &Path, line: &str) -> Command {
    neutron(folder, &line.split(' ').collect::<Vec<_>>())
}

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), content).unwrap();
}

fn ids(apps: &Value) -> Vec<&str> {
    apps.as_array().unwrap().iter().map(|app| app["id"].as_str().unwrap()).collect()
}

#[test]
fn a_manifest_check_gives_every_fault_with_its_place_and_a_fix() {
    let folder = tempfile::tempdir().unwrap();
    let check = |text: &str| {
        write(folder.path(), "neutron.json", text);
        command(folder.path(), "manifest check")
    };
    let clean = json_of(&mut check(MANIFEST));
    assert_eq!(clean["plan"]["app"], json!({"id": "pages", "version": 100}));
    assert_eq!(json_of(&mut check(&format!("\u{FEFF}{}", MANIFEST.replace('\n', "\r\n")))), clean);

    let faulty =
        MANIFEST.replace("\"pages\"", "\"Pages\"").replace("100", "100,\n  \"descripton\": \"x\"");
    let faults = error_of(&mut check(&faulty))["faults"].take();
    let places = faults.as_array().unwrap().iter().map(|fault| [&fault["line"], &fault["column"]]);
    assert_eq!(json!(places.collect::<Vec<_>>()), json!([[3, 9], [6, 3]]));
    assert!(faults[1]["fix"].as_str().unwrap().contains("description"));
    let shown = check(&faulty).output().unwrap().stderr;
    assert!(String::from_utf8(shown).unwrap().contains("neutron.json:6:3: "));
    assert_eq!(error_of(check(MANIFEST).arg("--package"))["code"], "invalid_manifest");
}

#[test]
fn checking_and_packing_refuse_what_an_install_would() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "web/index.html", "");
    let providers = |provider, scopes: &[&str]| json!({"connections": {"api": 1, "providers": [{"provider": provider, "scopes": scopes}]}});
    let slots = json!([{"id": "a", "algorithm": "ecdsa_secp256k1", "purpose": "Signs", "max_assertion_bytes": 64}]);
    for (capabilities, named) in [
        (providers("resend", &[]), None),
        (providers("acme", &[]), Some("no provider acme, only openrouter, resend")),
        (providers("resend", &["all"]), Some("no scope all")),
        (json!({"chain_key_signing": {"api": 1, "slots": slots}}), Some("needs chain_key_signing")),
    ] {
        let manifest = json!({
            "format": 3, "id": "pages", "name": "Pages", "version": 100,
            "tiles": [{"id": "main", "title": "With no icon"}],
            "background": {"path": "index.html"}, "capabilities": capabilities,
        });
        write(folder.path(), "neutron.json", manifest.to_string());
        for line in ["manifest check", "pack"] {
            let mut command = command(folder.path(), line);
            match named {
                Some(named) => {
                    let error = error_of(&mut command);
                    assert!(error["error"].as_str().unwrap().contains(named), "{error}");
                }
                None => assert!(json_of(&mut command)["fingerprint"].is_string()),
            }
        }
    }
}

#[test]
fn a_package_holds_the_web_folder_and_nothing_hidden_or_linked() {
    let folder = tempfile::tempdir().unwrap();
    let saved_on_windows = format!("\u{FEFF}{}", MANIFEST.replace('\n', "\r\n"));
    for (app, manifest, names) in
        [("one", MANIFEST, ["a/b", "a.txt"]), ("two", &saved_on_windows, ["a.txt", "a/b"])]
    {
        write(folder.path(), &format!("{app}/neutron.json"), manifest);
        names.iter().for_each(|name| write(folder.path(), &format!("{app}/web/{name}"), name));
    }
    write(folder.path(), "two/web/.env", "SECRET=1");
    write(folder.path(), "two/notes.txt", "private");
    let [one, two] =
        ["one", "two"].map(|app| json_of(&mut command(folder.path(), &format!("pack {app}"))));
    assert_eq!(
        (&one["file"], &one["sha256"]),
        (&json!("one/pages.v0.1.0.neutron"), &two["sha256"])
    );
    let archive = fs::read(folder.path().join("one/pages.v0.1.0.neutron")).unwrap();
    assert_eq!(Package::open(archive, Limits::REMOTE).unwrap().paths().count(), 3);

    symlink("../notes.txt", folder.path().join("two/web/link")).unwrap();
    assert_eq!(error_of(&mut command(folder.path(), "pack two"))["code"], "invalid_path");
    assert_eq!(
        error_of(&mut command(folder.path(), "pack one --module two/notes.txt"))["code"],
        "invalid_module"
    );
}

#[test]
fn an_owner_is_asked_first_and_can_confirm_by_fingerprint() {
    let folder = tempfile::tempdir().unwrap();
    let dev = Dev::start(folder.path());
    let run = |line: &str| command(folder.path(), line);
    let error = |line: &str| error_of(&mut run(line))["error"].as_str().unwrap().to_owned();
    write(folder.path(), "probe.neutron", Draft::probe().archive());

    let unasked = error("app install probe.neutron");
    assert!(
        unasked.contains("Needs approval, as “it sends”") && unasked.contains("--yes"),
        "{unasked}"
    );
    let review = json_of(&mut run("app install probe.neutron --review"));
    let other = json_of(&mut run("app list"))[0]["fingerprint"].take();
    let confirming =
        |it: &Value| format!("app install probe.neutron --fingerprint {}", it.as_str().unwrap());
    assert!(error(&confirming(&other)).contains("did not confirm"));
    assert_eq!(
        ids(&json_of(&mut run("app list"))),
        ["agent", "connectors", "notes", "revenue", "work"]
    );
    assert_eq!(ids(&json_of(&mut run(&confirming(&review[0]["fingerprint"])))), ["probe"]);

    assert_eq!(stdout_of(&mut run("app call probe bump")), "(1 : nat64)\n");
    let [short, full] =
        ["", " --full"].map(|it| stdout_of(&mut run(&format!("app plan revenue{it}"))));
    assert!(short.lines().count() < 40 && short.contains("address “unsubscribe”"), "{short}");
    assert!(full.contains("Offers crm.people.list") && !short.contains("Offers"), "{full}");
    assert!(stdout_of(&mut run("app call probe")).contains("app_probe__bump"));
    assert!(error("app remove notes").contains("--yes"));
    json_of(&mut run("app remove notes --yes"));

    let kernel = json_of(&mut run("status"))["funding"][0].take();
    let top_up = kernel["top_up"].as_str().unwrap().strip_prefix("neutron ").unwrap();
    json_of(&mut command(tempfile::tempdir().unwrap().path(), top_up));
    let rise = json_of(&mut run("status"))["funding"][0]["balance"].as_f64().unwrap()
        - kernel["balance"].as_f64().unwrap();
    assert!((1.9e12..=2e12).contains(&rise), "{rise}");

    drop(dev);
    let _dev = Dev::start(folder.path());
    assert_eq!(
        ids(&json_of(&mut run("app list"))),
        ["agent", "connectors", "probe", "revenue", "work"],
        "notes stays removed"
    );
}

#[test]
fn a_link_installs_the_picked_apps_with_their_dependencies_and_never_replaces_one() {
    let folder = tempfile::tempdir().unwrap();
    let _dev = Dev::start(folder.path());
    let run = |line: &str| command(folder.path(), line);
    json_of(&mut run("repo init --name Shelf"));
    let needs = json!({"sum": {"app": "tally", "min_version": 100, "functions": ["tally_add"]}});
    write(folder.path(), "pages", Draft::empty("pages").with("dependencies", needs).archive());
    write(
        folder.path(),
        "extra",
        Draft::empty("extra").file("web/big", noise(2_500_000)).archive(),
    );
    write(folder.path(), "tally", Draft::tally().archive());
    write(folder.path(), "notes", Draft::empty("notes").version(900).archive());
    let link = stdout_of(&mut run("repo publish pages extra tally notes --manifest all"));
    assert_eq!(stdout_of(&mut run("repo link all")), link);
    let install = |link: &str, flags: &str| run(&format!("app install {} {flags}", link.trim()));

    let (named, _) = link.split_once("digest=").unwrap();
    for (bad, code) in [
        (format!("{named}digest={}", "0".repeat(64)), "hash_mismatch"),
        (link.replace("manifest=all", "manifest=none"), "not_found"),
        (link.split('&').next().unwrap().to_owned(), "invalid_fragment"),
    ] {
        assert_eq!(error_of(&mut install(&bad, "--yes"))["code"], code);
    }
    assert_eq!(ids(&json_of(&mut install(&link, "--yes --only pages"))), ["pages", "tally"]);
    assert_eq!(ids(&json_of(&mut install(&link, "--yes"))), ["extra"]);
    assert_eq!(json_of(&mut install(&link, "--yes")), json!([]));

    json_of(&mut run("repo withdraw all"));
    assert_eq!(error_of(&mut install(&link, "--yes"))["code"], "not_found");
}

#[test]
fn an_upgrade_check_says_how_each_app_stands_with_its_source() {
    let folder = tempfile::tempdir().unwrap();
    let _dev = Dev::start(folder.path());
    let run = |line: &str| command(folder.path(), line);
    let source = json_of(&mut run("repo init"))["repository"].take();
    let act = |line: &str, draft: Draft| {
        write(folder.path(), "a.neutron", draft.with("update_source", source.clone()).archive());
        json_of(&mut run(&format!("{line} a.neutron")))
    };
    let pages = |version| Draft::empty("pages").version(version);
    let finding = || json_of(&mut run("app upgrade --check"))[0]["finding"].take();

    act("app install --yes", pages(200));
    assert_eq!(finding(), "not_published");
    act("repo publish", pages(100));
    assert_eq!(finding(), "behind");
    act("repo publish", pages(200).file("web/other", "bytes"));
    assert_eq!(error_of(&mut run("app upgrade --check"))[0]["finding"], "failed");
    act("repo publish", pages(300).file("web/big", noise(2_500_000)));
    assert_eq!(finding(), "update");

    let upgraded = json_of(&mut run("app upgrade --yes"));
    assert_eq!(
        [&upgraded[0]["version"], &upgraded[0]["provenance"]["source_canister"]],
        [&json!(300), &source]
    );
    assert_eq!(finding(), "up_to_date");
}
