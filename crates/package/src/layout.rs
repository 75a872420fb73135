//! What each path in a package means, and where its file is served.

use std::collections::BTreeMap;

use neutron_manifest::Manifest;
use neutron_protocol::{AppId, Code, Digest, Refusal};

use crate::{Archive, limits::within, quoted};

pub const MANIFEST: &str = "neutron.json";
/// The `entry` of an app that has no backend.
pub const NO_ENTRY: &str = "none";

const SERVED_PATH_BYTES: u64 = 512;
const SERVED_PATH_SEGMENTS: u64 = 24;

pub fn module_path(digest: &Digest) -> String {
    format!("wasm/{digest}.wasm")
}

/// Whether the file is checked, but not installed.
pub fn is_archive_only(path: &str) -> bool {
    path.starts_with("legal/archive-only/") || path == "legal/source/app-source.v1.msgpack"
}

pub fn served_at(app: &AppId, path: &str) -> Option<String> {
    match path.strip_prefix("web/") {
        Some(page) => Some(format!("/app/{app}/{page}")),
        None if path.starts_with("wasm/") || is_archive_only(path) => None,
        None => Some(format!("/app/{app}/pkg/{path}")),
    }
}

/// Checks the archive's paths against its manifest, and gives the digest of its module.
pub fn check(archive: &Archive, manifest: &Manifest) -> Result<Option<Digest>, Refusal> {
    check_supported(archive, manifest)?;
    let entry = entry(manifest)?;
    let module = entry.as_ref().map(module_path);

    let pages = manifest.web_files().map(|page| format!("web/{page}"));
    if let Some(path) = pages.chain(module.clone()).find(|path| archive.size(path).is_none()) {
        return Err(invalid(&path, "is named by the manifest, but missing: add it"));
    }

    let mut served = BTreeMap::new();
    for (path, _) in archive.files() {
        if path.starts_with("wasm/") && Some(path) != module.as_deref() {
            return Err(invalid(path, "is not the module that `entry` names: leave it out"));
        }
        if matches!(path, ".neutron-build.json" | "web/_route") || path.starts_with("web/_route/") {
            return Err(invalid(path, "is reserved: rename it or leave it out"));
        }
        let Some(url) = served_at(&manifest.id, path) else { continue };
        check_servable(path, &url)?;
        if let Some(other) = served.insert(url, path) {
            let fault = format!("would be served in the place of {}: rename it", quoted(other));
            return Err(invalid(path, &fault));
        }
    }
    Ok(entry)
}

fn check_supported(archive: &Archive, manifest: &Manifest) -> Result<(), Refusal> {
    if manifest.id.as_str() == "kernel" {
        return Err(Code::Unsupported
            .because("the kernel is not installed from a package: use `neutron upgrade`"));
    }
    let part = if manifest.src.is_some() {
        "`src` in its manifest"
    } else if manifest.declares_memory() {
        "`memory` in its manifest"
    } else if archive.files().any(|(path, _)| path.starts_with("mo/")) {
        "files under `mo/`"
    } else {
        return Ok(());
    };
    Err(Code::Unsupported.because(format!(
        "the package has {part}, and this kernel compiles no Motoko: pack a Wasm module instead"
    )))
}

fn entry(manifest: &Manifest) -> Result<Option<Digest>, Refusal> {
    match manifest.entry.as_deref().unwrap_or_default() {
        NO_ENTRY if manifest.functions.is_empty() => Ok(None),
        NO_ENTRY => Err(Code::InvalidManifest
            .because("the manifest has `func`, but no backend: pack a module or remove `func`")),
        digest => digest.parse().map(Some).map_err(|_| {
            Code::InvalidManifest.because(format!(
                "`entry` is neither a SHA-256 digest nor `{NO_ENTRY}`: let `neutron pack` set it"
            ))
        }),
    }
}

fn check_servable(path: &str, url: &str) -> Result<(), Refusal> {
    within(url.len() as u64, SERVED_PATH_BYTES, || {
        format!("{} would be served at a path of {} bytes: shorten it", quoted(path), url.len())
    })?;
    let segments = url.matches('/').count();
    within(segments as u64, SERVED_PATH_SEGMENTS, || {
        format!("{} would be served {segments} segments deep: move it up", quoted(path))
    })?;
    // These mark an exact and a wildcard path in the certified tree.
    if url.split('/').any(|segment| matches!(segment, "<$>" | "<*>")) {
        return Err(Code::InvalidPath
            .because(format!("{} has a segment `<$>` or `<*>`: rename it", quoted(path))));
    }
    Ok(())
}

pub fn invalid(path: &str, fault: &str) -> Refusal {
    Code::InvalidPackage.because(format!("{} {fault}", quoted(path)))
}
