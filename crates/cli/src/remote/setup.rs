//! What a setup link offers, and which of it to install.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use neutron_protocol::{
    AppId, Code,
    install::{Origin, SetupProof},
    limits::MIB,
    repository::{Info, Link, ListedPackage, Release, SetupManifest},
};

use super::{Remote, open_listed};
use crate::install::Upload;

const PACKAGES_AT_ONCE: usize = 4;
const MOST_ENTRIES: usize = 16_384;
const MOST_UNPACKED_BYTES: u64 = 128 * MIB as u64;

pub struct Setup {
    pub info: Info,
    pub name: String,
    pub apps: BTreeMap<AppId, Offered>,
    proof: SetupProof,
}

pub struct Offered {
    archive: Vec<u8>,
    needs: BTreeSet<AppId>,
}

impl Setup {
    /// Reads every package, so that the requests do not show which are installed already.
    pub async fn read(repository: &Remote, link: &Link) -> Result<Self> {
        let info = repository.info().await?;
        let manifest = repository.manifest(&link.manifest).await?;
        let SetupManifest { name, packages, .. } =
            SetupManifest::pinned_by(link, &manifest.content)?;
        let reads = packages.iter().map(|listed| repository.package(listed.sha256));
        let archives: Vec<_> = stream::iter(reads).buffered(PACKAGES_AT_ONCE).try_collect().await?;

        let (mut apps, mut entries, mut unpacked) = (BTreeMap::new(), 0, 0);
        for (ListedPackage { id, version, sha256, size, .. }, archive) in
            packages.into_iter().zip(archives)
        {
            let package =
                open_listed(&Release { id: id.clone(), version, sha256, size }, &archive)?;
            entries += package.paths().count();
            unpacked += package.unpacked_bytes();
            let needs = package.manifest().dependencies.values().map(|it| it.app.clone()).collect();
            apps.insert(id, Offered { archive, needs });
        }
        if entries > MOST_ENTRIES || unpacked > MOST_UNPACKED_BYTES {
            Err(Code::SizeLimit.because(format!(
                "a setup holds at most {MOST_ENTRIES} files and {MOST_UNPACKED_BYTES} bytes"
            )))?;
        }

        // The kernel takes a certificate for five minutes, which the downloads may have used up.
        let fresh = repository.manifest(&link.manifest).await?;
        let proof = SetupProof {
            repository: link.repo,
            manifest_id: link.manifest.to_string(),
            manifest_digest: link.digest,
            manifest: fresh.content.into(),
            certificate: fresh.certificate.into(),
            witness: fresh.witness.into(),
        };
        Ok(Self { info, name, apps, proof })
    }

    /// The apps `wanted`, or all, with what they depend on, less those that are `installed`.
    pub fn pick(mut self, wanted: &[AppId], installed: &BTreeSet<AppId>) -> Result<Vec<Upload>> {
        for id in wanted {
            ensure!(self.apps.contains_key(id), "the link offers no app {id}");
        }
        let mut waiting = wanted.to_vec();
        if waiting.is_empty() {
            waiting.extend(self.apps.keys().cloned());
        }
        let mut picked = BTreeMap::new();
        while let Some(id) = waiting.pop() {
            if let Some(Offered { archive, needs }) = self.apps.remove(&id)
                && !installed.contains(&id)
            {
                waiting.extend(needs);
                picked
                    .insert(id, Upload { archive, origin: Origin::Repository(self.proof.clone()) });
            }
        }
        Ok(picked.into_values().collect())
    }
}
