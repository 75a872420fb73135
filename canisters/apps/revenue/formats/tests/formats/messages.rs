//! Messages, as an independent parser reads them.

use mail_parser::MessageParser;
use revenue_formats::message::Message;

const HEADERS: [&str; 10] = [
    "Date",
    "From",
    "To",
    "Subject",
    "Message-ID",
    "X-Letter-ID",
    "List-Unsubscribe",
    "MIME-Version",
    "Content-Type",
    "Content-Transfer-Encoding",
];

fn written(text: &str, body: &str) -> String {
    let message = Message {
        id: "letter 7\r\n",
        from_name: text,
        from: &"bo+out@us.example".parse().unwrap(),
        to_name: text,
        to: &"ann@bücher.example".parse().unwrap(),
        subject: text,
        body,
        date_ms: 1_769_763_600_000,
        thread: &[],
        unsubscribe_url: None,
    };
    let message = message.to_rfc5322();
    assert!(message.is_ascii());
    for line in message.split("\r\n") {
        assert!(line.len() <= 998 && !line.contains(['\r', '\n']), "{line:?}");
    }
    message
}

#[test]
fn a_name_or_a_subject_stays_text() {
    let long = ["word ".repeat(39) + "end", "x".repeat(1200), "blåbær ".repeat(28) + "李"];
    let unchanged = ["Ann Doe", "Doe, \"Ann\" \\ <x@y.example>", "Søren 🙂", "=?utf-8?q?a?="];
    let broken = [
        ("Ann\r\nBcc: x@y.example", "Ann Bcc: x@y.example"),
        ("Ann\n\nBody", "Ann Body"),
        ("Åse\rX-A: b\u{2028}c\0d", "Åse X-A: b c d"),
    ];
    let unchanged = unchanged.into_iter().chain(long.iter().map(String::as_str));
    for (text, expected) in unchanged.map(|text| (text, text)).chain(broken) {
        let message = written(text, "Hello");
        let parsed = MessageParser::new().parse(&message).unwrap();
        assert_eq!(Vec::from_iter(parsed.headers().iter().map(|header| header.name())), HEADERS);
        assert_eq!(parsed.subject(), Some(expected), "{message}");
        for (found, address) in
            [(parsed.from(), "bo+out@us.example"), (parsed.to(), "ann@xn--bcher-kva.example")]
        {
            let found = found.unwrap().iter().map(|one| (one.name(), one.address()));
            assert_eq!(Vec::from_iter(found), [(Some(expected), Some(address))], "{message}");
        }
        assert_eq!(parsed.body_text(0).unwrap(), "Hello\r\n");
    }
}

#[test]
fn the_body_date_and_way_out_are_read_back() {
    let long = "blåbær = 1 ".repeat(200);
    let message = written("", &format!("Hi,\n\n{long}\r\n.\rEnd"));
    let parsed = MessageParser::new().parse(&message).unwrap();
    assert_eq!(parsed.body_text(0).unwrap(), format!("Hi,\r\n\r\n{long}\r\n.\r\nEnd\r\n"));
    assert_eq!(parsed.date().unwrap().to_timestamp(), 1_769_763_600);
    assert_eq!(parsed.message_id(), Some("letter%207%0D%0A@us.example"));
    assert!(message.contains("List-Unsubscribe: <mailto:bo%2Bout@us.example?subject=unsubscribe>"));
}
