//! Putting the hooks into Claude Code's settings, and taking them out again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstArray, CstNode, CstRootNode};
use neutron_protocol::Digest;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{UserFile, insertable, object_in, top};
use crate::folder::replace;

const SERVERS: &str = "mcp__(plugin_.+_)?neutron.*__";
/// The tools that run a line. `Shell` is Cursor's.
const SHELLS: &str = "Bash|Monitor|PowerShell|Shell";
const WIRE: &str = "neutron-wire-guard.sh";
const IMPORT: &str = "neutron-import-guard.sh";
const LEDGER: &str = "neutron-ledger.sh";
const EVENTS: [(&str, &[&str]); 3] = [
    ("PreToolUse", &[WIRE, IMPORT]),
    ("PostToolUse", &[IMPORT, LEDGER]),
    ("PostToolUseFailure", &[LEDGER]),
];
/// Twice a hook's own deadline.
const TIMEOUT_SECONDS: u32 = 10;

/// Lets an uninstall give back the very bytes, if nothing else has changed the file since.
#[derive(Deserialize, Serialize)]
struct Undo {
    before: Option<String>,
    after: Digest,
}

/// Says whether the file needed a change.
pub fn install(file: &UserFile, entry_points: &Path, dry_run: bool) -> Result<bool> {
    let text = file.edited_as_json(|root| merge(root, entry_points))?;
    // Claude Code ignores the whole file for one comment, and the guards would silently not run.
    file.check_plain_json().context("Claude Code reads no comments or trailing commas")?;
    if file.holds(&text) {
        return Ok(false);
    }
    if !dry_run {
        let undo = Undo { before: without_hooks(file)?, after: Digest::of(&text) };
        replace(&Undo::path(file)?, &serde_json::to_string(&undo)?, None)?;
        file.write(&text)?;
    }
    Ok(true)
}

/// Says whether the file needed a change.
pub fn uninstall(file: &UserFile, dry_run: bool) -> Result<bool> {
    let restored = without_hooks(file)?;
    if restored == file.text {
        return Ok(false);
    }
    if !dry_run {
        match restored {
            Some(text) => file.write(&text)?,
            None => fs::remove_file(&file.path)?,
        }
        // There is none if the hooks came with the file, as from another machine.
        fs::remove_file(Undo::path(file)?).ok();
    }
    Ok(true)
}

impl Undo {
    fn path(file: &UserFile) -> Result<PathBuf> {
        // The same whether or not the file exists yet, behind whatever links.
        let existing =
            file.path.ancestors().find(|path| path.exists()).context("no such folder")?;
        let real = existing.canonicalize()?.join(file.path.strip_prefix(existing)?);
        let name = Digest::of(real.components().as_path().as_os_str().as_encoded_bytes());
        Ok(neutron_hooks::state_folder()?.join(format!("settings/{name}.json")))
    }
}

fn without_hooks(file: &UserFile) -> Result<Option<String>> {
    let Some(text) = &file.text else { return Ok(None) };
    let undo = fs::read(Undo::path(file)?).ok();
    match undo.and_then(|json| serde_json::from_slice::<Undo>(&json).ok()) {
        Some(undo) if undo.after == Digest::of(text) => Ok(undo.before),
        _ => file.edited_as_json(take_out).map(Some),
    }
}

fn merge(root: &CstRootNode, entry_points: &Path) -> Result<()> {
    let settings = top(root)?;
    let disabled = settings.get("disableAllHooks").and_then(|it| it.to_serde_value());
    ensure!(disabled != Some(true.into()), "it has disableAllHooks, so no hook would run");
    let hooks = object_in(&settings, "hooks")?;
    for (event, scripts) in EVENTS {
        let groups = hooks.array_value_or_create(event);
        let groups = groups.with_context(|| format!("its `{event}` is not a list"))?;
        for script in scripts {
            let wanted = group(event, &entry_points.join(script), script)?;
            let present =
                groups.elements().iter().filter_map(CstNode::to_serde_value).any(|it| it == wanted);
            if !present {
                remove(&groups, script);
                groups.append(insertable(&wanted));
            }
        }
    }
    Ok(())
}

fn group(event: &str, path: &Path, script: &str) -> Result<Value> {
    ensure!(path.is_file(), "there is no {}", path.display());
    let quoted =
        shlex::try_quote(path.to_str().context("the hooks' folder is not named in UTF-8")?)?;
    let matcher = match script {
        WIRE => format!("^({SHELLS}|{SERVERS}.+)$"),
        IMPORT => format!("^{SERVERS}(people_import|api_request|admin_request)$"),
        _ => format!("^{SERVERS}.+$"),
    };
    let mut hook = json!({"type": "command", "command": quoted, "timeout": TIMEOUT_SECONDS});
    if event == "PreToolUse" {
        // Either is enough on its own. Older versions of Claude Code know only the status.
        hook["command"] = format!("{quoted} || exit 2").into();
        hook["onFailure"] = "block".into();
    }
    Ok(json!({"matcher": matcher, "hooks": [hook]}))
}

/// Also takes out what only our hooks were in.
fn take_out(root: &CstRootNode) -> Result<()> {
    let Some(hooks) = root.object_value().and_then(|top| top.object_value("hooks")) else {
        return Ok(());
    };
    let mut removed = 0;
    for (event, scripts) in EVENTS {
        let Some(groups) = hooks.array_value(event) else { continue };
        let count: usize = scripts.iter().map(|script| remove(&groups, script)).sum();
        if count > 0 && groups.elements().is_empty() {
            hooks.get(event).into_iter().for_each(|member| member.remove());
        }
        removed += count;
    }
    if removed > 0 && hooks.properties().is_empty() {
        root.object_value().and_then(|top| top.get("hooks")).into_iter().for_each(|it| it.remove());
    }
    Ok(())
}

/// Removes the hooks that run `script` from whatever folder, and says how many there were.
fn remove(groups: &CstArray, script: &str) -> usize {
    let runs_it = |hook: &CstNode| {
        let hook = hook.to_serde_value().unwrap_or_default();
        hook["command"].as_str().is_some_and(|command| command.contains(script))
    };
    let mut removed = 0;
    for group in groups.elements() {
        let Some(hooks) = group.as_object().and_then(|it| it.array_value("hooks")) else {
            continue;
        };
        let (ours, theirs): (Vec<_>, Vec<_>) = hooks.elements().into_iter().partition(runs_it);
        removed += ours.len();
        if !ours.is_empty() && theirs.is_empty() {
            group.remove();
        } else {
            ours.into_iter().for_each(CstNode::remove);
        }
    }
    removed
}
