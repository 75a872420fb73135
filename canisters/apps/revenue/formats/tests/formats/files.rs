//! Files as people save and type them.

use revenue_formats::import::{self, MOST_BYTES, MOST_ROWS, Mapping, Unreadable};
use serde_json::json;

use crate::{leads, outline, refusal, sheet};

const CLEAN: &str =
    "Name,Company,Email\nAnn Doe,\"Acme, Inc\",ann@a.example\nBø Lund,Beta,bo@b.example\n";

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = json!([
        {"email": "ann@a.example", "first_name": "Ann", "last_name": "Doe", "company": "Acme, Inc"},
        {"email": "bo@b.example", "first_name": "Bø", "last_name": "Lund", "company": "Beta"},
    ]);
    let by =
        |separator: &str| CLEAN.replace(',', separator).replace(&format!("{separator} "), ", ");
    for (csv, lines) in [
        (CLEAN.to_owned(), [2, 3]),
        (CLEAN.trim_end().to_owned(), [2, 3]),
        (CLEAN.replace('\n', "\r\n"), [2, 3]),
        (CLEAN.replace('\n', "\r"), [2, 3]),
        (by(";"), [2, 3]),
        (by(";").replace('"', ""), [2, 3]),
        (by("\t"), [2, 3]),
        (by("|"), [2, 3]),
        (format!("\u{feff}{CLEAN}"), [2, 3]),
        (format!("\u{feff}sep=;\r\n{}", by(";")), [3, 4]),
        (format!("\"sep=,\"\n{CLEAN}"), [3, 4]),
        (format!("Leads, spring\n\"Two\nlines\"\nCompany\n\n{CLEAN}"), [7, 8]),
        (format!("Leads; spring, 2026\n{}", by("\t")), [3, 4]),
        (CLEAN.replace('\n', "\n\n , ,\n"), [4, 7]),
        (CLEAN.replace('\n', ",,\n"), [2, 3]),
        (CLEAN.replace("Acme, Inc", "Acme,\r\nInc"), [2, 4]),
        (by(" , ").replace('\n', "\u{a0}\n "), [2, 3]),
    ] {
        assert_eq!(json!(leads(&csv)), expected, "{csv:?}");
        assert_eq!(Vec::from_iter(sheet(&csv).rows.iter().map(|row| row.line)), lines, "{csv:?}");
    }
}

#[test]
fn a_cell_gives_its_first_address_and_the_name_before_it() {
    for (cell, first, last) in [
        ("Ann Doe <Ann@a.example>", Some("Ann"), Some("Doe")),
        ("Doe, Ann <ann@a.example>; Bo <bo@b.example>", Some("Ann"), Some("Doe")),
        ("Dr. Ann van Doe, PhD <ann@a.example>", Some("Ann"), Some("van Doe")),
        ("ann@a.example, bo@b.example", None, None),
        ("ann@a.example\nbo@b.example", None, None),
        ("ann@a.example / bo@b.example", None, None),
        ("ann@broken; ann@a.example", None, None),
        ("ann@a.example (work)", None, None),
    ] {
        let lead = leads(&format!("Email\n\"{cell}\"")).remove(0);
        assert_eq!(
            (lead.email.as_str(), lead.first_name.as_deref(), lead.last_name.as_deref()),
            ("ann@a.example", first, last),
            "{cell}"
        );
    }
}

#[test]
fn a_skipped_row_has_its_line_and_reason() {
    let csv = "Name,Email,Country\nAnn,ann@bücher.example\nBo\nCy,cy.example,DK\n\
        Doe, Di,di@d.example,DK\nEd,ed@e.example,Germny\nFa,fa@f.example,N/A\n";
    assert_eq!(
        outline(csv),
        [
            "2 ann@xn--bcher-kva.example",
            "3 no email address",
            "4 the address has no @",
            "5 more cells than the header: quote the separators",
            "6 unknown country: write its two-letter code",
            "7 fa@f.example",
        ]
    );
}

#[test]
fn an_unreadable_file_is_told_the_cause() {
    for (csv, cause) in [
        ("", "empty"),
        ("\u{feff}\r\n,,\r\n", "empty"),
        ("Name,Phone\nAnn,1", "no column holds email addresses"),
        ("E\0m\0a\0i\0l\0", "CSV UTF-8"),
        ("Notes\nName,Email\n\"Ann,ann@a.example\nBo,bo@b.example", "line 3 opens a quote"),
        ("Name,Email\n\"Ann,ann@a.example\n\"Bo\",bo@b.example", "line 2 opens a quote"),
        (&format!("Email{}", ",x".repeat(1000)), "1000 columns"),
    ] {
        assert!(refusal(csv).contains(cause), "{csv:?}: {}", refusal(csv));
    }
}

#[test]
fn a_file_is_read_up_to_its_limits_and_refused_past_them() {
    let rows = |count| format!("Email\n{}", "ann@a.example\n".repeat(count));
    let bytes = |count| format!("Email,Company\nann@a.example,{}", "é".repeat((count - 28) / 2));
    assert_eq!(leads(&rows(MOST_ROWS)).len(), MOST_ROWS);
    assert_eq!(leads(&bytes(MOST_BYTES))[0].company, Some("é".repeat(200)));
    for (csv, limit) in [(rows(MOST_ROWS + 1), "5000 rows"), (bytes(MOST_BYTES) + "x", "448 KiB")] {
        let Err(Unreadable::TooLarge(message)) = import::read(&csv, &Mapping::new(), None) else {
            panic!("{limit} is not enforced")
        };
        assert!(message.contains(limit) && message.contains("neutron import"), "{message}");
    }
}
