//! A row's country, and the default that must not replace it.

use revenue_formats::import::{self, Field, Mapping, Sheet};

fn with_default(csv: &str, mapping: Mapping) -> Sheet {
    import::read(csv, &mapping, Some(&"US".parse().unwrap())).unwrap()
}

/// Each row's country, or why it is skipped.
fn countries(sheet: Sheet) -> Vec<String> {
    let leads = sheet.rows.into_iter().map(|row| row.lead);
    leads.map(|lead| lead.map_or_else(|why| why, |it| it.country.unwrap().to_string())).collect()
}

#[test]
fn a_default_is_only_for_a_row_that_holds_no_country() {
    let read = |csv: &str| countries(with_default(csv, Mapping::new()));
    assert_eq!(read(include_str!("cases/country-column.csv")), ["DE"]);
    assert_eq!(read(include_str!("cases/country-name.csv")), ["CH", "BE"]);
    for (header, row, expected) in [
        ("Business Country/Region", "Tyskland", "DE"),
        ("Land/Region", "Germany (DE)", "DE"),
        ("Country", "N/A", "US"),
        ("Country", "\"Atlanta, Georgia\"", "unknown country: write its two-letter code"),
        ("Mailing Country,Billing Country", ",Austria", "AT"),
        ("Country,Company Country", "Ireland,Austria", "IE"),
        ("Country,Location", ",\"Berlin, Germany\"", "no country, but another column names one"),
        ("State,Language,Replied,Location", "DE,de,No,\"San Diego, CA\"", "US"),
    ] {
        assert_eq!(read(&format!("Email,{header}\na@a.example,{row}")), [expected], "{header}");
    }
}

#[test]
fn a_column_that_may_hold_a_country_is_asked_about() {
    for (header, cell) in [
        ("Location", "\"Berlin, Germany\""),
        ("Country (from IP)", "DE"),
        ("Wohnsitz", "Deutschland"),
        ("CC", "DE"),
    ] {
        let csv = format!("Email,{header}\na@a.example,{cell}");
        let asked = with_default(&csv, Mapping::new());
        assert_eq!((asked.questions[0].field, asked.rows.len()), (Field::Country, 0));
        assert_eq!(asked.questions[0].candidates, [header]);
        for (answer, expected) in [(header, "DE"), ("", "US")] {
            let answered = with_default(&csv, [(Field::Country, answer.into())].into());
            assert_eq!(countries(answered), [expected], "{header}");
        }
    }
}
