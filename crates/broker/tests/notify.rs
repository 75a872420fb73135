//! Which URLs are targets, and what each service is sent.

use neutron_broker::{
    notify::{Address, Message},
    outcall::Request,
};
use neutron_protocol::{
    Refusal,
    connection::Secret,
    notify::{NewTarget, Service},
};
use serde_json::{Value, json};

const SLACK: &str = "https://hooks.slack.com/services/T01/B02/s3cr3ts3cr3ts3cr3txyz";
const DISCORD: &str = "https://discord.com/api/webhooks/123/s3cr3ts3cr3t?thread_id=7";
const LINK: &str = "https://shell.example/#approval=1";

fn address(url: &str, service: Option<Service>) -> Result<Address, Refusal> {
    Address::new(NewTarget { url: Secret::new(url), service })
}

fn sent(url: &str, text: &str) -> Request {
    let message =
        Message { event: "waiting", title: "Title".into(), text: text.into(), link: LINK.into() };
    address(url, None).unwrap().request(&message)
}

fn body(url: &str, text: &str) -> Value {
    serde_json::from_slice(&sent(url, text).body).unwrap()
}

#[test]
fn the_service_is_told_from_the_url_which_is_never_shown_whole() {
    for (url, named, service, shown) in [
        ("\u{FEFF} ntfy.sh/s3cr3t\r\n", None, Service::Ntfy, "ntfy.sh/…"),
        ("HTTPS://NTFY.sh:443/s3cr3t", None, Service::Ntfy, "ntfy.sh/…"),
        ("https://a.example/n/s3cr3t", Some(Service::Ntfy), Service::Ntfy, "a.example/…"),
        (SLACK, None, Service::Slack, "hooks.slack.com/…xyz"),
        (
            "https://chat.example/hooks/s3cr3t",
            Some(Service::Slack),
            Service::Slack,
            "chat.example/…",
        ),
        (
            "https://ptb.discord.com/api/v10/webhooks/1/s3cr3tabc",
            None,
            Service::Discord,
            "ptb.discord.com/…abc",
        ),
        ("https://notslack.com/services/s3cr3t", None, Service::Hook, "notslack.com/…"),
        ("https://s3cr3t.hooks.example#top", None, Service::Hook, "….hooks.example"),
    ] {
        let address = address(url, named).unwrap();
        assert_eq!((address.service, address.masked().as_str()), (service, shown));
    }
}

#[test]
fn a_refusal_names_the_cause_and_not_the_url() {
    let of_length = |bytes: usize| format!("{:x<bytes$}", "https://a.example/s3cr3t");
    assert!(address(&of_length(2048), None).is_ok());
    for (url, cause) in [
        (of_length(2049).as_str(), "2048 bytes"),
        ("", "no URL"),
        ("http://a.example/s3cr3t", "HTTPS"),
        ("https://ann:s3cr3t@a.example/", "password"),
        ("https://a.example/s3cr3t\nhttps://b.example/", "alone"),
        ("\"https://a.example/s3cr3t\"", "alone"),
        ("s3cr3t", "public"),
        ("https://a.example:8443/s3cr3t", "public"),
        ("https://localhost/s3cr3t", "public"),
        ("https://nas.local/s3cr3t", "public"),
        ("https://nas.local./s3cr3t", "public"),
        ("https://10.0.0.1/s3cr3t", "public"),
        ("https://0x7f.1/s3cr3t", "public"),
        ("https://[::1]/s3cr3t", "public"),
        ("https://ntfy.sh/", "no topic"),
        ("https://ntfy.sh/s3cr3t/json", "more than a topic"),
        ("https://app.slack.com/client/s3cr3t/C1", "incoming webhooks"),
        ("https://discord.com/channels/1/s3cr3t", "Discord's webhooks"),
    ] {
        let message = address(url, None).err().expect(url).message;
        assert!(message.contains(cause) && !message.contains("s3cr3t"), "{url}: {message}");
    }
}

#[test]
fn a_name_stays_text_in_every_format() {
    let name = "@everyone <!channel> *b* [x](https://e.example) &\r\nX-Click: é";
    let line = name.replace("\r\n", "  ");

    let ntfy = sent("ntfy.sh/topic", name);
    assert_eq!(ntfy.body, line.as_bytes());
    let own = [("x-title", "Title"), ("x-click", LINK), ("x-markdown", "no")];
    assert_eq!(ntfy.headers[2..], own.map(|(name, value)| (name.into(), value.into())));

    let slack = body(SLACK, name);
    let words = "Title\n@everyone &lt;!channel&gt; *b* [x](https://e.example) &amp;  X-Click: é";
    assert_eq!((&slack["text"], &slack["mrkdwn"]), (&json!(words), &json!(false)));
    let plain = json!({"type": "plain_text", "text": words, "emoji": false});
    assert_eq!(slack["blocks"][0]["text"], plain);
    assert_eq!(slack["blocks"][1]["text"]["text"], format!("<{LINK}|Open Neutron>"));

    let discord = body(DISCORD, name);
    let escaped = r"\@everyone \<!channel\> \*b\* \[x\]\(https\://e.example\) &  X\-Click\: é";
    assert_eq!(discord["content"], format!("**Title**\n{escaped}\n<{LINK}>"));
    assert_eq!(discord["allowed_mentions"], json!({"parse": []}));
    assert_eq!(sent(DISCORD, name).url, format!("{DISCORD}&wait=true"));

    assert_eq!(
        body("https://a.example/in", name),
        json!({"event": "waiting", "title": "Title", "message": line, "link": LINK})
    );
}

#[test]
fn the_longest_text_fits_each_service() {
    let length = |text: &Value| text.as_str().unwrap().chars().count();
    assert!(length(&body(DISCORD, &"*".repeat(5000))["content"]) <= 2000);
    assert!(length(&body(SLACK, &"&".repeat(5000))["blocks"][0]["text"]["text"]) <= 3000);
    assert!(sent("ntfy.sh/topic", &"🎉".repeat(5000)).body.len() <= 4096);
}
