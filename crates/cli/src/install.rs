//! The two steps of an install: the kernel reviews what was uploaded, and an owner confirms.

use std::path::Path;

use anyhow::{Result, ensure};
use candid::Principal;
use futures::{StreamExt, TryStreamExt, stream};
use neutron_package::Limits;
use neutron_protocol::{
    Digest,
    admin::AppInfo,
    install::{CHUNK_BYTES, Chunk, Offer, Origin, Provenance, ProvenanceKind, Review, Section},
};

use crate::{
    connection::Gateway,
    kernel::Kernel,
    output::{Output, confirm},
};

const CHUNKS_AT_ONCE: usize = 4;

pub struct Upload {
    pub archive: Vec<u8>,
    pub origin: Origin,
}

/// How an owner answers a review.
#[derive(clap::Args)]
pub struct Consent {
    /// Show what would be allowed, and change nothing
    #[arg(long, conflicts_with_all = ["yes", "fingerprint"])]
    review: bool,
    /// Unfold the whole plan: every tool, and the exact limits
    #[arg(long)]
    full: bool,
    /// Confirm the plans with these fingerprints, and no others
    #[arg(long, value_delimiter = ',')]
    fingerprint: Vec<Digest>,
    /// Confirm without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Consent {
    /// Whether the command line has already said what to do.
    pub fn is_given(&self) -> bool {
        self.review || self.yes || !self.fingerprint.is_empty()
    }
}

/// The archive in a file, or what a folder packs to.
pub async fn archive_at(path: &Path, output: Output) -> Result<Vec<u8>> {
    if path.is_dir() {
        output.say(&format!("Packing {}", path.display()));
        return Ok(neutron_author::pack(path, None).await?.archive);
    }
    neutron_author::files::read_up_to(path, Limits::LOCAL.archive_bytes)
}

/// The whole exchange with a person, with its results printed.
pub async fn run(
    kernel: &Kernel,
    uploads: &[Upload],
    consent: &Consent,
    output: Output,
) -> Result<()> {
    let reviews = output.progress("Uploading for review", review(kernel, uploads)).await?;
    let words = Vec::from_iter(reviews.iter().map(|it| in_words(it, consent.full))).join("\n\n");
    if consent.review {
        return output.print(&reviews, || words);
    }
    if !consent.fingerprint.is_empty() {
        for Review { app, fingerprint, .. } in &reviews {
            ensure!(
                consent.fingerprint.contains(fingerprint),
                "the plan of {app} is {fingerprint}, which you did not confirm: see --review"
            );
        }
    }
    match consent.is_given() {
        true => output.say(&format!("{words}\n")),
        false => confirm(&format!("{words}\n\n"), "Confirm?")?,
    }
    let apps = output.progress("Installing", install(kernel, &reviews)).await?;
    let line = |app: &AppInfo| format!("{} {} is installed.{}", app.id, app.version, withheld(app));
    output.print(&apps, || apps.iter().map(line).collect::<Vec<_>>().join("\n"))
}

pub async fn review(kernel: &Kernel, uploads: &[Upload]) -> Result<Vec<Review>> {
    let digests: Vec<Digest> = uploads.iter().map(|upload| Digest::of(&upload.archive)).collect();
    // Every offer goes first, while the certificate in its origin is fresh.
    for (Upload { archive, origin }, &sha256) in uploads.iter().zip(&digests) {
        let offer = Offer { sha256, size: archive.len() as u64, origin: origin.clone() };
        kernel.update::<()>("package_begin", (offer,)).await?;
    }
    for Upload { archive, .. } in uploads {
        send_chunks(&kernel.gateway, kernel.id, "package_chunk", archive).await?;
    }
    kernel.update("app_review", (digests,)).await
}

pub async fn install(kernel: &Kernel, reviews: &[Review]) -> Result<Vec<AppInfo>> {
    let confirmed: Vec<_> = reviews.iter().map(Review::confirmation).collect();
    kernel.update("app_install", (confirmed,)).await
}

pub async fn send_chunks(
    to: &Gateway,
    canister: Principal,
    method: &str,
    archive: &[u8],
) -> Result<()> {
    let sha256 = Digest::of(archive);
    let sends = (0..).zip(archive.chunks(CHUNK_BYTES)).map(|(index, content)| {
        to.update::<()>(
            canister,
            method,
            (Chunk { sha256, index, content: content.to_vec().into() },),
        )
    });
    stream::iter(sends).buffer_unordered(CHUNKS_AT_ONCE).try_collect().await
}

pub fn in_words(review: &Review, is_full: bool) -> String {
    let Review { app, name, version, sections, fingerprint, .. } = review;
    let mut text = match &review.replaces {
        None => format!("Install {name} ({app}) {version}"),
        Some(old) => format!("Upgrade {name} ({app}) from {} to {version}", old.version),
    };
    text += &format!(", {}.\n", source(&review.provenance));
    if let Some(description) = &review.description {
        text += &format!("Its author says: {description}\n");
    }
    text += &match &review.replaces {
        None => plan_in_words(sections, is_full),
        Some(old) if old.added.is_empty() && old.removed.is_empty() => {
            "It keeps its data, and may do just what it could before.\n".into()
        }
        Some(old) => format!(
            "It keeps its data. What it may do changes:\n{}{}",
            marked('+', &old.added),
            marked('-', &old.removed)
        ),
    };
    if is_full && review.replaces.is_some() {
        text += &plan_in_words(sections, is_full);
    }
    text + &format!("Plan fingerprint: {fingerprint}")
}

pub fn plan_in_words(sections: &[Section], is_full: bool) -> String {
    if sections.is_empty() {
        return "It asks for nothing.\n".into();
    }
    let (folded, open): (Vec<_>, Vec<_>) = sections.iter().partition(|it| it.is_folded && !is_full);
    let mut text = String::from_iter(
        open.iter().map(|it| format!("\n{}:\n{}", it.title, marked('*', &it.sentences))),
    );
    if !folded.is_empty() {
        text += "\nThe rest, which --full shows:\n";
        text.extend(folded.iter().map(|it| format!("  {} ({})\n", it.title, it.sentences.len())));
    }
    text + "\n"
}

fn marked(mark: char, sentences: &[String]) -> String {
    sentences.iter().map(|sentence| format!("  {mark} {sentence}\n")).collect()
}

pub fn source(provenance: &Provenance) -> String {
    match (provenance.kind, provenance.remote()) {
        (ProvenanceKind::Repository, Some(canister)) => format!("from the repository {canister}"),
        (_, Some(canister)) => format!("from its update source {canister}"),
        (ProvenanceKind::Provisioned, None) => "bundled with Neutron".into(),
        (_, None) => "from a file".into(),
    }
}

/// A line for each tool that the app offers and the kernel does not route.
pub fn withheld(app: &AppInfo) -> String {
    let lines = app.withheld.iter().map(|held| {
        let state =
            if held.awaits_owner { "waits for `neutron app approve`" } else { "is refused" };
        format!("\n{}: {} {state}: {}", app.id, held.tool, held.reason)
    });
    lines.collect()
}
