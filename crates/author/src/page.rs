//! Building an app's page with npm, if its `package.json` has the script for that.

use std::{fs, io, path::Path, process::Stdio};

use anyhow::{Context, Result, ensure};
use neutron_protocol::descriptor::Descriptor;
use serde_json::Value;
use tokio::process::Command;

const SCRIPT: &str = "neutron:build";
/// Where the script finds the tools' descriptors, and leaves their types.
pub const GENERATED: &str = "ui/generated";

pub fn has_script(folder: &Path) -> Result<bool> {
    let file = folder.join("package.json");
    if !file.exists() {
        return Ok(false);
    }
    let text = fs::read_to_string(&file)?;
    let package: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
        .with_context(|| format!("{} is not JSON", file.display()))?;
    Ok(package["scripts"][SCRIPT].is_string())
}

pub async fn build(folder: &Path, descriptors: &[Descriptor]) -> Result<()> {
    let generated = folder.join(GENERATED);
    fs::create_dir_all(&generated)?;
    fs::write(generated.join("tools.json"), serde_json::to_vec(descriptors)?)?;
    let saved = |file| fs::metadata(folder.join(file)).and_then(|it| it.modified()).ok();
    if saved("node_modules/.package-lock.json") < saved("package.json") {
        npm(folder, &["install", "--prefer-offline", "--no-audit", "--no-fund"]).await?;
    }
    npm(folder, &["run", SCRIPT]).await
}

/// All that it prints goes to standard error, like Cargo's messages.
async fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut npm = Command::new("npm");
    npm.current_dir(folder).args(arguments).stdin(Stdio::null()).stdout(io::stderr());
    let status = npm.kill_on_drop(true).status().await;
    let status = status.context("cannot run `npm`, which builds the page: install Node.js 22")?;
    ensure!(status.success(), "the page did not build: see the messages of `npm {}`", arguments[0]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_script_of_that_name_is_run() {
        let folder = tempfile::tempdir().unwrap();
        assert!(!has_script(folder.path()).unwrap());
        let with = |text: &str| {
            fs::write(folder.path().join("package.json"), text).unwrap();
            has_script(folder.path())
        };
        assert!(!with(r#"{"scripts": {"build": "vite build"}}"#).unwrap());
        assert!(with("\u{FEFF}{\"scripts\": {\"neutron:build\": \"vite build\"}}\r\n").unwrap());
        assert!(with("{").unwrap_err().to_string().ends_with("package.json is not JSON"));
    }
}
