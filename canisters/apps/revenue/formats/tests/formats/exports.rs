//! Exported files, in a spreadsheet and on their way back in.

use revenue_formats::{Lead, export};
use serde_json::json;

use crate::{leads, sheet};

fn lead(email: &str, text: &str) -> Lead {
    let lead = json!({"email": email, "first_name": text, "company": text, "title": text,
        "website": text, "linkedin_url": text, "country": "NA",
        "fields": {"notes": text, "work_email": text, "billing_country": text, "unsubscribed": text}});
    serde_json::from_value(lead).unwrap()
}

fn exported(leads: &[Lead]) -> String {
    export::write(
        leads.iter().map(|lead| export::Row {
            lead: lead.clone(),
            standing: ["=demo", "FOUND", "UNKNOWN"].map(String::from),
            opted_out: false,
            consent: Some(consent(lead)),
        }),
        &leads.iter().flat_map(|lead| lead.fields.keys().cloned()).collect(),
    )
}

fn consent(lead: &Lead) -> export::Consent {
    let text = lead.company.clone().unwrap();
    let (basis, on) = ("opt_in".into(), "2027-01-04".into());
    export::Consent { basis, on, evidence: text.clone(), by: text.clone(), first_recorded: text }
}

/// Texts that have tripped spreadsheets, then every mixture of four of their characters.
fn awkward() -> Vec<Lead> {
    let texts = [
        "=1+1",
        "+45 1",
        "-2",
        "@SUM(A1)",
        "＝1",
        "007",
        "TRUE",
        "'t Veld",
        "'=1",
        "Acme; =1+1;",
        "a;'b",
        "say \"hi\", then",
        "Søren 李",
        "علی\u{200c}رضا",
        "Acme; -x",
        "Acme;+x",
    ];
    let mut all = Vec::from(texts.map(|text| lead("ann@a.example", text)));
    all.extend(["=1@a.example", "+a@a.example", "1@a.example"].map(|email| lead(email, "Ann")));
    let characters = ['a', '=', '@', '\'', '"', ';', ','];
    for number in 0..7_usize.pow(4) {
        let text = (0..4).map(|place| characters[number / 7_usize.pow(place) % 7]);
        all.push(lead("ann@a.example", &String::from_iter(text)));
    }
    all
}

#[test]
fn an_export_imports_again_unchanged() {
    let written = awkward();
    let read = sheet(&exported(&written)).rows;
    assert_eq!(read.len(), written.len());
    for (read, written) in read.iter().zip(&written) {
        assert_eq!((read.lead.as_ref(), &read.consent), (Ok(written), &Some(consent(written))));
    }
    assert_eq!(leads(&exported(&[])), []);
}

#[test]
fn no_cell_is_a_formula_whether_commas_or_semicolons_separate() {
    let file = exported(&awkward());
    assert!(file.starts_with("\u{feff}\"Email\","));
    assert!(file.contains("\"'007\"") && file.contains("\"'TRUE\"") && file.contains("\"Ann\""));
    for separator in *b",;" {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .flexible(true)
            .from_reader(file.as_bytes());
        for record in reader.records() {
            for cell in &record.unwrap() {
                assert!(!cell.trim_start().starts_with(['=', '+', '-', '@', '＝']), "{cell}");
            }
        }
    }
}
