//! `neutron deploy` and `neutron doctor`, and an instance's life after them.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use ic_agent::{Identity, identity::BasicIdentity};
use ic_ed25519::{PrivateKey, PrivateKeyFormat};
use neutron_protocol::identity::Bearer;
use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    instance::OWNER_KEY,
    mcp::{Gateway, rpc, send},
    outcalls,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::docs::reader::{blocks, page};

/// An empty replica in mainnet mode, and a directory with a key that has no cycles yet.
struct Deployer {
    folder: TempDir,
    dev: Dev,
}

impl Deployer {
    fn on(nodes: u32, options: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let key = PrivateKey::deserialize_raw_32(&OWNER_KEY);
        fs::write(folder.path().join("me.pem"), key.serialize_pkcs8_pem(PrivateKeyFormat::Pkcs8v2))
            .unwrap();
        let line =
            format!("dev --port 0 --empty --like-mainnet {nodes} --round-ms {}", super::round_ms());
        let dev =
            Dev::spawn(neutron(folder.path(), &Vec::from_iter(line.split(' '))).args(options));
        Self { folder, dev }
    }

    fn neutron(&self, line: &str) -> Command {
        let mut command = neutron(self.folder.path(), &Vec::from_iter(line.split(' ')));
        command.env("NEUTRON_NETWORK", self.dev.field("url")).env("NEUTRON_IDENTITY", "me.pem");
        command
    }

    fn run(&self, line: &str) -> Value {
        json_of(&mut self.neutron(line))
    }

    /// Buys exactly the cycles that `deploy` asks for, and gives what it said.
    fn pay(&self) -> String {
        let refusal =
            error_of(&mut self.neutron("deploy --yes"))["error"].as_str().unwrap().to_owned();
        self.run(refusal.split('`').nth(1).unwrap().strip_prefix("neutron ").unwrap());
        refusal
    }

    fn kill_deploy_at(&self, words: &str) {
        let mut deploy = self.neutron("deploy --yes").stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(deploy.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(words)), "it never said {words}");
        deploy.kill().unwrap();
        deploy.wait().unwrap();
    }

    /// The names of the checks that fail, each with its remedy.
    fn doctor(&self) -> Vec<(String, String)> {
        let output = self.neutron("doctor --json").output().unwrap();
        let checks: Value = serde_json::from_slice(&output.stdout).unwrap();
        let failed = checks
            .as_array()
            .unwrap_or_else(|| panic!("{checks}"))
            .iter()
            .filter(|it| it["verdict"] == "failed");
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let failed = Vec::from_iter(failed.map(|it| (text(&it["name"]), text(&it["remedy"]))));
        assert_eq!(output.status.success(), failed.is_empty(), "{checks}");
        failed
    }

    /// A backup, an upgrade and a restore, between a note that stays and one that goes.
    fn lives_on(&self, proxy: &str) {
        let gateway = Gateway::new(self.dev.field("url"), proxy);
        let bearer = Bearer::presented(self.run("token mint agent")["token"].as_str().unwrap());
        gateway.call(&bearer, "notes_create", json!({"title": "Kept"}));
        self.run("backup tuesday");
        gateway.call(&bearer, "notes_create", json!({"title": "Lost"}));
        self.run("upgrade");
        self.run("restore tuesday --yes");
        let notes = self.run("call notes_search")["matches"].take();
        assert_eq!((notes.as_array().unwrap().len(), &notes[0]["title"]), (1, &json!("Kept")));
    }
}

#[test]
fn on_34_nodes_deploy_names_its_price_and_pays_once_however_it_is_cut_short() {
    let deployer = Deployer::on(34, &[]);
    let me = BasicIdentity::from_raw_key(&OWNER_KEY).sender().unwrap().to_text();
    let plan = deployer.pay();
    assert!(plan.contains("34 nodes, takes 26.15 T") && plan.contains(&me), "{plan}");
    let unconfirmed = error_of(&mut deployer.neutron("deploy"))["error"].to_string();
    assert!(unconfirmed.contains("add --yes") && unconfirmed.contains("26.15 T"), "{unconfirmed}");
    let file = deployer.folder.path().join("neutron.ids.json");
    assert!(!file.exists());

    // The account could not pay for anything twice.
    deployer.kill_deploy_at("Creating the kernel");
    deployer.kill_deploy_at("Installing the kernel");
    deployer.kill_deploy_at("Installing notes");
    let refusal = |line| error_of(&mut deployer.neutron(line))["error"].to_string();
    assert!(refusal("doctor").contains("run `neutron deploy` again"));
    let warning = deployer.neutron("status").output().unwrap().stderr;
    assert!(String::from_utf8(warning).unwrap().contains("is unfinished"));
    let ready = deployer.run("deploy --yes");
    assert!(ready["shell_url"].as_str().unwrap().contains("#pair="), "{ready}");
    assert_eq!(deployer.run("app list").as_array().unwrap().len(), 5);

    // It is found however the network is spelt, from a folder below, and in a file that an editor saved.
    fs::write(&file, [&b"\xef\xbb\xbf"[..], &fs::read(&file).unwrap()].concat()).unwrap();
    let below = deployer.folder.path().join("below");
    fs::create_dir(&below).unwrap();
    let spelt = deployer.dev.field("url").replace("127.0.0.1", "localhost") + "/";
    let mut again = deployer.neutron(&format!("deploy --network {spelt} --identity ../me.pem"));
    assert_eq!(json_of(again.current_dir(below))["kernel"], ready["kernel"]);
    let colleague = PrivateKey::generate().serialize_pkcs8_pem(PrivateKeyFormat::Pkcs8v2);
    fs::write(deployer.folder.path().join("colleague.pem"), colleague).unwrap();
    assert!(refusal("deploy --identity colleague.pem").contains(&format!("belongs to {me}")));
    let stranger = refusal("doctor --identity colleague.pem");
    assert!(
        stranger.contains("needs an owner") && stranger.contains("the principal "),
        "{stranger}"
    );
    fs::write(&file, "{").unwrap();
    assert!(refusal("status").contains("is damaged"));
    fs::remove_file(&file).unwrap();
    assert!(refusal("deploy --kernel ryjl3-tyaaa-aaaaa-aaaba-cai").contains("no such canister"));
    let found = deployer.run(&format!("deploy --kernel {}", ready["kernel"].as_str().unwrap()));
    assert_eq!(found["proxy"], ready["proxy"]);

    let failed = deployer.doctor();
    assert!(failed.len() == 1 && failed[0].1.contains("--offline"), "{failed:?}");
    deployer.lives_on(ready["proxy"].as_str().unwrap());
}

#[test]
fn on_13_nodes_the_doctor_finds_nothing_until_something_is_wrong() {
    let port = outcalls::serve(|_, _| json!({"Status": 0}).to_string());
    let resolver = format!("--map-host=cloudflare-dns.com=http://127.0.0.1:{port}");
    let deployer = Deployer::on(13, &[&resolver]);
    assert!(deployer.pay().contains("13 nodes, takes 10 T"));
    let guide = page("guide/deploy.md");
    let lines = blocks(&guide).flat_map(|(_, block)| block.lines());
    let commands = lines.filter_map(|line| line.strip_prefix("neutron "));
    let printed =
        Vec::from_iter(commands.map(|it| deployer.run(&it.replace("deploy", "deploy --yes"))));
    let ready = &printed[0];
    let [kernel, proxy] = ["kernel", "proxy"].map(|name| ready[name].as_str().unwrap());
    let funding = deployer.run("status")["funding"].take();
    assert!(funding[0]["days_left"].as_u64() > Some(120), "setting up counts as use: {funding}");
    deployer.run("setup --allow-origin https://app.example");
    assert_eq!(deployer.doctor(), []);
    assert_eq!(deployer.run("token list"), json!([]));

    // The gateway lets a page send this header, and not `Authorization`.
    let gateway = Gateway::new(deployer.dev.field("url"), proxy);
    let bearer = format!("Bearer {}", deployer.run("token mint page")["token"].as_str().unwrap());
    let ping = gateway.request("POST", "/mcp").header("origin", "https://app.example");
    let answer = send(ping.header("x-requested-with", &bearer).json(&rpc("ping", json!({}))));
    assert_eq!(answer.status, 200);
    let endless = gateway.request("GET", "/api/@results/0").header("authorization", &bearer);
    let waiting = send(endless);
    assert_eq!(
        (waiting.status, waiting.headers["location"].to_str().unwrap()),
        (202, "/api/@results/0")
    );
    assert!(answer.headers["vary"].to_str().unwrap().contains("authorization"));

    // Nothing leads these two to their canisters.
    let port = deployer.dev.field("url").rsplit(':').next().unwrap();
    let [shell, mcp] = ["shell", "mcp"].map(|name| format!("{name}.localhost:{port}"));
    let line = format!("setup --shell-domain http://{shell} --mcp-domain HTTP://{mcp}/");
    assert!(
        stdout_of(&mut deployer.neutron(&line)).contains(&format!("MCP URL  http://{mcp}/mcp"))
    );
    for (canister, domain) in [(kernel, &shell), (proxy, &mcp)] {
        let listed = Gateway::new(deployer.dev.field("url"), canister)
            .request("GET", "/.well-known/ic-domains");
        assert_eq!(listed.send().unwrap().text().unwrap(), *domain);
    }
    let failed = deployer.doctor();
    let names = Vec::from_iter(failed.iter().map(|it| &it.0));
    assert_eq!(names, ["The shell's domain", "The MCP URL's domain"]);
    let steps = stdout_of(&mut deployer.neutron("setup --mcp-domain MCP.example"));
    assert!(steps.contains(&format!("_canister-id.mcp.example  {proxy}")), "{steps}");
    assert_eq!(deployer.run("setup --shell-domain --mcp-domain")["mcp_url"], ready["mcp_url"]);
    deployer.lives_on(proxy);
}
