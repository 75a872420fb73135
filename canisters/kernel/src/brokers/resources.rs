//! What the installed manifests declare, each with its switch and its usage.

use std::cell::RefCell;

use neutron_broker::{
    capacity::Window,
    declared::{Declaration, Terms},
};
use neutron_protocol::{
    AppId, Code, Refusal,
    broker::{Kind, ResourceName, Usage},
    text::one_line,
    time::Millis,
};
use serde::{Deserialize, Serialize};

use crate::{
    apps::{self, App},
    memory::{self, Region, Stored, Table},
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

thread_local! {
    static RECORDS: RefCell<Table<String, Record>> =
        RefCell::new(Table::init(Region::Resources.open()));
}

impl Record {
    pub fn terms(&self) -> &Terms {
        &self.declaration.terms
    }

    /// Refuses one that the manifest declares but does not give to its backend.
    pub fn selected(self) -> Result<Self, Refusal> {
        if self.declaration.selected {
            return Ok(self);
        }
        let ResourceName { app, kind, .. } = self.name;
        Err(Code::NotDeclared
            .because(format!("{app} does not select {kind} in its `backend.capabilities`")))
    }

    /// Never one that the name had before, even in an earlier installation.
    fn revoke(&mut self) {
        self.epoch = ic_cdk::api::time().max(self.epoch + 1);
    }

    fn save(self) {
        RECORDS.with_borrow_mut(|records| records.insert(key(&self.name), Stored(self)));
    }
}

fn key(ResourceName { app, kind, id }: &ResourceName) -> String {
    format!("{app}/{kind}/{id}")
}

pub fn name(app: &AppId, kind: Kind, id: &str) -> ResourceName {
    ResourceName { app: app.clone(), kind, id: id.to_owned() }
}

pub fn get(name: &ResourceName) -> Result<Record, Refusal> {
    RECORDS.with_borrow(|records| records.get(&key(name))).map(|it| it.0).ok_or_else(|| {
        let (ResourceName { app, kind, .. }, id) = (name, one_line(&name.id, 40));
        Code::NotDeclared.because(format!("no manifest of {app} declares {id} among its {kind}"))
    })
}

/// The resource, if it is declared and switched on.
pub fn open(name: &ResourceName) -> Result<Record, Refusal> {
    Some(get(name)?).filter(|record| record.enabled).ok_or_else(|| {
        let ResourceName { app, kind, id } = name;
        Code::Disabled.because(format!(
            "{kind} {id} of {app} is switched off: an owner can switch it on in Settings"
        ))
    })
}

pub fn calling_app() -> Result<App, Refusal> {
    apps::by_canister(ic_cdk::api::msg_caller())
        .ok_or_else(|| Code::Unauthenticated.because("only an installed app may use a broker"))
}

/// A resource of the app that is calling. One that is being upgraded gets none: its old code must
/// come to a stop, and its new code is not yet approved.
pub fn of_caller(kind: Kind, id: &str) -> Result<Record, Refusal> {
    let app = calling_app()?;
    app.endpoint()?;
    if kind == Kind::HttpsOutcalls { app.check_public_share() } else { app.check_cap() }?;
    open(&name(&app.id, kind, id))
}

pub fn is_current(name: &ResourceName, epoch: u64) -> bool {
    get(name).is_ok_and(|record| record.epoch == epoch)
}

pub fn of(app: &AppId) -> Vec<Record> {
    RECORDS.with_borrow(|records| memory::of_app(records, app))
}

pub fn all() -> Vec<Record> {
    RECORDS.with_borrow(|records| records.values().map(|Stored(record)| record).collect())
}

/// Edits the resource, if it is still declared.
pub fn change(name: &ResourceName, edit: impl FnOnce(&mut Record)) {
    if let Ok(mut record) = get(name) {
        edit(&mut record);
        record.save();
    }
}

pub fn switch(name: &ResourceName, enabled: bool) {
    change(name, |record| {
        record.enabled = enabled;
        record.revoke();
    });
}

/// Ends the work in flight on a resource.
pub fn revoke(name: &ResourceName) {
    change(name, Record::revoke);
}

/// Replaces the app's resources. One that stays keeps its switch and its usage.
pub fn declare(app: &AppId, declarations: Vec<Declaration>) -> Vec<Record> {
    let renew = |declaration: Declaration| {
        let name = name(app, declaration.kind, &declaration.id);
        let mut record = match get(&name) {
            Ok(kept) if kept.declaration == declaration => return kept,
            Ok(kept) => Record { declaration, due_ms: None, ..kept },
            Err(_) => Record {
                name,
                declaration,
                enabled: true,
                epoch: 0,
                first_epoch: ic_cdk::api::time(),
                usage: Usage::default(),
                window: Window::default(),
                due_ms: None,
                rewound_at_ms: None,
                expected: 0,
            },
        };
        record.revoke();
        record
    };
    let renewed: Vec<Record> = declarations.into_iter().map(renew).collect();
    for old in of(app) {
        RECORDS.with_borrow_mut(|records| records.remove(&key(&old.name)));
    }
    renewed.iter().cloned().for_each(Record::save);
    renewed
}
