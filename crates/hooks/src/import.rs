//! The import guard: a write needs a permit, which only a dry run of the same file earns.

use std::{fs, io, path::Path, time::Duration};

use anyhow::{Context, Result};
use neutron_protocol::Digest;
use serde_json::json;

use crate::{
    Verdict,
    event::{Event, Moment},
    marks::Sources,
    state,
};

const PERMIT_LIFE: Duration = Duration::from_hours(7 * 24);

pub fn decide(event: &Event, marks: &Sources, folder: &Path) -> Result<Verdict> {
    let Some((server, tool)) = event.server_and_tool() else { return Ok(Verdict::Pass) };
    if event.moment != Moment::Before && !event.succeeded() {
        return Ok(Verdict::Pass);
    }
    let call = event.call(server, tool, marks).context("it cannot tell what this call reaches")?;
    let same = call.tool.as_ref().map(|tool| &tool.annotations.dry_run_first);
    let Some(same) = same.filter(|it| !it.is_empty()) else { return Ok(Verdict::Pass) };
    let arguments = call.arguments();
    let values = Vec::from_iter(same.iter().map(|name| (name, &arguments[name])));
    let terms = json!([event.session()?, server, call.tool.as_ref().map(|it| &it.name), values]);
    let permits = folder.join("permits");
    let permit = permits.join(Digest::of(terms.to_string()).to_string());
    let kept = match (event.moment, call.writes()?) {
        (Moment::Before, true) if !permit.is_file() => {
            return Ok(Verdict::Refuse(format!(
                "Nothing was imported: this session has no dry run of this file. Send the same {} \
                 as a dry run, read the report, and then write. A changed byte makes it another file.",
                same.join(", ")
            )));
        }
        (Moment::Before, _) => Ok(()),
        (_, true) => state::remove(&permit),
        (_, false) => grant(&permits, &permit),
    };
    kept.with_context(|| format!("cannot keep a permit in {}", permits.display()))?;
    Ok(Verdict::Pass)
}

fn grant(permits: &Path, permit: &Path) -> io::Result<()> {
    state::create(permits)?;
    for old in fs::read_dir(permits)?.flatten() {
        let written = old.metadata().and_then(|old| old.modified());
        if written.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > PERMIT_LIFE)) {
            state::remove(&old.path())?;
        }
    }
    fs::write(permit, "\n")
}
