//! Do-not-contact lists.

use revenue_formats::import::{MOST_ROWS, Unreadable, list};
use serde_json::{Value, json};

/// Each entry as its line and value, and each question as its field and candidates.
fn outline(csv: &str, mapping: Value) -> String {
    let list = list::read(csv, &serde_json::from_value(mapping).unwrap()).unwrap();
    let questions =
        list.questions.iter().map(|it| format!("{:?}? {}", it.field, it.candidates.join("/")));
    let entries = (list.entries.iter()).map(|it| {
        format!("{} {}", it.line, it.value.clone().unwrap_or_else(|why| format!("({why})")))
    });
    Vec::from_iter(questions.chain(entries)).join(", ")
}

#[test]
fn a_list_gives_each_value_with_its_line() {
    for (csv, expected) in [
        (include_str!("cases/dnc-swap.csv"), "2 ida@postbox.example"),
        (include_str!("cases/dnc-extra.csv"), "2 eva@larch.example"),
        (include_str!("cases/dnc-second.csv"), "2 tess@oak.example, 2 tess.home@inbox.example"),
        ("ann@a.example\r\n\r\nb.example\r\n", "1 ann@a.example, 3 b.example"),
        ("a.example\n@b.example, *.c.example", "1 a.example, 2 @b.example, 2 *.c.example"),
        (
            "a@a.example, b@a.example\nDoe, Cy <c@a.example>",
            "1 a@a.example, 1 b@a.example, 2 Cy <c@a.example>",
        ),
        ("ann@a.example, b.example", "1 ann@a.example, 1 (a domain needs a line with no address)"),
        ("ann at a.example\nbo@b.example", "1 (no address or domain), 2 bo@b.example"),
        ("Name,URL\nAnn,https://www.linkedin.com/in/ann", "2 (no address or domain)"),
        ("Company Domain\na.example", "2 a.example"),
        (
            "Email\na@a.example, b@a.example\nnobody",
            "2 a@a.example, 2 b@a.example, 3 (no address or domain)",
        ),
        ("Note;E-Mail\nasked;\"ann@a.example; bo@a.example\"", "2 ann@a.example, 2 bo@a.example"),
        ("Email,Website\nann@a.example,a.example\nN/A,b.example", "2 ann@a.example, 3 b.example"),
        ("Email,Domain\nann at a.example,a.example", "2 ann at a.example"),
        ("Wer,Domain\nann@a.example,a.example", "2 ann@a.example"),
        ("Email,Reason\nb.example,a rival", "2 b.example"),
        ("Domain,Added by\na.example,bo@us.example", "2 a.example"),
        ("To,From,Address\nann@a.example,bo@us.example,1 Road", "2 ann@a.example"),
        ("Email,Note\nann@a.example,asked, twice", "2 ann@a.example"),
        (
            "Name,Owner,Email\nDoe, Ann,bo@us.example,ann@a.example",
            "2 (more cells than the header: quote the separators)",
        ),
        ("a.example\nEmails\nbo@b.example", "1 (above the header: move it below), 3 bo@b.example"),
        ("Email,Unsubscribed at\nann@a.example,2026-03-01", "2 ann@a.example"),
    ] {
        assert_eq!(outline(csv, json!({})), expected, "{csv:?}");
    }
    let long = list::read(&"a.example\n".repeat(MOST_ROWS + 1), &list::Mapping::default());
    assert!(matches!(long, Err(Unreadable::TooLarge(_))));
}

#[test]
fn where_two_things_could_be_meant_it_asks_and_a_mapping_answers() {
    let referred = "Email,Referrer\na@a.example,b@b.example";
    let everyone = include_str!("cases/optout-column.csv");
    for (csv, question, mapping, answer) in [
        (referred, "Email? Email/Referrer", json!({"email": "email"}), "2 a@a.example"),
        (
            referred,
            "Email? Email/Referrer",
            json!({"email": ["Email", "Referrer"]}),
            "2 a@a.example, 2 b@b.example",
        ),
        (
            "Eva,e@a.example,r@us.example",
            "Email? Column 2/Column 3",
            json!({"email": "Column 2"}),
            "1 e@a.example",
        ),
        (
            "Name,Owner\nEva,r@us.example",
            "Email? Owner",
            json!({"email": ""}),
            "2 (no address or domain)",
        ),
        (
            everyone,
            "OptOut? Unsubscribed from all email",
            json!({"opt_out": "Unsubscribed from all email"}),
            "2 gus@elm.example, 3 (not marked as opted out)",
        ),
        (
            "Email,Status\na@a.example,subscribed\nb@a.example,unsubscribed",
            "OptOut? Status",
            json!({"opt_out": ""}),
            "2 a@a.example, 3 b@a.example",
        ),
    ] {
        assert_eq!([outline(csv, json!({})), outline(csv, mapping)], [question, answer]);
    }
    assert_eq!(
        outline("Email,Domain\nida@post.example,post.example", json!({"email": ""})),
        "2 (its address is in a column that is not read)"
    );
}
