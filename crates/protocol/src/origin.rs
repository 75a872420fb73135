//! The hosts that serve a Neutron. A prefix in the host name keeps its apps apart.

use std::str::FromStr;

use url::Url;

use crate::{AppId, Code, Digest, Refusal, word::travels_as_text};

/// A DNS label has no `_`, and an `a` at each end marks it as an app's.
pub fn app_prefix(app: &AppId) -> String {
    format!("a{}a", app.as_str().replace('_', "-"))
}

pub fn nonce_prefix(nonce: &Nonce) -> String {
    format!("p{}", &nonce.0[..24])
}

/// 32 small hex digits that tell installations or deployments apart. It is no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nonce(String);

impl FromStr for Nonce {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        if text.len() == 32 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
        {
            return Ok(Self(text.to_owned()));
        }
        Err(Code::InvalidArguments.because("write a nonce as 32 hex digits in small letters"))
    }
}

impl From<Digest> for Nonce {
    fn from(digest: Digest) -> Self {
        Self(hex::encode(&digest.0[..16]))
    }
}

travels_as_text!(Nonce(String));

/// The whole query of a background that has an origin of its own, and so its own browser storage.
pub fn dedicated_query(app: &AppId, installation: u64, mode: &str, nonce: &Nonce) -> String {
    format!(
        "app={app}&role=background&installation-uid={installation}&resident-frame-security={mode}\
         &browser-origin-nonce={nonce}&browser-origin-authority-epoch=1"
    )
}

pub(crate) fn is_localhost(host: &str) -> bool {
    host == "localhost" || host.ends_with(".localhost")
}

pub(crate) fn parse_web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Where a canister lists the custom domains that may lead to it.
pub const DOMAINS_PATH: &str = "/.well-known/ic-domains";
