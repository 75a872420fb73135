//! The variables that the bridge needs, and that some harnesses withhold unless its entry names
//! them. Only names are written, so the values stay out of the harness's file.

use std::{collections::BTreeSet, env};

use super::Harness;

const NETWORK: [&str; 10] = [
    "ALL_PROXY",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "all_proxy",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];
/// Gemini CLI withholds a name with one of these in it, or an address that holds a password.
const SENSITIVE: [&str; 10] =
    ["AUTH", "CERT", "CRED", "KEY", "PASS", "PRIVATE", "PROXY", "SECRET", "TOKEN", "_URL"];

impl Harness {
    /// Nobody can tell what a secret store's command reads, so it gets all that it was tried with.
    pub fn withheld_variables(self, has_secret_store: bool) -> BTreeSet<String> {
        let is_name = |name: &String| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let needed = env::vars_os()
            .filter_map(|(name, _)| name.into_string().ok().filter(is_name))
            .filter(|name| has_secret_store || NETWORK.contains(&name.as_str()));
        match self {
            Self::Codex => needed.chain(NETWORK.map(String::from)).collect(),
            // It would give an unset one as empty, so only those that are set are named.
            Self::Gemini => needed
                .filter(|name| SENSITIVE.iter().any(|word| name.to_uppercase().contains(word)))
                .collect(),
            Self::Claude | Self::Cursor | Self::Vscode => BTreeSet::new(),
        }
    }
}
