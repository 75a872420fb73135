//! `neutron app`.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use neutron_protocol::{
    AppId,
    admin::{AppInfo, InstallRequest},
    limits,
};

use crate::{
    kernel::Kernel,
    output::{Output, confirm, joined, table},
    units::{self, cycles},
};

#[derive(clap::Subcommand)]
pub enum App {
    /// List the apps, and any tools that the kernel withholds
    List,
    /// Install or upgrade an app from its module. Nothing confines it: install only code you trust
    Install {
        /// Wasm, gzipped or not, named after the app: notes.wasm.gz
        module: PathBuf,
    },
    /// Approve routes, listings and wire marks that an app has added while running
    Approve {
        app: AppId,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Let an app call a tool of another
    Grant { app: AppId, tool: String },
    /// Take a grant back
    Ungrant { app: AppId, tool: String },
    /// Set the cycles that an app may spend each UTC day before calls to it stop
    Cap {
        app: AppId,
        /// Such as 500B
        #[arg(value_parser = units::parse_cycles)]
        cycles: u64,
    },
}

impl App {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        match self {
            Self::List => {
                let apps: Vec<AppInfo> = kernel.query("app_list", ()).await?;
                output.print(&apps, || describe(&apps))
            }
            Self::Install { module } => install(kernel, module, output).await,
            Self::Approve { app, yes } => approve(kernel, app, yes, output).await,
            Self::Grant { app, tool } => {
                kernel.update::<()>("app_grant", (&app, &tool)).await?;
                output.done(format!("{app} may call {tool}."))
            }
            Self::Ungrant { app, tool } => {
                kernel.update::<()>("app_ungrant", (&app, &tool)).await?;
                output.done(format!("{app} may no longer call {tool}."))
            }
            Self::Cap { app, cycles: cap } => {
                kernel.update::<()>("app_set_cap", (&app, cap)).await?;
                output.done(format!("{app} may spend {} cycles a day.", cycles(cap)))
            }
        }
    }
}

async fn install(kernel: &Kernel, path: PathBuf, output: Output) -> Result<()> {
    let name = path.file_prefix().unwrap_or_default().to_string_lossy();
    let app: AppId =
        name.parse().map_err(anyhow::Error::msg).context("name the file after the app")?;
    let module = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let most = limits::MODULE_BYTES;
    ensure!(module.len() <= most, "the module is over {most} bytes: gzip it");
    let doing = format!("Installing {app}");
    let install = kernel.update("app_install", (InstallRequest { app, module: module.into() },));
    let info: AppInfo = output.progress(&doing, install).await?;
    output.print(&info, || describe(std::slice::from_ref(&info)))
}

async fn approve(kernel: &Kernel, id: AppId, yes: bool, output: Output) -> Result<()> {
    let apps: Vec<AppInfo> = kernel.query("app_list", ()).await?;
    let app =
        apps.iter().find(|app| app.id == id).context("no such app: see `neutron app list`")?;
    let waiting = app.withheld.iter().filter(|held| held.awaits_owner);
    let changes: String =
        waiting.map(|held| format!("  {}: {}\n", held.tool, held.reason)).collect();
    if changes.is_empty() {
        return output.done(format!("Nothing of {id} waits for approval."));
    }
    if !yes {
        confirm(&format!("{id} has changed its tools:\n{changes}"), "Approve?")?;
    }
    kernel.update::<()>("app_approve", (&id, app.tools_digest)).await?;
    output.done(format!("The tools of {id} are approved."))
}

fn describe(apps: &[AppInfo]) -> String {
    let row = |app: &AppInfo| {
        [
            app.id.to_string(),
            app.canister.to_string(),
            app.tools.to_string(),
            format!("{} of {}", cycles(app.spent_today), cycles(app.daily_cap)),
            joined(app.grants.iter().map(|grant| &grant.tool)),
        ]
    };
    let mut text =
        table(["APP", "CANISTER", "TOOLS", "SPENT TODAY", "GRANTS"], apps.iter().map(row));
    for app in apps {
        for held in &app.withheld {
            let state =
                if held.awaits_owner { "waits for `neutron app approve`" } else { "is refused" };
            text += &format!("\n{}: {} {state}: {}", app.id, held.tool, held.reason);
        }
    }
    text
}
