//! The conformance suite's client scenarios, with the kernel and the app as the client.
//!
//! Its servers are at `http://localhost:PORT`, which the kernel refuses. So the test carries each
//! request there, and gives the servers public names in all that passes.

use std::{
    collections::BTreeSet,
    fs,
    io::{BufRead, BufReader, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    process::{Command, Stdio},
    thread,
};

use neutron_protocol::connection::{Client, Connection, Flow, FlowRequest, Secret};
use neutron_tests::{
    connectors::{APP, PROVIDER},
    draft::Draft,
    instance::{Instance, Reply},
    outcalls::{Answer, Outcall, unreachable},
    project_path,
};
use pocket_ic::common::rest::{CanisterHttpHeader, CanisterHttpReply};
use reqwest::{blocking, redirect::Policy};
use serde_json::{Value, json};
use url::Url;

const NAMES: [(&str, &str); 2] = [
    ("http://localhost:", "https://suite.example:"),
    ("http%3A%2F%2Flocalhost%3A", "https%3A%2F%2Fsuite.example%3A"),
];
const MOST_SIGN_INS: usize = 3;

fn public(text: &str) -> String {
    NAMES.iter().fold(text.into(), |text, (local, public)| text.replace(local, public))
}

fn local(text: &str) -> String {
    NAMES.iter().fold(text.into(), |text, (local, public)| text.replace(public, local))
}

struct Driver {
    instance: Instance,
    http: blocking::Client,
}

impl Driver {
    fn carry(&self, outcall: &Outcall) -> Answer {
        let url = Url::parse(&local(&outcall.url)).unwrap();
        if url.host_str() != Some("localhost") {
            return unreachable();
        }
        let request = self.http.request(format!("{:?}", outcall.http_method).parse().unwrap(), url);
        let request = outcall
            .headers
            .iter()
            .fold(request, |it, header| it.header(&header.name, &header.value));
        let response = request.body(local(str::from_utf8(&outcall.body).unwrap())).send().unwrap();
        let header =
            |(name, value): (&reqwest::header::HeaderName, &reqwest::header::HeaderValue)| {
                CanisterHttpHeader {
                    name: name.to_string(),
                    value: public(value.to_str().unwrap()),
                }
            };
        let (status, headers) =
            (response.status().as_u16(), response.headers().iter().map(header).collect());
        Answer::CanisterHttpReply(CanisterHttpReply {
            status,
            headers,
            body: public(&response.text().unwrap()).into(),
        })
    }

    fn sign_in(&self, context: &Value) -> Reply<Connection> {
        let (instance, server) = (&self.instance, |outcall: &Outcall| self.carry(outcall));
        let secret = context["client_secret"].as_str().map(Secret::new);
        let request = FlowRequest {
            app: APP.parse().unwrap(),
            provider: PROVIDER.into(),
            account: Some("suite".into()),
            callback_base: format!("https://{}.icp0.io/connections/callback.html", instance.kernel),
            client: context["client_id"].as_str().map(|id| Client { id: id.into(), secret }),
        };
        let flow: Flow = instance.admin_serving("connection_begin", (request,), server)?;
        let page = self.http.get(local(&flow.authorization_url)).send().unwrap();
        let back = Url::parse(&public(page.headers()["location"].to_str().unwrap())).unwrap();
        let given = |name| {
            back.query_pairs().find(|(it, _)| it == name).map(|(_, value)| value.to_string())
        };
        let answer = (given("state").unwrap(), given("code").unwrap(), given("iss"));
        instance.admin_serving("connection_complete", answer, server)
    }

    /// Does what an owner would: reviews the tools, calls each, and signs in whenever that is wanted.
    fn play(&self, url: &str, context: &Value) {
        let (instance, server) = (&self.instance, |outcall: &Outcall| self.carry(outcall));
        instance.add_server("suite", &public(url), None);
        for _ in 0..MOST_SIGN_INS {
            let shown = instance.accept_tools("suite", server);
            for tool in shown["tools"].as_array().unwrap() {
                let name = tool["name"].as_str().unwrap();
                let mut given = context["toolCalls"].as_array().into_iter().flatten();
                let given = given
                    .find(|it| it["name"] == name["suite_".len()..])
                    .map(|it| it["arguments"].clone());
                let arguments = given.unwrap_or_else(|| example(&tool["schema"]));
                let _ = instance.call_serving(instance.owner, name, arguments, None, server);
            }
            let state = instance.run("connectors.list", json!({}))["servers"][0]["state"].take();
            if state != "needs_owner"
                || self.sign_in(context).inspect_err(|no| println!("{no}")).is_err()
            {
                break;
            }
        }
        instance.run("connectors.remove", json!({"server": "suite"}));
    }
}

fn example(schema: &Value) -> Value {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let value = |own: &Value| if own["type"] == "string" { json!("text") } else { json!(1) };
    Value::from_iter(properties.map(|(name, own)| (name.clone(), value(own))))
}

/// The scenarios that `docs/reference/connectors.md` gives a reason for. A name may end in `*`.
fn excused() -> Vec<String> {
    let page = fs::read_to_string(project_path("docs/reference/connectors.md")).unwrap();
    let rows =
        page.split_once("| Scenario |").unwrap().1.lines().filter_map(|row| row.split('|').nth(1));
    rows.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(Into::into).collect()
}

#[test]
fn every_client_scenario_passes_but_those_that_the_docs_excuse() {
    let instance = Instance::start();
    instance.install(&Draft::connectors());
    let http =
        blocking::Client::builder().no_proxy().redirect(Policy::none()).pool_max_idle_per_host(0);
    let driver = Driver { instance, http: http.build().unwrap() };
    let (listener, results) =
        (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), tempfile::tempdir().unwrap());
    let address = listener.local_addr().unwrap();
    let mut suite = Command::new(project_path("node_modules/.bin/conformance"));
    suite.args(["client", "--suite=all", "--timeout=3000000", "--output-dir"]).arg(results.path());
    suite.args(["--command", &format!("./hand-over.sh {}", address.port())]);
    suite.current_dir(project_path("tests/clients")).stdout(Stdio::null()).stderr(Stdio::null());
    // An empty connection says that the suite has ended.
    thread::spawn(move || (suite.status(), TcpStream::connect(address)));

    let excused = excused();
    let covers = |excuse: &str, name: &str| {
        excuse.strip_suffix('*').map_or(excuse == name, |start| name.starts_with(start))
    };
    let (mut played, mut all) = (BTreeSet::new(), Vec::new());
    for mut stream in listener.incoming().map(Result::unwrap) {
        let Some(line) = BufReader::new(&stream).lines().next().map(Result::unwrap) else { break };
        let [name, url, context] = Vec::from_iter(line.splitn(3, ' '))[..] else {
            panic!("{line}")
        };
        if !excused.iter().any(|excuse| covers(excuse, name)) {
            println!("{name}");
            // An owner can give a client document's URL as the client's id.
            let document =
                json!({"client_id": "https://conformance-test.local/client-metadata.json"});
            driver.play(
                url,
                &if name == "auth/basic-cimd" { document } else { context.parse().unwrap() },
            );
            played.insert(name.to_owned());
        }
        all.push(name.to_owned());
        stream.write_all(b"done\n").unwrap();
    }

    assert!(excused.iter().all(|excuse| all.iter().any(|name| covers(excuse, name))), "{all:?}");
    assert_eq!((played.len(), all.len()), (34, 48));
    let mut faults = Vec::new();
    for name in played {
        let (folder, start) = name.rsplit_once('/').unwrap_or(("", &name));
        let is_its = |it: &fs::DirEntry| {
            it.file_name().to_str().unwrap().starts_with(&format!("{start}-20"))
        };
        let mut runs = fs::read_dir(results.path().join(folder)).unwrap().flatten().filter(is_its);
        let run = runs.find(|it| it.file_name().len() < start.len() + 27).unwrap();
        let checks: Vec<Value> =
            serde_json::from_slice(&fs::read(run.path().join("checks.json")).unwrap()).unwrap();
        let failed =
            checks.iter().filter(|it| it["status"] == "FAILURE" || it["status"] == "WARNING");
        faults.extend(failed.map(|it| {
            format!("{name}: {} {} {}", it["id"], it["description"], it["errorMessage"])
        }));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
