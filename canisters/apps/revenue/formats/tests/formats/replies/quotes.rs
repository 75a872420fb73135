//! Our own words, as mail programs quote them.

use mail_parser::decoders::html::html_to_text;

use super::*;

const HEADINGS: [&str; 13] = [
    "",
    "On Mon, 4 Jan 2027 at 09:00, Sam <sam@demo.example> wrote:",
    "On Mon, Jan 4, 2027 at 9:00 AM Sam Stone <\nsam@demo.example> wrote:",
    "On Mon, Jan 4, 2027 at 9:00 AM Sam Stone <sam@demo.example>\nwrote:",
    "---- On Mon, 04 Jan 2027 09:00:00 +0100 Sam <sam@demo.example> wrote ----",
    "Am 4. Jan. 2027 um 09:00 schrieb Sam:",
    "ma 4. tammik. 2027 klo 9.00 Sam (sam@demo.example) kirjoitti:",
    "2027年1月4日(月) 9:00 Sam <sam@demo.example>:",
    "Sam Stone kirjoitti:",
    "-----Original Message-----\nFrom: Sam\nSent: Monday\nTo: Mia\nSubject: Stop counting",
    "________\nLähettäjä: Sam <sam@demo.example>\nLähetetty: 4.1.2027 9.00\nAihe: Stock counts",
    "De : Sam <sam@demo.example>\nEnvoyé : lundi 4 janvier 2027 09:00\nÀ : Mia\nObjet : Stock",
    "*From:* Sam <sam@demo.example>\n*Sent:* Monday, January 4, 2027\n*Subject:* Stock counts",
];

fn wrap(text: &str, width: usize) -> String {
    let mut wrapped = String::new();
    for word in text.split_whitespace() {
        let is_full = wrapped.rsplit('\n').next().unwrap().len() + word.len() > width;
        wrapped.extend([if is_full { "\n" } else { " " }, word]);
    }
    wrapped
}

fn quotes() -> [String; 7] {
    let marked =
        |text: &str, mark: &str| format!("{mark}{}", text.replace('\n', &format!("\n{mark}")));
    [
        LETTER.into(),
        marked(LETTER, "> "),
        marked(&wrap(LETTER, 20), "| "),
        wrap(LETTER, 13),
        LETTER.replace('\'', "’").replace("\"u", "“u").replace('"', "”"),
        LETTER.replace(
            "https://app.example/unsubscribe?token=",
            "https://gate.example/?u=x%3Ftoken%3D",
        ),
        format!("{}…", &LETTER[..LETTER.find("ext week").unwrap()]),
    ]
}

const ANSWERS: [(&str, Option<Reading>); 7] = [
    ("", None),
    ("Hmm", None),
    ("unsubscribe", Some(Unsubscribe)),
    ("Please remove me", Some(Unsubscribe)),
    ("What does it cost?", Some(Question)),
    ("No thanks.", Some(NotInterested)),
    ("I'd love a demo.", Some(Interested)),
];

fn check(body: &str, (answer, reading): (&str, Option<Reading>)) -> Option<String> {
    let read = read(body);
    (read.reading != reading || read.first_line != answer).then(|| format!("{read:?} {body:?}"))
}

#[test]
fn an_answer_reads_the_same_above_and_below_any_quote() {
    let mut faults = Vec::new();
    for heading in HEADINGS {
        for quote in quotes() {
            for answer @ (text, _) in ANSWERS {
                faults.extend(check(&format!("{text}\n\n{heading}\n\n{quote}"), answer));
                faults.extend(check(&format!("{heading}\n{quote}\n\n{text}"), answer));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn html_that_lost_its_breaks_reads_the_same() {
    let html = |text: &str| text.replace('<', "&lt;").replace('>', "&gt;").replace('\n', "<br>");
    let mut faults = Vec::new();
    for heading in [1, 4, 5, 9, 11].map(|at| html(HEADINGS[at])) {
        for quote in [html(LETTER), LETTER.replace('\n', "</div><div>")] {
            for answer @ (text, _) in ANSWERS {
                let body = format!("<div>{text}</div><div>{heading}</div><div>{quote}</div>");
                faults.extend(check(&html_to_text(&body), answer));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn an_answer_between_our_lines_is_theirs() {
    let mut faults = Vec::new();
    for quote in &quotes()[..2] {
        for answer @ (text, _) in ANSWERS {
            let inline = quote.replace("evening.\n", &format!("evening.\n{text}\n"));
            faults.extend(check(&format!("{}\n{inline}", HEADINGS[1]), answer));
        }
    }
    assert_none(faults);
}

#[test]
fn a_short_line_that_we_also_wrote_is_theirs() {
    for answer in [("Hello", None), ("Let's talk next week.", Some(Interested))] {
        assert_eq!(check(answer.0, answer), None);
        assert_eq!(check(&format!("{}\n\n{}\n{LETTER}", answer.0, HEADINGS[1]), answer), None);
    }
    assert_eq!(read("Let's talk next week.\nWe went with Birk.").reading, None);
    let offer = "If this is no use to you, answer \"please remove me from your list\".";
    assert_eq!(
        mail("", &[], "Please remove me from your list", &[offer]).reading,
        Some(Unsubscribe)
    );
}

#[test]
fn their_words_beside_a_quote_are_not_lost() {
    for body in [
        format!("Not interested.\nNote: never again\n{}\n{LETTER}", HEADINGS[9]),
        format!("Not interested.\nRemove mia@elm.example by 2027:\n{LETTER}"),
        format!(
            "Did you see this?\n\n> Take me off your list.\n>> {}",
            LETTER.replace('\n', "\n>> ")
        ),
        "What is it?\n\nFrom: Sam\nSubject: Another letter\n\nShall we meet?\nNo, stop it.".into(),
        "What is it?\nhttps://app.example/unsubscribe?token=aB3dEf is broken, stop this".into(),
    ] {
        assert_eq!(read(&body).reading, None, "{body}");
    }
}
