//! Which column holds which field.

use revenue_formats::import::{self, Field, Mapping};
use serde_json::json;

use crate::{leads, outline, sheet};

#[test]
fn the_usual_exports_are_mapped_in_any_letter_case() {
    let linkedin = "https://linkedin.com/in/ann";
    for (header, row, more) in [
        (
            "First Name,Last Name,Title,Company,Company Name for Emails,Email,Email Status,\
             Seniority,Departments,# Employees,Industry,Person Linkedin Url,Website,\
             Company Linkedin Url,City,State,Country,Company Country,Apollo Contact Id",
            "Ann,Doe,CTO,Acme,ACME,ann@acme.example,Verified,C suite,IT,40,Tools,\
             https://linkedin.com/in/ann,acme.example,https://linkedin.com/company/acme,Aarhus,,\
             Denmark,Sweden,5f1",
            json!({"linkedin_url": linkedin, "website": "acme.example", "country": "DK"}),
        ),
        (
            "Record ID,First Name,Last Name,Email,Phone Number,Contact owner,Lead Status,\
             Marketing contact status,Create Date,Associated Company,Job Title,Website URL,\
             Country/Region",
            "7,Ann,Doe,ann@acme.example,+45 1,bo@us.example,New,Yes,2026-01-30 09:00,Acme,CTO,\
             acme.example,Denmark",
            json!({"website": "acme.example", "country": "DK"}),
        ),
        (
            "Notes:\n\"Some addresses are missing, as members choose who sees them.\"\n\n\
             First Name,Last Name,URL,Email Address,Company,Position,Connected On",
            "Ann,Doe,https://linkedin.com/in/ann,ann@acme.example,Acme,CTO,30 Jan 2026",
            json!({"linkedin_url": linkedin}),
        ),
        (
            "Full Name,Company,Company Table Data,Company Domain,LinkedIn Profile,Work Email,Job Title",
            "Ann Doe,Acme,Acme Ltd,acme.example,https://linkedin.com/in/ann,ann@acme.example,CTO",
            json!({"linkedin_url": linkedin, "website": "acme.example"}),
        ),
        (
            "First Name,Middle Name,Last Name,Organization Name,Organization Title,Labels,\
             E-mail 1 - Label,E-mail 1 - Value,E-mail 2 - Value,Phone 1 - Value",
            "Ann,B,Doe,Acme,CTO,* myContacts,Work,ann@acme.example ::: a@b.example,c@d.example,1",
            json!({}),
        ),
        (
            "Name,Given Name,Family Name,E-mail 1 - Value,Organization 1 - Name,Organization 1 - Title",
            "Annie D,Ann,Doe,ann@acme.example,Acme,CTO",
            json!({}),
        ),
        (
            "Vorname;Nachname;E-Mail-Adresse;Firma;Position",
            "Ann;Doe;ann@acme.example;Acme;CTO",
            json!({}),
        ),
        ("Title,Name,Job Title,Company,Email", "Dr,Ann Doe,CTO,Acme,ann@acme.example", json!({})),
    ] {
        let mut expected = json!({"email": "ann@acme.example", "first_name": "Ann",
            "last_name": "Doe", "company": "Acme", "title": "CTO"});
        expected.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let snake = header.to_lowercase().replace(' ', "_");
        for header in [header.to_owned(), header.to_uppercase(), snake] {
            let mut leads = leads(&format!("{header}\n{row}\n"));
            leads.iter_mut().for_each(|it| it.fields.clear());
            assert_eq!(json!(leads), json!([expected]), "{header}");
        }
    }
}

#[test]
fn an_ambiguous_column_is_asked_about_and_a_mapping_answers() {
    for (header, candidates) in [
        ("Work Email,Personal Email", ["Work Email", "Personal Email"]),
        ("Email,email", ["Email", "email (2)"]),
        ("Owner,Contact", ["Owner", "Contact"]),
        ("", ["Column 1", "Column 2"]),
    ] {
        let csv = format!("{header}\nann@a.example,ann@b.example\n");
        let asked = sheet(&csv);
        let [question] = &asked.questions[..] else { panic!("{asked:?}") };
        assert_eq!((question.field, asked.rows.len()), (Field::Email, 0));
        assert_eq!(question.candidates, candidates);
        assert!(candidates.iter().all(|name| question.question.contains(name)));

        let answered =
            import::read(&csv, &[(Field::Email, candidates[1].into())].into(), None).unwrap();
        assert_eq!(answered.rows[0].lead.as_ref().unwrap().email.as_str(), "ann@b.example");
        let others = Vec::from_iter(answered.fields.keys().chain(&answered.ignored));
        assert_eq!(others, [candidates[0]]);
    }
    assert_eq!(
        sheet("Name,Contact owner\nAnn,bo@us.example").questions[0].candidates,
        ["Contact owner"]
    );
}

#[test]
fn a_mapping_overrides_the_headers_or_leaves_a_field_out() {
    let csv = "Email,Company,Employer Now,Title\nann@a.example,Old,New,Dr";
    let mapping = [(Field::Company, "employer now".into()), (Field::Title, String::new())];
    let read = import::read(csv, &mapping.into(), None).unwrap();
    assert_eq!(json!(read.mapping), json!({"email": "Email", "company": "Employer Now"}));
    assert_eq!(read.ignored, ["Company", "Title"]);

    let fault =
        import::read(csv, &Mapping::from([(Field::Company, "Firm".into())]), None).unwrap_err();
    assert!(["\"Firm\"", "\"Employer Now\""].iter().all(|name| fault.to_string().contains(name)));
}

#[test]
fn no_row_is_taken_for_a_header_or_a_note() {
    assert_eq!(outline("ann@a.example\nbo@b.example"), ["1 ann@a.example", "2 bo@b.example"]);
    assert_eq!(
        outline("Acme,ann@a.example\nCargo,\nBeta,bo@b.example"),
        ["1 ann@a.example", "2 no email address", "3 bo@b.example"]
    );
    assert_eq!(outline("Owner,bo@us.example\nEmail,Note\nann@a.example,x"), ["3 ann@a.example"]);
    assert_eq!(sheet("No.,Kontakt\n1,ann@a.example").questions[0].candidates, ["Kontakt"]);
}

#[test]
fn a_field_has_one_name_in_the_schema_in_json_and_in_messages() {
    let names = "email first_name last_name full_name company title website linkedin_url country \
        consent opt_out subscribed";
    let schema = schemars::schema_for!(Vec<Field>).to_value();
    assert_eq!(
        schema["items"],
        json!({"type": "string", "enum": Vec::from_iter(names.split(' '))})
    );
    for name in names.split(' ') {
        let field: Field = name.parse().unwrap();
        assert_eq!((json!(field), field.to_string()), (json!(name), name.into()));
    }
    let refusal = format!("\"fax\" is not a field: use {}", names.replace(' ', ", "));
    assert_eq!("fax".parse::<Field>(), Err(refusal));
}
