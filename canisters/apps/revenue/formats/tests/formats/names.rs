//! First names, last names, and cells that hold no value.

use serde_json::json;

use crate::{leads, sheet};

/// Each as `first/last`.
fn names(csv: &str) -> Vec<String> {
    let names = leads(csv).into_iter().map(|lead| [lead.first_name, lead.last_name]);
    names.map(|name| name.map(Option::unwrap_or_default).join("/")).collect()
}

#[test]
fn a_whole_name_gives_a_first_name_only_where_it_has_one() {
    assert_eq!(names(include_str!("cases/name-split.csv")), ["/Vogt", "Noor/Aziz", "SANNE/DE WIT"]);
    for (name, expected) in [
        ("Ann", "Ann/"),
        ("Bø Lund", "Bø/Lund"),
        ("Åse 't Veld", "Åse/'t Veld"),
        ("Herr Vogt", "/Vogt"),
        ("Dr.Vogt", "/Vogt"),
        ("Vogt, Dr.", "/Vogt"),
        ("Vogt, Dr. Lena", "Lena/Vogt"),
        ("Frau Dr. med. Lena Vogt", "Lena/Vogt"),
        ("Dipl.-Ing. Jan Roth", "Jan/Roth"),
        ("Mme Dupont", "/Dupont"),
        ("M. Dupont", "/Dupont"),
        ("DUPONT Marie", "Marie/DUPONT"),
        ("Dhr. de Vries", "/de Vries"),
        ("van der Berg, Jan", "Jan/van der Berg"),
        ("García López, María José", "María José/García López"),
        ("Mr. and Mrs. Smith", "/Smith"),
        ("J.R. Smith", "/Smith"),
        ("AJ Smith", "AJ/Smith"),
        ("Ann B. Doe", "Ann/Doe"),
        ("Ann D.", "Ann/D."),
        ("Doe, Ann B.", "Ann/Doe"),
        ("Smith, Jr., John", "John/Smith"),
        ("Ann Doe, MBA, SHRM-SCP", "Ann/Doe"),
        ("ANN DOE, CPA", "ANN/DOE"),
        ("Ann Doe, Head of Sales", "Ann/Doe"),
        ("🚀 Ann (Annie) Doe | We are hiring", "Ann/Doe"),
        ("<b>Ann</b> Doe", "/<b>Ann</b> Doe"),
        ("user123", "/user123"),
        ("山田 太郎", "/山田 太郎"),
        ("Tom Ma", "Tom/Ma"),
        ("Na Li", "Na/Li"),
        ("ann@a.example", "/"),
        ("Unknown Unknown", "/"),
    ] {
        assert_eq!(names(&format!("Email,Name\na@a.example,\"{name}\"")), [expected], "{name}");
    }
}

#[test]
fn a_bare_name_is_the_half_that_the_file_lacks() {
    let surname = include_str!("cases/surname.csv");
    assert_eq!(names(surname), ["Lena/Vogt", "/Krause"]);
    assert_eq!(json!(sheet(surname).mapping)["last_name"], "Name");
    for (header, row, expected) in [
        ("Prénom,Nom", "Marie,Le Gall", "Marie/Le Gall"),
        ("Voornaam,Naam", ",Jansen", "/Jansen"),
        ("Nombre,Apellidos", "María José,García", "María José/García"),
        ("Name,Surname", "Ann,Doe", "Ann/Doe"),
        ("First Name,Name", "Ann,Ann Doe", "Ann/Doe"),
        ("Name,Last Name", "Ann Doe,Doe", "Ann/Doe"),
        ("Person - Name,Note", "Ann Doe,", "Ann/Doe"),
    ] {
        assert_eq!(names(&format!("Email,{header}\na@a.example,{row}")), [expected], "{header}");
    }
}

#[test]
fn a_placeholder_is_no_value() {
    let bare = json!([{"email": "a@p1.example"}, {"email": "b@p1.example"}]);
    assert_eq!(json!(leads(include_str!("cases/placeholder.csv"))), bare);
    for cell in ["n.a.", "NULL", "None", "nan", "NaN", "—", "?", "#REF!", "(No value)", "k.A.", "0"]
    {
        let csv = format!(
            "Email,Name,Company,Title,Website\na@p1.example{}",
            format!(",{cell}").repeat(4)
        );
        assert_eq!(json!(leads(&csv)[0]), bare[0], "{cell}");
    }
    assert_eq!(names("Email,First Name,Last Name\na@a.example,Nan,Na"), ["Nan/Na"]);
}
