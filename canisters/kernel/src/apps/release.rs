//! Releases: what each installed package declared. An app has one, and may keep the one before.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use candid::Principal;
use neutron_package::Procedure;
use neutron_protocol::{AppId, Digest, Version, install::Provenance};
use serde::{Deserialize, Serialize};

use crate::{
    files::StoredFile,
    memory::{Region, Stored, Table},
    settings,
};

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
    /// Each function, and whether an owner may call it.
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
    /// The sentences that the owner confirmed.
    pub allows: Vec<String>,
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

thread_local! {
    static RELEASES: RefCell<Table<ReleaseId, Release>> =
        RefCell::new(Table::init(Region::Releases.open()));
    static CONTENTS: RefCell<Table<ReleaseId, Contents>> =
        RefCell::new(Table::init(Region::ReleaseContents.open()));
}

pub fn add(release: Release, contents: Contents) -> ReleaseId {
    let id = settings::change(|settings| {
        settings.last_release_id += 1;
        settings.last_release_id
    });
    RELEASES.with_borrow_mut(|table| table.insert(id, Stored(release)));
    CONTENTS.with_borrow_mut(|table| table.insert(id, Stored(contents)));
    id
}

pub fn get(id: ReleaseId) -> Release {
    RELEASES.with_borrow(|table| table.get(&id)).expect("a release lasts as long as its app").0
}

pub fn contents(id: ReleaseId) -> Contents {
    CONTENTS.with_borrow(|table| table.get(&id)).expect("a release lasts as long as its app").0
}

/// Also frees the room of its files.
pub fn remove(id: ReleaseId) {
    RELEASES.with_borrow_mut(|table| table.remove(&id));
    CONTENTS.with_borrow_mut(|table| table.remove(&id));
}

pub fn extents() -> Vec<Range<u64>> {
    RELEASES.with_borrow(|table| table.values().map(|Stored(release)| release.extent).collect())
}
