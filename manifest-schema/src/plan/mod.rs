//! The capability plan: the most that one release of an app may ever do.

mod compare;
mod dependencies;
mod derive;
mod implied;
mod registrations;
mod wire;

use std::{collections::BTreeSet, fmt};

use neutron_protocol::{AppId, Digest, Version, digest::canonical_json};
use serde_json::{Value, json};

pub use self::{
    compare::{Change, Comparison, Difference, Release},
    dependencies::check_dependencies,
    registrations::{Grant, MOST_REGISTRATIONS, Registration},
};
use crate::{
    catalogue::{DECLARED, DERIVED, Kind, PREAPPROVED_IN_PLAN, headlines},
    shape::Shape,
};

#[derive(Clone, PartialEq)]
pub struct Plan {
    app: AppId,
    version: Version,
    /// In the order of [`kinds`].
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    kind: &'static Kind,
    /// Normalised.
    config: Value,
}

impl Plan {
    pub fn app_id(&self) -> &AppId {
        &self.app
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub fn entry_ids(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.kind.id)
    }

    /// The normalised config of the entry `id`.
    pub fn config(&self, id: &str) -> Option<&Value> {
        self.entry(id).map(|entry| &entry.config)
    }

    /// Whether `interface` is among the manifest's `backend.capabilities`.
    pub fn selects(&self, interface: &str) -> bool {
        self.listed("backend_environment", "interfaces").iter().any(|it| it["id"] == interface)
    }

    /// Whether the kernel may call this internal function: for a task, a webhook or a timer.
    pub fn wakes(&self, function: &str) -> bool {
        self.listed("scheduled_tasks", "tasks").iter().any(|task| task["method"] == function)
            || self.listed("webhooks", "routes").iter().any(|route| route["handler"] == function)
            || self.selects("deferred_timers")
    }

    /// The wire form.
    pub fn canonical_json(&self) -> String {
        canonical_json(&mut json!({
            "format": 1,
            "app": { "id": self.app, "version": self.version },
            "entries": self.entries.iter().map(Entry::to_wire).collect::<Value>(),
        }))
    }

    pub fn fingerprint(&self) -> Digest {
        Digest::of(self.canonical_json())
    }

    /// Everything that the plan allows, in sentences for the owner.
    pub fn describe(&self) -> Vec<String> {
        self.describe_entries().flatten().collect()
    }

    /// The sentences of each entry, in plan order.
    pub fn describe_entries(&self) -> impl Iterator<Item = Vec<String>> {
        self.entries.iter().map(|entry| (entry.kind.describe)(&entry.config))
    }

    /// In short, how the app can get something out of the instance.
    pub fn describe_leaving(&self) -> Vec<String> {
        self.headlines(headlines::leaving)
    }

    /// In short, how strangers can reach the app.
    pub fn describe_public(&self) -> Vec<String> {
        self.headlines(headlines::public)
    }

    fn headlines(&self, of: fn(&Kind, &Value) -> Vec<String>) -> Vec<String> {
        let mut all = Vec::from_iter(self.entries.iter().flat_map(|it| of(it.kind, &it.config)));
        let mut said = BTreeSet::new();
        all.retain(|sentence| said.insert(sentence.clone()));
        all
    }

    fn entry(&self, id: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.kind.id == id)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.canonical_json())
    }
}

impl Entry {
    fn new(kind: &'static Kind, mut config: Value) -> Self {
        shape_in_plan(kind).normalise(&mut config);
        Self { kind, config }
    }

    fn api(&self) -> u64 {
        self.config["api"].as_u64().unwrap_or(1)
    }

    fn provenance(&self) -> &'static str {
        if is_declared(self.kind) { "declared" } else { "derived" }
    }

    fn to_wire(&self) -> Value {
        let (id, api, provenance) = (self.kind.id, self.api(), self.provenance());
        json!({ "id": id, "api": api, "provenance": provenance, "config": self.config })
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.kind.id == other.kind.id && self.config == other.config
    }
}

/// In plan order.
fn kinds() -> impl Iterator<Item = &'static Kind> {
    DECLARED.iter().chain(&DERIVED)
}

fn is_declared(kind: &Kind) -> bool {
    DECLARED.iter().any(|declared| declared.id == kind.id)
}

fn shape_in_plan(kind: &Kind) -> &Shape {
    if kind.id == "preapproved_self_calls" { &PREAPPROVED_IN_PLAN } else { &kind.shape }
}
