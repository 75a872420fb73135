//! `neutron app`.

mod function;
mod install;
mod logs;
mod resources;
mod upgrade;

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use neutron_protocol::{AppId, admin::AppInfo, install::Section};
use serde_json::json;

use crate::{
    install::{plan_in_words, source, withheld},
    kernel::Kernel,
    output::{Output, confirm, joined, table},
    units::{self, cycles},
};

#[derive(clap::Subcommand)]
pub enum App {
    /// List the apps, and any tools that the kernel withholds
    List,
    /// Read an installed app's plan again: all that it may do
    Plan {
        app: AppId,
        /// Unfold the whole plan: every tool, and the exact limits
        #[arg(long)]
        full: bool,
    },
    /// Review and install packages, app folders or a setup link
    Install(install::Install),
    /// Review and upgrade apps, from their update sources or from files
    Upgrade(upgrade::Upgrade),
    /// Go back to the release and the data from before the last upgrade; doing it again undoes it
    Rollback {
        app: AppId,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Delete an app with its data, and return its cycles to the kernel
    Remove {
        app: AppId,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Call a function that an app's manifest declares, or show its Candid interface
    Call(function::Call),
    /// Run one of an app's jobs or scheduled tasks now
    Run { app: AppId, name: String },
    /// Show what an app has logged, and where it has trapped
    Logs { app: AppId },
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
    /// Show what the kernel does for apps (requests, tasks, keys, webhooks), and how much
    Resources {
        /// [default: all]
        app: Option<AppId>,
    },
    /// Switch one of an app's resources on or off, work in flight included
    Switch(resources::Switch),
    /// Let an app, and no other, call a canister or a method in the kernel's name
    Reserve(resources::Target),
    /// Take a reservation back
    Release(resources::Target),
}

impl App {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        match self {
            Self::List => {
                let apps = kernel.apps().await?;
                output.print(&apps, || describe(kernel, &apps))
            }
            Self::Plan { app, full } => plan(kernel, app, full, output).await,
            Self::Install(command) => command.run(kernel, output).await,
            Self::Upgrade(command) => command.run(kernel, output).await,
            Self::Rollback { app, yes } => rollback(kernel, app, yes, output).await,
            Self::Remove { app, yes } => remove(kernel, app, yes, output).await,
            Self::Call(command) => command.run(kernel, output).await,
            Self::Run { app, name } => {
                output.progress("Running", kernel.update::<()>("app_run", (&app, &name))).await?;
                output
                    .done(format!("{name} has run. `neutron app logs {app}` shows what it logged."))
            }
            Self::Logs { app } => logs::run(kernel, &app, output).await,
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
            Self::Resources { app } => resources::list(kernel, app, output).await,
            Self::Switch(command) => command.run(kernel, output).await,
            Self::Reserve(target) => target.set(true, kernel, output).await,
            Self::Release(target) => target.set(false, kernel, output).await,
        }
    }
}

async fn plan(kernel: &Kernel, id: AppId, is_full: bool, output: Output) -> Result<()> {
    let sections: Vec<Section> = kernel.query("app_plan", (&id,)).await?;
    let AppInfo { name, version, provenance, fingerprint, .. } = kernel.app(&id).await?;
    output.print(&json!({"sections": sections, "fingerprint": fingerprint}), || {
        let (source, words) = (source(&provenance), plan_in_words(&sections, is_full));
        format!("{name} ({id}) {version}, {source}.\n{words}Plan fingerprint: {fingerprint}")
    })
}

async fn rollback(kernel: &Kernel, id: AppId, yes: bool, output: Output) -> Result<()> {
    let previous = kernel.app(&id).await?.previous;
    let previous =
        previous.with_context(|| format!("{id} has no earlier release to go back to"))?;
    if !yes {
        let (version, then) = (previous.version, units::time(previous.replaced_at_ms));
        let context = format!(
            "{id} goes back to {version}, and its data to {then} UTC.\n\
             What it has stored since is set aside until the next upgrade, but for what it declares \
             must outlive a rollback.\n"
        );
        confirm(&context, "Roll back?")?;
    }
    let app: AppInfo =
        output.progress("Rolling back", kernel.update("app_rollback", (&id,))).await?;
    output.print(&app, || format!("{id} is at {}. Another rollback undoes this.", app.version))
}

async fn remove(kernel: &Kernel, id: AppId, yes: bool, output: Output) -> Result<()> {
    let AppInfo { name, .. } = kernel.app(&id).await?;
    if !yes {
        confirm(&format!("This deletes {name} ({id}) and all its data, for good.\n"), "Remove?")?;
    }
    output.progress("Removing", kernel.update::<()>("app_remove", (&id,))).await?;
    output.done(format!("{id} is removed."))
}

async fn approve(kernel: &Kernel, id: AppId, yes: bool, output: Output) -> Result<()> {
    let app = kernel.app(&id).await?;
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

fn describe(kernel: &Kernel, apps: &[AppInfo]) -> String {
    let row = |app: &AppInfo| {
        [
            app.id.to_string(),
            app.version.to_string(),
            app.tools.to_string(),
            format!("{} of {}", cycles(app.spent_today), cycles(app.daily_cap)),
            source(&app.provenance),
            joined(app.grants.iter().map(|grant| &grant.tool)),
        ]
    };
    let header = ["APP", "VERSION", "TOOLS", "SPENT TODAY", "INSTALLED", "GRANTS"];
    let mut text = table(header, apps.iter().map(row));
    for app in apps {
        let origin = kernel.gateway.app_origin(kernel.id, &app.id);
        text.extend(
            BTreeSet::from_iter(&app.pages)
                .iter()
                .map(|page| format!("\n{}: {origin}{page}", app.id)),
        );
        text += &withheld(app);
    }
    text
}
