//! The tool index on the heap, and the registrations and rules in stable memory that rebuild it.

use std::{
    cell::{Cell, Ref, RefCell, RefMut},
    collections::BTreeMap,
    rc::Rc,
};

use neutron_gate::{Approval, OwnersRule, Registration, Registry};
use neutron_protocol::{
    AppId, Code, Digest,
    admin::Withheld,
    heap::lasting,
    rule::{NewRule, Rule, Verdict},
    text::one_line,
};

use super::release::Declared;
use crate::{
    Result,
    base::{Base, Region, Table},
};

/// For compiling one app's schemas. It bounds the memory that they take, too.
const REGISTRATION_INSTRUCTIONS: u64 = 10_000_000_000;

pub struct Index {
    base: Rc<Base>,
    registry: RefCell<Registry>,
    /// Of the last change to a tool or a rule.
    revision: Cell<u64>,
    registrations: Table<AppId, Registration>,
    rules: Table<String, OwnersRule>,
}

impl Index {
    /// A panic here fails the upgrade, which leaves the old kernel serving.
    pub(super) fn new(base: &Rc<Base>, reserved: &'static [&'static str]) -> Self {
        let registrations: Table<AppId, _> = base.memory.table(Region::Registrations);
        let mut registry = Registry::new(reserved);
        for (app, registration) in registrations.keys(..).iter().zip(registrations.values(..)) {
            let restored = registry.restore(app, registration);
            restored.unwrap_or_else(|fault| panic!("the tools of {app}: {fault}"));
        }
        let rules: Table<String, _> = base.memory.table(Region::Rules);
        for tool in rules.keys(..) {
            registry.rules.put(tool.clone(), rules.get(&tool));
        }
        let revision = base.revision_after(0).into();
        Self { base: base.clone(), registry: registry.into(), revision, registrations, rules }
    }

    pub fn read(&self) -> Ref<'_, Registry> {
        self.registry.borrow()
    }

    fn write(&self) -> RefMut<'_, Registry> {
        self.revision.update(|last| self.base.revision_after(last));
        self.registry.borrow_mut()
    }

    pub fn revision(&self) -> u64 {
        self.revision.get()
    }

    pub fn digest(&self, app: &AppId) -> Digest {
        self.read().digest(app)
    }

    pub fn rules_of(&self, app: &AppId) -> Vec<Rule> {
        let registry = self.read();
        let withheld = registry.withheld(app).iter().map(|Withheld { tool, reason, .. }| Rule {
            app: app.clone(),
            tool: tool.clone(),
            ask: None,
            off: Some(format!("as {reason}")),
            is_owners: false,
        });
        registry
            .tools_of(app)
            .filter_map(|tool| registry.rules.describe(tool))
            .chain(withheld)
            .collect()
    }

    /// Gives the tool's rule as it then stands.
    pub(super) fn set_rule(&self, new: &NewRule) -> Result<Option<Rule>> {
        let tool = self.read().tool(&new.tool);
        let rule = match &tool {
            Some(tool) => self.read().rules.draft(tool, new)?,
            None if new.verdict == Verdict::Allow && self.read().rules.has(&new.tool) => None,
            None => {
                let name = one_line(&new.tool, 128);
                return Err(Code::UnknownTool
                    .because(format!("no tool is named {name}: see `neutron tools`")));
            }
        };
        self.put_rule(&new.tool, rule);
        Ok(tool.and_then(|tool| self.read().rules.describe(&tool)))
    }

    fn put_rule(&self, tool: &str, rule: Option<OwnersRule>) {
        match &rule {
            Some(rule) => self.rules.insert(tool.into(), rule.clone()),
            None => _ = self.rules.remove(&tool.into()),
        }
        lasting(|| self.write().rules.put(tool.into(), rule.clone()));
    }

    pub(super) fn register(&self, app: &AppId, descriptors: &str, approval: Approval) {
        let registration = self.admit(&mut self.write(), app, descriptors, approval);
        self.registrations.insert(app.clone(), registration);
    }

    pub(super) fn forget(&self, app: &AppId) {
        self.write().forget(app);
        self.registrations.remove(app);
        let ruled = self.read().rules.names_of(app);
        ruled.iter().for_each(|tool| self.put_rule(tool, None));
    }

    /// Approves the tools that each release declares. One that cannot be admitted refuses them all.
    pub fn draft(&self, releases: &[(&AppId, &Declared)]) -> Result<Draft<'_>> {
        let (mut registry, mut registrations) = (self.read().clone(), BTreeMap::new());
        releases.iter().for_each(|(app, _)| registry.forget(app));
        for &(app, Declared { tools, procedures }) in releases {
            let mut registration = self.admit(&mut registry, app, tools, Approval::Given);
            if let Some(Withheld { tool, reason, .. }) = registration.withheld.first() {
                return Err(Code::Conflict.because(format!("{app} cannot offer {tool}: {reason}")));
            }
            for procedure in procedures {
                let added = registry.add_procedure(app, procedure.descriptor.clone());
                added.map_err(|reason| procedure.taken(&reason))?;
                registration.procedures.push(procedure.descriptor.clone());
            }
            registrations.insert(app.clone(), registration);
        }
        Ok(Draft { index: self, registry, registrations })
    }

    fn admit(
        &self,
        registry: &mut Registry,
        app: &AppId,
        tools: &str,
        approval: Approval,
    ) -> Registration {
        let used = || self.base.platform.message_instructions();
        let deadline = used() + REGISTRATION_INSTRUCTIONS;
        lasting(|| registry.register(app, tools, approval, || used() > deadline))
    }
}

/// The index as it would be with new releases. It must not be kept across an await.
pub struct Draft<'a> {
    index: &'a Index,
    registry: Registry,
    registrations: BTreeMap<AppId, Registration>,
}

impl Draft<'_> {
    /// Takes in what the running code offers. Whatever goes beyond its declaration waits.
    pub fn observe(&mut self, app: &AppId, descriptors: &str) {
        if self.registry.digest(app) != Digest::of(descriptors) {
            let registration =
                self.index.admit(&mut self.registry, app, descriptors, Approval::Standing);
            self.registrations.insert(app.clone(), registration);
        }
    }

    pub fn commit(self) {
        *self.index.write() = self.registry;
        for (app, registration) in self.registrations {
            self.index.registrations.insert(app, registration);
        }
    }
}
