//! The Revenue Engine's import guard: a write needs a permit, which only a dry run of the same file earns.

use std::{fs, io, path::Path, time::Duration};

use anyhow::{Context, Result};
use neutron_protocol::Digest;
use serde_json::json;

use crate::{
    Verdict,
    event::{Call, Event, Moment},
    marks::Sources,
    state,
};

const PEOPLE_IMPORT: &str = "people_import";
const PERMIT_LIFE: Duration = Duration::from_hours(7 * 24);

/// As in the engine, only the literal `false` writes.
fn writes(call: &Call) -> bool {
    call.argument("dry_run") == false
}

/// Whether a writing tool of the engine only reports, this time.
pub fn only_reports(call: &Call) -> bool {
    let resolves = !call.argument("person_id").is_null() || call.argument("allow_spend") == true;
    call.is(PEOPLE_IMPORT) && !writes(call) || call.is("people_resolve_email") && !resolves
}

pub fn decide(event: &Event, marks: &Sources, folder: &Path) -> Result<Verdict> {
    let Some((server, tool)) = event.server_and_tool() else { return Ok(Verdict::Pass) };
    if event.moment != Moment::Before && !event.succeeded() {
        return Ok(Verdict::Pass);
    }
    let call = event.call(server, tool, marks).context("it cannot tell what this call reaches")?;
    if !call.is(PEOPLE_IMPORT) {
        return Ok(Verdict::Pass);
    }
    let csv = call.argument("csv");
    let csv = csv.as_str().context("the import has no `csv` text")?;
    let (campaign, filename) = (call.argument("campaign"), call.argument("filename"));
    let terms = json!([event.session()?, server, campaign, filename, Digest::of(csv).to_string()]);
    let permits = folder.join("permits");
    let permit = permits.join(Digest::of(terms.to_string()).to_string());
    let kept = match (event.moment, writes(&call)) {
        (Moment::Before, true) if !permit.is_file() => {
            return Ok(Verdict::Refuse(
                "Nothing was imported: this session has no dry run of this file. Send the same \
                 campaign, filename and csv with dry_run true, read the report, and then write. \
                 A changed byte makes it another file."
                    .into(),
            ));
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
