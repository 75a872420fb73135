//! The pages that are made from the program, and the links of every page.

use std::{env, fmt::Write, fs, path::Path};

use neutron_protocol::descriptor::Descriptor;
use neutron_tests::{
    cli::{neutron, program, stdout_of},
    project_path,
};

pub fn assert_recorded(name: &str, text: &str) {
    let file = project_path(&format!("docs/reference/{name}"));
    if env::var_os("NEUTRON_RECORD").is_some() {
        fs::write(&file, text).unwrap();
    }
    assert!(
        fs::read_to_string(file).unwrap() == text,
        "{name} is out of date: run ./x record docs"
    );
}

/// Adds the help of the command and of those below it. The options that all have are left out.
fn describe(command: &[&str], page: &mut String) {
    let help =
        stdout_of(neutron(&project_path(""), command).arg("-h").env_remove("NEUTRON_OFFLINE"));
    let is_common = |part: &&str| ["Output:", "Instance:"].iter().any(|it| part.starts_with(it));
    let parts = help.split("\n\n").filter(|part| command.is_empty() || !is_common(part));
    let own = Vec::from_iter(parts).join("\n\n");
    let lines = Vec::from_iter(own.trim_end().lines().filter(|line| !line.contains("-h, --help")));
    let text = lines.join("\n").replace("\n\nOptions:\n\n", "\n\n");
    let (name, level) = (command.join(" "), "#".repeat(command.len().max(1) + 1));
    let title = format!("neutron {name}");
    let text = text.strip_suffix("\n\nOptions:").unwrap_or(&text);
    write!(page, "\n{level} {}\n\n```text\n{text}\n```\n", title.trim_end()).unwrap();

    let listed = help.split("\n\n").find_map(|part| part.strip_prefix("Commands:\n"));
    let names =
        listed.into_iter().flat_map(str::lines).filter_map(|line| line[2..].split(' ').next());
    for name in names.filter(|name| !["", "help"].contains(name)) {
        describe(&[command, &[name]].concat(), page);
    }
}

#[test]
fn every_command_is_on_its_page() {
    let mut page = "# Commands\n\n`./x record docs` makes this page from the program's own help. \
        Every command also takes the options under Output and Instance.\n"
        .to_owned();
    describe(&[], &mut page);
    assert_recorded("commands.md", &page);
}

#[test]
fn every_bundled_tool_is_on_its_page() {
    let mut page = "# Tools\n\n`./x record docs` makes this page from the bundled apps. \
        `neutron tools NAME` shows a tool's arguments and its result, and lists the \
        [procedures](procedures.md) too.\n"
        .to_owned();
    for app in ["connectors", "notes", "revenue", "work"] {
        let json = fs::read(project_path(&format!("dist/descriptors/{app}.json"))).unwrap();
        write!(page, "\n## {app}\n\n| Tool | Kind | Does |\n|---|---|---|\n").unwrap();
        let mut tools: Vec<Descriptor> = serde_json::from_slice(&json).unwrap();
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        for Descriptor { name, description, annotations: marks, .. } in tools {
            let kind = match &marks.wire {
                _ if marks.owner_only => "For owners",
                Some(wire) if wire.when.is_none() => "Needs a person",
                Some(_) => "Writes, and may need a person",
                None if marks.read_only => "Reads",
                None => "Writes",
            };
            let does = description.unwrap_or_default().replace('\n', " ").replace('|', "\\|");
            writeln!(page, "| `{name}` | {kind} | {does} |").unwrap();
        }
    }
    assert_recorded("tools.md", &page);
}

/// As GitHub names a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let root = project_path("");
    let places = [
        "README.md",
        "CHANGELOG.md",
        "CONTRIBUTING.md",
        "docs",
        "frontend/neutron-tools/README.md",
    ];
    let pages = stdout_of(program("find", &root).args(places).args(["-name", "*.md"]));
    let mut broken = Vec::new();
    for page in pages.lines().map(Path::new) {
        let text = fs::read_to_string(root.join(page)).unwrap();
        let prose = String::from_iter(text.split("```").step_by(2));
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let file =
                root.join(if file.is_empty() { page.into() } else { page.with_file_name(file) });
            let has_heading = || {
                let text = fs::read_to_string(&file).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !file.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
