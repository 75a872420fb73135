//! The shell's files.

use super::{Headers, Site, file_of};

/// Each file's path below the build's folder, and its gzip.
pub type ShellFiles = &'static [(&'static str, &'static [u8])];

/// The page holds the owner's key: it runs no script but its own, and nobody may frame it.
const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
    connect-src 'self' https: http://localhost:* http://*.localhost:* http://127.0.0.1:*; \
    frame-src https: http://*.localhost:*; frame-ancestors 'none'; base-uri 'none'; \
    form-action 'none'";

const PAGE_HEADERS: Headers = &[
    ("cache-control", "no-cache"),
    ("content-encoding", "gzip"),
    ("content-security-policy", POLICY),
    ("permissions-policy", "camera=(), geolocation=(), microphone=()"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

/// An asset's name holds its hash.
const ASSET_HEADERS: Headers = &[
    ("cache-control", "public, max-age=31536000, immutable"),
    ("content-encoding", "gzip"),
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
];

impl Site {
    pub(super) fn publish_shell(&self, files: ShellFiles) {
        for &(name, gzip) in files {
            let (path, headers) = match name {
                "index.html" => ("/".to_owned(), PAGE_HEADERS),
                page if page.ends_with(".html") => (format!("/{page}"), PAGE_HEADERS),
                asset => (format!("/{asset}"), ASSET_HEADERS),
            };
            self.tree.borrow_mut().insert(&path, file_of(name, headers, gzip.into()));
        }
    }
}
