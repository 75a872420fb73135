//! `neutron undo`.

use anyhow::{Context, Result, ensure};
use neutron_protocol::history::{Activity, Entry, Filter, UndoRequest};

use super::activity::{Calls, check_is_known, describe, warn_of_silent_apps};
use crate::{
    kernel::Kernel,
    output::{Output, Reported, confirm},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  neutron undo 412\n  neutron undo --actor dev --since 2h")]
pub struct Undo {
    #[command(flatten)]
    calls: Calls,
    /// Only show what would go back
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Undo {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let mut filter = self.calls.filter(kernel).await?;
        ensure!(
            filter.row.is_some() || filter.actor.is_some() && filter.since_ms.is_some(),
            "name a row, or give both --actor and --since"
        );
        let ask = async |filter: &Filter, is_trial| {
            let request = UndoRequest { filter: filter.clone(), is_trial };
            kernel.update::<Activity>("undo", (request,)).await
        };
        check_is_known(kernel, &filter).await?;
        if self.dry_run || !self.yes {
            let trial = ask(&filter, true).await?;
            if self.dry_run || trial.next.is_none() && trial.entries.iter().all(is_stuck) {
                return report(&trial, "These would go back", output);
            }
            warn_of_silent_apps(&trial.unavailable);
            confirm(&(in_words(&trial, "These will go back") + "\n"), "Undo?")?;
            // What has been done since was not shown.
            filter.before = trial.entries.first().map(|newest| newest.position + 1);
        }
        let mut all = Activity::default();
        loop {
            let page = output.progress("Undoing", ask(&filter, false)).await;
            let mut page = page.context("the undo may be unfinished, and is safe to repeat")?;
            all.entries.append(&mut page.entries);
            all.unavailable.append(&mut page.unavailable);
            filter.before = page.next;
            if page.next.is_none() {
                return report(&all, "These went back", output);
            }
        }
    }
}

fn is_stuck(entry: &Entry) -> bool {
    entry.obstacle.is_some()
}

/// Fails unless all that was asked for goes back.
fn report(outcome: &Activity, heading: &str, output: Output) -> Result<()> {
    warn_of_silent_apps(&outcome.unavailable);
    output.print(outcome, || in_words(outcome, heading))?;
    ensure!(outcome.unavailable.is_empty() && !outcome.entries.iter().any(is_stuck), Reported);
    Ok(())
}

fn in_words(Activity { entries, next, .. }: &Activity, heading: &str) -> String {
    if entries.is_empty() {
        return "There is nothing to undo: no change matches, or it has been undone. See `neutron activity`.".into();
    }
    let (stuck, free): (Vec<&Entry>, Vec<&Entry>) = entries.iter().partition(|it| is_stuck(it));
    let part = |heading: &str, entries: Vec<&Entry>| {
        let entries =
            Vec::from_iter(entries.into_iter().map(|it| Entry { is_undone: false, ..it.clone() }));
        (!entries.is_empty()).then(|| format!("{heading}:\n{}", describe(&entries, false)))
    };
    let more = next.map(|_| "These are the newest. Earlier calls follow them.".to_owned());
    Vec::from_iter([part(heading, free), part("These stay", stuck), more].into_iter().flatten())
        .join("\n\n")
}
