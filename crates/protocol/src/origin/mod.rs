//! The hosts that serve a Neutron. A prefix in the host name keeps its apps apart.

mod derived;
mod frame;

use std::str::FromStr;

use candid::Principal;
use url::Url;

pub use self::{
    derived::{TileContext, canister_id_from_url, is_canister_like, parent_origin},
    frame::{Dedicated, DedicatedMode, Frames, Tile},
};
use crate::{AppId, Code, Digest, Refusal, word::travels_as_text};

const MAINNET_DOMAIN: &str = "icp0.io";
/// The one port on which frames work locally.
const LOCAL_PORT: u16 = 8000;
const DNS_LABEL_BYTES: usize = 63;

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

/// What turns HTTP requests into calls to canisters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gateway {
    Mainnet,
    Local { scheme: String, host: String, port: Option<u16> },
}

impl Gateway {
    pub fn local(url: &str) -> Result<Self, Refusal> {
        let url = parse_web_url(url).ok_or_else(|| {
            Code::InvalidUrl.because("write the gateway as a URL like http://localhost:8000")
        })?;
        // An address has no subdomains to put a canister in.
        let host = match url.host_str().unwrap_or_default() {
            "127.0.0.1" | "0.0.0.0" => "localhost",
            host => host,
        };
        Ok(Self::Local { scheme: url.scheme().into(), host: host.into(), port: url.port() })
    }

    /// `http://localhost:8000`.
    pub fn default_local() -> Self {
        Self::Local { scheme: "http".into(), host: "localhost".into(), port: Some(LOCAL_PORT) }
    }

    /// Where agents send their calls.
    pub fn api_origin(&self) -> String {
        match self {
            Self::Mainnet => "https://icp-api.io".into(),
            Self::Local { scheme, host, port } => origin(scheme, host, *port),
        }
    }

    pub fn canister_origin(&self, canister: Principal) -> String {
        self.labelled(&canister.to_text())
    }

    pub fn prefixed_origin(&self, prefix: &str, canister: Principal) -> Result<String, Refusal> {
        let label = format!("{prefix}--{canister}");
        if label.len() > DNS_LABEL_BYTES {
            return Err(Code::InvalidUrl
                .because(format!("{label} is too long for a host name: use a shorter app id")));
        }
        Ok(self.labelled(&label))
    }

    /// The origin whose host begins with `label`, if this gateway tells labels apart.
    pub(crate) fn labelled(&self, label: &str) -> String {
        match self {
            Self::Mainnet => format!("https://{label}.{MAINNET_DOMAIN}"),
            Self::Local { scheme, host, port } if is_localhost(host) => {
                origin(scheme, &format!("{label}.{host}"), *port)
            }
            Self::Local { .. } => self.api_origin(),
        }
    }
}

/// The mainnet origin whose responses nobody verifies. Frames and update checks never use it.
pub fn raw_origin(canister: Principal) -> String {
    format!("https://{canister}.raw.{MAINNET_DOMAIN}")
}

pub(crate) fn is_localhost(host: &str) -> bool {
    host == "localhost" || host.ends_with(".localhost")
}

pub(crate) fn parse_web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

fn origin(scheme: &str, host: &str, port: Option<u16>) -> String {
    match port {
        Some(port) => format!("{scheme}://{host}:{port}"),
        None => format!("{scheme}://{host}"),
    }
}
