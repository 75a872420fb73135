//! `neutron activity`.

use anyhow::{Result, ensure};
use neutron_protocol::{
    AppId,
    admin::Pulse,
    call::Unavailable,
    history::{self, ActivityRequest, Entry, Field, Filter},
    identity::CallerKind,
    time::Millis,
};

use super::people;
use crate::{
    kernel::Kernel,
    output::{Output, joined, visible, warn},
    units,
};

#[derive(clap::Args)]
#[command(after_help = "Example: neutron activity --actor dev --since 2h")]
pub struct Activity {
    #[command(flatten)]
    calls: Calls,
    /// How many of the newest calls to show
    #[arg(long, short = 'n', default_value_t = 30)]
    limit: usize,
    /// Show each call's values before and after, as for a single row
    #[arg(long, short)]
    values: bool,
}

#[derive(clap::Args)]
pub struct Calls {
    /// One call, by its number in `neutron activity` or `neutron audit`
    row: Option<u64>,
    /// A token's or a person's name, `me`, or an actor as it is listed, such as app:work
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// Only in this app
    #[arg(long)]
    app: Option<AppId>,
    /// A span such as 2h, or a time in UTC such as '2027-01-31 14:00'
    #[arg(long, value_name = "WHEN", value_parser = units::parse_time_past)]
    since: Option<Millis>,
}

impl Calls {
    pub async fn filter(self, kernel: &Kernel) -> Result<Filter> {
        let actor = match self.actor {
            Some(name) => Some(actor_named(kernel, name).await?),
            None => None,
        };
        Ok(Filter { actor, app: self.app, since_ms: self.since, row: self.row, before: None })
    }
}

async fn actor_named(kernel: &Kernel, name: String) -> Result<String> {
    if name == "me" {
        return Ok(CallerKind::Person.key(kernel.query::<Pulse>("pulse", ()).await?.person.name));
    }
    let tokens = kernel.tokens().await?;
    Ok(match people::find(kernel, &name).await? {
        _ if tokens.iter().any(|token| token.name == name) => CallerKind::Token.key(name),
        Some(it) => CallerKind::Person.key(it.person.name),
        None if name.contains(':') => name,
        // A revoked token's changes are still kept.
        None => CallerKind::Token.key(name),
    })
}

impl Activity {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let (mut filter, mut entries) = (self.calls.filter(kernel).await?, Vec::new());
        loop {
            let request = ActivityRequest { credential: None, filter: filter.clone() };
            let page: history::Activity = kernel.update("activity", (request,)).await?;
            warn_of_silent_apps(&page.unavailable);
            entries.extend(page.entries);
            filter.before = page.next;
            if page.next.is_none() || entries.len() >= self.limit {
                break;
            }
        }
        if entries.is_empty() {
            check_is_known(kernel, &filter).await?;
        }
        entries.truncate(self.limit);
        entries.reverse();
        let has_values = self.values || filter.row.is_some();
        output.print(&entries, || match entries.is_empty() {
            true => "No such changes are kept.".into(),
            false => describe(&entries, has_values),
        })
    }
}

/// So that a slip of the hand does not read as "it did nothing".
pub async fn check_is_known(kernel: &Kernel, Filter { actor, row, .. }: &Filter) -> Result<()> {
    let filter = Filter { actor: actor.clone(), row: *row, ..Filter::default() };
    let request = ActivityRequest { credential: None, filter };
    let history::Activity { entries, next, .. } = kernel.update("activity", (request,)).await?;
    if !entries.is_empty() || next.is_some() {
        return Ok(());
    }
    ensure!(row.is_none(), "no such row has changed anything, or its history is no longer kept");
    if let Some(name) = actor.as_deref().and_then(|it| it.strip_prefix("token:")) {
        let tokens = kernel.tokens().await?;
        ensure!(
            tokens.iter().any(|token| token.name == name),
            "nobody is named {name}, and no change is kept under that name: see `neutron activity`"
        );
    }
    Ok(())
}

pub fn warn_of_silent_apps(apps: &[Unavailable]) {
    apps.iter().for_each(|it| warn(&format!("{} is left out: {}", it.app, it.reason)));
}

pub fn describe<'a>(entries: impl IntoIterator<Item = &'a Entry>, has_values: bool) -> String {
    let mut lines = Vec::new();
    for entry in entries {
        let Entry { row, at_ms, actor, summary, .. } = entry;
        let undone = if entry.is_undone { " (undone)" } else { "" };
        lines.push(format!(
            "{row:>6}  {}  {actor}  {}  {}  {summary}{undone}",
            units::time(*at_ms),
            joined(&entry.apps),
            joined(&entry.tools)
        ));
        let mut details = Vec::new();
        for change in entry.changes.iter().filter(|_| has_values) {
            details.extend((change.summary != *summary).then(|| change.summary.clone()));
            details.extend(change.fields.iter().map(field));
        }
        details.extend(
            (has_values && entry.more_changes > 0)
                .then(|| format!("And {} more.", entry.more_changes)),
        );
        details.extend(entry.obstacle.iter().map(|why| format!("Cannot go back. {why}")));
        details.extend(
            entry
                .in_the_way
                .iter()
                .map(|it| format!("In the way: row {} of {}. {}", it.row, it.actor, it.summary)),
        );
        lines
            .extend(details.iter().chain(&entry.remarks).map(|detail| format!("        {detail}")));
    }
    // A title must not be able to pass for a row of its own.
    Vec::from_iter(lines.iter().map(|line| visible(line).replace('\n', "⏎"))).join("\n")
}

fn field(Field { name, before, after, is_partial }: &Field) -> String {
    let shown = |value: &Option<String>| match (value, name.ends_with("_ms")) {
        (Some(text), true) => text.parse().map_or_else(|_| text.clone(), units::time),
        (Some(text), _) => text.clone(),
        (None, _) => "(nothing)".into(),
    };
    let more = if *is_partial { " (more may differ: see `neutron activity ROW`)" } else { "" };
    format!("  {}: {} → {}{more}", name.trim_end_matches("_ms"), shown(before), shown(after))
}
