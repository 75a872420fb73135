//! `https_outcalls`.

use neutron_protocol::{
    Code,
    broker::{Kind::HttpsOutcalls, Method, Outcall, OutcallReply},
};
use neutron_tests::{
    BILLION,
    instance::Reply,
    outcalls::{header, rejected, reply, unreachable},
};
use pocket_ic::common::rest::{CanisterHttpMethod, CanisterHttpReplication};
use serde_json::{Value, json};

use super::{
    internet::{NODES, answered, get, post, refused, reply_with},
    rig::{KEY, Rig, code},
};

fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
}

#[test]
fn every_node_sends_the_request_and_they_agree_though_headers_differ() {
    let rig = Rig::start();
    rig.connect_resend();
    let before = rig.pic.cycle_balance(rig.kernel);
    let pending = rig.fetch(Outcall {
        path: "users/7".into(),
        query_params: pairs(&[("q", "a&b=#é")]),
        headers: pairs(&[("X-Trace", "42")]),
        ..post("site", "hello")
    });
    let request = rig.next_outcall();
    assert_eq!(request.url, "https://site.example.com/v1/users/7?q=a%26b%3D%23%C3%A9");
    assert_eq!(
        (&request.http_method, &request.replication, request.max_response_bytes),
        (&CanisterHttpMethod::POST, &CanisterHttpReplication::FullyReplicated, Some(4096))
    );
    assert_eq!(
        ["x-trace", "idempotency-key"].map(|name| header(&request, name)),
        [Some("42"), Some("one-letter-0000001")]
    );
    assert!(request.body == b"hello" && !format!("{request:?}").contains(KEY));
    let seen_by = |node: usize| reply_with(404, ("x-request-id", &node.to_string()), "nobody");
    rig.answer_by_node(&request, (0..NODES).map(seen_by).collect());
    assert_eq!(answered(pending.finish()), (404, "nobody".into()));

    let usage = rig.resource(HttpsOutcalls, "site").usage;
    let paid = before - rig.pic.cycle_balance(rig.kernel);
    assert_eq!((usage.calls, usage.failures), (1, 0));
    assert!(usage.last_used_at_ms.is_some_and(|at| at.abs_diff(rig.now()) < 60_000));
    // The platform does not say what it kept, so the count is an estimate.
    assert!((paid / 2..paid * 2).contains(&usage.cycles) && paid < BILLION, "{usage:?} {paid}");
    assert_eq!(rig.counts(HttpsOutcalls, "resolver"), (0, 0, None));

    let pending = rig.fetch(Outcall {
        headers: pairs(&[("accept", "application/dns-json")]),
        max_response_bytes: Some(1000),
        ..get("resolver", "resolve")
    });
    let request = rig.next_outcall();
    assert_eq!(request.max_response_bytes, Some(1000));
    let seen_by = |node: usize| {
        let mx = |data| json!({"name": "a.example.", "type": 15, "TTL": node, "data": data});
        let address = json!({"name": "a.example.", "type": 1, "TTL": node, "data": "192.0.2.1"});
        let mut answer = [mx("10 a."), mx("20 b."), address];
        answer.rotate_left(node % 3);
        reply(200, json!({"Status": 0, "Answer": answer}).to_string())
    };
    rig.answer_by_node(&request, (0..NODES).map(seen_by).collect());
    let dns: Value = serde_json::from_str(&answered(pending.finish()).1).unwrap();
    assert_eq!([0, 1, 2].map(|it| &dns["Answer"][it]["data"]), ["192.0.2.1", "10 a.", "20 b."]);
}

#[test]
fn a_request_outside_its_declaration_never_leaves() {
    let rig = Rig::start();
    for path in
        ["../admin", "a/../../b", "%2e%2e/b", "/b", "//other.example", "a\\..", "a?b", "a#b"]
    {
        assert_eq!(rig.held_back(get("site", path)), Code::BadPath, "{path}");
    }
    let site = || get("site", "");
    let with = |name, value| Outcall { headers: pairs(&[(name, value)]), ..site() };
    for (outcall, code) in [
        (get("site", &"a".repeat(1025)), Code::BadPath),
        (get("elsewhere", ""), Code::NotDeclared),
        (post("resolver", ""), Code::NotDeclared),
        (Outcall { method: Method::Head, ..site() }, Code::NotDeclared),
        (with("host", "other.example"), Code::NotDeclared),
        (with("x-trace", "1\r\nhost: other.example"), Code::InvalidArguments),
        (Outcall { idempotency_key: None, ..post("site", "") }, Code::InvalidArguments),
        (post("site", &"x".repeat(8192)), Code::TooLarge),
        (Outcall { query_params: pairs(&[("a", "b"); 33]), ..site() }, Code::TooLarge),
        (Outcall { query_params: pairs(&[("a", &"b".repeat(4096))]), ..site() }, Code::TooLarge),
    ] {
        assert_eq!(rig.held_back(outcall.clone()), code, "{outcall:?}");
    }
    // Each broker knows only its own kind's endpoints.
    rig.connect_resend();
    for (method, endpoint) in [("broker_https", "mail"), ("broker_provider", "site")] {
        let crossed = rig.as_backend::<OutcallReply>(method, (get(endpoint, ""),));
        assert_eq!(code(crossed), Code::NotDeclared);
    }
    assert_eq!(rig.resource(HttpsOutcalls, "site").usage.cycles, 0);
}

#[test]
fn a_redirect_a_failure_and_a_long_reply_are_typed_and_counted() {
    let rig = Rig::start();
    let moved = || reply_with(302, ("location", "https://other.example/"), "");
    let timeout = || rejected(1, "Timeout expired at node 7");
    for (outcall, response, ending) in [
        (get("site", ""), moved(), (Code::Redirected, true)),
        (get("site", ""), timeout(), (Code::ManagementFailure, false)),
        (get("site", ""), reply(200, "x".repeat(5000)), (Code::ReplyLimit, true)),
        (post("site", "once"), timeout(), (Code::OutcomeUnknown, true)),
        // Other nodes may have got through.
        (post("site", "once"), unreachable(), (Code::OutcomeUnknown, true)),
        (post("site", "once"), rejected(4, "Out of cycles"), (Code::OutcomeUnknown, true)),
    ] {
        let fetched = rig.exchange(outcall, response);
        assert!(!format!("{fetched:?}").contains("node 7"), "{fetched:?}");
        assert_eq!(refused(fetched), ending);
    }
    let pending = rig.fetch(get("site", ""));
    let clocks = (0..NODES).map(|node| reply(200, node.to_string()));
    rig.answer_by_node(&rig.next_outcall(), clocks.collect());
    assert_eq!(refused(pending.finish()), (Code::ManagementFailure, false));

    assert_eq!(rig.counts(HttpsOutcalls, "site"), (7, 7, Some(Code::ManagementFailure)));
    assert!(rig.pic.get_canister_http().is_empty(), "nothing is followed or repeated");
    assert_eq!(answered(rig.exchange(get("site", ""), reply(200, "back"))).1, "back");
}

#[test]
fn in_flight_are_one_for_an_endpoint_two_for_an_app_and_eight_in_all() {
    let rig = Rig::start();
    let apps = ["one", "two", "three", "four", "five"].map(|it| format!("app_{it}"));
    for app in &apps {
        let mut draft = rig.relay(app, &["https_outcalls"]);
        let endpoints =
            draft.manifest["capabilities"]["https_outcalls"]["endpoints"].as_array_mut();
        let endpoints = endpoints.unwrap();
        endpoints.push(endpoints[0].clone());
        endpoints[0]["id"] = "third".into();
        rig.install(&draft);
    }
    let send = |app: usize, endpoint| {
        rig.begin::<Reply<OutcallReply>>(&apps[app], "broker_https", (get(endpoint, ""),))
    };
    let mut flying = Vec::new();
    let mut launch = |app, endpoint| {
        flying.push(send(app, endpoint));
        rig.waiting(flying.len());
    };
    launch(0, "site");
    assert_eq!(code(send(0, "site").finish()), Code::Busy);
    launch(0, "resolver");
    assert_eq!(code(send(0, "third").finish()), Code::Busy);
    for app in 1..4 {
        launch(app, "site");
        launch(app, "resolver");
    }
    assert_eq!(code(send(4, "site").finish()), Code::Busy);

    rig.waiting(8).iter().for_each(|request| rig.answer(request, reply(200, "")));
    flying.into_iter().for_each(|pending| assert_eq!(pending.finish().unwrap().status, 200));
    let last = send(4, "site");
    rig.answer(&rig.next_outcall(), reply(200, ""));
    last.finish().unwrap();
}

#[test]
fn the_switch_stops_one_endpoint_and_switching_back_revives_nothing() {
    let rig = Rig::start();
    rig.switch(HttpsOutcalls, "site", false);
    assert_eq!(rig.held_back(get("site", "")), Code::Disabled);
    rig.exchange(get("resolver", ""), reply(200, "")).unwrap();
    rig.switch(HttpsOutcalls, "site", true);

    let pending = rig.fetch(get("site", ""));
    let request = rig.next_outcall();
    rig.switch_off_and_on(HttpsOutcalls, "site");
    rig.answer(&request, reply(200, "too late"));
    assert_eq!(refused(pending.finish()), (Code::RevokedAfterDispatch, true));
    assert_eq!(rig.counts(HttpsOutcalls, "site").2, Some(Code::RevokedAfterDispatch));

    let pending = rig.fetch(get("site", ""));
    let request = rig.next_outcall();
    rig.switch(HttpsOutcalls, "site", true);
    rig.switch_off_and_on(HttpsOutcalls, "resolver");
    rig.answer(&request, reply(200, "undisturbed"));
    assert_eq!(answered(pending.finish()).1, "undisturbed");
}
