//! Checking where a package comes from, without taking the client's word for it.

use candid::Principal;
use neutron_certified::Trust;
use neutron_package::Limits;
use neutron_protocol::{
    AppId, Code, Digest, Refusal, Version,
    install::{Offer, Origin, Provenance, ProvenanceKind, ReleaseProof, SetupProof},
    repository::{self, Link, Release, SetupManifest},
};

use super::Uploads;
use crate::{Result, apps::release};

/// What an origin says of a package.
#[derive(Clone)]
pub struct Claim {
    pub provenance: Provenance,
    /// What a remote origin lists as being inside.
    listed: Option<(AppId, Version)>,
}

impl Claim {
    pub fn limits(&self) -> Limits {
        if self.listed.is_some() { Limits::REMOTE } else { Limits::LOCAL }
    }

    /// Checks that this origin may put this release in place of `installed`.
    pub fn check(
        &self,
        app: &AppId,
        version: Version,
        installed: Option<&release::Release>,
    ) -> Result {
        if let Some((id, listed)) =
            self.listed.as_ref().filter(|it| (&it.0, it.1) != (app, version))
        {
            return Err(Code::InvalidPackage.because(format!(
                "the package holds {app} {version}, and its origin lists it as {id} {listed}"
            )));
        }
        let conflict = |why: String| Err(Code::Conflict.because(why));
        match (self.provenance.kind, installed) {
            (ProvenanceKind::Repository, Some(_)) => conflict(format!(
                "{app} is installed, and a setup link never replaces an app: see `neutron app upgrade`"
            )),
            (ProvenanceKind::UpdateSource, _)
                if !installed.is_some_and(|old| {
                    old.version < version && old.update_source == self.provenance.source_canister
                }) =>
            {
                conflict(format!("{version} is no longer an update of {app}: check again"))
            }
            (_, Some(old)) if version < old.version => conflict(format!(
                "{app} is at {}, whose data {version} may not read: see `neutron app rollback`",
                old.version
            )),
            _ => Ok(()),
        }
    }
}

impl Uploads {
    pub(super) fn verify(&self, Offer { sha256, size, origin }: Offer) -> Result<Claim> {
        let unlisted = |provenance| Ok(Claim { provenance, listed: None });
        match origin {
            Origin::File => unlisted(Provenance {
                acquisition: Some("file".into()),
                ..Provenance::new(ProvenanceKind::Manual, sha256)
            }),
            Origin::Provisioned => unlisted(Provenance::new(ProvenanceKind::Provisioned, sha256)),
            Origin::Repository(proof) => self.verify_setup(sha256, size, proof),
            Origin::UpdateSource(proof) => self.verify_release(sha256, size, proof),
        }
    }

    fn verify_setup(&self, sha256: Digest, size: u64, proof: SetupProof) -> Result<Claim> {
        let link = Link {
            repo: proof.repository,
            manifest: proof.manifest_id.parse()?,
            digest: proof.manifest_digest,
        };
        let path = repository::manifest_path(&link.manifest);
        let certified =
            self.trust(link.repo).resource_digest(&path, &proof.certificate, &proof.witness)?;
        if certified != Some(link.digest) {
            return Err(Code::HashMismatch
                .because("the repository does not certify the manifest that the link names"));
        }
        let manifest = SetupManifest::pinned_by(&link, &proof.manifest)?;
        let mut packages = manifest.packages.into_iter();
        let listed = packages.find(|listed| (listed.sha256, listed.size) == (sha256, size));
        let listed = listed.ok_or_else(|| not_listed(sha256))?;
        let provenance = Provenance {
            repository: Some(link.repo),
            manifest_id: Some(proof.manifest_id),
            manifest_digest: Some(link.digest),
            ..Provenance::new(ProvenanceKind::Repository, sha256)
        };
        Ok(Claim { provenance, listed: Some((listed.id, listed.version)) })
    }

    fn verify_release(&self, sha256: Digest, size: u64, proof: ReleaseProof) -> Result<Claim> {
        let ReleaseProof { app, response } = proof;
        let source = self.apps.releases.get(self.apps.get(&app)?.release).update_source;
        let source = source.ok_or_else(|| {
            Code::NotFound.because(format!("{app} names no update source: upgrade it from a file"))
        })?;
        self.trust(source).check_response(&repository::release_path(&app), &response)?;
        if response.status_code != 200 {
            return Err(Code::NotFound.because(format!("{source} publishes no release of {app}")));
        }
        let listed = Release::parse(&response.body)?;
        if (&listed.id, listed.sha256, listed.size) != (&app, sha256, size) {
            return Err(not_listed(sha256));
        }
        let provenance = Provenance {
            source_canister: Some(source),
            release_digest: Some(Digest::of(&response.body)),
            checked_at: Some(self.base.now()),
            ..Provenance::new(ProvenanceKind::UpdateSource, sha256)
        };
        Ok(Claim { provenance, listed: Some((app, listed.version)) })
    }

    fn trust(&self, canister: Principal) -> Trust {
        Trust { canister, root_key: self.base.platform.root_key(), now_ms: self.base.now() }
    }
}

fn not_listed(sha256: Digest) -> Refusal {
    Code::HashMismatch.because(format!("its origin lists no package {sha256} of this size"))
}
