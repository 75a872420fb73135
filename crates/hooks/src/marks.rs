//! The instances' tools, as `neutron connect` and the bridge last saw them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use matchit::Router;
use neutron_mcp_tools::marks;
use neutron_protocol::{
    descriptor::Descriptor,
    path::{self, Method},
};

pub const EXTENSION: &str = "marks";

/// Where to learn of tools.
pub struct Sources {
    /// Holds a file for each profile.
    pub folder: Option<PathBuf>,
    /// Serves where a harness was given an instance's URL, and so has no profile.
    pub bundled: &'static str,
}

/// The first of a name or a route counts.
pub struct Tools(Vec<Descriptor>);

impl Sources {
    /// The server's own file comes first. A plugin or VS Code renames a server, so the rest follow.
    pub fn read(&self, server: &str) -> Result<Tools> {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut files = Vec::from_iter(entries.map(|entry| entry.path()));
        files.retain(|file| file.extension().is_some_and(|it| it == EXTENSION));
        files.sort_by_key(|file| (file.file_stem().is_none_or(|it| it != server), file.clone()));
        let mut tools = Vec::new();
        for file in files {
            let advice = "is damaged: `neutron connect --verify` writes it again";
            tools.extend(read(&file).with_context(|| format!("{} {advice}", file.display()))?);
        }
        tools.extend(marks::read(self.bundled)?);
        Ok(Tools(tools))
    }
}

pub fn read(file: &Path) -> Result<Vec<Descriptor>> {
    Ok(marks::read(&fs::read_to_string(file)?)?)
}

impl Tools {
    /// A harness shows a model `_` in place of a dot.
    pub fn named(self, name: &str) -> Option<Descriptor> {
        self.0.into_iter().find(|tool| tool.name.replace('.', "_") == name.replace('.', "_"))
    }

    /// The tool, and the path's parameters.
    pub fn at(&self, method: Method, path: &str) -> Option<(Descriptor, Vec<(String, String)>)> {
        let mut router = Router::new();
        for tool in &self.0 {
            let route = tool.annotations.route.as_ref().filter(|route| route.method == method);
            route.map(|route| router.insert(&route.path, tool));
        }
        let found = router.at(path).ok()?;
        let parameters =
            found.params.iter().map(|(name, it)| (name.into(), path::decode_segment(it)));
        Some(((*found.value).clone(), parameters.collect()))
    }
}
