//! A package that a test can change before it is archived, in ways that `neutron pack` would refuse.

use std::collections::BTreeMap;

use neutron_package::{Limits, NO_ENTRY, Package, module_path, write_archive};
use neutron_protocol::Digest;
use serde_json::{Value, json};

use crate::built;

#[derive(Clone)]
pub struct Draft {
    pub manifest: Value,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Draft {
    /// An app with no backend and no files.
    pub fn empty(id: &str) -> Self {
        let manifest =
            json!({"format": 3, "id": id, "name": "Test", "version": 100, "entry": NO_ENTRY});
        Self { manifest, files: BTreeMap::new() }
    }

    pub fn agent() -> Self {
        Self::packed("apps/agent")
    }

    pub fn connectors() -> Self {
        Self::packed("apps/connectors")
    }

    pub fn notes() -> Self {
        Self::packed("apps/notes")
    }

    pub fn revenue() -> Self {
        Self::packed("apps/revenue")
    }

    pub fn work() -> Self {
        Self::packed("apps/work")
    }

    pub fn envoy() -> Self {
        Self::packed("test-apps/envoy")
    }

    pub fn probe() -> Self {
        Self::packed("test-apps/probe")
    }

    pub fn tally() -> Self {
        Self::packed("test-apps/tally")
    }

    fn packed(name: &str) -> Self {
        let package = Package::open(built(&format!("{name}.neutron")), Limits::LOCAL).unwrap();
        let files = package.paths().map(|path| (path.to_owned(), package.read(path).unwrap()));
        let mut files: BTreeMap<_, _> = files.collect();
        Self {
            manifest: serde_json::from_slice(&files.remove("neutron.json").unwrap()).unwrap(),
            files,
        }
    }

    /// Sets a member of the manifest.
    pub fn with(mut self, member: &str, value: Value) -> Self {
        self.manifest[member] = value;
        self
    }

    pub fn version(self, packed: u64) -> Self {
        self.with("version", packed.into())
    }

    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.to_owned(), content.into());
        self
    }

    pub fn module(mut self, module: Vec<u8>) -> Self {
        let digest = Digest::of(&module);
        self.files.retain(|path, _| !path.starts_with("wasm/"));
        self.with("entry", json!(digest)).file(&module_path(&digest), module)
    }

    pub fn archive(&self) -> Vec<u8> {
        write_archive(&self.clone().file("neutron.json", self.manifest.to_string()).files).unwrap()
    }
}
