//! The ledger: one line for each mutating call that this machine made, with no value in it.

use std::{
    fs::File,
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::Path,
};

use anyhow::{Context, Result};
use jiff::Timestamp;
use neutron_mcp_tools::{ADMIN_REQUEST, API_REQUEST, APPROVAL_DECIDE, APPROVAL_REQUEST};
use neutron_protocol::{Digest, digest::canonical_json, run::RUN};
use serde::Serialize;

use crate::{
    event::{Event, Moment},
    marks::Sources,
    state,
};

const FILE: &str = "ledger.jsonl";

#[derive(Serialize)]
struct Line<'a> {
    time: String,
    session: &'a str,
    server: &'a str,
    tool: &'a str,
    arguments_sha256: String,
    ok: bool,
    /// Finds the call in the harness's transcript.
    call: Option<&'a str>,
}

pub fn record(event: &Event, marks: &Sources, folder: &Path) -> Result<()> {
    let Some((server, tool)) = event.server_and_tool() else { return Ok(()) };
    if event.moment == Moment::Before || !mutates(event, server, tool, marks)? {
        return Ok(());
    }
    let arguments = canonical_json(&mut event.tool_input.clone());
    let line = serde_json::to_string(&Line {
        time: format!("{:.3}", Timestamp::now()),
        session: event.session()?,
        server,
        tool,
        arguments_sha256: Digest::of(arguments).to_string(),
        ok: event.succeeded(),
        call: event.tool_use_id.as_deref(),
    })?;
    append(folder, line + "\n").with_context(|| format!("cannot write in {}", folder.display()))
}

fn mutates(event: &Event, server: &str, tool: &str, marks: &Sources) -> Result<bool> {
    if matches!(tool, API_REQUEST | ADMIN_REQUEST) {
        let method = event.tool_input.get("method").and_then(|method| method.as_str());
        return Ok(method.is_some_and(|method| !method.eq_ignore_ascii_case("GET")));
    }
    Ok(matches!(tool, APPROVAL_DECIDE | APPROVAL_REQUEST | RUN)
        || event.call(server, tool, marks)?.writes()?)
}

/// The system puts one appending write at the end whole, so parallel hooks need no lock.
fn append(folder: &Path, line: String) -> io::Result<()> {
    state::create(folder)?;
    let mut file = File::options().append(true).create(true).mode(0o600).open(folder.join(FILE))?;
    file.write_all(line.as_bytes())
}
