//! The optional package record, which ties an app's licence, notices and source to its files.

mod format;

use std::collections::BTreeMap;

use neutron_manifest::Manifest;
use neutron_protocol::{Code, Digest, Refusal, limits::KIB, text::one_line};

use self::format::{Dependency, FileRef, Record};
use crate::{Archive, MANIFEST, layout, quoted};

const PATH: &str = "legal/package-record.v1.json";
const RECORD_BYTES: usize = 64 * KIB;

/// Checks all that needs no other file unpacked, and gives the digests that remain to be checked.
pub fn check(archive: &Archive, manifest: &Manifest) -> Result<BTreeMap<String, Digest>, Refusal> {
    let record = archive.size(PATH).map(|_| read(archive)).transpose()?;
    let is_marked = record.as_ref().is_some_and(|record| record.features.is_some());

    let mut digests = BTreeMap::new();
    if let Some(record) = record {
        check_against(&record, manifest)?;
        for FileRef { path, sha256, bytes } in record.into_files() {
            let fault = if archive.size(&path) != Some(bytes) {
                "that the archive lacks, or holds at another size"
            } else if *digests.entry(path.clone()).or_insert(sha256) != sha256 {
                "with two different digests"
            } else {
                continue;
            };
            return Err(invalid(&format!("names a file {} {fault}", quoted(&path))));
        }
    }

    let mut has_archive_only = false;
    for (path, _) in archive.files().filter(|(path, _)| layout::is_archive_only(path)) {
        if !digests.contains_key(path) {
            let fault = format!("is never installed: name it in `{PATH}`, or leave it out");
            return Err(layout::invalid(path, &fault));
        }
        has_archive_only = true;
    }
    if [is_marked, !manifest.package_features.is_empty()] != [has_archive_only; 2] {
        return Err(Code::InvalidPackage.because(
            "put `archive-only-legal-v1` in both the manifest and the package record if the \
             package has archive-only files, and in neither if it has none",
        ));
    }
    Ok(digests)
}

fn read(archive: &Archive) -> Result<Record, Refusal> {
    serde_json::from_slice(&archive.read_small(PATH, RECORD_BYTES)?)
        .map_err(|error| invalid(&format!("is malformed ({})", one_line(&error.to_string(), 300))))
}

fn check_against(record: &Record, manifest: &Manifest) -> Result<(), Refusal> {
    let subject = &record.package;
    let fault = if record.format != 1 {
        "has a `format` other than 1"
    } else if (&subject.id, subject.version) != (&manifest.id, manifest.version) {
        "describes another app or version than the manifest"
    } else if subject.manifest.path != MANIFEST {
        "names another manifest than `neutron.json`"
    } else if !(1..=8).contains(&record.license.texts.len()) {
        "must name 1 to 8 licence texts"
    } else if record.notices.len() > 64 {
        "names more than 64 notices"
    } else if record.memory.is_some() {
        "has a `memory`, and the app has none"
    } else if !has_dependencies(manifest, &record.dependencies) {
        "lists other dependencies than the manifest"
    } else {
        return Ok(());
    };
    Err(invalid(fault))
}

fn has_dependencies(manifest: &Manifest, listed: &[Dependency]) -> bool {
    listed.len() == manifest.dependencies.len()
        && manifest.dependencies.iter().all(|(alias, declared)| {
            listed.iter().any(|it| {
                (&it.alias, &it.app, it.min_version) == (alias, &declared.app, declared.min_version)
                    && it.functions == declared.functions
            })
        })
}

fn invalid(fault: &str) -> Refusal {
    layout::invalid(PATH, &format!("{fault}: correct it and pack again"))
}
