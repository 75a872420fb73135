//! The four queries of a setup repository.

use anyhow::{Context, Result};
use candid::{CandidType, DecoderConfig, Nat};
use neutron_author::managed::plain;
use neutron_certified::reader::{self, ReadLimits, Resource};
use neutron_protocol::{
    Code, Digest,
    repository::{
        self, Index, IndexRequest, Info, ManifestId, ManifestRequest, PackageRequest, Reply,
    },
};

use super::Remote;

impl Remote {
    pub async fn info(&self) -> Result<Info> {
        let ask = |index| IndexRequest { index };
        let info = self.read("repo_info", repository::INFO_PATH, ReadLimits::JSON, ask).await?;
        Ok(Info::parse(&info.content)?)
    }

    pub async fn index(&self) -> Result<Index> {
        let ask = |index| IndexRequest { index };
        let index =
            self.read("repo_manifests", repository::INDEX_PATH, ReadLimits::JSON, ask).await?;
        Ok(Index::parse(&index.content)?)
    }

    pub async fn manifest(&self, id: &ManifestId) -> Result<Resource> {
        let ask = |index| ManifestRequest { id: id.to_string(), index };
        self.read("repo_manifest", &repository::manifest_path(id), ReadLimits::JSON, ask).await
    }

    pub async fn package(&self, sha256: Digest) -> Result<Vec<u8>> {
        let ask = |index| PackageRequest { sha256: sha256.to_string(), index };
        let path = repository::package_path(&sha256);
        Ok(self.read("repo_package", &path, ReadLimits::PACKAGE, ask).await?.content)
    }

    async fn read<R: CandidType>(
        &self,
        method: &str,
        path: &str,
        limits: ReadLimits,
        request: impl Fn(Nat) -> R,
    ) -> Result<Resource> {
        let fetch = async |index| -> Result<Reply> {
            let argument = candid::encode_one(request(Nat::from(index)))?;
            let reply = self.agent.query(&self.canister, method).with_arg(argument).call().await;
            let reply = reply.map_err(plain).with_context(|| {
                format!("{} does not answer as a repository on this network", self.canister)
            })?;
            decode(&reply)
        };
        let resource = reader::read(|| self.trust(), path, limits, fetch).await?;
        Ok(resource.ok_or_else(|| {
            Code::NotFound.because(format!("the repository {} has no {path}", self.canister))
        })?)
    }
}

/// A stranger's Candid can ask for any amount of work, unless it is given a quota.
pub(super) fn decode<T: CandidType + serde::de::DeserializeOwned>(reply: &[u8]) -> Result<T> {
    let mut quota = DecoderConfig::new();
    quota.set_decoding_quota(50_000_000).set_skipping_quota(100_000).set_full_error_message(false);
    let unreadable = |_| Code::InvalidResponse.because("the canister's reply has the wrong shape");
    Ok(candid::decode_one_with_config(reply, &quota).map_err(unreadable)?)
}
