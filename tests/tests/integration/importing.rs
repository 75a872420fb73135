//! `neutron import`, against `neutron dev`.

use std::{
    fs,
    io::Write,
    process::{Command, Stdio},
};

use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, program, stdout_of},
    project_path,
};
use serde_json::{Value, json};
use tempfile::TempDir;

const TWO_ADDRESSES: &str =
    "Name,Work Email,Personal Email\nAnn,ann@work.example,ann@home.example\n";

/// An instance with the campaign `spring`.
struct Desk {
    _dev: Dev,
    folder: TempDir,
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let desk = Self { _dev: Dev::start(folder.path()), folder };
        desk.call("crm.campaigns.create", json!({"name": "Spring", "id": "spring"}));
        desk
    }

    fn run(&self, arguments: &[&str]) -> Command {
        neutron(self.folder.path(), arguments)
    }

    fn call(&self, tool: &str, arguments: Value) -> Value {
        json_of(&mut self.run(&["call", tool, &arguments.to_string()]))
    }

    fn save(&self, file: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join("leads.csv"), file).unwrap();
    }

    fn import(&self, options: &[&str]) -> Command {
        let mut command = self.run(&["import", "leads.csv", "--campaign", "spring"]);
        command.args(options);
        command
    }

    fn fault(&self, options: &[&str]) -> String {
        error_of(&mut self.import(options))["error"].as_str().unwrap().to_owned()
    }

    /// Whether the import succeeds at a terminal where `answers` are typed, and what that shows.
    fn at_terminal(&self, answers: &str) -> (bool, String) {
        let mut script = program("script", self.folder.path())
            .args(["-qec", r#""$PROGRAM" import leads.csv --campaign spring"#, "/dev/null"])
            .env("PROGRAM", project_path("dist/neutron"))
            .env("SHELL", "/bin/sh")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("util-linux's `script` provides the terminal");
        script.stdin.take().unwrap().write_all(answers.as_bytes()).unwrap();
        let shown = script.wait_with_output().unwrap();
        (shown.status.success(), String::from_utf8_lossy(&shown.stdout).into_owned())
    }

    fn people(&self) -> usize {
        let page = self.call("crm.people.list", json!({"campaign": "spring", "limit": 50}));
        page["people"].as_array().unwrap().len()
    }

    /// Every page of a campaign's export.
    fn export(&self, campaign: &str) -> Vec<String> {
        let (mut pages, mut arguments) = (Vec::new(), json!({"campaign": campaign}));
        loop {
            let page = self.call("crm.people.export", arguments.clone());
            pages.push(page["csv"].as_str().unwrap().to_owned());
            if page["next"].is_null() {
                return pages;
            }
            arguments["cursor"] = page["next"].clone();
        }
    }
}

fn skipped_lines(report: &Value) -> Vec<u64> {
    report["skipped"].as_array().unwrap().iter().map(|row| row["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_file_is_previewed_and_written_only_once_confirmed() {
    let desk = Desk::new();
    desk.save(
        "\u{feff}sep=;\r\nSpring leads\r\nNAME;E-Mail;Land;Notes\r\n\
         Ann Doe;Ann@a.example;Danmark;\"two\r\nlines\"\r\nBo;;;\r\n\r\n\
         Cy;cy@bücher.example\r\nAnn;ann@A.example\r\nDi;di@gone.example\r\n",
    );
    desk.call("crm.suppressions.add", json!({"value": "di@gone.example"}));

    let shown = stdout_of(&mut desk.import(&["--dry-run", "--yes"]));
    for expected in [
        "E-Mail",
        "Kept as fields: Notes as {{notes}}",
        "Skipped line 6: no email address",
        "Skipped line 9: repeats the address on line 4",
        "Skipped line 10: ",
        "2 of 5 rows",
    ] {
        assert!(shown.contains(expected), "{expected} is not in:\n{shown}");
    }
    assert!(desk.fault(&[]).contains("--yes"));
    assert_eq!(desk.people(), 0);

    let written = json_of(&mut desk.import(&["--yes", "--country", "us"]));
    assert_eq!((&written["dry_run"], &written["accepted"]), (&json!(false), &json!(2)));
    assert_eq!(skipped_lines(&written), [6, 9, 10]);
    let exported = desk.export("spring").concat();
    for (address, country) in [("ann@a.example", "\"DK\""), ("cy@xn--bcher-kva.example", "\"US\"")]
    {
        assert!(exported.lines().any(|row| row.contains(address) && row.contains(country)));
    }

    let again = json_of(&mut desk.import(&["--yes"]));
    assert_eq!((&again["accepted"], &again["batches"]), (&json!(0), &json!([])));
    assert_eq!(desk.people(), 2);
}

#[test]
fn an_ambiguous_column_needs_a_map_where_nobody_can_be_asked() {
    let desk = Desk::new();
    desk.save(TWO_ADDRESSES);
    let fault = desk.fault(&["--yes"]);
    assert!(fault.contains("--map 'email=Work Email' or --map 'email=Personal Email'"), "{fault}");
    assert!(desk.fault(&["--yes", "--map", "email=Home"]).contains("not a column"));
    assert_eq!(desk.people(), 0);

    let options = ["--yes", "--map", "email=work email", "--map", "full_name="];
    assert_eq!(json_of(&mut desk.import(&options))["mapping"], json!({"email": "Work Email"}));
    assert!(desk.export("spring")[0].contains("\"ann@work.example\",\"\""));
}

#[test]
fn a_person_at_a_terminal_chooses_the_column_and_confirms() {
    let desk = Desk::new();
    desk.save(TWO_ADDRESSES);
    let (succeeded, shown) = desk.at_terminal("1\nn\n");
    assert!(!succeeded && shown.contains("nothing was done"), "{shown}");
    assert_eq!(desk.people(), 0);

    let (succeeded, shown) = desk.at_terminal("7\n2\ny\n");
    assert!(succeeded && shown.contains("2. Personal Email"), "{shown}");
    assert!(desk.export("spring")[0].contains("ann@home.example"));
}

#[test]
fn twelve_thousand_rows_go_in_parts_and_keep_their_lines() {
    let desk = Desk::new();
    // Each row holds its own line number.
    let rows = (3..12_003).map(|line| match line {
        40 | 7000 | 12_002 => format!("Person {line},broken\n"),
        11_000 => "Person 11000,p10@a.example\n".into(),
        _ => format!("Person {line},p{line}@a.example\n"),
    });
    desk.save(format!("Spring leads\nName,Email\n{}", String::from_iter(rows)));

    for (option, batches) in [("--dry-run", 0), ("--yes", 3)] {
        let report = json_of(&mut desk.import(&[option]));
        assert_eq!((&report["rows"], &report["accepted"]), (&json!(12_000), &json!(11_996)));
        assert_eq!(skipped_lines(&report), [40, 7000, 11_000, 12_002]);
        assert_eq!(report["batches"].as_array().unwrap().len(), batches);
    }
    assert_eq!(desk.export("spring").concat().matches("@a.example\"").count(), 11_996);
}

#[test]
fn an_export_imports_into_another_campaign_unchanged() {
    let desk = Desk::new();
    desk.save("Email,Name,Company,Country\nann@a.example,Åse 't Veld,\"=1+1, \"\"Ltd\"\"\",NO\n");
    json_of(&mut desk.import(&["--yes"]));
    let exported = desk.export("spring").concat();
    assert!(exported.contains("\"'=1+1, "), "{exported}");

    desk.save(&exported);
    desk.call("crm.campaigns.create", json!({"name": "Autumn", "id": "autumn"}));
    json_of(&mut desk.run(&["import", "leads.csv", "--campaign", "autumn", "--yes"]));
    assert_eq!(desk.export("autumn").concat(), exported.replace("spring", "autumn"));
}

#[test]
fn a_file_that_is_not_csv_text_is_told_how_to_be_saved() {
    let desk = Desk::new();
    for (file, cause) in [
        (&b"Name,Email\nS\xF8ren,s@a.example\n"[..], "not UTF-8 text: save it as \"CSV UTF-8\""),
        (&b"PK\x03\x04\x14\0\x06\0"[..], "save the sheet as \"CSV UTF-8\""),
        (&b""[..], "empty"),
    ] {
        desk.save(file);
        assert!(desk.fault(&["--yes"]).contains(cause), "{cause}");
    }
    assert_eq!(desk.people(), 0);

    let text = "\u{feff}Name\tEmail\r\nSøren\ts@a.example\r\n";
    desk.save(Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    json_of(&mut desk.import(&["--yes"]));
    assert!(desk.export("spring")[0].contains("Søren"));
}

#[test]
fn a_token_imports_only_with_the_write_scope() {
    let desk = Desk::new();
    desk.save("Email\nann@a.example\n");
    json_of(&mut desk.run(&["token", "mint", "reader", "--scopes", "read"]));
    assert_eq!(error_of(&mut desk.import(&["--yes", "--as", "reader"]))["code"], "missing_scope");
    assert_eq!(desk.people(), 0);
    json_of(&mut desk.import(&["--yes", "--as", "dev"]));
    assert_eq!(desk.people(), 1);
}

#[test]
fn a_file_of_opt_outs_is_written_and_every_skipped_line_is_shown() {
    let desk = Desk::new();
    let rows = (0..30).map(|number| format!("p{number}@a.example,true\n"));
    desk.save(format!("Email,Email Opt Out\n{}", String::from_iter(rows)));
    let listed = || desk.call("crm.suppressions.list", json!({}))["suppressions"].clone();

    let shown = stdout_of(&mut desk.import(&["--dry-run"]));
    for expected in ["Skipped line 31: opted out", "do-not-contact list: 30"] {
        assert!(shown.contains(expected), "{expected} is not in:\n{shown}");
    }
    assert_eq!(listed(), json!([]));
    assert_eq!(json_of(&mut desk.import(&["--yes"]))["suppressed"], 30);
    assert_eq!((listed().as_array().unwrap().len(), desk.people()), (30, 0));
}
