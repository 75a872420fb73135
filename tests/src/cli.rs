//! The built `neutron` binary, run as a user would run it.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use neutron_protocol::identity::Bearer;
use serde_json::Value;

use crate::{mcp::Gateway, project_path};

/// `neutron`, started in `directory`, whose instance is then in `.neutron` there.
pub fn neutron(directory: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(project_path("dist/neutron"));
    command.current_dir(directory).args(arguments).stdin(Stdio::null());
    for setting in ["NEUTRON_DIR", "NEUTRON_NETWORK", "NEUTRON_KERNEL", "NEUTRON_IDENTITY"] {
        command.env_remove(setting);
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

/// A running `neutron dev`. Dropping it is `kill -9`.
pub struct Dev {
    process: Child,
    pub ready: Value,
}

impl Dev {
    pub fn start(directory: &Path) -> Self {
        Self::spawn(&mut neutron(directory, &["dev", "--port", "0"]))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let process = command.arg("--json").stdout(Stdio::piped()).spawn().unwrap();
        let (mut dev, mut line) = (Self { process, ready: Value::Null }, String::new());
        BufReader::new(dev.process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        dev.ready = serde_json::from_str(&line).unwrap();
        assert!(dev.ready["url"].is_string(), "neutron dev did not start: {line}");
        dev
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
}

impl Drop for Dev {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
