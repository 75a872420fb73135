//! `neutron hook`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use serde_json::json;

use crate::{
    bundle::bundle,
    harness::{UserFile, hooks},
    output::Output,
};

#[derive(clap::Subcommand)]
pub enum Hook {
    /// Refuse a call that only a person may make
    Wire,
    /// Refuse an import until its file has had a dry run
    Import,
    /// Record a mutating call, with its arguments hashed
    Ledger,
    /// Merge the hooks into Claude Code's settings, as revenue-engine/install.sh does
    Install {
        #[command(flatten)]
        settings: Settings,
        /// The folder of the hooks' entry points
        #[arg(long, value_name = "FOLDER")]
        entry_points: PathBuf,
    },
    /// Take the hooks out of Claude Code's settings
    Uninstall(Settings),
}

#[derive(clap::Args)]
pub struct Settings {
    /// Such as ~/.claude/settings.json
    #[arg(long, value_name = "FILE")]
    settings: PathBuf,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Hook {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let (Settings { settings, dry_run }, entry_points) = match self {
            Self::Wire => return Ok(neutron_hooks::Hook::Wire.run(bundle().marks)),
            Self::Import => return Ok(neutron_hooks::Hook::Import.run(bundle().marks)),
            Self::Ledger => return Ok(neutron_hooks::Hook::Ledger.run(bundle().marks)),
            Self::Install { settings, entry_points } => (settings, Some(entry_points)),
            Self::Uninstall(settings) => (settings, None),
        };
        let file = UserFile::read(&settings)?;
        let (is_needed, [nothing, planned, done]) = match entry_points {
            Some(folder) => (
                hooks::install(&file, &std::path::absolute(folder)?, dry_run)?,
                ["The hooks are already in", "Would merge the hooks into", "Merged the hooks into"],
            ),
            None => (
                hooks::uninstall(&file, dry_run)?,
                ["The hooks are not in", "Would take the hooks out of", "Took the hooks out of"],
            ),
        };
        let (words, changed) = match is_needed {
            false => (nothing, false),
            true if dry_run => (planned, false),
            true => (done, true),
        };
        output
            .print(&json!({"changed": changed}), || format!("{words} {}.", settings.display()))?;
        Ok(ExitCode::SUCCESS)
    }
}
