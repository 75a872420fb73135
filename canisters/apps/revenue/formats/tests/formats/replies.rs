//! Reading replies. The examples are our own, and model-labelled.

use std::collections::BTreeMap;

use revenue_formats::reply::{self, Reading, Reading::*};

/// Each line is a label, a tab and a reply, with `\n` for its line breaks.
fn examples(file: &str) -> Vec<(Option<Reading>, String)> {
    let example = |line: &str| {
        let (label, body) = line.split_once('\t').unwrap();
        let label = (label != "TO_TRIAGE").then(|| serde_json::from_value(label.into()).unwrap());
        (label, body.replace("\\n", "\n"))
    };
    file.lines().map(example).collect()
}

fn read(body: &str) -> Option<Reading> {
    reply::read("Re: A question", body, &BTreeMap::new())
}

#[test]
fn the_examples_that_shaped_the_rules_are_read_as_labelled() {
    let mut misread = examples(include_str!("replies.tsv"));
    misread.retain(|(label, body)| {
        [body, &body.replace('\n', "\r\n")].iter().any(|body| read(body) != *label)
    });
    let misread = Vec::from_iter(misread.iter().map(|(label, body)| (label, read(body), body)));
    assert!(misread.is_empty(), "{misread:#?}");
}

/// These were written after the rules, which must not be fitted to them.
#[test]
fn unseen_examples_are_read_as_the_manual_says() {
    let (mut right, mut left, mut wrong) = (0, 0, Vec::new());
    for (label, body) in examples(include_str!("replies-unseen.tsv")) {
        match read(&body) {
            None => left += 1,
            reading if reading == label => right += 1,
            reading => wrong.push((label, reading, body)),
        }
    }
    assert_eq!((right, left, wrong.len()), (42, 24, 4), "{wrong:?}");
}

#[test]
fn headers_tell_a_program_from_a_person() {
    let keen = "Sounds great, let's talk.";
    for (subject, header, body, expected) in [
        ("Re: Hi", "Auto-Submitted: no", keen, Some(Interested)),
        ("Re: Hi", "Auto-Submitted: auto-replied", keen, Some(OutOfOffice)),
        ("Re: Hi", "X-AUTOREPLY: yes", "Tilbage mandag.", Some(OutOfOffice)),
        ("Automatische Antwort: Hi", "To: a", "Ab Montag wieder da.", Some(OutOfOffice)),
        ("Automatic reply: Hi", "To: a", "Ann no longer works here.", None),
        ("Re: Hi", "Precedence: bulk", "Ticket 7 is open.\nUnsubscribe", None),
        ("Undeliverable: Hi", "Auto-Submitted: auto-replied", "550", None),
        ("Re: Hi", "From: MAILER-DAEMON@a.example", "Unsubscribe", None),
        ("unsubscribe", "To: a", "", Some(Unsubscribe)),
    ] {
        let (name, value) = header.split_once(": ").unwrap();
        let given = reply::read(subject, body, &[(name.into(), value.into())].into());
        let pasted = read(&format!("Subject: {subject}\r\n{header}\r\n\r\n{body}"));
        assert_eq!([given, pasted], [expected; 2], "{subject}, {header}");
    }
}

#[test]
fn a_long_reply_is_left_to_a_person() {
    assert_eq!(read(&format!("Sounds great.\n{}", "Here is more. ".repeat(400))), None);
}

#[test]
fn the_first_line_is_the_persons_own() {
    for (body, expected) in [
        ("Hi Bo,\n\nWhat does it cost?\nAnn", "What does it cost?"),
        ("> Shall we talk?\nYes\u{1b}, Friday.", "Yes , Friday."),
        ("Subject: Re: Hi\n\nHello", "Hello"),
        ("", ""),
        (&"é".repeat(500), &("é".repeat(159) + "…")),
    ] {
        assert_eq!(reply::first_line(body), expected);
    }
}
