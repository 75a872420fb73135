//! Follows a page: it runs each `sh` block, makes the edit in each `diff` block, saves each block that
//! names a file, and looks for each `text` block in what the commands before it printed.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use neutron_tests::{
    cli::{Dev, program, stdout_of},
    project_path,
};
use serde_json::Value;

#[derive(Default)]
pub struct Reader {
    pub folder: PathBuf,
    exported: Vec<(String, String)>,
    watching: Option<(PathBuf, Dev)>,
    printed: String,
    /// For `neutron dev`.
    option: String,
}

pub fn page(name: &str) -> String {
    fs::read_to_string(project_path("docs").join(name)).unwrap()
}

/// Each fenced block's language, and its text.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

impl Reader {
    pub fn new(folder: &Path, option: String) -> Self {
        Self { folder: folder.into(), option, ..Self::default() }
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.exported.push((name.into(), value.into()));
    }

    pub fn follow(&mut self, page: &str) {
        for block in blocks(page) {
            match block {
                ("sh", lines) => {
                    self.printed.clear();
                    lines.lines().for_each(|line| self.type_in(line));
                }
                ("diff", diff) => {
                    assert!(self.edit(diff).is_none_or(|it| it["running"].is_object()), "{diff}");
                }
                ("text", shown) => self.expect(shown),
                (other, text) => {
                    let (_, file) = other.split_once(' ').expect("any other block names its file");
                    fs::write(self.folder.join(file), text).unwrap();
                }
            }
        }
    }

    pub fn tool(&self, name: &str) -> Command {
        let path = env::var_os("PATH").unwrap();
        let path =
            env::join_paths([project_path("dist")].into_iter().chain(env::split_paths(&path)));
        let mut command = program(name, &self.folder);
        command.env("PATH", path.unwrap()).envs(self.exported.clone());
        command.env("CARGO_NET_OFFLINE", "true").env("npm_config_offline", "true");
        // The dependencies' builds outlast the test.
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("tutorial"));
        // Optimising them fully, or with debug information, would add minutes and show nothing more.
        command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1");
        command.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1").env("CARGO_PROFILE_DEV_DEBUG", "0");
        command
    }

    fn type_in(&mut self, line: &str) {
        println!("$ {line}");
        if let Some(folder) = line.strip_prefix("cd ") {
            self.folder.push(folder);
        } else if let Some((name, value)) =
            line.strip_prefix("export ").and_then(|it| it.split_once('='))
        {
            self.export(name, value);
        } else if line.starts_with("neutron dev --watch") {
            let arguments = line.split(' ').skip(1).chain(["--port", "0", &self.option]);
            let mut dev = Dev::spawn(self.tool("neutron").args(arguments));
            dev.next_event()["running"].as_object().unwrap();
            self.watching = Some((self.folder.clone(), dev));
        } else {
            self.printed += &self.run(&format!("{line} 2>&1"));
        }
    }

    pub fn run(&self, line: &str) -> String {
        stdout_of(self.tool("bash").args(["-c", line]))
    }

    /// `diff` is `--- FILE`, then hunks with `@@` between them. Gives what a watcher makes of the save.
    pub fn edit(&mut self, diff: &str) -> Option<Value> {
        let (header, hunks) = diff.split_once('\n').unwrap();
        let file = self.folder.join(header.strip_prefix("--- ").unwrap());
        let mut text = fs::read_to_string(&file).unwrap();
        for hunk in hunks.split("@@\n") {
            let [old, new] = ['-', '+'].map(|mark| {
                let lines = hunk.split_inclusive('\n');
                String::from_iter(lines.filter_map(|line| line.strip_prefix([mark, ' '])))
            });
            assert!(text.contains(&old), "{hunk}");
            text = text.replacen(&old, &new, 1);
        }
        if text.contains("REPOSITORY-ID") {
            let instance = self.record(".neutron");
            text = text.replace("REPOSITORY-ID", instance["repository"].as_str().unwrap());
        }
        fs::write(file, text).unwrap();
        let watching = self.watching.as_mut().filter(|(folder, _)| *folder == self.folder);
        watching.map(|(_, dev)| dev.next_event())
    }

    fn expect(&self, shown: &str) {
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let printed = squeezed(&self.printed);
        let mut rest = printed.as_str();
        for piece in shown.split(['\n', '…']).map(squeezed) {
            let found = rest.split_once(&piece);
            rest = found.unwrap_or_else(|| panic!("no {piece:?} in:\n{}", self.printed)).1;
        }
    }

    pub fn record(&self, instance: &str) -> Value {
        serde_json::from_slice(&fs::read(self.folder.join(instance).join("instance.json")).unwrap())
            .unwrap()
    }
}
