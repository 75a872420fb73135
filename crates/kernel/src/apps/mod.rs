//! The installed apps: their records, releases, files and tools, and the way to their backends.

mod activity;
mod app;
mod endpoint;
mod facts;
pub mod files;
mod freshness;
mod grants;
mod index;
mod jobs;
pub mod release;

use std::{collections::BTreeSet, rc::Rc};

use candid::Principal;
use neutron_protocol::{
    AppId, Code,
    admin::{self, AppInfo, Grant},
    heap::lasting,
    rule::{NewRule, Rule},
};

use self::{activity::Activity, freshness::Freshness, index::Index, jobs::Jobs, release::Releases};
pub use self::{
    app::{App, Backend, Collected, Pause, Previous, Rewind},
    endpoint::{Effect, Endpoint},
};
use crate::{
    Result,
    base::{Base, Map, Region, Set, Table},
};

pub const MOST_APPS: u64 = 256;

pub struct Apps {
    base: Rc<Base>,
    records: Table<AppId, App>,
    pub releases: Releases,
    pub index: Index,
    pub freshness: Freshness,
    pub activity: Activity,
    pub jobs: Jobs,
    /// Canisters that hold no app: on trial, or on their way out.
    pub discarded: Set<Principal>,
    /// Pages that wait for an app's earlier data.
    facts: Map<(AppId, u32), String>,
}

impl Apps {
    pub fn new(base: &Rc<Base>, reserved: &'static [&'static str]) -> Self {
        Self {
            base: base.clone(),
            records: base.memory.table(Region::Apps),
            releases: Releases::new(base),
            index: lasting(|| Index::new(base, reserved)),
            freshness: Freshness::new(base),
            activity: Activity::new(base),
            jobs: Jobs::new(base),
            discarded: base.memory.set(Region::Discarded),
            facts: base.memory.map(Region::Facts),
        }
    }

    pub fn get(&self, id: &AppId) -> Result<App> {
        self.records.get(id).ok_or_else(|| {
            Code::NotFound.because(format!("no app {id} is installed: see `neutron app list`"))
        })
    }

    /// The app that is calling the kernel, and so will run again when it is answered.
    pub fn calling(&self, signer: Principal) -> Option<App> {
        self.by_canister(signer).inspect(|app| self.freshness.note_awake(&app.id))
    }

    pub fn by_canister(&self, canister: Principal) -> Option<App> {
        self.records.find(|app| app.canister() == Some(canister))
    }

    pub fn ids(&self) -> Vec<AppId> {
        self.records.keys(..)
    }

    pub fn all(&self) -> Vec<App> {
        self.records.values(..)
    }

    pub fn list(&self) -> Vec<AppInfo> {
        self.all().into_iter().map(|app| self.describe(app)).collect()
    }

    pub fn info(&self, id: &AppId) -> Result<AppInfo> {
        self.get(id).map(|app| self.describe(app))
    }

    pub fn interface(&self, id: &AppId) -> Result<Option<String>> {
        Ok(self.releases.contents(self.get(id)?.release).interface)
    }

    fn describe(&self, app: App) -> AppInfo {
        let (index, release) = (self.index.read(), self.releases.get(app.release));
        AppInfo {
            canister: app.canister(),
            spent_today: app.spent_today(self.base.now()),
            nonce: app.nonce(),
            tools_digest: index.digest(&app.id),
            tools: index.count(&app.id) as u64,
            withheld: index.withheld(&app.id).into(),
            id: app.id,
            installation: app.installation,
            release: app.release,
            name: release.name,
            version: release.version,
            fingerprint: release.fingerprint,
            provenance: release.provenance,
            update_source: release.update_source,
            previous: app.previous.map(|previous| admin::Previous {
                version: self.releases.get(previous.release).version,
                replaced_at_ms: previous.replaced_at_ms,
            }),
            pages: release.pages,
            grants: app.grants.into_iter().collect(),
            frame_grants: app.frame_grants.into_iter().collect(),
            daily_cap: app.daily_cap,
        }
    }

    pub fn set_rule(&self, new: &NewRule) -> Result<Option<Rule>> {
        let rule = self.index.set_rule(new)?;
        // So that the app's open pages read again.
        self.index.read().tool(&new.tool).inspect(|tool| self.activity.note_write(&tool.app));
        Ok(rule)
    }

    pub fn save(&self, app: App) {
        if app.backend.as_ref().is_some_and(|it| it.pause.is_some() || it.rewind.is_some()) {
            self.freshness.doubt(&app.id);
        }
        self.records.insert(app.id.clone(), app);
        self.activity.note_apps();
    }

    /// Reads, edits and saves in one step, so that no copy from before an await is ever written back.
    pub fn change(&self, id: &AppId, edit: impl FnOnce(&mut App)) -> Result {
        let mut app = self.get(id)?;
        edit(&mut app);
        self.save(app);
        Ok(())
    }

    /// Edits the app's backend, if that is still `canister`.
    pub fn change_backend(
        &self,
        id: &AppId,
        canister: Principal,
        edit: impl FnOnce(&mut Backend),
    ) -> Result {
        self.change(id, |app| {
            _ = app.backend.as_mut().filter(|it| it.canister == canister).map(edit)
        })
    }

    /// Counts an outcall's fees. They are too frequent to tell an open shell of.
    pub fn charge(&self, id: &AppId, cycles: u128) {
        if let Ok(mut app) = self.get(id) {
            app.brokered = app.brokered.plus(cycles as u64, self.base.now());
            self.records.insert(id.clone(), app);
        }
    }

    /// Deletes all that is kept of the app, and every grant of its tools, which a namesake must not
    /// inherit. Its canister is left to be discarded.
    pub fn forget(&self, app: &App) {
        app.canister().map(|canister| self.discarded.borrow_mut().insert(canister));
        let previous = app.previous.iter().map(|previous| previous.release);
        previous.chain([app.release]).for_each(|release| self.releases.remove(release));
        self.records.remove(&app.id);
        self.index.forget(&app.id);
        self.freshness.forget(&app.id);
        self.activity.forget(&app.id);
        self.jobs.forget(&app.id);
        self.discard_facts(&app.id);
        let strike =
            |grants: &mut BTreeSet<Grant>| grants.extract_if(.., |it| it.app == app.id).count();
        for mut other in self.all() {
            if strike(&mut other.grants) + strike(&mut other.frame_grants) > 0 {
                self.save(other);
            }
        }
    }
}
