//! App ids, and the physical Candid names that derive from them.

use std::str::FromStr;

use candid::Principal;
use url::Url;

use crate::{Code, Refusal, word::travels_as_text};

/// The function that runs an app's reading tools and describes all of them.
pub const TOOLS_QUERY: &str = "tools_query";
/// The function that runs an app's writing tools.
pub const TOOLS_UPDATE: &str = "tools_update";

/// 4 to 30 small letters and digits with single `_` between them, which leaves `__` to separate.
#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct AppId(String);

impl AppId {
    /// `const`, so that the SDK can refuse a bad id at compile time.
    pub const fn is_well_formed(id: &str) -> bool {
        let bytes = id.as_bytes();
        let (mut at, mut previous) = (0, b'_');
        while at < bytes.len() {
            match bytes[at] {
                b'a'..=b'z' | b'0'..=b'9' => {}
                b'_' if previous != b'_' => {}
                _ => return false,
            }
            previous = bytes[at];
            at += 1;
        }
        previous != b'_' && matches!(bytes.len(), 4..=30)
    }

    /// Whose the kernel's own tools are.
    pub fn kernel() -> Self {
        Self("kernel".into())
    }

    /// Well formed, but never installed.
    pub fn is_reserved(&self) -> bool {
        matches!(self.as_str(), "kernel" | "constructor" | "prototype")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name under which the app's canister exports `function`.
    pub fn physical_name(&self, function: &str) -> String {
        format!("app_{self}__{function}")
    }
}

impl FromStr for AppId {
    type Err = &'static str;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        if Self::is_well_formed(id) {
            Ok(Self(id.to_owned()))
        } else {
            Err("an app id has 4 to 30 small letters and digits, with single `_` between them")
        }
    }
}

travels_as_text!(AppId(String));

/// The name by which the kernel knows a public route.
pub fn ingress_resource_id(protocol: &str, route: &str) -> Result<String, Refusal> {
    let id = format!("{}:{}", ingress_word(protocol)?, ingress_word(route)?);
    if id.len() > 64 {
        return Err(Code::InvalidArguments.because(format!("shorten {id} to 64 characters")));
    }
    Ok(id)
}

fn ingress_word(word: &str) -> Result<&str, Refusal> {
    let is_valid = word.len() <= 63
        && word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    is_valid.then_some(word).ok_or_else(|| {
        Code::InvalidArguments.because(
            "write a protocol or route as a small letter, then up to 62 of those, digits and `_`",
        )
    })
}

/// Whether `name` has 1 to `longest` ASCII letters, digits, `_`, `.` and `-`.
pub fn is_plain_name(name: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

/// Whether `host` is a name in small letters, outside the domains that are kept for private use.
pub fn is_public_host(host: &str) -> bool {
    const PRIVATE: [&str; 9] =
        ["arpa", "home", "internal", "invalid", "lan", "local", "localhost", "onion", "test"];
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
            && label.trim_matches('-') == label
    };
    host.len() <= 253
        && host.split('.').all(is_label)
        && host.rsplit_once('.').is_some_and(|(_, last)| !PRIVATE.contains(&last))
}

/// An address that a node can reach, and to which a credential may go. A fault completes "the URL …".
pub fn public_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).map_err(|_| "must be a whole one that starts with https://")?;
    match url.domain() {
        _ if text.len() > 2048 => Err("is longer than 2,048 characters"),
        host if !host.is_some_and(is_public_host) => Err(
            "has no public host name. For a server on this machine, give it one with `neutron dev \
             --map-host`",
        ),
        _ if url.scheme() != "https" => Err("does not start with https://"),
        _ if !url.username().is_empty() || url.password().is_some() || url.fragment().is_some() => {
            Err("has a name and password, or a `#`: leave those out")
        }
        _ => Ok(url),
    }
}

/// It has no `_`, so that a name which begins with it and `_` has one reading.
pub fn is_account_name(name: &str) -> bool {
    name.len() <= 24
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

pub fn is_tool_name(name: &str) -> bool {
    is_plain_name(name, 128)
}

/// Whether `name` can name a function: a letter or `_`, then up to 127 of those and digits.
pub fn is_symbol(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && !name.starts_with(|first: char| first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The principal that `text` spells exactly. Parsing alone would let capitals through.
pub fn exact_principal(text: &str) -> Option<Principal> {
    Principal::from_text(text).ok().filter(|principal| principal.to_text() == text)
}

pub fn canister_principal(text: &str) -> Option<Principal> {
    exact_principal(text).filter(|principal| principal.as_slice().ends_with(&[1]))
}
