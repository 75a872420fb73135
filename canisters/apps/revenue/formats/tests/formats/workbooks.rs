//! Excel workbooks.

use std::io::{Cursor, Write};

use revenue_formats::import::{Unreadable, workbook};
use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{leads, outline};

/// The style 1 is a date, 2 a date with its time, 3 a time, and the rest are of numbers.
const STYLES: &str = r##"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/>
    <numFmt numFmtId="165" formatCode="&quot;$&quot;#,##0.00"/></numFmts>
    <cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
    <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="22"/><xf numFmtId="20"/>
    <xf numFmtId="164"/><xf numFmtId="9"/><xf numFmtId="165"/><xf numFmtId="11"/></cellXfs></styleSheet>"##;
const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Each sheet is its name, its state and its rows. `shared` is the one shared string.
fn book(sheets: &[(&str, &str, String)], shared: &str) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{KINDS}/{kind}" Target="{target}"/>"#)
    };
    let (mut listed, mut links) = (String::new(), String::new());
    for (n, (name, state, rows)) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet name="{name}" sheetId="{n}" state="{state}" r:id="r{n}"/>"#);
        links += &link(n, "worksheet", &format!("worksheets/{n}.xml"));
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        add(&format!("xl/worksheets/{n}.xml"), &sheet);
    }
    let root = link(0, "officeDocument", "xl/workbook.xml");
    add("_rels/.rels", &format!("<Relationships>{root}</Relationships>"));
    add(
        "xl/workbook.xml",
        &format!(r#"<workbook xmlns:r="{KINDS}"><sheets>{listed}</sheets></workbook>"#),
    );
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    add("xl/styles.xml", STYLES);
    add("xl/sharedStrings.xml", &format!("<sst><si><t>{shared}</t></si></sst>"));
    zip.finish().unwrap().into_inner()
}

/// A cell is text, unless it begins with an attribute or a value of its own. An empty one is left out.
fn row(number: u32, cells: &[&str]) -> String {
    let cell = |(column, it): (char, &&str)| match it.contains("<v>") {
        true => format!(r#"<c r="{column}{number}" {it}</c>"#),
        false => format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{it}</t></is></c>"#),
    };
    let cells = String::from_iter(('A'..).zip(cells).filter(|(_, it)| !it.is_empty()).map(cell));
    format!(r#"<row r="{number}">{cells}</row>"#)
}

const SHARED: &str = r#"t="s"><v>0</v>"#;

fn csv_of(rows: &[String]) -> String {
    let file = book(&[("Leads", "visible", rows.concat())], "Åse &amp; Co");
    assert!(workbook::is_workbook(&file));
    workbook::sheets(&file).unwrap().remove(0).csv
}

#[test]
fn a_cell_reads_as_excel_shows_it() {
    for (cell, shown) in [
        (SHARED, Some("Åse & Co")),
        ("a, \"b\"; c\nd", Some("a, \"b\"; c d")),
        ("><v>4512345678</v>", Some("4512345678")),
        ("><v>0.30000000000000004</v>", Some("0.3")),
        (r#"s="1"><v>46461</v>"#, Some("2027-03-15")),
        (r#"s="2"><v>46461.604166666664</v>"#, Some("2027-03-15 14:30")),
        (r#"s="3"><v>0.375</v>"#, Some("09:00")),
        (r#"s="4"><v>2134</v>"#, Some("02134")),
        (r#"s="5"><v>0.15</v>"#, Some("15%")),
        (r#"s="6"><v>12500.5</v>"#, Some("$12,500.50")),
        (r#"s="7"><v>4512345678</v>"#, Some("4512345678")),
        (r#"t="b"><v>1</v>"#, Some("true")),
        (r#"t="str"><f>A1</f><v>Cork</v>"#, Some("Cork")),
        (r#"t="e"><v>#N/A</v>"#, None),
    ] {
        let csv = csv_of(&[row(1, &["Email", "Seen"]), row(2, &["ann@a.example", cell])]);
        assert_eq!(leads(&csv)[0].fields.get("seen").map(String::as_str), shown, "{cell}");
    }
}

#[test]
fn gaps_keep_each_cell_in_its_column_and_each_row_at_its_number() {
    let csv = csv_of(&[
        row(1, &["Spring leads"]),
        row(3, &["", "Email", "Company", "City", "Unsubscribed"]),
        row(4, &["", "ann@a.example", "", "Cork", r#"t="b"><v>0</v>"#]),
        row(7, &["", "bo@a.example"]),
        row(8, &["", "cy@a.example", "", "", r#"t="b"><v>1</v>"#]),
    ]);
    assert_eq!(outline(&csv)[..2], ["4 ann@a.example", "7 bo@a.example"]);
    let rows = super::sheet(&csv).rows;
    let ann = json!({"email": "ann@a.example", "fields": {"city": "Cork"}});
    assert_eq!(json!(rows[0].lead.as_ref().unwrap()), ann);
    assert_eq!(rows[2].marked, Some(("cy@a.example".parse().unwrap(), true)));
}

#[test]
fn a_hidden_row_with_an_address_is_neither_taken_nor_dropped() {
    let hidden = |number, text| row(number, &[text]).replace("<row ", r#"<row hidden="1" "#);
    let mut rows = row(1, &["Email"]) + &hidden(2, "A remark") + &row(3, &["ann@a.example"]);
    let read = |rows: &str| workbook::sheets(&book(&[("Leads", "visible", rows.into())], ""));
    assert!(read(&rows).is_ok());
    rows += &hidden(4, "bo@a.example");
    let refusal = read(&rows).unwrap_err().to_string();
    assert!(refusal.contains("row 4 of the sheet Leads is hidden"), "{refusal}");
}

#[test]
fn the_sheets_on_offer_are_the_visible_ones_with_addresses() {
    let people = || row(1, &["ann@a.example"]);
    let file = book(
        &[
            ("Read me", "visible", row(1, &["Our leads"])),
            ("North", "visible", people()),
            ("Old", "hidden", people()),
            ("Empty", "visible", String::new()),
            ("South", "visible", people()),
        ],
        "",
    );
    let names = Vec::from_iter(workbook::sheets(&file).unwrap().into_iter().map(|it| it.name));
    assert_eq!(names, ["North", "South"]);
}

#[test]
fn one_that_is_empty_damaged_or_of_another_kind_says_so() {
    let whole = book(&[("Leads", "visible", String::new())], "");
    for (file, words) in [
        (&whole[..], "is empty"),
        (&whole[..whole.len() / 2], "damaged"),
        (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "another kind than .xlsx"),
    ] {
        let refusal = workbook::sheets(file).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_small_file_cannot_unpack_into_a_huge_one() {
    let far = |cell: &str| format!(r#"<row><c r="{cell}"><v>1</v></c></row>"#);
    let repeating =
        || ("Leads", "visible", String::from_iter((1..=400).map(|n| row(n, &[SHARED]))));
    let mut lying = book(&[("Leads", "visible", row(1, &[SHARED]))], &"x".repeat(100_000));
    // The last entry's unpacked size, in the archive's directory.
    let size = lying.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap() + 24;
    let mut boasting = lying.clone();
    boasting[size..size + 4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    for file in [
        boasting,
        book(&[("Leads", "visible", far("XFD1"))], ""),
        book(&[("Leads", "visible", far("A9999999"))], ""),
        book(&[repeating(), repeating()], &"x".repeat(100_000)),
    ] {
        let lengths = workbook::sheets(&file).map(|it| it.len());
        assert!(matches!(lengths, Err(Unreadable::TooLarge(_))), "{lengths:?}");
    }
    lying[size..size + 4].copy_from_slice(&100_u32.to_le_bytes());
    assert!(workbook::sheets(&lying).is_err());
}
