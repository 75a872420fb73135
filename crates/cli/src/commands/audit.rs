//! `neutron audit`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::ProgressBar;
use neutron_protocol::{
    Digest,
    audit::{
        ArchivePage, CertifiedHead, Head, Outcome, Row, RowPage, RowQuery, Step, Tampered,
        Verifier, folded,
    },
    identity::CallerKind,
};
use serde_bytes::ByteBuf;
use serde_json::json;

use crate::{
    kernel::Kernel,
    output::{Output, table},
    units,
};

#[derive(clap::Args)]
pub struct Audit {
    /// Check every entry against the hash that the subnet certifies
    #[arg(long, conflicts_with_all = ["limit", "actor", "outcome"])]
    verify: bool,
    /// How many of the newest rows to show
    #[arg(long, short = 'n', default_value_t = 30)]
    limit: u32,
    /// Only the rows of this token or app, or of this person and their tokens
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// Only the rows that ended so
    #[arg(long, value_parser = ["running", "ok", "replayed", "refused", "failed", "unknown"])]
    outcome: Option<String>,
}

impl Audit {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        if self.verify {
            let head = verify(kernel).await?;
            return output.print(&json!({"verified": true, "head": head}), || {
                format!(
                    "The audit log is whole: {} entries, ending in {}.",
                    head.next - head.first,
                    head.digest
                )
            });
        }
        let outcome = self.outcome.and_then(|word| word.parse::<Outcome>().ok());
        let mut query = RowQuery { actor_name: self.actor, outcome, ..RowQuery::default() };
        let mut rows: Vec<Row> = Vec::new();
        while let wanted @ 1.. = self.limit.saturating_sub(rows.len() as u32) {
            query.limit = Some(wanted);
            let page: RowPage = kernel.query("audit_rows", (&query,)).await?;
            rows.extend(page.rows);
            let Some(next) = page.next else { break };
            query.before = Some(next);
        }
        rows.reverse();
        let header = ["ROW", "TIME (UTC)", "WHO", "ACTION", "TARGET", "OUTCOME", "MS"];
        let is_cut = rows.len() == self.limit as usize;
        let note = if is_cut { "\nThese are the newest rows. --limit shows more." } else { "" };
        output.print(&rows, || table(header, rows.iter().map(cells)) + note)
    }
}

async fn verify(kernel: &Kernel) -> Result<Head> {
    let CertifiedHead { head, certificate, witness } = kernel.query("audit_head", ()).await?;
    kernel
        .gateway
        .agent
        .verify(&serde_cbor::from_slice(&certificate)?, kernel.id)
        .context("the audit head's certificate is not valid")?;
    ensure!(
        neutron_certified::proves_audit_head(
            &certificate,
            kernel.id.as_slice(),
            &witness,
            &head.to_leaf()
        ),
        "the audit head is not the one that the subnet certified",
    );
    let (mut verifier, progress) = (Verifier::new(head), ProgressBar::new(head.next - head.first));
    while let Some(from) = verifier.wanted() {
        let entries: Vec<ByteBuf> = kernel.query("audit_entries", (from,)).await?;
        ensure!(!entries.is_empty(), "audit entry {from} is missing");
        // The log may have grown past the certified head meanwhile.
        for entry in entries.iter().take((head.next - from) as usize) {
            verifier
                .accept(entry)
                .map_err(|Tampered(seq)| anyhow!("audit entry {seq} was changed"))?;
            progress.inc(1);
        }
    }
    progress.finish_and_clear();
    let archive = fold_archive(kernel, head.first).await?;
    ensure!(archive == verifier.archive(), "an archived audit entry was changed or removed");
    Ok(head)
}

async fn fold_archive(kernel: &Kernel, end: u64) -> Result<Digest> {
    let (mut so_far, mut next) = (None, Some(0_u64).filter(|_| end > 0));
    while let Some(from) = next {
        let page: ArchivePage = kernel.query("audit_archive", (from, end)).await?;
        let start = so_far.unwrap_or(page.dropped);
        so_far = Some(page.entries.iter().fold(start, |so_far, entry| folded(so_far, entry)));
        next = page.next;
    }
    Ok(so_far.unwrap_or_default())
}

fn cells(row: &Row) -> [String; 7] {
    let subject = &row.subject;
    let (kind, name) = (subject.actor_kind, &subject.actor_name);
    let who = match (kind, &subject.person) {
        (CallerKind::Owner | CallerKind::Person, Some(_)) => name.clone(),
        (CallerKind::Frame, Some(_)) => format!("{name} in {}", subject.actor_id),
        (_, Some(person)) if person != name => format!("{kind} {name} of {person}"),
        _ => format!("{kind} {name}"),
    };
    let code = row.code.map(|code| format!(": {code}")).unwrap_or_default();
    let count = if row.count > 1 { format!(" ×{}", row.count) } else { String::new() };
    [
        row.id.to_string(),
        units::time(row.at_ms),
        who,
        subject.action.clone(),
        [&subject.target, &steps("wrote", &row.writes), &steps("refused", &row.refused)]
            .map(String::as_str)
            .concat(),
        format!("{}{code}{count}", row.outcome),
        row.duration_ms.map(|ms| ms.to_string()).unwrap_or_default(),
    ]
}

/// A line for each tool among a run's steps.
fn steps(verb: &str, steps: &[Step]) -> String {
    let mut counts = BTreeMap::<String, u32>::new();
    for Step { tool, outcome, code, .. } in steps {
        let ending = code.map_or(outcome.to_string(), |code| code.to_string());
        *counts.entry(format!("{tool}: {ending}")).or_default() += 1;
    }
    counts.iter().map(|(step, count)| format!("\n  {verb} {step} ×{count}")).collect()
}
