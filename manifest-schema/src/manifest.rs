//! A manifest that passed every check.

use std::collections::{BTreeMap, BTreeSet};

use candid::Principal;
use neutron_protocol::{AppId, Version, digest::canonical_json, names::canister_principal};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Faults, Plan,
    json::Json,
    layout::{DEFAULT_PAGE, MANIFEST},
    read,
    report::Report,
    rules,
};

/// Where a manifest was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    /// As its author wrote it.
    Source,
    /// In an archive, with `entry` set.
    Package,
}

/// The fields are a view for reading: [`plan`](Self::plan) and [`packaged`](Self::packaged) work
/// from the document that was checked.
#[derive(Clone, Debug)]
pub struct Manifest {
    pub id: AppId,
    pub name: String,
    pub version: Version,
    pub description: Option<String>,
    pub update_source: Option<Principal>,
    /// Letters and digits. Whether they name a module is for the package to say.
    pub entry: Option<String>,
    pub src: Option<String>,
    pub package_features: Vec<String>,
    pub tiles: Vec<Tile>,
    pub functions: BTreeMap<String, Function>,
    /// By alias.
    pub dependencies: BTreeMap<String, Dependency>,
    document: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile {
    pub id: String,
    pub path: String,
    pub icon: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    pub kind: FunctionKind,
    /// Whether dependent apps may call it.
    pub exposed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Query,
    Update,
    Internal,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Dependency {
    pub app: AppId,
    pub min_version: Version,
    pub functions: BTreeSet<String>,
}

impl Manifest {
    pub fn parse(bytes: &[u8], context: Context) -> Result<Self, Faults> {
        let text = read::text(bytes)?;
        let mut document = read::json(text)?;
        let mut report = Report::default();
        MANIFEST.check(&document, &mut report);
        rules::check_context(&document, context, &mut report);
        rules::check_relations(&document, &mut report);
        report.finish(&document, text)?;
        MANIFEST.normalise(&mut document);
        Ok(Self::view(document))
    }

    fn view(document: Value) -> Self {
        let text = |member: &str| document[member].as_str().map(str::to_owned);
        let functions = document["func"].members();
        let dependencies = document["dependencies"].members();
        Self {
            id: checked(&document["id"]),
            name: checked(&document["name"]),
            version: checked(&document["version"]),
            description: text("description"),
            update_source: document["update_source"].as_str().and_then(canister_principal),
            entry: text("entry"),
            src: text("src"),
            package_features: document["package_features"].texts().map(str::to_owned).collect(),
            tiles: document["tiles"].items().iter().map(Tile::view).collect(),
            functions: functions.map(|(name, it)| (name.into(), Function::view(it))).collect(),
            dependencies: dependencies.map(|(alias, it)| (alias.into(), checked(it))).collect(),
            document,
        }
    }

    pub fn plan(&self) -> Plan {
        Plan::of(&self.document)
    }

    pub fn declares_memory(&self) -> bool {
        self.document.has("memory")
    }

    /// Each page and icon that the tiles, background and tray need below `web/`, once and sorted.
    pub fn web_files(&self) -> impl Iterator<Item = &str> {
        let tiles = self.tiles.iter().flat_map(|tile| tile.icon.iter().chain([&tile.path]));
        let others = [("background", "path"), ("tray", "path"), ("tray", "icon")];
        let others = others.iter().filter_map(|(surface, it)| self.document[surface][it].as_str());
        tiles.map(String::as_str).chain(others).collect::<BTreeSet<_>>().into_iter()
    }

    /// This manifest as canonical JSON for an archive. `features` replaces `package_features`.
    pub fn packaged(&self, entry: &str, features: &[&str]) -> Vec<u8> {
        let mut packaged = self.document.without(&["package_features"]);
        packaged["entry"] = entry.into();
        if !features.is_empty() {
            packaged["package_features"] = features.into();
        }
        canonical_json(&mut packaged).into_bytes()
    }
}

impl Tile {
    fn view(tile: &Value) -> Self {
        Self {
            id: tile["id"].text().into(),
            path: tile["path"].as_str().unwrap_or(DEFAULT_PAGE).into(),
            icon: tile["icon"].as_str().map(Into::into),
        }
    }
}

impl Function {
    fn view(function: &Value) -> Self {
        let kind = match rules::type_of(function) {
            "query" => FunctionKind::Query,
            "internal" => FunctionKind::Internal,
            _ => FunctionKind::Update,
        };
        Self { kind, exposed: function.has("expose") }
    }
}

/// A value as the type that its shape stands for.
pub(crate) fn checked<'a, T: Deserialize<'a>>(value: &'a Value) -> T {
    T::deserialize(value).expect("the value passed its shape's check")
}
