//! Reading replies. The examples are our own, and model-labelled.

mod absences;
mod quotes;
mod unseen;

use std::collections::BTreeMap;

use jiff::civil::date;
use revenue_formats::reply::{Read, Reading, Reading::*, Reply};
use serde_json::Value;

const LETTER: &str = "Hello,\n\nA count with our scanner takes one evening.\nLet's talk next week.\n\n\
    Sam\n1 Example St\n\nTo hear no more from us, reply \"unsubscribe\".\n\
    Or use this link: https://app.example/unsubscribe?token=aB3dEf";

/// Mail arrives on Monday 4 January 2027.
fn mail(subject: &str, headers: &[(&str, &str)], body: &str, sent: &[&str]) -> Read {
    let headers = BTreeMap::from_iter(headers.iter().map(|&(name, it)| (name.into(), it.into())));
    let sent = Vec::from_iter(sent.iter().map(|text| text.to_string()));
    Reply { subject, body, headers: &headers, sent: &sent, received_on: date(2027, 1, 4) }.read()
}

fn read(body: &str) -> Read {
    mail("Re: Stock counts", &[], body, &[LETTER])
}

/// Each line is a label, a tab and a reply, with `\n` for its line breaks. A label that ends in `?`
/// is right, but the rules may leave that reply to a person.
fn examples() -> impl Iterator<Item = (Vec<Option<Reading>>, String)> {
    include_str!("examples.tsv").lines().map(|line| {
        let (label, body) = line.split_once('\t').unwrap();
        let reading = serde_json::from_value(label.trim_end_matches('?').into());
        let mut allowed = vec![(label != "TO_TRIAGE").then(|| reading.unwrap())];
        allowed.extend(label.ends_with('?').then_some(None));
        (allowed, body.replace("\\n", "\n"))
    })
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn the_examples_are_read_as_labelled_however_they_are_typed() {
    let misread = examples().filter_map(|(allowed, body)| {
        let typed = body.replace('\n', " \r\n").replace('\'', "’").replace(' ', "\u{a0}");
        let readings = [read(&body), read(&typed), mail("", &[], &body, &[])].map(|it| it.reading);
        let is_right = readings.iter().all(|reading| allowed.contains(reading));
        (!is_right).then(|| format!("{allowed:?} {readings:?} {body:?}"))
    });
    assert_none(misread.collect());
}

#[test]
fn an_opt_out_is_never_lost_in_another_reply() {
    let mut faults = Vec::new();
    for (_, body) in examples() {
        for addition in ["\nPlease take me off your list.", "\n\nPS: stop", "\n--\nDSGVO, Art. 17"]
        {
            for headers in [&[][..], &[("Auto-Submitted", "auto-replied")]] {
                let body = format!("{body}{addition}");
                if !matches!(mail("", headers, &body, &[]).reading, None | Some(Unsubscribe)) {
                    faults.push(body);
                }
            }
        }
    }
    assert_none(faults);
}

#[test]
fn a_footer_suppresses_nobody() {
    let mut faults = Vec::new();
    for (_, body) in examples().filter(|(allowed, _)| !allowed.contains(&Some(Unsubscribe))) {
        for footer in [
            "Bo Lund\nBirk\n\nUnsubscribe",
            "To unsubscribe, click here.",
            "Rather not hear from me? Opt out.",
            "If you prefer not to get these, please unsubscribe.",
            "Bo Lund\nNewsletter abbestellen | Abmelden",
        ] {
            let body = format!("{body}\n\n{footer}");
            faults.extend((read(&body).reading == Some(Unsubscribe)).then_some(body));
        }
    }
    assert_none(faults);
}

#[test]
fn whole_mails_are_read_rightly() {
    macro_rules! case {
        ($name:literal) => {
            include_str!(concat!("cases/", $name, ".json"))
        };
    }
    for (case, reading, first_line) in [
        (case!("optout-below"), Some(Unsubscribe), "I am on leave until March."),
        (
            case!("human-away"),
            None,
            "I am out of office this week. We already have a supplier, so there is no point in writing.",
        ),
        (
            case!("gone"),
            None,
            "Mia Frost is no longer at Elm Supplies. Please write to office@elm.example.",
        ),
        (case!("signature-optout"), None, "Can you send a quote for three sites?"),
        (case!("quote-leak"), None, "We are all set."),
        (case!("empty-outlook"), None, ""),
        (case!("disclaimer"), Some(Unsubscribe), "Unsubscribe"),
        (case!("subject-optout"), Some(Unsubscribe), ""),
        (case!("first-line"), Some(Question), "What does it cost?"),
        (case!("return-date"), Some(OutOfOffice), "I am on parental leave until 1 September 2027."),
    ] {
        let case: Value = serde_json::from_str(case).unwrap();
        let headers = case["headers"].as_object().into_iter().flatten();
        let headers = Vec::from_iter(headers.map(|(name, it)| (&**name, it.as_str().unwrap())));
        let [subject, body] = ["subject", "body_text"].map(|name| case[name].as_str().unwrap());
        for sent in [&[LETTER][..], &[]] {
            let read = mail(subject, &headers, body, sent);
            assert_eq!((read.reading, &*read.first_line), (reading, first_line), "{case}");
        }
    }
}

#[test]
fn headers_and_subjects_are_read_whether_given_or_pasted() {
    let (keen, away) = ("Sounds great, let's talk.", "I am away until Monday.");
    for (subject, header, body, expected) in [
        ("Re: Hi", "Auto-Submitted: no", keen, Some(Interested)),
        ("Re: Hi", "Auto-Submitted: auto-replied", keen, None),
        ("Re: Hi", "X-AUTOREPLY: yes", "Tilbage mandag.", Some(OutOfOffice)),
        ("Automatische Antwort: Hi", "To: a", "Ab Montag wieder da.", Some(OutOfOffice)),
        ("[EXT] Automatic reply: Hi", "To: a", away, Some(OutOfOffice)),
        ("Out of office: Hi", "To: a", "", Some(OutOfOffice)),
        ("Automatic reply: Hi", "To: a", "", None),
        ("Automatic reply: Hi", "X-Zendesk-From-Account-Id: 7", away, None),
        ("Re: Hi", "Precedence: bulk", "Ticket 7 is open.\nUnsubscribe", None),
        ("Undeliverable: Hi", "Auto-Submitted: auto-replied", away, None),
        ("Re: Hi", "From: MAILER-DAEMON@a.example", "Unsubscribe", None),
        ("unsubscribe", "To: a", "", Some(Unsubscribe)),
        ("Unsubscribe", "Auto-Submitted: auto-generated", "Sent for a user.", Some(Unsubscribe)),
        ("Re: Stock counts - please remove me", "To: a", "", Some(Unsubscribe)),
        ("UNSUBSCRIBE Re: Stock counts", "To: a", "", Some(Unsubscribe)),
        ("Re: Unsubscribe", "To: a", "Thanks", Some(Unsubscribe)),
        ("Unsubscribe", "To: a", "Please don't unsubscribe me.", None),
        ("RE: Hi", "Sent: Monday", "Please remove me.", Some(Unsubscribe)),
        ("Fwd: Unsubscribe me", "To: a", "", None),
        ("Opt out", "To: a", "How does your tool handle that?", None),
        ("Unsubscribe?", "To: a", "", None),
        ("Do not unsubscribe me", "To: a", "", None),
        ("Re: Hi (this is spam)", "To: a", "Not interested.", None),
    ] {
        let given = mail(subject, &[header.split_once(": ").unwrap()], body, &[]);
        let pasted = read(&format!("Subject: {subject}\r\n{header}\r\n\r\n{body}"));
        assert_eq!([given.reading, pasted.reading], [expected; 2], "{subject}, {header}");
    }
}

#[test]
fn our_own_subject_is_no_opt_out() {
    let subject = "Stop counting by hand";
    let read = mail(&format!("Re: {subject}"), &[], "What does it cost?", &[subject, LETTER]);
    assert_eq!(read.reading, Some(Question));
}

#[test]
fn a_long_reply_is_left_to_a_person_and_read_to_its_end() {
    let long = "Here is more.\n".repeat(2000);
    assert_eq!(read(&format!("Let's meet.\n{long}")).reading, None);
    assert_eq!(read(&format!("{long}Please remove me.")).reading, Some(Unsubscribe));
}

#[test]
fn the_largest_mail_of_any_one_thing_is_left_to_a_person() {
    for unit in ["a ", "a\n", "a. ", "aaB", "é:", ">", "\n", "1 ", "no, ", "To: a\n", "not\n", "1/"]
    {
        let (body, sent) = (unit.repeat(30_000 / unit.len()), unit.repeat(12_000 / unit.len()));
        assert_eq!(mail("", &[], &body, &[&*sent; 20]).reading, None, "{unit:?}");
    }
}

#[test]
fn the_first_line_is_the_persons_own() {
    for (body, expected) in [
        ("Hi Bo,\n\nWhat does it cost?\nAnn", "What does it cost?"),
        ("Sehr geehrter Herr Dr. Lund,\n\nwas kostet das?", "was kostet das?"),
        ("[EXTERNAL]\nGood morning, Sam\nYes.", "Yes."),
        ("You don't often get email from a@b.example. Learn why this is important\nYes.", "Yes."),
        ("ACHTUNG: Externe E-Mail. Öffnen Sie keine Anhänge.\n____\nHallo Sam,\nJa.", "Ja."),
        ("> Shall we talk?\nYes\u{1b}, Friday.", "Yes , Friday."),
        ("Subject: Re: Hi\n\nHello", "Hello"),
        ("Sent from my iPhone", ""),
        (LETTER, ""),
        ("", ""),
        (&"é".repeat(500), &("é".repeat(159) + "…")),
    ] {
        assert_eq!(read(body).first_line, expected);
    }
}

#[test]
fn any_mixture_of_scraps_is_read() {
    let text = format!("{} {LETTER}", include_str!("examples.tsv").replace("\\n", " \n "));
    let odd = [
        "\n> ",
        "----",
        "éÉé",
        "日本",
        "\u{200d}",
        "İ",
        ":",
        "-",
        "31.12.9999",
        "-1/-1",
        "until",
        "1st",
    ];
    let scraps = Vec::from_iter(text.split(' '));
    let mut seed = 1_u64;
    let mut pick = |count: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % count
    };
    for _ in 0..2000 {
        let mut scrap = || [scraps[pick(scraps.len())], odd[pick(odd.len())], " ", " "][pick(4)];
        let body = String::from_iter((0..40).map(|_| scrap()));
        let read = mail(&body, &[("X-Autoreply", "yes")], &body, &[LETTER, &body][..1 + pick(2)]);
        assert!(read.first_line.chars().count() <= 160, "{body:?}");
        assert!(read.returns_on.is_none_or(|day| day >= date(2027, 1, 4)), "{body:?}");
    }
}
