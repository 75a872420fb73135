//! The Revenue Engine's DNS lookups, through the kernel's jobs and outcalls.

use std::{collections::BTreeMap, sync::LazyLock, time::Duration};

use neutron_protocol::broker::{Kind, ResourceName};
use neutron_tests::{
    draft::Draft,
    instance::{Instance, Template},
    outcalls::{Answer, Outcall, header, reply, unreachable},
};
use pocket_ic::common::rest::MockCanisterHttpResponse;
use serde_json::{Value, json};
use url::Url;

use crate::{HOUR, lua};

const DEMO: &str = include_str!("../../../crates/cli/src/demo/revenue.lua");
const TIMER: Duration = Duration::from_secs(11);
const MINUTE: Duration = Duration::from_secs(61);

fn start() -> Instance {
    static TEMPLATE: LazyLock<Template> =
        LazyLock::new(|| Template::new(|instance| _ = instance.install(&Draft::revenue())));
    TEMPLATE.start()
}

/// Imports them into the campaign `c`, and checks them all.
fn check(instance: &Instance, addresses: &[impl AsRef<str>]) {
    let rows: Vec<&str> = addresses.iter().map(AsRef::as_ref).collect();
    let mut file = json!({"campaign": "c", "csv": format!("Email\n{}", rows.join("\n"))});
    instance.run("crm.campaigns.create", json!({"name": "c"}));
    instance.run("people_import", file.clone());
    file["dry_run"] = false.into();
    instance.run("people_import", file);
    let pass = "c.crm.people:verify({campaign = 'c'})";
    for some in rows.chunks(200) {
        let passes = some.len().div_ceil(10);
        lua(
            instance,
            instance.owner,
            &format!("for _ = 1, {passes} do lib.must({pass}) end return 1"),
        );
    }
}

/// The verdicts, and the domains that have no answer.
fn standing(instance: &Instance) -> [Value; 2] {
    let mut pass = instance.run("campaign_verify_press", json!({"campaign": "c"}));
    [pass["after"].take(), pass["lookups"].take()]
}

/// As in `MX a.test`.
fn question(outcall: &Outcall) -> String {
    assert!(outcall.url.starts_with("https://cloudflare-dns.com/dns-query?"), "{}", outcall.url);
    assert_eq!(header(outcall, "accept"), Some("application/dns-json"));
    let url = Url::parse(&outcall.url).unwrap();
    let query: BTreeMap<_, _> = url.query_pairs().collect();
    format!("{} {}", query["type"], query["name"])
}

/// Moves the clock, and answers the questions that then come. Gives them in order.
fn asked(instance: &Instance, after: Duration, resolver: impl Fn(&str) -> Answer) -> Vec<String> {
    let mut questions = Vec::new();
    instance.pic.advance_time(after);
    instance.serve_outcalls(|outcall| {
        questions.push(question(outcall));
        resolver(&question(outcall))
    });
    questions
}

fn records(kind: u16, ttl: usize, data: &[&str]) -> Answer {
    let record = |data| json!({"name": "a.test", "type": kind, "TTL": ttl, "data": data});
    let records: Vec<Value> = data.iter().map(record).collect();
    reply(200, json!({"Status": 0, "TC": false, "Answer": records}).to_string())
}

fn status(code: u16) -> Answer {
    reply(200, json!({"Status": code, "TC": false}).to_string())
}

fn has_mx(_: &str) -> Answer {
    records(15, 300, &["10 mx.a.test."])
}

#[test]
fn a_thousand_addresses_at_fifty_domains_make_fifty_lookups() {
    let instance = start();
    let address = |number: usize| format!("p{number}@firm-{:02}.test", number % 50);
    check(&instance, &Vec::from_iter((0..1000).map(address)));
    let resolver = |question: &str| match question {
        "MX firm-07.test" => status(3),
        _ => has_mx(question),
    };
    let mut questions = asked(&instance, TIMER, resolver);
    questions.extend(asked(&instance, 13 * HOUR, resolver));
    questions.sort();
    assert_eq!(questions, Vec::from_iter((0..50).map(|it| format!("MX firm-{it:02}.test"))));
    assert_eq!(standing(&instance), [json!({"INVALID": 20, "PROBABLE": 980}), Value::Null]);

    let known = instance.run("people_resolve_email", json!({"email": "new@firm-07.test"}));
    assert_eq!([&known["verdict"], &known["dns"]], ["INVALID", "firm-07.test does not exist"]);
    assert!(asked(&instance, MINUTE, resolver).is_empty());
}

#[test]
fn only_an_answer_makes_an_address_invalid() {
    let instance = start();
    let hosts = ["a-html", "b-null", "c-offline", "d-implicit", "e-servfail", "f-cut", "søren"];
    check(&instance, &hosts.map(|host| format!("ann@{host}.test")));
    let questions = asked(&instance, TIMER, |question| match question {
        "MX a-html.test" => reply(200, "<html>Just a moment</html>"),
        "MX b-null.test" => records(15, 300, &["0 ."]),
        "MX c-offline.test" => unreachable(),
        "MX d-implicit.test" => status(0),
        "A d-implicit.test" => records(1, 300, &["192.0.2.1"]),
        "MX e-servfail.test" => status(2),
        "MX f-cut.test" => reply(200, r#"{"Status":3,"TC":true}"#),
        "MX xn--sren-gra.test" => has_mx(question),
        other => panic!("{other} was not expected"),
    });
    assert_eq!(questions.len(), 8);
    let [verdicts, lookups] = standing(&instance);
    assert_eq!(verdicts, json!({"INVALID": 1, "PROBABLE": 6}));
    assert_eq!([&lookups["waiting"], &lookups["failed"]], [4, 4]);
    let too_many = json!({"campaign": "c", "passes": 11});
    let refusal = instance.call(instance.owner, "campaign_verify_press", too_many);
    assert_eq!(refusal, Err(neutron_protocol::Code::InvalidArguments));

    // The failures are tried again unasked.
    assert_eq!(asked(&instance, MINUTE, |_| status(3)).len(), 4);
    assert_eq!(standing(&instance), [json!({"INVALID": 5, "PROBABLE": 2}), Value::Null]);
}

#[test]
fn a_question_outlasts_the_owners_switch_and_upgrades() {
    let instance = start();
    let endpoint = ResourceName {
        app: "revenue".parse().unwrap(),
        kind: Kind::HttpsOutcalls,
        id: "dns".into(),
    };
    let switch = |is_on: bool| instance.admin::<()>("resource_switch", (&endpoint, is_on)).unwrap();
    switch(false);
    check(&instance, &["ann@a.test", "bob@b.test"]);
    assert!(asked(&instance, TIMER, has_mx).is_empty());
    let [verdicts, lookups] = standing(&instance);
    assert_eq!(verdicts, json!({"PROBABLE": 2}));
    assert!(lookups["problems"][0].as_str().unwrap().contains("switched"), "{lookups}");

    switch(true);
    instance.install(&Draft::revenue().version(999));
    assert!(asked(&instance, Duration::ZERO, has_mx).is_empty());
    // The kernel loses its timers with this, just as the job has fallen due.
    instance.upgrade(instance.kernel, "kernel");
    let questions = [TIMER; 2].map(|time| asked(&instance, time, |_| status(3))).concat();
    assert_eq!(questions, ["MX a.test", "MX b.test"]);
    assert_eq!(standing(&instance), [json!({"INVALID": 2}), Value::Null]);
}

#[test]
fn a_recheck_reads_records_that_each_node_sees_differently() {
    let instance = start();
    instance.run("crm.domains.add", json!({"domain": "a.test"}));
    instance.run("crm.domains.recheck", json!({"domain": "a.test"}));
    instance.pic.advance_time(TIMER);
    let first = instance.next_outcall();
    assert_eq!(question(&first), "TXT send.a.test");
    let seen_by = |node: usize| {
        let mut texts = [r#""v=spf1 include:amaz" "onses.com ~all""#, r#""other""#, r#""more""#];
        texts.rotate_left(node % 3);
        records(16, 300 - node, &texts)
    };
    instance.pic.mock_canister_http_response(MockCanisterHttpResponse {
        subnet_id: first.subnet_id,
        request_id: first.request_id,
        response: seen_by(0),
        additional_responses: (1..13).map(seen_by).collect(),
    });
    let rest = asked(&instance, Duration::ZERO, |question| match question {
        "TXT _dmarc.a.test" => {
            records(16, 1, &[r#""v=DMARC1; p=none""#, r#""v=DMARC1; p=reject""#])
        }
        _ => reply(502, "<html>Bad gateway</html>"),
    });
    assert_eq!(rest, ["TXT resend._domainkey.a.test", "TXT _dmarc.a.test"]);

    let found = instance.run("crm.domains.list", json!({}))["domains"][0]["dns"]["last"].take();
    assert_eq!(
        ["spf", "dkim", "dmarc"].map(|it| &found[it]["status"]),
        ["ok", "unknown", "invalid"]
    );
    assert_eq!(found["spf"]["record"], "v=spf1 include:amazonses.com ~all");
    let health = instance.run("fleet_health", json!({})).to_string();
    assert!(health.contains("The DMARC record at _dmarc.a.test is invalid"), "{health}");
}

#[test]
fn the_demo_makes_no_outcall_then_or_later() {
    let instance = start();
    instance.script(instance.owner, DEMO).unwrap();
    instance.run("campaign_verify_press", json!({"campaign": "demo"}));
    for time in [Duration::ZERO, TIMER, MINUTE, 7 * HOUR, TIMER, 8 * 24 * HOUR, TIMER] {
        instance.pic.advance_time(time);
        instance.serve_outcalls(|outcall| panic!("the demo asked for {}", outcall.url));
    }
    // It is not that this instance could make none.
    instance.run("people_resolve_email", json!({"email": "ann@a.test"}));
    assert_eq!(asked(&instance, TIMER, has_mx), ["MX a.test"]);
}
