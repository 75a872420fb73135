use std::{fs, os::unix::fs::PermissionsExt};

use neutron_tests::cli::{Dev, error_of, json_of, program, stdout_of};

use super::{Machine, piped, printed};

const TOKEN_FILE: &str = ".config/neutron/agents/neutron.token";

impl Machine {
    pub(super) fn files_with(&self, secret: &str) -> Vec<String> {
        let mut grep = program("grep", &self.home);
        let found = grep.args(["-rlF", "--exclude-dir=.neutron", "-e", secret]).output().unwrap();
        printed(&found).lines().map(str::to_owned).collect()
    }

    fn mode(&self, path: &str) -> u32 {
        self.home.join(path).metadata().unwrap().permissions().mode() & 0o777
    }
}

#[test]
fn each_harness_is_registered_with_its_comments_kept_and_no_token_in_its_file() {
    let machine = Machine::new();
    let dev = Dev::start(&machine.home);
    let commented = "{\n  // mine\n  \"theme\": \"dark\"\n}\n";
    for (harness, file, before, key) in [
        ("claude", ".claude.json", commented, "\"mcpServers\""),
        ("codex", ".codex/config.toml", "# mine\nmodel = 'x'\n", "[mcp_servers.neutron]"),
        ("cursor", ".cursor/mcp.json", commented, "\"mcpServers\""),
        ("vscode", ".config/Code/User/mcp.json", commented, "\"servers\""),
        ("gemini", ".gemini/settings.json", commented, "\"mcpServers\""),
    ] {
        machine.write(file, before);
        let (untouched, mode) = (machine.listing(), machine.mode(file));
        let plan = stdout_of(&mut machine.neutron(&["connect", harness, "--dry-run"]));
        assert!(plan.contains(file) && !plan.contains(dev.field("token")), "{plan}");
        assert_eq!(machine.listing(), untouched);

        let report = json_of(&mut machine.neutron(&["connect", harness]));
        assert!(report["tools"].as_u64().unwrap() > 20, "{report}");
        let after = machine.read(file);
        assert!(["mine", key, "--profile"].iter().all(|text| after.contains(text)), "{after}");
        assert_eq!(machine.mode(file), mode);
        stdout_of(&mut machine.neutron(&["connect", harness]));
        assert_eq!(machine.read(file), after);
    }
    assert_eq!(machine.files_with(dev.field("token")), [TOKEN_FILE]);
    assert_eq!(machine.mode(TOKEN_FILE), 0o600);

    machine.write("broken.json", "{\n  \"a\": 1,\n  oops\n}");
    let untouched = machine.listing();
    let error = error_of(&mut machine.neutron(&["connect", "cursor", "--config", "broken.json"]));
    assert!(error["error"].as_str().unwrap().contains("line 3"), "{error}");
    let elsewhere = ["connect", "cursor", "--url", "http://127.0.0.1:1/mcp"];
    let error = error_of(&mut machine.neutron(&elsewhere));
    assert!(error["error"].as_str().unwrap().contains("already means"), "{error}");
    assert_eq!(machine.listing(), untouched);

    let error = error_of(&mut machine.neutron(&["connect", "gemini", "--name", "neutron_eu"]));
    assert!(error["error"].as_str().unwrap().contains("--name neutron-eu"), "{error}");
    assert_eq!(machine.listing(), untouched);

    fs::rename(machine.home.join(".cursor/mcp.json"), machine.home.join("dotfile")).unwrap();
    std::os::unix::fs::symlink("../dotfile", machine.home.join(".cursor/mcp.json")).unwrap();
    stdout_of(&mut machine.neutron(&["connect", "cursor", "--name", "neutron-two"]));
    assert!(machine.read("dotfile").contains("neutron-two"));
}

#[test]
fn a_token_is_kept_and_rotated_only_once_the_instance_accepts_it() {
    let machine = Machine::new();
    let dev = Dev::start(&machine.home);
    let (first, second) = (machine.mint("first", &[]), machine.mint("second", &[]));
    let script = |name: &str| format!("revenue-engine/skills/neutron-connect/scripts/{name}.sh");
    let register = |arguments: &[&str], token: &str| {
        let output = piped(&mut machine.command(script("register"), arguments), token);
        assert!(!printed(&output).contains(token.trim()));
        output
    };
    let arguments = ["claude", "--url", dev.field("mcp_url")];
    let refused = register(&arguments, &first[..first.len() - 1]);
    assert!(printed(&refused).contains("does not accept the token"), "{refused:?}");
    assert_eq!(machine.listing(), [""; 0]);

    assert!(register(&arguments, &format!("\u{FEFF}{first}\r\n")).status.success());
    assert!(!register(&["--rotate"], "nck_wrong").status.success());
    assert_eq!(machine.read(TOKEN_FILE), first);

    let store = ["--store-command", "tr a-z A-Z >/dev/null", "--read-command", "echo other"];
    assert!(!register(&[&["--rotate"], &store[..]].concat(), &second).status.success());
    assert_eq!(machine.read(TOKEN_FILE), first);
    let store = ["--store-command", "cat >~/vault", "--read-command", "cat ~/vault"];
    assert!(register(&[&["--rotate"], &store[..]].concat(), &second).status.success());
    assert_eq!(machine.files_with(&first), [""; 0]);
    assert_eq!(machine.files_with(&second), ["vault"]);

    assert!(stdout_of(&mut machine.command(script("verify"), &[])).contains("tools"));
    stdout_of(&mut machine.neutron(&["token", "revoke", "second"]));
    assert_eq!(error_of(&mut machine.command(script("verify"), &[]))["code"], "unauthenticated");
}
