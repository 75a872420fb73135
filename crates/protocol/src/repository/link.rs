//! Setup links: `https://<anywhere>#repo=<principal>&manifest=<id>&digest=<digest>`.

use std::fmt::Display;

use candid::Principal;
use url::{Host, Url};

use super::{FRAGMENT_BYTES, INTERNAL_FRAGMENT_BYTES, ManifestId, URL_CHARACTERS, parse_digest};
use crate::{
    Code, Digest, Refusal,
    names::exact_principal,
    origin::{is_localhost, parse_web_url},
};

const KEYS: [&str; 3] = ["repo", "manifest", "digest"];
/// No longer read, and still kept out of queries.
const WITHDRAWN_KEY: &str = "claim";

/// Names one setup manifest, byte for byte. The link's host plays no part and is never contacted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub repo: Principal,
    pub manifest: ManifestId,
    pub digest: Digest,
}

impl Link {
    pub fn from_url(text: &str, allow_loopback_http: bool) -> Result<Self, Refusal> {
        let url = parse_carrier(text)?;
        if text.chars().count().max(url.as_str().len()) > URL_CHARACTERS {
            return Err(bad_url(format!("is longer than {URL_CHARACTERS} characters")));
        }
        if url.scheme() != "https" && !(allow_loopback_http && is_loopback(&url)) {
            return Err(bad_url("does not use https"));
        }
        Self::from_fragment(&format!("#{}", url.fragment().unwrap_or_default()))
    }

    pub fn from_fragment(fragment: &str) -> Result<Self, Refusal> {
        Self::read(fragment, FRAGMENT_BYTES)
    }

    /// Reads the form that a provisioning site passes on to a Neutron, which may be longer.
    pub fn from_internal_fragment(fragment: &str) -> Result<Self, Refusal> {
        Self::read(fragment, INTERNAL_FRAGMENT_BYTES)
    }

    /// The fragment, with its `#`. None of the three values has anything to escape.
    pub fn fragment(&self) -> String {
        format!("#repo={}&manifest={}&digest={}", self.repo, self.manifest, self.digest)
    }

    pub fn append_to(&self, url: &str) -> Result<String, Refusal> {
        let mut url = parse_carrier(url)?;
        if url.fragment().is_some_and(|fragment| !fragment.is_empty()) {
            return Err(Code::InvalidUrl.because("the URL has a fragment: remove it, from `#` on"));
        }
        url.set_fragment(None);
        Ok(format!("{url}{}", self.fragment()))
    }

    fn read(fragment: &str, longest: usize) -> Result<Self, Refusal> {
        if fragment.len() > longest {
            return Err(Code::SizeLimit.because(format!(
                "the link has more than {longest} bytes from `#` on: ask its provider for another"
            )));
        }
        let form = fragment.strip_prefix('#').unwrap_or(fragment);
        let form = form.strip_prefix('?').unwrap_or(form);
        let pairs: Vec<_> = form_urlencoded::parse(form.as_bytes()).collect();
        let values = KEYS.map(|key| pairs.iter().find(|pair| pair.0 == key).map(|pair| &*pair.1));
        let ([Some(repo), Some(manifest), Some(digest)], 3) = (values, pairs.len()) else {
            return Err(Code::InvalidFragment.because(
                "after `#`, a setup link has repo, manifest and digest once each, and nothing \
                 else: copy the whole link again",
            ));
        };
        let repo = parse_repository(repo)?;
        Ok(Self { repo, manifest: manifest.parse()?, digest: parse_digest(digest)? })
    }
}

fn parse_repository(text: &str) -> Result<Principal, Refusal> {
    let nobody = [Principal::management_canister(), Principal::anonymous()];
    exact_principal(text).filter(|principal| !nobody.contains(principal)).ok_or_else(|| {
        Code::InvalidPrincipal
            .because("the link's repo is not a canister id in small letters: copy the link again")
    })
}

/// Parses a URL that is fit to carry a setup fragment.
fn parse_carrier(text: &str) -> Result<Url, Refusal> {
    // A link read from a file may begin with a byte-order mark.
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    let url = parse_web_url(text).ok_or_else(|| bad_url("is not a whole web address"))?;
    if has_credentials(&url) {
        return Err(bad_url("holds a user name or password"));
    }
    let is_reserved = |key: &str| KEYS.contains(&key) || key == WITHDRAWN_KEY;
    if let Some((key, _)) = url.query_pairs().find(|(key, _)| is_reserved(key)) {
        return Err(bad_url(format!("has `{key}` in its query, which the host would see")));
    }
    Ok(url)
}

pub(super) fn has_credentials(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => is_localhost(name),
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

fn bad_url(why: impl Display) -> Refusal {
    Code::InvalidUrl
        .because(format!("the link {why}: use one like https://…/#repo=…&manifest=…&digest=…"))
}
