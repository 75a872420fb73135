//! What the installed manifests declare, each with its switch and its usage.

use std::rc::Rc;

use neutron_broker::{
    capacity::Window,
    declared::{Declaration, Terms},
};
use neutron_protocol::{
    AppId, Code,
    broker::{Kind, ResourceName, Usage},
    text::one_line,
    time::Millis,
};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    base::{Base, Region, Table},
};

#[derive(Clone, Deserialize, Serialize)]
pub struct Record {
    pub name: ResourceName,
    pub declaration: Declaration,
    pub enabled: bool,
    /// Changes whenever work in flight must not go on.
    pub epoch: u64,
    /// Work of an earlier epoch was for another resource of this name.
    pub first_epoch: u64,
    pub usage: Usage,
    pub window: Window,
    /// Of a task's next run.
    pub due_ms: Option<Millis>,
    pub rewound_at_ms: Option<Millis>,
    /// How many tokens a route expects.
    #[serde(default)]
    pub expected: u64,
}

impl Record {
    pub fn terms(&self) -> &Terms {
        &self.declaration.terms
    }

    /// Refuses one that the manifest declares but does not give to its backend.
    pub fn selected(self) -> Result<Self> {
        if self.declaration.selected {
            return Ok(self);
        }
        let ResourceName { app, kind, .. } = self.name;
        Err(Code::NotDeclared
            .because(format!("{app} does not select {kind} in its `backend.capabilities`")))
    }
}

pub struct Resources {
    base: Rc<Base>,
    records: Table<String, Record>,
}

impl Resources {
    pub fn new(base: &Rc<Base>) -> Self {
        Self { base: base.clone(), records: base.memory.table(Region::Resources) }
    }

    pub fn get(&self, name: &ResourceName) -> Result<Record> {
        self.records.get(&key(name)).ok_or_else(|| {
            let (ResourceName { app, kind, .. }, id) = (name, one_line(&name.id, 40));
            Code::NotDeclared
                .because(format!("no manifest of {app} declares {id} among its {kind}"))
        })
    }

    /// The resource, if it is declared and switched on.
    pub fn open(&self, name: &ResourceName) -> Result<Record> {
        Some(self.get(name)?).filter(|record| record.enabled).ok_or_else(|| {
            let ResourceName { app, kind, id } = name;
            Code::Disabled.because(format!(
                "{kind} {id} of {app} is switched off: an owner can switch it on in Settings"
            ))
        })
    }

    pub fn is_current(&self, name: &ResourceName, epoch: u64) -> bool {
        self.get(name).is_ok_and(|record| record.epoch == epoch)
    }

    pub fn of(&self, app: &AppId) -> Vec<Record> {
        self.records.of_app(app)
    }

    pub fn all(&self) -> Vec<Record> {
        self.records.values(..)
    }

    /// Edits the resource, if it is still declared.
    pub fn change(&self, name: &ResourceName, edit: impl FnOnce(&mut Record)) {
        if let Ok(mut record) = self.get(name) {
            edit(&mut record);
            self.save(record);
        }
    }

    pub fn switch(&self, name: &ResourceName, enabled: bool) {
        self.change(name, |record| record.enabled = enabled);
        self.revoke(name);
    }

    /// Ends the work in flight on a resource. Its epoch is never one that the name had before.
    pub fn revoke(&self, name: &ResourceName) {
        self.change(name, |record| record.epoch = self.base.revision_after(record.epoch));
    }

    /// Replaces the app's resources. One that stays keeps its switch and its usage.
    pub fn declare(&self, app: &AppId, declarations: Vec<Declaration>) -> Vec<Record> {
        let renew = |declaration: Declaration| {
            let name = name(app, declaration.kind, &declaration.id);
            let mut record = match self.get(&name) {
                Ok(kept) if kept.declaration == declaration => return kept,
                Ok(kept) => Record { declaration, due_ms: None, ..kept },
                Err(_) => Record {
                    name,
                    declaration,
                    enabled: true,
                    epoch: 0,
                    first_epoch: self.base.platform.time(),
                    usage: Usage::default(),
                    window: Window::default(),
                    due_ms: None,
                    rewound_at_ms: None,
                    expected: 0,
                },
            };
            record.epoch = self.base.revision_after(record.epoch);
            record
        };
        let renewed: Vec<Record> = declarations.into_iter().map(renew).collect();
        for old in self.of(app) {
            self.records.remove(&key(&old.name));
        }
        renewed.iter().for_each(|record| self.save(record.clone()));
        renewed
    }

    fn save(&self, record: Record) {
        self.records.insert(key(&record.name), record);
    }
}

fn key(ResourceName { app, kind, id }: &ResourceName) -> String {
    format!("{app}/{kind}/{id}")
}

pub fn name(app: &AppId, kind: Kind, id: &str) -> ResourceName {
    ResourceName { app: app.clone(), kind, id: id.to_owned() }
}
