//! The index of every app's tools and routes. A name or a route has one holder, and keeps it.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use matchit::Router;
use neutron_protocol::{
    AppId, Digest,
    admin::Withheld,
    descriptor::Descriptor,
    limits,
    path::{self, Method},
    run::{Directory, DirectoryEntry, RUN},
    text::one_line,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Kind, Rules, Tool,
    surface::{Surface, prefix_of},
};

pub const TOKENS_PATH: &str = "/api/admin/tokens";
/// The HTTP gateway keeps the first three for the platform's own API.
const RESERVED_PREFIXES: [&str; 4] = ["/api/v2", "/api/v3", "/api/v4", TOKENS_PATH];

pub(crate) type Parameters = Vec<(String, String)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    /// An owner accepts these descriptors as they are.
    Given,
    /// The app changed them itself, so the last approval bounds them.
    Standing,
}

/// What came of one app's descriptors. Stored, it restores the app's part of the index.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Registration {
    pub digest: Digest,
    pub admitted: Vec<Descriptor>,
    pub procedures: Vec<Descriptor>,
    pub withheld: Vec<Withheld>,
    approved: Surface,
}

#[derive(Clone)]
pub struct Registry {
    /// The names of the tools that the proxy offers itself.
    reserved: &'static [&'static str],
    // A tree would compare dozens of names, and each may lie on a page that is charged for.
    apps: HashMap<AppId, Section>,
    by_name: HashMap<String, Rc<Tool>>,
    by_prefix: HashMap<String, AppId>,
    directory: OnceCell<(Digest, Rc<str>)>,
    pub rules: Rules,
}

/// One app's part of the index.
#[derive(Clone, Default)]
struct Section {
    digest: Digest,
    approved: Surface,
    withheld: Vec<Withheld>,
    tools: BTreeMap<String, Rc<Tool>>,
    routes: BTreeMap<Method, Router<Rc<Tool>>>,
}

impl Section {
    fn add(&mut self, tool: impl Into<Rc<Tool>>) -> Result<(), String> {
        let tool = tool.into();
        if let Some(route) = &tool.descriptor.annotations.route {
            let router = self.routes.entry(route.method).or_default();
            router
                .insert(&route.path, Rc::clone(&tool))
                .map_err(|_| format!("the route {route} is taken"))?;
        }
        self.tools.insert(tool.name().to_owned(), tool);
        Ok(())
    }

    fn descriptors(&self, kind: Kind) -> Vec<Descriptor> {
        let tools = self.tools.values().filter(|tool| tool.kind == kind);
        tools.map(|tool| tool.descriptor.clone()).collect()
    }
}

impl Registry {
    pub fn new(reserved: &'static [&'static str]) -> Self {
        let by_name = [(RUN.to_owned(), Rc::new(Tool::script()))].into();
        let (apps, by_prefix, directory, rules) = Default::default();
        Self { reserved, apps, by_name, by_prefix, directory, rules }
    }

    /// The digest of the descriptors that the app's index was built from.
    pub fn digest(&self, app: &AppId) -> Digest {
        self.apps.get(app).map(|section| section.digest).unwrap_or_default()
    }

    pub fn withheld(&self, app: &AppId) -> &[Withheld] {
        self.apps.get(app).map_or(&[], |section| &section.withheld)
    }

    pub fn count(&self, app: &AppId) -> usize {
        self.apps.get(app).map_or(0, |section| section.tools.len())
    }

    pub fn tool(&self, name: &str) -> Option<Rc<Tool>> {
        self.by_name.get(name).cloned()
    }

    /// In order of name.
    pub fn tools_of(&self, app: &AppId) -> impl Iterator<Item = &Tool> {
        self.apps.get(app).into_iter().flat_map(|section| section.tools.values().map(Rc::as_ref))
    }

    /// The runner's [`Directory`] as JSON, and its digest.
    pub fn directory(&self) -> (Digest, Rc<str>) {
        let write = || {
            let tools = self.by_name.iter().filter(|(_, tool)| tool.kind == Kind::InApp);
            let entries = tools.map(|(name, tool)| {
                let route = tool.descriptor.annotations.route.clone();
                (name.clone(), DirectoryEntry { reads: tool.only_reads(), route })
            });
            let json = serde_json::to_string(&Directory::from_iter(entries)).expect("it is JSON");
            (Digest::of(&json), json.into())
        };
        self.directory.get_or_init(write).clone()
    }

    /// The tool at a canonical path, and the path's parameters. A fixed word beats a parameter.
    pub(crate) fn route(&self, method: Method, path: &str) -> Option<(Rc<Tool>, Parameters)> {
        let section = self.apps.get(self.by_prefix.get(path::prefix(path))?)?;
        let found = section.routes.get(&method)?.at(path).ok()?;
        let parameters =
            found.params.iter().map(|(name, text)| (name.to_owned(), path::decode_segment(text)));
        Some((Rc::clone(found.value), parameters.collect()))
    }

    /// Replaces an app's tools with those of `descriptors`, a JSON array. A tool that cannot be
    /// admitted is withheld alone. So is each that is still unread once `out_of_time` says so.
    pub fn register(
        &mut self,
        app: &AppId,
        descriptors: &str,
        approval: Approval,
        out_of_time: impl Fn() -> bool,
    ) -> Registration {
        let mut section = Section { digest: Digest::of(descriptors), ..Section::default() };
        let old = self.remove(app).unwrap_or_default();
        // Procedures come with the package, so the running app has no say in them.
        let (procedures, known) =
            old.tools.into_iter().partition(|(_, it)| it.kind == Kind::Procedure);
        section.tools = procedures;
        if approval == Approval::Standing {
            section.approved = old.approved;
        }
        let mut withheld = Vec::new();
        let offered = parse_list(descriptors).unwrap_or_else(|reason| {
            withheld.push(Withheld { tool: "*".into(), reason, awaits_owner: false });
            Vec::new()
        });
        for raw in offered {
            let tool = one_line(raw["name"].as_str().unwrap_or("?"), 128);
            let verdict = if out_of_time() {
                Err(Hold::Refused("the app's schemas take too long to compile".into()))
            } else {
                read(app, raw, &known).and_then(|tool| self.admit(&mut section, tool, approval))
            };
            if let Err(hold) = verdict {
                let awaits_owner = matches!(hold, Hold::Widens(_));
                let (Hold::Refused(reason) | Hold::Widens(reason)) = hold;
                withheld.push(Withheld { tool, reason: one_line(&reason, 400), awaits_owner });
            }
        }
        section.withheld.clone_from(&withheld);
        let registration = Registration {
            digest: section.digest,
            admitted: section.descriptors(Kind::InApp),
            procedures: section.descriptors(Kind::Procedure),
            withheld,
            approved: section.approved.clone(),
        };
        self.insert(app, section);
        registration
    }

    /// Adds a procedure to a registered app, or says why its name cannot be had.
    pub fn add_procedure(&mut self, app: &AppId, procedure: Descriptor) -> Result<(), String> {
        self.check_free(&procedure)?;
        let mut section = self.remove(app).unwrap_or_default();
        let added = section.add(Tool::new(app.clone(), Kind::Procedure, procedure));
        self.insert(app, section);
        added
    }

    /// Frees the app's names and routes.
    pub fn forget(&mut self, app: &AppId) {
        self.remove(app);
    }

    /// Puts back what [`Registry::register`] decided earlier, without deciding again.
    pub fn restore(&mut self, app: &AppId, registration: Registration) -> Result<(), String> {
        let Registration { digest, approved, admitted, procedures, withheld } = registration;
        let mut section = Section { digest, approved, withheld, ..Section::default() };
        for (kind, tools) in [(Kind::InApp, admitted), (Kind::Procedure, procedures)] {
            tools
                .into_iter()
                .try_for_each(|tool| section.add(Tool::new(app.clone(), kind, tool)))?;
        }
        self.insert(app, section);
        Ok(())
    }

    fn admit(&self, section: &mut Section, tool: Rc<Tool>, approval: Approval) -> Result<(), Hold> {
        if section.tools.contains_key(tool.name()) {
            return Err(Hold::Refused("the app offers this name twice".into()));
        }
        self.check_free(&tool.descriptor)?;
        match approval {
            Approval::Given => {
                section.add(Rc::clone(&tool))?;
                section.approved.approve(&tool.descriptor);
            }
            Approval::Standing => match section.approved.widening(&tool.descriptor) {
                Some(widening) => return Err(Hold::Widens(widening)),
                None => section.add(tool)?,
            },
        }
        Ok(())
    }

    /// An approved prefix or listed name stays its app's even while the app is not using it.
    fn check_free(&self, tool: &Descriptor) -> Result<(), String> {
        let name = &tool.name;
        if name == RUN || self.reserved.contains(&name.as_str()) {
            return Err("the name is reserved".into());
        }
        let holds_name = |section: &Section| {
            section.tools.contains_key(name) || section.approved.listed.contains(name)
        };
        if let Some((holder, _)) = self.apps.iter().find(|(_, section)| holds_name(section)) {
            return Err(format!("the name is taken by {holder}"));
        }
        let Some(prefix) = prefix_of(tool) else { return Ok(()) };
        if RESERVED_PREFIXES.contains(&prefix) {
            return Err(format!("{prefix} is reserved"));
        }
        match self.by_prefix.get(prefix) {
            Some(holder) => Err(format!("{prefix} is taken by {holder}")),
            None => Ok(()),
        }
    }

    fn insert(&mut self, app: &AppId, section: Section) {
        self.directory.take();
        self.by_name.extend(section.tools.clone());
        self.by_prefix.extend(section.approved.prefixes.iter().map(|p| (p.clone(), app.clone())));
        self.apps.insert(app.clone(), section);
    }

    fn remove(&mut self, app: &AppId) -> Option<Section> {
        self.directory.take();
        self.by_name.retain(|_, tool| tool.app != *app);
        self.by_prefix.retain(|_, holder| holder != app);
        self.apps.remove(app)
    }
}

enum Hold {
    Refused(String),
    Widens(String),
}

impl From<String> for Hold {
    fn from(reason: String) -> Self {
        Self::Refused(reason)
    }
}

/// A tool that has not changed is not checked or compiled again.
fn read(app: &AppId, raw: Value, known: &BTreeMap<String, Rc<Tool>>) -> Result<Rc<Tool>, Hold> {
    let same = raw["name"].as_str().and_then(|name| known.get(name));
    if let Some(same) = same.filter(|it| json!(it.descriptor) == raw) {
        return Ok(Rc::clone(same));
    }
    let tool = Tool::new(app.clone(), Kind::InApp, Descriptor::check(raw)?);
    tool.contract().map_err(|refusal| refusal.message)?;
    Ok(Rc::new(tool))
}

fn parse_list(descriptors: &str) -> Result<Vec<Value>, String> {
    if descriptors.len() > limits::DESCRIPTORS_BYTES {
        return Err(format!("the descriptors exceed {} bytes", limits::DESCRIPTORS_BYTES));
    }
    let list: Vec<Value> =
        serde_json::from_str(descriptors).map_err(|_| "the descriptors are not a JSON array")?;
    if list.len() > limits::TOOLS_PER_APP {
        return Err(format!("the app offers more than {} tools", limits::TOOLS_PER_APP));
    }
    Ok(list)
}
