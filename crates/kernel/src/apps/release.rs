//! Releases: what each installed package declared. An app has one, and may keep the one before.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    rc::Rc,
};

use candid::Principal;
use neutron_package::Procedure;
use neutron_protocol::{AppId, Digest, Version, install::Provenance};
use serde::{Deserialize, Serialize};

use super::files::StoredFile;
use crate::base::{Base, Region, Table};

/// Never given out twice, so it also tells one installation of an app from the next.
pub type ReleaseId = u64;

#[derive(Deserialize, Serialize)]
pub struct Release {
    pub name: String,
    pub version: Version,
    pub fingerprint: Digest,
    pub provenance: Provenance,
    pub update_source: Option<Principal>,
    pub pages: Vec<String>,
    /// Each function, and whether a person or a frame may call it.
    pub functions: BTreeMap<String, bool>,
    pub dependencies: BTreeMap<String, Dependency>,
    pub procedures: BTreeMap<String, StoredSource>,
    /// Where its files lie in stable memory.
    pub extent: Range<u64>,
}

#[derive(Deserialize, Serialize)]
pub struct StoredSource {
    pub file: String,
    pub extent: Range<u64>,
}

#[derive(Deserialize, Serialize)]
pub struct Dependency {
    pub app: AppId,
    pub functions: BTreeSet<String>,
}

/// The bulky part of a release, which no call needs.
#[derive(Deserialize, Serialize)]
pub struct Contents {
    /// The capability plan, as canonical JSON.
    pub plan: String,
    pub declared: Declared,
    pub interface: Option<String>,
    pub files: Vec<StoredFile>,
}

/// The tools that a package shows its owner.
#[derive(Deserialize, Serialize)]
pub struct Declared {
    /// Its module's descriptors, as a JSON array.
    pub tools: String,
    pub procedures: Vec<Procedure>,
}

pub struct Releases {
    base: Rc<Base>,
    records: Table<ReleaseId, Release>,
    contents: Table<ReleaseId, Contents>,
}

impl Releases {
    pub(super) fn new(base: &Rc<Base>) -> Self {
        let records = base.memory.table(Region::Releases);
        Self { base: base.clone(), records, contents: base.memory.table(Region::ReleaseContents) }
    }

    pub fn add(&self, release: Release, contents: Contents) -> ReleaseId {
        let id = self.base.next_id(|settings| &mut settings.last_release_id);
        self.records.insert(id, release);
        self.contents.insert(id, contents);
        id
    }

    pub fn get(&self, id: ReleaseId) -> Release {
        self.records.get(&id).expect("a release lasts as long as its app")
    }

    pub fn contents(&self, id: ReleaseId) -> Contents {
        self.contents.get(&id).expect("a release lasts as long as its app")
    }

    /// Also frees the room of its files.
    pub fn remove(&self, id: ReleaseId) {
        self.records.remove(&id);
        self.contents.remove(&id);
    }

    pub fn extents(&self) -> Vec<Range<u64>> {
        self.records.values(..).into_iter().map(|release| release.extent).collect()
    }
}
