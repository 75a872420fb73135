//! The protocol `neutron-repo-v1`, by which setup repositories and update sources offer packages.

mod index;
mod info;
mod json;
mod link;
mod paths;
mod release;
mod setup;
mod wire;

pub use self::{
    index::{Index, Summary},
    info::{Info, Provider},
    link::Link,
    paths::{
        INDEX_PATH, INFO_PATH, ManifestId, manifest_path, package_path, parse_digest,
        parse_package_id, release_path,
    },
    release::{Finding, Release},
    setup::{ListedPackage, Publisher, SetupManifest},
    wire::{Announcement, Asset, IndexRequest, ManifestRequest, PackageRequest, Reply},
};
use crate::limits::{KIB, MIB};

pub const PROTOCOL: &str = "neutron-repo-v1";

pub const DOCUMENT_CONTENT_TYPE: &str = "application/json";
pub const DOCUMENT_CACHE_CONTROL: &str = "public, max-age=0, must-revalidate";
pub const PACKAGE_CONTENT_TYPE: &str = "application/vnd.neutron.package";
pub const PACKAGE_CACHE_CONTROL: &str = "public, max-age=31536000, immutable, no-transform";

/// A whole setup link, or a link in a document.
pub const URL_CHARACTERS: usize = 2048;
pub const FRAGMENT_BYTES: usize = 512;
pub const INTERNAL_FRAGMENT_BYTES: usize = 768;
/// The info document, the index, or a setup manifest.
pub const DOCUMENT_BYTES: usize = 256 * KIB;
pub const RELEASE_BYTES: usize = 16 * KIB;
pub const PACKAGE_BYTES: u64 = 32 * MIB as u64;
/// The packages of one setup, or of one batch of updates.
pub const SETUP_PACKAGES: usize = 64;
pub const SETUP_BYTES: u64 = 64 * MIB as u64;
pub const INDEX_MANIFESTS: usize = 256;
