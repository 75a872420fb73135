//! Addresses, domains and countries.

use revenue_formats::{Address, Country, Domain};

#[test]
fn an_address_has_one_form() {
    for written in [
        "ann@acme.example",
        " Ann@ACME.example\u{a0}",
        "\u{200b}ann@acme.example.",
        "<ann@acme.example>",
        "\"Doe, Ann\" <ann@acme.example>",
        "ann@acme.example <ann@acme.example>",
        "'ann@acme.example'",
        "'ann@acme.example",
        "MAILTO:ann%40acme.example?subject=Hi",
    ] {
        assert_eq!(written.parse::<Address>().unwrap().as_str(), "ann@acme.example", "{written}");
    }
    for (written, form) in [
        ("o'neil+news@acme.example", "o'neil+news@acme.example"),
        ("ann@BÜCHER.example", "ann@xn--bcher-kva.example"),
        ("ann@bu\u{308}cher.example", "ann@xn--bcher-kva.example"),
    ] {
        assert_eq!(written.parse::<Address>().unwrap().as_str(), form);
    }
}

#[test]
fn a_bad_address_is_told_its_fault() {
    for (written, fault) in [
        ("ann.acme.example", "no @"),
        ("ann@acme.example, bo@acme.example", "more than one @"),
        ("bo@acme.example <ann@acme.example>", "more than one @"),
        ("ann doe@acme.example", "malformed"),
        ("ann..doe@acme.example", "malformed"),
        ("søren@acme.example", "ASCII"),
        ("ann@acme", "domain"),
        ("ann@acme.example\r\nBcc: x", "domain"),
        ("mailto:ann%0D%0Ax@acme.example", "malformed"),
        (&format!("{}@acme.example", "a".repeat(65)), "too long"),
    ] {
        let message = written.parse::<Address>().unwrap_err();
        assert!(message.contains(fault), "{written}: {message}");
    }
}

#[test]
fn a_domain_is_found_in_a_link_or_a_wildcard() {
    for written in
        ["Acme.example", "@acme.example", "*.acme.example", "https://www.acme.example:443/a?b"]
    {
        assert_eq!(written.parse::<Domain>().unwrap().as_str(), "acme.example");
    }
    for bad in ["", "acme", "-a.example", "a..example", "10.0.0.1", "ann@acme.example"] {
        assert!(bad.parse::<Domain>().is_err(), "{bad}");
    }
    let domain: Domain = "a.b.example".parse().unwrap();
    assert_eq!(Vec::from_iter(domain.with_parents()), ["a.b.example", "b.example", "example"]);
}

#[test]
fn guesses_follow_the_usual_patterns() {
    let guesses = |name| Address::guesses(name, &"acme.example".parse().unwrap());
    let found = guesses("Dr. Søren Müller");
    assert_eq!(
        Vec::from_iter(found[..3].iter().map(Address::local)),
        ["soren.muller", "soren", "smuller"]
    );
    assert_eq!((guesses("Ann").len(), guesses("李").len()), (1, 0));
}

#[test]
fn a_country_is_known_by_its_codes_and_names() {
    for (code, names) in [
        ("DK", ["dk", "DNK", " Denmark ", "Danmark"]),
        ("US", ["U.S.", "USA", "United States", "United States of America"]),
        ("GB", ["UK", "United Kingdom", "Scotland", "gb"]),
        ("NL", ["The Netherlands", "Netherlands", "Holland", "NLD"]),
        ("CH", ["Suiza", "Zwitserland", "Svizzera", "Szwajcaria"]),
        ("RU", ["ru", "Russland", "Rusia", "Россия"]),
        ("AT", ["Österreich", "osterreich", "AUSTRIA", "AUT"]),
    ] {
        for name in names {
            assert_eq!(name.parse::<Country>().unwrap().as_str(), code, "{name}");
        }
    }
    for bad in ["", "N/A", "EMEA", "ZZ", "EU", "Kongo"] {
        assert!(bad.parse::<Country>().is_err(), "{bad}");
    }
}
