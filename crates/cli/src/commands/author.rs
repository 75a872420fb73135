//! `neutron new`, `neutron pack` and `neutron manifest`, which need no instance.

use std::{fs, path::PathBuf};

use anyhow::{Context as _, Result};
use neutron_author::{Packed, Ui, manifest::FILE_NAME};
use neutron_manifest::{Context, SCHEMA};
use neutron_protocol::Digest;
use serde_json::{Value, json};

use crate::output::Output;

#[derive(clap::Args)]
pub struct New {
    /// The folder to write, which also names the app
    name: PathBuf,
    /// What its page is written in
    #[arg(long, value_enum, default_value_t = Ui::Plain)]
    ui: Ui,
}

impl New {
    pub fn run(self, output: Output) -> Result<()> {
        let id =
            neutron_author::scaffold(&self.name, self.ui, crate::bundle::bundle().browser_sdk)?;
        output.print(&json!({"app": id, "folder": self.name.to_string_lossy()}), || {
            let folder = self.name.display();
            let page = match self.ui {
                Ui::Plain => "",
                Ui::React => {
                    "\nIts page is ui/main.tsx. Watching, packing or installing the app runs \
                     `npm install`, generates its tools' types and builds the page."
                }
            };
            format!("{folder} holds the app {id}. Next: `neutron dev --watch {folder}`.{page}")
        })
    }
}

#[derive(clap::Args)]
pub struct Pack {
    /// The app's folder, with its neutron.json
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// A built Wasm module [default: what Cargo builds, if the folder has a Cargo.toml]
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
    /// The archive to write [default: APP.vVERSION.neutron in the app's folder]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Pack {
    pub async fn run(self, output: Output) -> Result<()> {
        output.say(&format!("Packing {}", self.folder.display()));
        let Packed { manifest, archive, .. } =
            neutron_author::pack(&self.folder, self.module.as_deref()).await?;
        let name = manifest.version.archive_name(&manifest.id);
        let file = self.out.unwrap_or_else(|| self.folder.join(name));
        fs::write(&file, &archive).with_context(|| format!("cannot write {}", file.display()))?;
        let (file, size, sha256) = (file.to_string_lossy(), archive.len(), Digest::of(&archive));
        let packed = json!({
            "file": file, "app": manifest.id, "version": manifest.version, "size": size,
            "sha256": sha256, "fingerprint": manifest.plan().fingerprint(),
        });
        output.print(&packed, || format!("{file}: {size} bytes, SHA-256 {sha256}"))
    }
}

#[derive(clap::Subcommand)]
pub enum Manifest {
    /// Print a manifest's plan and fingerprint, or every fault with its place and a fix
    Check {
        /// The manifest, or its folder
        #[arg(default_value = FILE_NAME)]
        file: PathBuf,
        /// Check it as found inside a package, not as its author writes it
        #[arg(long)]
        package: bool,
    },
    /// Print the JSON Schema of manifests, for an editor
    Schema,
}

impl Manifest {
    pub fn run(self, output: Output) -> Result<()> {
        let Self::Check { file, package } = self else {
            return output
                .print(&serde_json::from_str::<Value>(SCHEMA)?, || SCHEMA.trim_end().into());
        };
        let file = if file.is_dir() { file.join(FILE_NAME) } else { file };
        let context = if package { Context::Package } else { Context::Source };
        let plan = neutron_author::manifest::read(&file, context)?.plan();
        let (allows, fingerprint) = (plan.describe(), plan.fingerprint());
        let wire: Value = serde_json::from_str(&plan.canonical_json())?;
        output.print(&json!({"plan": wire, "fingerprint": fingerprint, "allows": allows}), || {
            let asks = if allows.is_empty() { "It asks for nothing." } else { "Its plan:" };
            let allows: String =
                allows.iter().map(|sentence| format!("  * {sentence}\n")).collect();
            let (id, version) = (plan.app_id(), plan.version());
            format!("{id} {version} is valid. {asks}\n{allows}Plan fingerprint: {fingerprint}")
        })
    }
}
