//! The built `neutron` binary, run as a user would run it.

use std::{
    ffi::OsStr,
    io::{BufRead, BufReader, Lines},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
    sync::LazyLock,
};

use ic_ed25519::{PrivateKey, PrivateKeyFormat};
use neutron_protocol::identity::Bearer;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    instance::{Instance, OWNER_KEY},
    mcp::Gateway,
    project_path, template_folder,
};

/// `neutron`, started in `directory`, whose instance is then in `.neutron` there.
pub fn neutron(directory: &Path, arguments: &[&str]) -> Command {
    let mut command = program(project_path("dist/neutron"), directory);
    command.args(arguments);
    command
}

/// Any program, with no terminal, no outcalls, and no setting that could lead to a real instance.
pub fn program(name: impl AsRef<OsStr>, directory: &Path) -> Command {
    let mut command = Command::new(name);
    command.current_dir(directory).stdin(Stdio::null()).env("NEUTRON_OFFLINE", "1");
    for setting in ["DIR", "NETWORK", "KERNEL", "IDENTITY", "REPO"] {
        command.env_remove(format!("NEUTRON_{setting}"));
    }
    command
}

/// What a command that must succeed prints.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?} failed:\n{stdout}\n{stderr}");
    stdout
}

#[track_caller]
pub fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&stdout_of(command.arg("--json"))).unwrap()
}

/// The JSON error of a command that must fail.
#[track_caller]
pub fn error_of(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{command:?} should fail");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A shell in which `neutron` reaches a PocketIC instance, with its first owner's key.
pub struct Terminal {
    pub folder: TempDir,
    pub gateway: Gateway,
    kernel: String,
}

impl Terminal {
    /// Puts the instance on the wall clock.
    pub fn at(instance: &mut Instance) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let key = PrivateKey::deserialize_raw_32(&OWNER_KEY);
        let pem = key.serialize_pkcs8_pem(PrivateKeyFormat::Pkcs8v2);
        std::fs::write(folder.path().join("owner.pem"), pem).unwrap();
        Self { folder, gateway: Gateway::in_front_of(instance), kernel: instance.kernel.to_text() }
    }

    pub fn neutron(&self, line: &str) -> Command {
        let mut command = neutron(self.folder.path(), &Vec::from_iter(line.split(' ')));
        command.args(["--network", self.gateway.origin(), "--kernel", &self.kernel]);
        command.env("NEUTRON_IDENTITY", "owner.pem");
        command
    }
}

/// A running `neutron dev`. Dropping it is `kill -9`.
pub struct Dev {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    pub ready: Value,
}

impl Dev {
    pub fn start(directory: &Path) -> Self {
        Self::start_with(directory, &[])
    }

    /// Outcalls to each of `hosts` go to the test's own HTTP server on that loopback port.
    pub fn start_mapping(directory: &Path, hosts: &[(&str, u16)]) -> Self {
        let option =
            |(host, port): &(&str, u16)| format!("--map-host={host}=http://127.0.0.1:{port}");
        let options = Vec::from_iter(hosts.iter().map(option));
        Self::start_with(directory, &Vec::from_iter(options.iter().map(String::as_str)))
    }

    /// Where there is no instance yet, it starts from a copy of one that is set up once.
    pub fn start_with(directory: &Path, options: &[&str]) -> Self {
        static TEMPLATE: LazyLock<PathBuf> = LazyLock::new(|| {
            let folder = template_folder();
            drop(Dev::spawn(&mut neutron(&folder, &["dev", "--port", "0"])));
            folder.join(".neutron")
        });
        if !directory.join(".neutron").exists() {
            stdout_of(program("cp", directory).arg("-Rp").arg(&*TEMPLATE).arg("."));
        }
        let mut dev = neutron(directory, &["dev", "--port", "0"]);
        Self::spawn(dev.args(options).env("XDG_CONFIG_HOME", directory.join("config")))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut process = command.arg("--json").stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut dev = Self { process, lines, ready: Value::Null };
        dev.ready = dev.next_event();
        assert!(dev.ready["url"].is_string(), "neutron dev did not start: {}", dev.ready);
        dev
    }

    /// Waits for the next line that it prints.
    pub fn next_event(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().expect("neutron dev has ended").unwrap()).unwrap()
    }

    pub fn field(&self, name: &str) -> &str {
        self.ready[name].as_str().unwrap()
    }

    pub fn bearer(&self) -> Bearer {
        Bearer::presented(self.field("token"))
    }

    pub fn gateway(&self) -> Gateway {
        Gateway::new(self.field("url"), self.field("proxy"))
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    pub fn resident_bytes(&self) -> u64 {
        resident_bytes(self.process_id())
    }

    /// The mean over 100 MCP calls that each store a note. The HTTP replies count too.
    pub fn bytes_written_per_call(&self) -> u64 {
        let (before, gateway) = (reading(self.process_id(), "io", "wchar:"), self.gateway());
        let note = json!({"title": "Groceries", "body": "Milk, rye bread and coffee."});
        for _ in 0..100 {
            let answer = gateway.call(&self.bearer(), "notes_create", note.clone());
            assert!(answer["structuredContent"]["id"].is_u64(), "{answer}");
        }
        (reading(self.process_id(), "io", "wchar:") - before) / 100
    }
}

impl Drop for Dev {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn resident_bytes(process: u32) -> u64 {
    reading(process, "status", "VmRSS:") * 1024
}

fn reading(process: u32, file: &str, name: &str) -> u64 {
    let text = std::fs::read_to_string(format!("/proc/{process}/{file}")).unwrap();
    text.split_whitespace().skip_while(|word| *word != name).nth(1).unwrap().parse().unwrap()
}
