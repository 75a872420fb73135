//! `webhooks`.

use neutron_protocol::{
    Code,
    broker::{Kind::Webhooks, Receipt},
    http::Request,
};
use reqwest::blocking::Client;

use super::{
    callee::Callee,
    delivering::{EVENTS, LEAVE, signed, unsigned},
    rig::{Rig, WEBHOOK_SECRET, drop_item},
};
use crate::{HOUR, SECOND};

const OTHER_SECRET: &str = "whsec_c29tZWJvZHkgZWxzZSdzIHNlY3JldA==";

impl Rig {
    fn deliveries(&self) -> usize {
        self.journal().deliveries.len()
    }

    fn answer_with(&self, status: u16, body: &str) {
        self.envoy::<()>("answer_with", (Some(Receipt { status, body: body.into() }),));
    }
}

#[test]
fn only_a_fresh_signed_event_reaches_the_handler_and_only_once() {
    let rig = Rig::start();
    assert_eq!(rig.status_of(rig.event("before_the_secret")), 401);
    rig.connect_resend();
    let url = format!("http://{}.localhost:8000{EVENTS}", rig.kernel);
    assert_eq!(rig.resource(Webhooks, "events").url, Some(url));

    let now = rig.now() / 1000;
    let mut renamed = rig.event("event_1");
    renamed.headers[0].1 = "event_2".into();
    for (request, status) in [
        (unsigned(EVENTS, "{}"), 401),
        (signed(OTHER_SECRET, "event_1", now, "{}"), 401),
        (signed(WEBHOOK_SECRET, "event_1", now - 310, "{}"), 401),
        (signed(WEBHOOK_SECRET, "event_1", now + 310, "{}"), 401),
        (Request { body: b"{}".to_vec().into(), ..rig.event("event_1") }, 401),
        (renamed, 401),
        (signed(WEBHOOK_SECRET, "event_1", now, &"x".repeat(2049)), 413),
        (unsigned("/hooks/envoy/absent", ""), 404),
        (unsigned("/hooks/notes/events", ""), 404),
    ] {
        assert_eq!(rig.status_of(request.clone()), status, "{request:?}");
        assert!(rig.screens_out(request));
    }
    assert_eq!((rig.deliveries(), rig.counts(Webhooks, "events").0), (0, 0));

    let response = rig.deliver(rig.event("event_1"));
    assert_eq!((response.status_code, &response.body[..]), (202, &b"noted"[..]));
    let delivery = rig.journal().deliveries.remove(0);
    assert_eq!(
        (delivery.route.as_str(), delivery.event_id.as_deref()),
        ("events", Some("event_1"))
    );
    assert_eq!((delivery.body, delivery.headers), (rig.event("").body, Vec::new()));
    rig.pass(60 * SECOND);
    assert_eq!((rig.status_of(rig.event("event_1")), rig.deliveries()), (200, 1));
    assert_eq!(rig.counts(Webhooks, "events"), (2, 0, None));

    rig.store("resend", None, Some(OTHER_SECRET)).unwrap();
    assert_eq!(rig.status_of(rig.event("event_2")), 401);
    assert_eq!(rig.status_of(signed(OTHER_SECRET, "event_2", now, &"x".repeat(2048))), 202);
    [WEBHOOK_SECRET, OTHER_SECRET].into_iter().for_each(|secret| rig.assert_untold(secret));
}

#[test]
fn an_event_that_the_handler_did_not_take_is_delivered_again() {
    let rig = Rig::start();
    rig.connect_resend();
    let retry = || rig.status_of(rig.event("event_1"));
    rig.envoy::<()>("answer_with", (None::<Receipt>,));
    let trapped = rig.deliver(rig.event("event_1"));
    assert_eq!(trapped.status_code, 502);
    assert!(!String::from_utf8_lossy(&trapped.body).contains("a test asked"));
    assert_eq!(rig.counts(Webhooks, "events"), (1, 1, Some(Code::AppFailed)));
    for (status, body, served) in [(422, "no", 422), (302, "", 502), (200, &"x".repeat(257), 502)] {
        rig.answer_with(status, body);
        assert_eq!(retry(), served, "{status}");
    }

    rig.answer_with(202, "");
    let callee = Callee::reserved(&rig);
    let in_flight = |id, meanwhile: &dyn Fn()| {
        rig.envoy::<()>("plan", ("hook", vec![callee.call("hold")]));
        let pending = rig.begin_delivery(rig.event(id));
        callee.wait_until_holding(1);
        meanwhile();
        callee.release();
        pending.finish().status_code
    };
    let before = rig.deliveries();
    assert_eq!(in_flight("event_1", &|| assert_eq!(rig.status_of(rig.event("other")), 202)), 202);
    assert_eq!((retry(), rig.deliveries()), (200, before + 2));

    assert_eq!(in_flight("event_2", &|| rig.switch_off_and_on(Webhooks, "events")), 503);
    assert_eq!(rig.status_of(rig.event("event_2")), 202);
}

#[test]
fn a_route_takes_its_hours_calls_and_strangers_cannot_use_up_a_signed_ones() {
    let rig = Rig::at_midnight();
    rig.connect_resend();
    let event = |number: u32| rig.status_of(rig.event(&format!("event_{number}")));
    for number in 0..12 {
        assert_eq!(rig.status_of(unsigned(EVENTS, "")), 401);
        assert_eq!(event(number), 202);
    }
    assert_eq!(event(12), 429);
    assert!(rig.screens_out(rig.event("event_12")));

    // All pass the screen together, so the update itself must count.
    (0..19).for_each(|_| assert_eq!(rig.status_of(unsigned(LEAVE, "")), 202));
    let burst = [(); 3].map(|()| rig.begin_delivery(unsigned(LEAVE, "")));
    let taken = burst.map(|pending| pending.finish().status_code == 202);
    assert_eq!((taken.iter().filter(|it| **it).count(), rig.deliveries()), (1, 32));

    rig.upgrade_kernel();
    assert_eq!(event(12), 429);
    rig.pass(HOUR);
    assert_eq!(event(12), 202);
}

#[test]
fn a_token_that_the_app_expects_has_five_uses_an_hour_of_its_own() {
    let rig = Rig::at_midnight();
    let expect = |count: usize| {
        let tokens = Vec::from_iter((0..count).map(|number| format!("t {number}")));
        rig.as_backend::<()>("broker_webhook_expect", ("leave", tokens)).map_err(|no| no.code)
    };
    assert_eq!([1001, 1000].map(expect), [Err(Code::TooLarge), Ok(())]);
    let leave = |token: &str| rig.status_of(unsigned(&format!("{LEAVE}?a=b&token={token}"), ""));
    (0..20).for_each(|_| assert_eq!(leave("junk"), 202));
    rig.upgrade_kernel();
    assert_eq!([leave("t+1000"), leave("t%200")], [429, 202]);
    assert_eq!(["t+999"; 6].map(leave), [202, 202, 202, 202, 202, 429]);
}

#[test]
fn a_route_comes_and_goes_with_its_switch_its_declaration_and_its_app() {
    let rig = Rig::start();
    rig.connect_resend();
    let leave = || rig.status_of(unsigned(LEAVE, ""));
    rig.switch(Webhooks, "leave", false);
    assert_eq!([leave(), rig.status_of(rig.event("event_1"))], [503, 202]);
    assert!(rig.screens_out(unsigned(LEAVE, "")));
    rig.switch(Webhooks, "leave", true);
    assert_eq!(leave(), 202);

    rig.upgrade_envoy(|all| drop_item(&mut all["webhooks"]["routes"], "leave"));
    assert_eq!([leave(), rig.get(rig.kernel, LEAVE).status_code], [404, 404]);
    rig.reinstall_envoy();
    assert_eq!([leave(), rig.status_of(rig.event("event_2"))], [202, 401]);
    rig.connect_resend();
    assert_eq!(rig.status_of(rig.event("event_1")), 202, "the new app has not had it");
    rig.admin::<()>("app_remove", ("envoy",)).unwrap();
    assert_eq!([leave(), rig.get(rig.kernel, LEAVE).status_code], [404, 404]);
}

#[test]
fn the_page_and_every_refusal_pass_a_verifying_gateway() {
    let mut rig = Rig::start();
    rig.connect_resend();
    rig.upgrade_kernel();
    rig.answer_with(200, "<script>alert(1)</script>");
    let gateway = rig.0.pic.make_live(None).as_str().trim_end_matches('/').to_owned();
    let client = Client::builder().no_proxy().build().unwrap();
    let send = |Request { method, url, headers, body }: Request| {
        let request = client.request(method.parse().unwrap(), format!("{gateway}{url}"));
        let request = request.header("host", format!("{}.localhost", rig.kernel));
        let request = headers.into_iter().fold(request, |it, (name, value)| it.header(name, value));
        request.body(body.into_vec()).send().unwrap()
    };
    let by = |method: &str, url| Request { method: method.into(), ..unsigned(url, "") };

    let link = format!("{LEAVE}?token=a%26b&list=caf%C3%A9");
    let page = send(by("GET", &link));
    assert_eq!(page.status(), 200);
    assert!(
        page.headers()["content-security-policy"].to_str().unwrap().contains("default-src 'none'")
    );
    let page = page.text().unwrap();
    assert!(page.contains("Leave &lt;b&gt;this&lt;/b&gt; &amp; that list"), "{page}");
    assert!(page.contains(r#"method="post""#) && rig.deliveries() == 0);

    let headers = [("X-Trace", "7"), ("cookie", "a=b")].map(|(name, it)| (name.into(), it.into()));
    let click =
        Request { headers: headers.into(), ..unsigned(&link, "List-Unsubscribe=One-Click") };
    let receipt = send(click);
    assert_eq!(receipt.headers()["content-type"], "text/plain; charset=utf-8");
    assert_eq!(receipt.headers()["x-content-type-options"], "nosniff");
    assert_eq!(receipt.text().unwrap(), "<script>alert(1)</script>");
    let delivery = rig.journal().deliveries.remove(0);
    assert_eq!(
        delivery.query_params,
        [("token".into(), "a&b".into()), ("list".into(), "café".into())]
    );
    assert_eq!((delivery.headers, delivery.event_id), (vec![("x-trace".into(), "7".into())], None));

    // The gateway answers what it cannot verify with an error of its own.
    let check = |request: Request, status: u16| {
        let own = rig.deliver(request.clone());
        let served = send(request);
        assert_eq!((own.status_code, served.status().as_u16()), (status, status));
        assert_eq!(served.bytes().unwrap(), own.body[..]);
    };
    check(unsigned(EVENTS, "{}"), 401);
    check(unsigned(LEAVE, &"x".repeat(2049)), 413);
    check(unsigned("/hooks/envoy/absent", ""), 404);
    check(by("GET", EVENTS), 200);
    check(by("DELETE", LEAVE), 405);
    rig.switch(Webhooks, "leave", false);
    check(unsigned(LEAVE, ""), 503);
    // The hour may end on the way, but only once.
    let statuses = (1..26).map(|number| send(rig.event(&format!("event_{number}"))).status());
    assert_eq!(statuses.into_iter().find(|status| *status != 200).unwrap(), 429);
}
