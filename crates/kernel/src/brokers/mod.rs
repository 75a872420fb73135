//! The brokers, which do privileged things for an app without handing the privilege over.
//!
//! What a manifest declares becomes [`resources`]. Work on one holds a [`permit`], which is where
//! the switch, the caps, the recheck and the cost are. The rules themselves are in `neutron-broker`.

mod calls;
mod clients;
mod clock;
mod connections;
mod credentials;
mod expected;
mod jobs;
mod keys;
mod outcalls;
mod permit;
mod randomness;
mod reservations;
mod resources;
mod sign_in;
mod slots;
mod tasks;
mod timers;
mod webhooks;

use std::{
    cell::RefCell,
    collections::{BTreeMap, VecDeque},
    rc::Rc,
};

use candid::Principal;
use neutron_broker::{
    declared::{self, Declaration},
    slot::Slot,
};
use neutron_manifest::Plan;
use neutron_protocol::{
    AppId, Code, Digest,
    broker::{Kind, Reservation, Resource, ResourceName},
};

pub use self::credentials::Account;
use self::resources::{Record, Resources};
use crate::{
    Result,
    access::{Access, Identity},
    apps::{App, Apps},
    audit::Audit,
    base::{Base, Map, Region, Table},
};

pub struct Brokers {
    base: Rc<Base>,
    audit: Rc<Audit>,
    apps: Rc<Apps>,
    access: Rc<Access>,
    resources: Resources,
    credentials: Table<String, credentials::Credential>,
    reservations: Table<String, Reservation>,
    slots: Table<String, Slot>,
    /// The hour in which each token was last used, and how often.
    expected: Map<expected::Key, (u32, u8)>,
    alarms: RefCell<BTreeMap<clock::Key, clock::Due>>,
    task_runs: RefCell<tasks::Runs>,
    sign_ins: RefCell<Vec<sign_in::Pending>>,
    /// Newest first.
    clients: RefCell<Vec<clients::Fetched>>,
    /// Signed events that a handler has taken, newest first.
    events: RefCell<VecDeque<Digest>>,
}

impl Brokers {
    pub fn new(base: &Rc<Base>, audit: &Rc<Audit>, apps: &Rc<Apps>, access: &Rc<Access>) -> Self {
        Self {
            base: base.clone(),
            audit: audit.clone(),
            apps: apps.clone(),
            access: access.clone(),
            resources: Resources::new(base),
            credentials: base.memory.table(Region::Credentials),
            reservations: base.memory.table(Region::Reservations),
            slots: base.memory.table(Region::KeySlots),
            expected: base.memory.map(Region::ExpectedTokens),
            alarms: RefCell::default(),
            task_runs: RefCell::default(),
            sign_ins: RefCell::default(),
            clients: RefCell::default(),
            events: RefCell::default(),
        }
    }

    /// Puts a release's declarations in force, in the message that commits it.
    pub fn adopt(&self, plan: &Plan) {
        self.redeclare(plan.app_id(), declared::of(plan));
    }

    pub fn forget(&self, app: &AppId) {
        self.redeclare(app, Vec::new());
        self.retire_slots(app);
    }

    fn redeclare(&self, app: &AppId, declarations: Vec<Declaration>) {
        let before = self.resources.of(app);
        self.cancel_alarms(|(name, _)| name.app == *app);
        let after = self.resources.declare(app, declarations);
        self.update_credentials(&before, &after);
        self.update_reservations(app, &before, &after);
        self.update_slots(app, &after);
        self.start_tasks(app);
    }

    /// Data that has gone back in time does not know what was since done at a provider, and would
    /// do it again.
    pub fn hold_after_rewind(&self, app: &AppId) {
        for record in self.resources.of(app).iter().filter(|it| it.name.kind == Kind::ProviderCalls)
        {
            self.resources.switch(&record.name, false);
            self.resources.change(&record.name, |it| it.rewound_at_ms = Some(self.base.now()));
        }
    }

    pub fn switch(&self, name: &ResourceName, enabled: bool) -> Result {
        if self.resources.get(name)?.enabled != enabled {
            self.resources.switch(name, enabled);
            self.cancel_alarms(|(it, _)| it == name);
            if enabled {
                self.start_tasks(&name.app);
            }
        }
        Ok(())
    }

    pub fn resources(&self, viewer: &Identity) -> Result<Vec<Resource>> {
        let records = match viewer.sole_app()? {
            Some(app) => self.resources.of(app),
            None => viewer.within_reach(self.resources.all(), |it| &it.name.app),
        };
        let describe = |record: Record| Resource {
            provider: record.terms().provider().map(Into::into),
            ready: self.is_ready(&record),
            url: self.webhook_url(&record.name),
            enabled: record.enabled,
            rewound_at_ms: record.rewound_at_ms,
            usage: record.usage,
            name: record.name,
        };
        Ok(records.into_iter().map(describe).collect())
    }

    fn calling_app(&self, signer: Principal) -> Result<App> {
        let app = self.apps.calling(signer);
        app.ok_or_else(|| Code::Unauthenticated.because("only an installed app may use a broker"))
    }

    /// A resource of the app that is calling. One that is being upgraded gets none: its old code
    /// must come to a stop, and its new code is not yet approved.
    fn resource_of(&self, signer: Principal, kind: Kind, id: &str) -> Result<Record> {
        let (app, now) = (self.calling_app(signer)?, self.base.now());
        self.apps.endpoint(&app)?;
        if kind == Kind::HttpsOutcalls { app.check_public_share(now) } else { app.check_cap(now) }?;
        self.resources.open(&resources::name(&app.id, kind, id))
    }
}
