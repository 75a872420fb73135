//! Setup manifests, and the index that lists them.

use neutron_protocol::{
    Code, Digest, Refusal,
    repository::{
        DOCUMENT_BYTES, INDEX_MANIFESTS, INDEX_PATH, Index, ListedPackage, ManifestId,
        SetupManifest, Summary, manifest_path,
    },
};

use crate::{archives, documents};

/// Stores `document` as it is, and gives the digest for its links.
pub fn set(document: Vec<u8>) -> Result<Digest, Refusal> {
    let (manifest, digest) = (SetupManifest::parse(&document)?, Digest::of(&document));
    manifest.packages.iter().try_for_each(check_published)?;
    let (path, new) = (manifest_path(&manifest.id), Summary::of(manifest, digest));
    let mut index = index()?;
    match index.manifests.binary_search_by(|listed| listed.id.cmp(&new.id)) {
        Ok(at) => {
            check_revision(&index.manifests[at], &new)?;
            index.manifests[at] = new;
        }
        Err(at) => index.manifests.insert(at, new),
    }
    set_index(&index)?;
    documents::set(&path, document);
    Ok(digest)
}

pub fn withdraw(id: &ManifestId) -> Result<(), Refusal> {
    let mut index = index()?;
    let at = index.manifests.binary_search_by(|listed| listed.id.cmp(id)).map_err(|_| {
        Code::NotFound.because(format!("there is no setup manifest `{id}`: see {INDEX_PATH}"))
    })?;
    index.manifests.remove(at);
    set_index(&index)?;
    documents::remove(&manifest_path(id));
    Ok(())
}

fn check_published(listed: &ListedPackage) -> Result<(), Refusal> {
    let ListedPackage { id, version, sha256, size, .. } = listed;
    let held = archives::release(*sha256).ok_or_else(|| {
        Code::NotFound.because(format!("{id} {version} ({sha256}) is not here: publish it first"))
    })?;
    if (&held.id, held.version, held.size) != (id, *version, *size) {
        return Err(Code::Conflict.because(format!(
            "{sha256} is {} {} of {} bytes, not {id} {version} of {size}: correct the manifest",
            held.id, held.version, held.size
        )));
    }
    Ok(())
}

fn check_revision(old: &Summary, new: &Summary) -> Result<(), Refusal> {
    if new.digest != old.digest && new.revision <= old.revision {
        return Err(Code::Conflict.because(format!(
            "`{}` is at revision {}: give the changed manifest a higher one",
            old.id, old.revision
        )));
    }
    Ok(())
}

fn index() -> Result<Index, Refusal> {
    Index::parse(&documents::get(INDEX_PATH).expect("a repository begins with an index"))
}

fn set_index(index: &Index) -> Result<(), Refusal> {
    let document = index.write();
    if index.manifests.len() > INDEX_MANIFESTS || document.len() > DOCUMENT_BYTES {
        return Err(Code::LimitReached.because(format!(
            "the index holds {INDEX_MANIFESTS} setup manifests and {DOCUMENT_BYTES} bytes: \
             withdraw one first"
        )));
    }
    documents::set(INDEX_PATH, document.into());
    Ok(())
}
