//! The limits of files, addresses and replies, each at its value and one past it.

use std::collections::BTreeMap;

use revenue_formats::{
    Address,
    import::{self, Mapping},
    reply::Reply,
};

#[test]
fn columns() {
    let is_read = |count: usize| {
        let csv = format!("Email{}\nann@a.example", ",x".repeat(count - 1));
        import::read(&csv, &Mapping::new(), None).is_ok()
    };
    assert_eq!([1000, 1001].map(is_read), [true, false]);
}

#[test]
fn the_row_of_the_header() {
    let is_found = |row: usize| {
        let csv = "A note\n".repeat(row - 1) + "Email,Company\nann@a.example,Acme";
        let sheet = import::read(&csv, &Mapping::new(), None);
        let mut leads = sheet.into_iter().flat_map(|sheet| sheet.rows).flat_map(|row| row.lead);
        leads.any(|lead| lead.company.as_deref() == Some("Acme"))
    };
    assert_eq!([50, 51].map(is_found), [true, false]);
}

#[test]
fn an_address() {
    let is_valid = |text: String| text.parse::<Address>().is_ok();
    assert_eq!([64, 65].map(|n| "a".repeat(n) + "@a.example").map(is_valid), [true, false]);
    let domain = format!("@{}example", format!("{}.", "a".repeat(60)).repeat(3));
    let whole = |length: usize| "a".repeat(length - domain.len()) + &domain;
    assert_eq!([254, 255].map(whole).map(is_valid), [true, false]);
}

#[test]
fn a_reply() {
    let is_read = |words: usize| {
        let body = &format!("Let's meet. {}", "a ".repeat(words - 2));
        let (headers, received_on) = (&BTreeMap::new(), jiff::civil::date(2027, 1, 4));
        Reply { subject: "", body, headers, sent: &[], received_on }.read().reading.is_some()
    };
    assert_eq!([200, 201].map(is_read), [true, false]);
}
