//! Building an app's module with Cargo.

use std::{
    env,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tokio::process::Command;

const TARGET: &str = "wasm32-unknown-unknown";

#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

/// The path of the built module. Cargo's own messages go to standard error.
pub async fn build(folder: &Path) -> Result<PathBuf> {
    let cargo = Command::new("cargo")
        .current_dir(folder)
        .args([
            "build",
            "--release",
            "--target",
            TARGET,
            "--message-format=json-render-diagnostics",
        ])
        .args(["--config", &without_this_machines_paths()?])
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .context("cannot run `cargo`: install Rust, or name a built module with --module")?;
    let built = cargo.wait_with_output().await?;
    ensure!(
        built.status.success(),
        "the app did not compile: see Cargo's messages (it needs `rustup target add {TARGET}`)"
    );
    let own = folder.join("Cargo.toml").canonicalize()?;
    let messages = built.stdout.split(|byte| *byte == b'\n');
    let artifacts = messages.filter_map(|line| serde_json::from_slice::<Artifact>(line).ok());
    artifacts
        .filter(|artifact| artifact.manifest_path.canonicalize().is_ok_and(|path| path == own))
        .flat_map(|artifact| artifact.filenames)
        .find(|file| file.extension().is_some_and(|ending| ending == "wasm"))
        .context("Cargo built no module: Cargo.toml needs `crate-type = [\"cdylib\"]` under [lib]")
}

/// Panic messages name dependencies' files, which would tie the module to its author's home folder.
fn without_this_machines_paths() -> Result<String> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home =
        home.or_else(|| Some(dirs::home_dir()?.join(".cargo"))).context("HOME is not set")?;
    let flag = toml::Value::from(format!("--remap-path-prefix={}=cargo", home.display()));
    Ok(format!("target.{TARGET}.rustflags=[{flag}]"))
}
