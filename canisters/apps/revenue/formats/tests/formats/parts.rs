//! Cutting a large file.

use neutron_protocol::limits::ARGUMENT_BYTES;
use revenue_formats::import::{MOST_ROWS, Part, split};
use serde_json::json;

use crate::sheet;

#[test]
fn parts_hold_the_rows_and_lines_of_the_whole_file() {
    let quotes = format!("p#@a.example,\"{}\"\n", "\"\"".repeat(100));
    // The top of the file, a row, the line of the first row, and the lines that each row takes.
    for (top, row, first_line, lines) in [
        ("Email,Company\n", "p#@a.example,Acme\n", 2, 1),
        ("", "p#@a.example\r", 1, 1),
        ("\u{feff}Notes\r\n\r\nEmail;\"Com\npany\"\r\n", "p#@a.example; \"A\r\nB\"\r\n;\r\n", 5, 3),
        ("sep=;\nEmail\n", "Doe, Ann <p#@a.example>\n", 3, 1),
        ("Email,Company\n", &quotes, 2, 1),
    ] {
        let count = MOST_ROWS as u64 + 7;
        let rows = (0..count).map(|number| row.replace('#', &number.to_string()));
        let parts = split(&(top.to_owned() + &String::from_iter(rows))).unwrap();
        let mut model = sheet(&format!("{top}{row}")).rows.remove(0).lead.unwrap();
        let mut number = 0;
        for Part { csv, line_offset } in &parts {
            assert!(json!({"csv": csv}).to_string().len() < ARGUMENT_BYTES - 4096);
            for found in sheet(csv).rows {
                model.email = format!("p{number}@a.example").parse().unwrap();
                assert_eq!(found.lead.as_ref(), Ok(&model), "{top:?}");
                assert_eq!(found.line + line_offset, first_line + number * lines, "{top:?}");
                number += 1;
            }
        }
        assert_eq!((number, parts.len() > 1), (count, true), "{top:?}");
    }
}

#[test]
fn a_small_file_stays_whole_and_a_huge_row_is_named() {
    let csv = "Notes\nEmail,Company\nann@a.example,Acme\n";
    assert_eq!(split(csv).unwrap(), [Part { csv: csv.into(), line_offset: 0 }]);
    let fault = split(&format!("{csv}bo@b.example,{}", "x".repeat(500_000))).unwrap_err();
    assert!(fault.to_string().contains("line 4"), "{fault}");
}

#[test]
fn a_job_has_at_most_500_parts_and_writes_only_those_with_something_new() {
    use revenue_formats::import::{Job, Part};
    use serde_json::{from_value, json};

    let job = |count: u64| {
        let part = |line_offset| Part { csv: "email\nann@a.example\n".into(), line_offset };
        let choices = from_value(json!({"campaign": "c", "filename": "a.csv"})).unwrap();
        Job::new((0..count).map(part).collect(), choices)
    };
    assert!(job(501).err().unwrap().to_string().contains("too many rows"));
    let mut job = job(500).unwrap();
    let drive = |job: &mut Job| {
        let mut calls = 0;
        while job.next_call().is_some() {
            job.answer(from_value(json!({"rows": 1, "accepted": 1})).unwrap()).unwrap();
            calls += 1;
        }
        (calls, job.report().accepted, job.report().skipped.len())
    };
    assert_eq!(drive(&mut job), (500, 1, 499));
    job.confirm();
    assert_eq!(drive(&mut job), (1, 1, 499));
}
