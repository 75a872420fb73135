//! `provider_calls`, and the keys that they carry.

use neutron_protocol::{
    Code,
    audit::{Outcome, Subject},
    broker::{Kind::ProviderCalls, Method, Outcall, OutcallReply},
    connection::Connection,
};
use neutron_tests::{
    instance::Reply,
    outcalls::{header, rejected, reply},
};
use pocket_ic::common::rest::{CanisterHttpMethod, CanisterHttpReplication};

use super::{
    internet::{answered, get, post, refused, reply_with},
    rig::{KEY, Rig, WEBHOOK_SECRET, code},
};
use crate::HOUR;

#[test]
fn one_node_sends_the_owners_key_which_no_app_ever_sees() {
    let rig = Rig::start();
    assert_eq!(rig.held_back(get("mail", "")), Code::NotConnected);
    assert!(!rig.resource(ProviderCalls, "mail").ready);
    rig.store("resend", Some(&format!("\u{FEFF} {KEY}\r\n")), Some(WEBHOOK_SECRET)).unwrap();
    assert!(rig.resource(ProviderCalls, "mail").ready);

    let pending = rig.fetch(post("mail", "{}"));
    let request = rig.next_outcall();
    assert_eq!(
        (request.url.as_str(), &request.replication, header(&request, "authorization")),
        (
            "https://api.resend.com/emails",
            &CanisterHttpReplication::NonReplicated,
            Some(format!("Bearer {KEY}").as_str())
        )
    );
    assert_eq!(rig.held_back(get("mail", "")), Code::Busy);
    rig.answer(&request, reply(401, format!("{KEY} is not valid")));
    assert_eq!(answered(pending.finish()), (401, "[key] is not valid".into()));

    for (response, ending) in [
        (rejected(1, &format!("Timeout with Bearer {KEY}")), Code::OutcomeUnknown),
        (reply_with(307, ("location", "https://other.example/"), KEY), Code::Redirected),
    ] {
        let fetched = rig.exchange(post("mail", "{}"), response);
        assert!(!format!("{fetched:?}").contains(KEY));
        assert_eq!(refused(fetched), (ending, true));
    }
    assert_eq!(answered(rig.exchange(post("mail", "{}"), reply(502, "<html>"))).0, 502);

    let own_key = vec![("Authorization".into(), "Bearer mine".into())];
    assert_eq!(rig.held_back(Outcall { headers: own_key, ..get("mail", "") }), Code::NotDeclared);
    assert_eq!(rig.held_back(get("mail", "../api-keys")), Code::BadPath);
    rig.install(&rig.relay("rival", &["provider_calls"]));
    let borrowed = rig.begin::<Reply<OutcallReply>>("rival", "broker_provider", (get("mail", ""),));
    assert_eq!(code(borrowed.finish()), Code::NotConnected);
    [KEY, WEBHOOK_SECRET].into_iter().for_each(|secret| rig.assert_untold(secret));
}

#[test]
fn a_key_is_untried_until_the_provider_has_said_what_it_makes_of_it() {
    let rig = Rig::start();
    rig.connect_resend();
    let verdict = || {
        let all: Vec<Connection> = rig.query(rig.owner, "connection_list", ()).unwrap();
        all.into_iter().find(|it| it.provider.id == "resend").unwrap().key_accepted
    };
    let after = |status| {
        _ = rig.exchange(post("mail", "{}"), reply(status, "{}"));
        verdict()
    };
    assert_eq!([500, 401, 200, 422].map(after), [None, Some(false), Some(true), Some(true)]);

    let pending = rig.fetch(post("mail", "{}"));
    let request = rig.next_outcall();
    rig.store("resend", Some("re_second_key"), None).unwrap();
    rig.answer(&request, reply(200, "{}"));
    _ = pending.finish();
    assert_eq!(verdict(), None, "it was the earlier key that was accepted");
}

#[test]
fn each_call_that_leaves_is_a_row_with_no_payload() {
    let rig = Rig::start();
    rig.connect_resend();
    for response in [reply(200, "{}"), reply(422, "{}"), rejected(1, "Timeout")] {
        _ = rig.exchange(post("mail", r#"{"to":"ann@a.test"}"#), response);
    }
    assert_eq!(rig.held_back(get("mail", "..")), Code::BadPath);
    let rows = rig.rows_for("resend mail");
    let outcomes = Vec::from_iter(rows.iter().map(|row| row.outcome));
    assert_eq!(outcomes, [Outcome::Ok, Outcome::Failed, Outcome::Unknown]);
    let Subject { actor_name, action, arguments_sha256, .. } = &rows[0].subject;
    assert_eq!((&**actor_name, &**action, *arguments_sha256), ("envoy", "provider.call", None));
    rig.assert_untold("ann@a.test");
    rig.verify_audit();
}

#[test]
fn a_days_calls_run_out_and_no_switch_or_upgrade_renews_them() {
    let rig = Rig::at_midnight();
    assert_eq!(rig.held_back(get("domains", "")), Code::NotConnected);
    rig.connect_resend();
    assert_eq!(rig.held_back(get("domains", "..")), Code::BadPath);

    let pending = rig.fetch(Outcall { method: Method::Delete, ..get("domains", "d1") });
    let request = rig.next_outcall();
    assert_eq!(request.http_method, CanisterHttpMethod::DELETE);
    assert_eq!(rig.held_back(get("domains", "")), Code::Busy);
    rig.answer(&request, reply(200, ""));
    pending.finish().unwrap();
    // The three refusals used none of the two.
    rig.exchange(get("domains", ""), reply(200, "")).unwrap();
    assert_eq!(rig.held_back(get("domains", "")), Code::RateLimited);

    rig.switch_off_and_on(ProviderCalls, "domains");
    rig.upgrade_envoy(|_| ());
    rig.upgrade_kernel();
    assert_eq!(rig.held_back(get("domains", "")), Code::RateLimited);
    rig.exchange(get("mail", ""), reply(200, "")).unwrap();
    rig.pass(24 * HOUR);
    rig.exchange(get("domains", ""), reply(200, "")).unwrap();
}

#[test]
fn a_switch_or_a_disconnection_stops_the_calls_and_a_new_key_is_used_at_once() {
    let rig = Rig::start();
    rig.connect_resend();
    let pending = rig.fetch(post("mail", "{}"));
    let request = rig.next_outcall();
    rig.switch(ProviderCalls, "mail", false);
    rig.answer(&request, reply(200, "sent"));
    assert_eq!(refused(pending.finish()), (Code::RevokedAfterDispatch, true));
    assert_eq!(rig.held_back(post("mail", "{}")), Code::Disabled);
    rig.switch(ProviderCalls, "mail", true);

    let stored = rig.store("resend", Some("re_second_key"), None).unwrap();
    assert!(stored.webhook_secret_at_ms.is_some(), "what is absent stays");
    let pending = rig.fetch(post("mail", "{}"));
    let request = rig.next_outcall();
    assert_eq!(header(&request, "authorization"), Some("Bearer re_second_key"));
    rig.answer(&request, reply(200, ""));
    pending.finish().unwrap();

    let remove = || rig.admin::<Connection>("connection_remove", ("envoy", "resend"));
    assert!(remove().unwrap().key_at_ms.is_some());
    assert_eq!(rig.held_back(post("mail", "{}")), Code::NotConnected);
    assert_eq!(code(remove()), Code::NotConnected);
}

#[test]
fn a_bad_credential_is_refused_unquoted_and_nothing_of_it_is_stored() {
    let rig = Rig::start();
    let smuggled = format!("{KEY}\r\nx-other: 1");
    for (provider, key, secret, expected) in [
        ("resend", Some(smuggled.as_str()), None, Code::InvalidArguments),
        ("resend", Some(&KEY.repeat(200)), None, Code::InvalidArguments),
        ("resend", Some(KEY), Some(KEY), Code::InvalidArguments),
        ("resend", Some("12345678"), None, Code::InvalidArguments),
        ("openrouter", Some(KEY), None, Code::InvalidArguments),
        ("resend", None, None, Code::InvalidArguments),
        ("openrouter", None, Some(WEBHOOK_SECRET), Code::NotDeclared),
        (KEY, Some("resend_and_key_swapped"), None, Code::NotDeclared),
    ] {
        let refusal = rig.store(provider, key, secret).unwrap_err();
        assert!(refusal.code == expected && !refusal.message.contains(KEY), "{refusal:?}");
    }
    assert_eq!(rig.held_back(get("mail", "")), Code::NotConnected);
    [KEY, WEBHOOK_SECRET].into_iter().for_each(|secret| rig.assert_untold(secret));
}
