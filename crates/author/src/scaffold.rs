//! A new app's folder: the template, and the SDK's source so that it builds anywhere.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use include_dir::{Dir, DirEntry, include_dir};
use neutron_protocol::AppId;
use serde_json::{Map, Value, json};
use toml::Table;

macro_rules! carried {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../", $path))
    };
}

const SDK_FOLDER: &str = "neutron-sdk";
static COMMON: Dir = include_dir!("$CARGO_MANIFEST_DIR/template/common");
static PLAIN: Dir = include_dir!("$CARGO_MANIFEST_DIR/template/plain");
static REACT: Dir = include_dir!("$CARGO_MANIFEST_DIR/template/react");
static SDK_SOURCES: [(&str, Dir); 4] = [
    ("lua", include_dir!("$CARGO_MANIFEST_DIR/../lua/stubs")),
    ("crates/protocol/src", include_dir!("$CARGO_MANIFEST_DIR/../protocol/src")),
    ("crates/sdk/macros/src", include_dir!("$CARGO_MANIFEST_DIR/../sdk/macros/src")),
    ("crates/sdk/src", include_dir!("$CARGO_MANIFEST_DIR/../sdk/src")),
];
static SDK_FILES: [(&str, &str); 5] = [
    ("LICENSE", carried!("LICENSE")),
    ("neutron.schema.json", neutron_manifest::SCHEMA),
    ("crates/protocol/Cargo.toml", carried!("crates/protocol/Cargo.toml")),
    ("crates/sdk/macros/Cargo.toml", carried!("crates/sdk/macros/Cargo.toml")),
    ("crates/sdk/Cargo.toml", carried!("crates/sdk/Cargo.toml")),
];

/// The browser's libraries, as built. This crate builds without Node.js, so its caller brings them.
#[derive(Clone, Copy, Default)]
pub struct BrowserSdk {
    /// `neutron-tools/app` as one module, for a page with no build step.
    pub script: &'static [u8],
    /// The npm package `neutron-tools`.
    pub tools: &'static [u8],
    /// The npm package `neutron-ui`.
    pub components: &'static [u8],
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Ui {
    /// HTML and JavaScript, with no build step
    Plain,
    /// React, with Neutron's components and typed tools. It needs Node.js 22
    React,
}

/// Writes an app, named after the last part of `folder`, and gives its id.
pub fn scaffold(folder: &Path, ui: Ui, browser: BrowserSdk) -> Result<AppId> {
    let absolute = std::path::absolute(folder)?;
    let id = id_from(&absolute.file_name().unwrap_or_default().to_string_lossy())?;
    ensure!(crate::files::is_free(folder), "{} is in use: choose another name", folder.display());

    let write = |path: &Path, bytes: &[u8]| {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot write {}", path.display()))
    };
    let (page, its_needs): (_, &[(&str, &[u8])]) = match ui {
        Ui::Plain => (&PLAIN, &[("web/neutron-tools.js", browser.script)]),
        Ui::React => (
            &REACT,
            &[
                ("neutron-sdk/neutron-ui.tgz", browser.components),
                (
                    "neutron-sdk/tool-types.ts",
                    carried!("frontend/ui/build/tool-types.ts").as_bytes(),
                ),
                ("package-lock.json", &npm_lock()?),
            ],
        ),
    };
    // Cargo and npm drop what the app does not use, and keep the versions that the SDK was tested with.
    let needs = [
        ("Cargo.lock", carried!("Cargo.lock").as_bytes()),
        ("rustfmt.toml", carried!("rustfmt.toml").as_bytes()),
        ("neutron-sdk/neutron-tools.tgz", browser.tools),
    ];
    needs.iter().chain(its_needs).try_for_each(|(path, bytes)| write(path.as_ref(), bytes))?;

    let template = [&COMMON, page].into_iter().flat_map(texts).map(|(path, text)| {
        // The suffix keeps Cargo, npm and git from taking the template's files for their own.
        let path = path.to_string_lossy().trim_end_matches(".in").into();
        (path, text.replace("MY_APP_NAME", &display_name(&id)).replace("MY_APP", id.as_str()))
    });
    template.chain(sdk()?).try_for_each(|(path, text)| write(&path, text.as_bytes()))?;
    Ok(id)
}

fn id_from(name: &str) -> Result<AppId> {
    let id = name.to_ascii_lowercase().replace(['-', ' '], "_");
    let id: AppId = id.parse().map_err(|rule| anyhow!("{name:?} cannot name an app: {rule}"))?;
    ensure!(!id.is_reserved(), "{id} is reserved: choose another name");
    ensure!(
        id.as_str().starts_with(char::is_alphabetic),
        "start the name with a letter, since Rust functions are named after it"
    );
    Ok(id)
}

/// A manifest's `name` has at most 20 characters.
fn display_name(id: &AppId) -> String {
    let words = format!("{:.20}", id.as_str().replace('_', " "));
    words[..1].to_uppercase() + words[1..].trim_end()
}

/// The SDK as a workspace of its own, with this one's settings.
fn sdk() -> Result<impl Iterator<Item = (PathBuf, String)>> {
    let mut root: Table = carried!("Cargo.toml").parse()?;
    root.retain(|key, _| key == "workspace");
    let workspace = root["workspace"].as_table_mut().context("the workspace is a table")?;
    workspace.remove("default-members");
    workspace.insert("members".into(), vec!["crates/sdk"].into());

    let sources = SDK_SOURCES.iter().flat_map(|(at, sources)| {
        texts(sources).into_iter().map(move |(path, text)| (Path::new(at).join(path), text.into()))
    });
    let files = SDK_FILES.iter().map(|&(path, text)| (path.into(), text.into()));
    let all = sources.chain(files).chain([("Cargo.toml".into(), root.to_string())]);
    Ok(all.map(|(path, text): (PathBuf, String)| (Path::new(SDK_FOLDER).join(path), text)))
}

/// This workspace's lock, with its packages where an app will have them.
fn npm_lock() -> Result<Vec<u8>> {
    let mut lock: Value = serde_json::from_str(carried!("package-lock.json"))?;
    let packages: Map<_, _> = serde_json::from_value(lock["packages"].take())?;
    let moved = |(path, package): (String, Value)| {
        let path = path.replace("frontend/ui/", "node_modules/neutron-ui/");
        (path.starts_with("node_modules/") && package["link"] != true).then_some((path, package))
    };
    let packages = Map::from_iter(packages.into_iter().filter_map(moved));
    Ok(serde_json::to_vec_pretty(&json!({"lockfileVersion": 3, "packages": packages}))?)
}

fn texts(folder: &'static Dir) -> Vec<(&'static Path, &'static str)> {
    let below = |entry: &'static DirEntry| match entry {
        DirEntry::Dir(folder) => texts(folder),
        DirEntry::File(file) => {
            Vec::from_iter(file.contents_utf8().map(|text| (file.path(), text)))
        }
    };
    folder.entries().iter().flat_map(below).collect()
}

#[cfg(test)]
mod tests {
    use neutron_manifest::Context;

    use super::*;

    #[test]
    fn a_name_as_people_type_it_gives_a_valid_manifest() {
        let home = tempfile::tempdir().unwrap();
        for (typed, id, name) in [
            ("Shopping-List", "shopping_list", "Shopping list"),
            (
                "the longest name of all 123456",
                "the_longest_name_of_all_123456",
                "The longest name of",
            ),
        ] {
            let folder = home.path().join(typed);
            scaffold(&folder, Ui::Plain, BrowserSdk::default()).unwrap();
            let manifest = crate::manifest::read(&folder.join("neutron.json"), Context::Source);
            let manifest = manifest.unwrap();
            assert_eq!((manifest.id.as_str(), manifest.name.as_str()), (id, name));
            assert!(
                scaffold(&folder, Ui::Plain, BrowserSdk::default())
                    .unwrap_err()
                    .to_string()
                    .contains("in use")
            );
        }
    }

    #[test]
    fn a_name_that_cannot_work_writes_nothing() {
        let home = tempfile::tempdir().unwrap();
        for bad in ["app", "2fast", "kernel", "café", "two__bars"] {
            assert!(
                scaffold(&home.path().join(bad), Ui::Plain, BrowserSdk::default()).is_err(),
                "{bad}"
            );
        }
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    }
}
