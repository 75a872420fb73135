//! The machine that an agent runs on: connecting, the bridge, the hooks, the installer, the skills.

mod bridge;
mod connect;
mod guards;
mod installer;
mod skills;

use std::{
    ffi::OsStr,
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Output, Stdio},
};

use neutron_tests::{
    cli::{Dev, json_of, program, stdout_of},
    project_path,
};
use serde_json::json;
use tempfile::TempDir;

/// A home folder and a copy of the source tree, both with awkward names.
struct Machine {
    _folder: TempDir,
    home: PathBuf,
    tree: PathBuf,
}

impl Machine {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, tree) = (root.join("my home"), root.join("it's $a tree"));
        for made in [&home, &tree.join("dist")] {
            fs::create_dir_all(made).unwrap();
        }
        stdout_of(program("cp", &tree).arg("-R").arg(project_path("revenue-engine")).arg("."));
        for name in ["dist/neutron", "dist/neutron-hook"] {
            std::os::unix::fs::symlink(project_path(name), tree.join(name)).unwrap();
        }
        Self { _folder: folder, home, tree }
    }

    /// With nothing from the environment of whoever runs the tests.
    fn command(&self, path: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.tree.join(path.as_ref()));
        command.env_clear().env("HOME", &self.home).env("PATH", "/usr/bin:/bin");
        command.current_dir(&self.home).stdin(Stdio::null()).args(arguments);
        command
    }

    fn neutron(&self, arguments: &[&str]) -> Command {
        self.command("dist/neutron", arguments)
    }

    fn installer(&self, arguments: &[&str]) -> Command {
        self.command("revenue-engine/install.sh", arguments)
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.join(path)).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Each file and link outside the instance's folder, with its mode, size and time.
    fn listing(&self) -> Vec<String> {
        let mut find = program("find", &self.home);
        find.args(["-name", ".neutron", "-prune", "-o", "!", "-type", "d"]);
        let listing = stdout_of(find.args(["-printf", "%P %m %s %T@ %l\n"]));
        let mut lines: Vec<_> = listing.lines().map(str::to_owned).collect();
        lines.sort();
        lines
    }

    fn mint(&self, name: &str, options: &[&str]) -> String {
        let minted = json_of(self.neutron(&["token", "mint", name]).args(options));
        minted["token"].as_str().unwrap_or_default().into()
    }
}

fn piped(command: &mut Command, input: &str) -> Output {
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A program that refuses early does not read its input.
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    child.wait_with_output().unwrap()
}

/// All that a program printed.
fn printed(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

#[test]
fn the_real_claude_code_connects_is_guarded_and_leaves_a_ledger() {
    let machine = Machine::new();
    let _dev = Dev::start(&machine.home);
    stdout_of(&mut machine.neutron(&["connect", "claude"]));
    stdout_of(&mut machine.installer(&["--hooks"]));

    let mut node = program("node", &project_path("tests/clients"));
    node.args(["--test", "claude-code.test.ts"]);
    stdout_of(node.env("AGENT_HOME", &machine.home).env("TREE", &machine.tree));

    let people =
        json_of(&mut machine.neutron(&["call", "crm.people.list", r#"{"campaign":"spring"}"#]));
    assert_eq!(people["people"].as_array().unwrap().len(), 1, "{people}");
    let audit = json_of(&mut machine.neutron(&["audit", "--actor", "dev"]));
    let reached =
        |tool| audit.as_array().unwrap().iter().any(|row| row["subject"]["target"] == json!(tool));
    assert!(reached("people_import") && !reached("crm.sends.approve"), "{audit}");
}

#[test]
fn the_real_codex_and_gemini_connect_through_a_secret_store() {
    let machine = Machine::new();
    let _dev = Dev::start(&machine.home);
    let settings = json!({
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    });
    machine.write("elsewhere/.gemini/settings.json", &settings.to_string());
    let variables =
        [("VAULT_KEY", "sesame".into()), ("GEMINI_CLI_HOME", machine.home.join("elsewhere"))];
    let store = ["--store-command", "cat >~/$VAULT_KEY", "--read-command", "cat ~/$VAULT_KEY"];
    for (harness, next_step) in [("codex", "restart Codex"), ("gemini", "a folder that you trust")]
    {
        let mut connect = machine.neutron(&["connect", harness]);
        assert!(stdout_of(connect.args(store).envs(variables.clone())).contains(next_step));
    }
    assert_eq!(machine.files_with("sesame"), [""; 0]);

    stdout_of(&mut machine.neutron(&["call", "crm.domains.add", r#"{"domain": "a.example"}"#]));
    let mut node = program("node", &project_path("tests/clients"));
    node.args(["--test", "other-harnesses.test.ts"]);
    stdout_of(node.env("AGENT_HOME", &machine.home).envs(variables));

    let notes = stdout_of(&mut machine.neutron(&["call", "notes_search", "{}"]));
    assert!(notes.contains("Codex") && notes.contains("Gemini"), "{notes}");
}
