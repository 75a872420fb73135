//! The programs that run agents, and where each keeps its MCP servers.

mod environment;
mod file;
pub mod hooks;

use std::{collections::BTreeSet, env, path::PathBuf};

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde::Serialize;
use serde_json::{Value, json};
use toml_edit::{Array, DocumentMut, Item, Table, value};

pub use self::file::UserFile;

/// What an earlier registration over HTTP left in an entry. One of them may hold its bearer.
const HTTP_KEYS: [&str; 8] = [
    "url",
    "httpUrl",
    "headers",
    "headersHelper",
    "http_headers",
    "env_http_headers",
    "bearer_token",
    "bearer_token_env_var",
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Harness {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    #[value(alias = "gemini-cli")]
    Gemini,
}

/// How a harness starts a server.
#[derive(Serialize)]
pub struct Launch {
    pub command: String,
    pub args: Vec<String>,
    /// The names of those that the harness must be told to pass on.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub variables: BTreeSet<String>,
}

impl Harness {
    fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// What is left for the user to do once the server is registered.
    pub fn next_step(self) -> String {
        let restart = format!("restart {}", self.title());
        match self {
            Self::Gemini => {
                restart + " in a folder that you trust, since it starts no server in any other"
            }
            _ => restart,
        }
    }

    /// The user's own file, which applies in every project.
    pub fn config(self) -> Result<PathBuf> {
        let home = dirs::home_dir().context("there is no home folder: give --config")?;
        let named = |variable| env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
        Ok(match self {
            Self::Claude => named("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::Codex => named("CODEX_HOME").unwrap_or(home.join(".codex")).join("config.toml"),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Vscode => dirs::config_dir().unwrap_or(home).join("Code/User/mcp.json"),
            Self::Gemini => named("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini/settings.json"),
        })
    }

    /// The file's text with the server in it. Whatever else its entry says is kept.
    pub fn registered(self, file: &UserFile, name: &str, launch: &Launch) -> Result<String> {
        ensure!(
            self != Self::Gemini || !name.contains('_'),
            "Gemini CLI would end the server's name at its `_`: give --name {}",
            name.replace('_', "-")
        );
        match self {
            Self::Codex => file.edited_as_toml(|document| in_toml(document, name, launch)),
            _ => file.edited_as_json(|root| self.in_json(root, name, launch)),
        }
    }

    fn in_json(self, root: &CstRootNode, name: &str, launch: &Launch) -> Result<()> {
        let servers = if self == Self::Vscode { "servers" } else { "mcpServers" };
        let entry = object_in(&object_in(&top(root)?, servers)?, name)?;
        HTTP_KEYS.iter().filter_map(|key| entry.get(key)).for_each(|member| member.remove());
        let members = [
            ("type", json!("stdio")),
            ("command", json!(launch.command)),
            ("args", json!(launch.args)),
        ];
        for (key, value) in members {
            match entry.get(key) {
                Some(old) if old.to_serde_value().as_ref() == Some(&value) => {}
                Some(old) => old.set_value(insertable(&value)),
                None => drop(entry.append(key, insertable(&value))),
            }
        }
        for name in &launch.variables {
            let variables = object_in(&entry, "env")?;
            if variables.get(name).is_none() {
                variables.append(name, CstInputValue::String(format!("${name}")));
            }
        }
        Ok(())
    }
}

fn in_toml(document: &mut DocumentMut, name: &str, launch: &Launch) -> Result<()> {
    let mut only_a_prefix = Table::new();
    only_a_prefix.set_implicit(true);
    let servers = document.entry("mcp_servers").or_insert(only_a_prefix.into());
    let servers = servers.as_table_like_mut().context("`mcp_servers` is not a table")?;
    if !servers.contains_key(name) {
        servers.insert(name, Item::Table(Table::new()));
    }
    let entry = servers.get_mut(name).and_then(Item::as_table_like_mut);
    let entry = entry.with_context(|| format!("`{name}` is not a table"))?;
    HTTP_KEYS.iter().for_each(|key| drop(entry.remove(key)));
    for (key, mut new) in
        [("command", value(&launch.command)), ("args", value(Array::from_iter(&launch.args)))]
    {
        let slot = entry.entry(key).or_insert(Item::None);
        if let Some((old, new)) = slot.as_value().zip(new.as_value_mut()) {
            *new.decor_mut() = old.decor().clone();
        }
        *slot = new;
    }
    for name in &launch.variables {
        let names = entry.entry("env_vars").or_insert(value(Array::new())).as_array_mut();
        let names = names.context("`env_vars` is not a list")?;
        if !names.iter().any(|it| it.as_str() == Some(name)) {
            names.push(name);
        }
    }
    Ok(())
}

fn top(root: &CstRootNode) -> Result<CstObject> {
    root.object_value_or_create().context("it does not hold a JSON object")
}

fn object_in(parent: &CstObject, key: &str) -> Result<CstObject> {
    // A harness reads the last of two, and an edit would go to the first.
    let named = |member: &&CstObjectProp| member.decoded_name().as_deref() == Some(key);
    ensure!(parent.properties().iter().filter(named).count() < 2, "it has `{key}` twice");
    parent.object_value_or_create(key).with_context(|| format!("its `{key}` is not an object"))
}

fn insertable(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(insertable).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(key, value)| (key.clone(), insertable(value))).collect(),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn registered(harness: Harness, text: &str) -> Result<String> {
        let launch = Launch {
            command: "/my \"tools\"/neutron".into(),
            args: vec!["mcp".into()],
            variables: BTreeSet::new(),
        };
        let file = UserFile { path: "config".into(), text: Some(text.into()) };
        harness.registered(&file, "neutron", &launch)
    }

    #[test]
    fn the_rest_of_a_file_is_kept_however_it_was_saved() {
        let json = "// mine\n{\n\t\"mcpServers\": {\n\t\t/* old */\n\t\t\"other\": {\"n\": 1.50},\n\t},\n}\n";
        let toml = "# mine\nmodel = 'x' # why\n\n[mcp_servers.other]\ncommand = \"o\"\n";
        for (harness, plain) in [(Harness::Gemini, json), (Harness::Codex, toml)] {
            for text in [plain.into(), format!("\u{FEFF}{}", plain.replace('\n', "\r\n"))] {
                let once = registered(harness, &text).unwrap();
                let mut lines = once.split_inclusive('\n');
                assert!(
                    text.split_inclusive('\n').all(|old| lines.any(|new| new == old)),
                    "{once}"
                );
                assert!(once.contains("tools") && once.contains("\r\n") == text.contains("\r\n"));
                assert_eq!(registered(harness, &once).unwrap(), once);
            }
        }
    }

    #[test]
    fn an_entry_loses_its_bearer_and_keeps_its_settings() {
        let json =
            r#"{"servers": {"neutron": {"type": "http", "headers": {"A": "ntn"}, "timeout": 9}}}"#;
        let now: Value = serde_json::from_str(&registered(Harness::Vscode, json).unwrap()).unwrap();
        let entry = json!({"type": "stdio", "command": "/my \"tools\"/neutron", "args": ["mcp"], "timeout": 9});
        assert_eq!(now, json!({"servers": {"neutron": entry}}));

        for toml in [
            "[mcp_servers.neutron]\nurl = 'u'\nenabled = true\n[mcp_servers.neutron.http_headers]\nA = 'ntn'\n",
            "mcp_servers = { neutron = { enabled = true } }\n",
        ] {
            let now: DocumentMut = registered(Harness::Codex, toml).unwrap().parse().unwrap();
            let keys = now["mcp_servers"]["neutron"].as_table_like().unwrap().iter();
            assert_eq!(Vec::from_iter(keys.map(|(key, _)| key)), ["enabled", "command", "args"]);
        }
    }

    #[test]
    fn variables_join_those_that_the_user_named() {
        let variables = ["A", "B"].map(String::from).into();
        let launch = Launch { command: "neutron".into(), args: Vec::new(), variables };
        for (harness, before, after) in [
            (Harness::Codex, "[mcp_servers.neutron]\nenv_vars = ['B', 'C']\n", r#"['B','C',"A"]"#),
            (
                Harness::Gemini,
                r#"{"mcpServers": {"neutron": {"env": {"B": "mine"}}}}"#,
                r#"{"B":"mine","A":"$A"}"#,
            ),
        ] {
            let file = UserFile { path: "config".into(), text: Some(before.into()) };
            let text = harness.registered(&file, "neutron", &launch).unwrap();
            assert!(text.replace(char::is_whitespace, "").contains(after), "{text}");
        }
    }

    #[test]
    fn a_file_that_cannot_be_read_is_refused_with_the_cause() {
        for (harness, text, cause) in [
            (Harness::Cursor, "{\n\"a\": 1\n\"ntn\": 2}", "line 2"),
            (Harness::Cursor, "{\n\n\u{201C}a\u{201D}: 1}", "line 3"),
            (Harness::Cursor, "[]", "JSON object"),
            (Harness::Cursor, r#"{"mcpServers": []}"#, "not an object"),
            (Harness::Cursor, r#"{"mcpServers": {}, "mcpServers": {}}"#, "twice"),
            (Harness::Codex, "a = 1\nb = 'ntn\n", "line 2"),
        ] {
            let message = format!("{:#}", registered(harness, text).unwrap_err());
            assert!(message.contains(cause) && !message.contains("ntn"), "{message}");
        }
        assert!(registered(Harness::Cursor, " \n").unwrap().contains("mcpServers"));
    }
}
