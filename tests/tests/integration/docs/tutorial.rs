//! The authors' docs, in an empty folder. They are one test, so that the SDK is compiled once.

use std::{fs, sync::mpsc};

use neutron_protocol::identity::Bearer;
use neutron_tests::{
    cli::{json_of, stdout_of},
    mcp::{Gateway, rpc, send},
    outcalls, project_path,
};
use serde_json::{Value, json};

use super::reader::{Reader, blocks, page};

#[test]
fn an_author_goes_from_new_to_a_published_app_and_on_to_invoices() {
    let home = tempfile::tempdir().unwrap();
    let (sender, mails) = mpsc::channel();
    let postmark = outcalls::serve(move |head, body| {
        sender.send((head.to_vec(), serde_json::from_slice::<Value>(body).unwrap())).unwrap();
        "{}".into()
    });
    let mut reader = Reader::new(
        home.path(),
        format!("--map-host=api.postmarkapp.com=http://127.0.0.1:{postmark}"),
    );
    let tutorial = page("guide/first-app.md");
    let (shopping, invoices) = tutorial.split_once("## A second app").unwrap();
    reader.follow(shopping);
    check_shopping(&mut reader);

    let (start, rest) = invoices.split_once("###").unwrap();
    reader.follow(start);
    // This copy of the SDK is the first app's again, and Cargo goes by the files' times.
    reader.run("find neutron-sdk -exec touch --reference ../shopping/Cargo.toml {} +");
    lend_npm_packages(&reader);
    check_react_template(&reader);
    reader.follow(rest);
    let [(head, mail)] = &Vec::from_iter(mails.try_iter())[..] else { panic!("one mail leaves") };
    assert!(
        head[0].starts_with("POST /email ")
            && head.contains(&"x-postmark-server-token: POSTMARK_API_TEST".into())
    );
    assert_eq!(mail["TextBody"], "Please pay 1200.00 euros.");
    check_invoices(&reader);
    check_examples(&reader);
}

fn use_in_a_browser(reader: &Reader, instance: &str, tile: &str) {
    let link = json_of(reader.tool("neutron").args(["pair", "--dir", instance]))["link"].take();
    let script = project_path("tests/browser/new-tile.ts");
    stdout_of(reader.tool("node").arg(script).args([link.as_str().unwrap(), tile]));
}

fn check_shopping(reader: &mut Reader) {
    let second = reader.record("../friend");
    let origin = format!("http://127.0.0.1:{}", second["port"]);
    let gateway = Gateway::new(&origin, second["proxy"].as_str().unwrap());
    let bearer =
        Bearer::presented(&fs::read_to_string(reader.folder.join("../friend/token")).unwrap());
    let listed = send(gateway.post_mcp(&bearer).json(&rpc("tools/list", json!({})))).json;
    assert!(
        listed["result"]["tools"].as_array().unwrap().iter().any(|it| it["name"] == "shopping_add")
    );
    let added = gateway.call(&bearer, "shopping_add", json!({"text": "Over MCP"}));
    assert_eq!(added["structuredContent"], json!({"id": 2, "text": "Over MCP"}));

    use_in_a_browser(reader, "../friend", "Shopping");
    let listed = gateway.call(&bearer, "shopping_list", json!({}));
    let items = json!([{"id": 2, "text": "Over MCP"}, {"id": 3, "text": "In the tile"}]);
    assert_eq!(listed["structuredContent"]["items"], items);

    // The same source in another place packs to the same bytes.
    stdout_of(reader.tool("cp").args(["-R", ".", "../elsewhere"]));
    let packed = json_of(reader.tool("neutron").args(["pack", "../elsewhere"]));
    let running = json_of(reader.tool("neutron").args(["app", "list"]));
    let shopping = running.as_array().unwrap().iter().find(|app| app["id"] == "shopping").unwrap();
    assert_eq!(packed["sha256"], shopping["provenance"]["package_digest"]);

    // A save that does not compile leaves the app running.
    let failure = reader.edit("--- src/lib.rs\n-use serde::Serialize;\n+nonsense\n").unwrap();
    assert!(failure["error"].as_str().unwrap().contains("did not compile"));
    let list = json_of(reader.tool("neutron").args(["call", "shopping_list"]));
    assert_eq!(list["items"][0]["text"], "Milk");
}

/// Tests reach no registry, so `npm install` finds the project's own locked packages already in place.
fn lend_npm_packages(reader: &Reader) {
    let script = r#"
        cp -R "$1/node_modules" .
        rm node_modules/.package-lock.json node_modules/neutron-*
        for name in neutron-tools neutron-ui; do
            mkdir node_modules/$name
            tar -xf neutron-sdk/$name.tgz -C node_modules/$name --strip-components 1
        done
        cp -R "$1/frontend/ui/node_modules" node_modules/neutron-ui"#;
    stdout_of(reader.tool("bash").args(["-ec", script, "lend"]).arg(project_path("")));
}

fn check_react_template(reader: &Reader) {
    let saves = || neutron_author::files::saves(&reader.folder);
    let before = saves();
    reader.run("neutron pack");
    assert!(reader.run("cat web/assets/*.js").contains("invoices_remove"));
    assert_eq!(saves(), before, "a watcher would take the build for a save");
}

fn check_invoices(reader: &Reader) {
    reader.run("rustfmt --check --edition 2024 src/lib.rs");
    let lines = fs::read_to_string(reader.folder.join("src/lib.rs")).unwrap().lines().count();
    assert!(lines < 120, "the app has {lines} lines");

    use_in_a_browser(reader, "../shopping/.neutron", "Invoices");
    let find = |words: &str| {
        let arguments = json!({"words": words}).to_string();
        let found = json_of(reader.tool("neutron").args(["call", "invoices_find", &arguments]));
        let items = found["items"].as_array().unwrap().iter();
        Value::from_iter(items.map(|it| json!([it["title"], it["cents"], it["is_late"]])))
    };
    assert_eq!(find("WEB"), json!([["New website", 120_000, true]]));
    assert_eq!(find("logo"), json!([["Logo, in colour", 1999, false], ["Logo", 30_000, false]]));

    reader.run("sed -i s/it.cents/it.euros/ ui/main.tsx");
    assert!(reader.run("! neutron pack 2>&1").contains("Property 'euros' does not exist"));
    reader.run(r#"sed -i '/"backend"/d' neutron.json"#);
    assert!(reader.run("! neutron pack 2>&1").contains("its jobs would never run"));
}

/// In the reference pages, a block of Rust that begins with `use` is a new example, and others go on from it.
fn check_examples(reader: &Reader) {
    let (pages, mut examples) =
        (page("reference/store.md") + &page("reference/sdk.md"), Vec::<String>::new());
    for block in blocks(&pages) {
        match block {
            ("rust", code) if code.starts_with("use ") => examples.push(code.into()),
            ("rust", code) => *examples.last_mut().unwrap() += code,
            ("json", members) => {
                let required = r#"{"format": 3, "id": "some", "name": "Some", "version": 100,"#;
                let manifest = members.replacen('{', required, 1);
                fs::write(reader.folder.join("neutron.json"), manifest).unwrap();
                reader.run("neutron manifest check");
            }
            (other, _) => assert_eq!(other, "rust ignore"),
        }
    }
    let modules = examples.iter().enumerate().map(|(n, code)| format!("mod m{n} {{\n{code}}}\n"));
    fs::write(reader.folder.join("src/lib.rs"), String::from_iter(modules)).unwrap();
    let passed = format!("ok. {} passed", pages.matches("#[test]").count());
    assert!(reader.run("cargo test").contains(&passed));
}
