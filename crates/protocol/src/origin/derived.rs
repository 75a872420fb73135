//! What a frame works out from its own URL.

use serde::Serialize;
use url::Url;

use super::{LOCAL_PORT, MAINNET_DOMAIN, origin, parse_web_url};

/// Whether `text` has the shape of a canister id. The checksum is not tested.
pub fn is_canister_like(text: &str) -> bool {
    let is_group = |group: &str| {
        !group.is_empty() && group.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    text.strip_suffix("-cai")
        .is_some_and(|rest| rest.contains('-') && rest.split('-').all(is_group))
}

pub fn canister_id_from_url(url: &str) -> Option<String> {
    canister_id(&Url::parse(url).ok()?)
}

/// The one origin whose messages a frame takes to be the kernel's.
pub fn parent_origin(url: &str) -> Option<String> {
    let url = parse_web_url(url)?;
    let (id, host) = (canister_id(&url)?, url.host_str()?);
    let (label, domain) = host.split_once('.')?;
    let is_under = |parent: &str| host.ends_with(&format!(".{parent}"));
    let is_prefixed = label.ends_with(&format!("--{id}"));
    let parent = if is_under(&format!("raw.{MAINNET_DOMAIN}")) {
        return None;
    } else if is_under(MAINNET_DOMAIN) {
        if is_prefixed { format!("{id}.{MAINNET_DOMAIN}") } else { host.to_owned() }
    } else if is_under("localhost")
        && url.port() == Some(LOCAL_PORT)
        && (is_prefixed || label == id)
    {
        format!("{id}.{domain}")
    } else {
        return None;
    };
    Some(origin(url.scheme(), &parent, url.port()))
}

/// A convenience for the tile. The kernel never takes an identity from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TileContext {
    pub app: Option<String>,
    pub tile: Option<String>,
    pub instance: Option<String>,
    pub workspace: Option<u8>,
}

impl TileContext {
    pub fn from_url(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok()?;
        let workspace = parameter(&url, "workspace").and_then(|text| text.parse().ok());
        Some(Self {
            app: parameter(&url, "app"),
            tile: parameter(&url, "tile"),
            instance: parameter(&url, "instance"),
            workspace: workspace.filter(|number| (1..=20).contains(number)),
        })
    }
}

fn canister_id(url: &Url) -> Option<String> {
    let named = parameter(url, "canisterId");
    // A label without `--` is its own last part, and one with it is not canister-like.
    let in_host = url.host_str().and_then(|host| host.split('.').next()?.rsplit("--").next());
    named.as_deref().into_iter().chain(in_host).find(|text| is_canister_like(text)).map(Into::into)
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
