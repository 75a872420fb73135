//! The installed apps, and what owners have allowed each.

pub mod grants;
pub mod release;

use std::{cell::RefCell, collections::BTreeSet};

use candid::Principal;
use neutron_gate::Approval;
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    admin::{self, AppInfo, Grant},
    origin::Nonce,
    time::{Millis, Spending},
};
use serde::{Deserialize, Serialize};

use self::release::ReleaseId;
use crate::{
    cycles::BILLION,
    dispatch::Endpoint,
    facts::Cargo,
    funding::Ledger,
    identity::Identity,
    index, maintenance,
    memory::{Region, Stored, Table},
    now, pulse,
};

pub const MOST_APPS: u64 = 256;
const DEFAULT_DAILY_CAP: u64 = 500 * BILLION as u64;

pub type SnapshotId = Vec<u8>;

#[derive(Deserialize, Serialize)]
pub struct App {
    pub id: AppId,
    /// The id of its first release.
    pub installation: u64,
    installed_at_ms: Millis,
    pub grants: BTreeSet<Grant>,
    /// The shell enforces these.
    frame_grants: BTreeSet<Grant>,
    pub release: ReleaseId,
    pub previous: Option<Previous>,
    pub backend: Option<Backend>,
    daily_cap: u64,
    /// What the kernel has paid for its outcalls. It counts towards the cap.
    brokered: Spending,
}

/// What a rollback returns to.
#[derive(Deserialize, Serialize)]
pub struct Previous {
    pub release: ReleaseId,
    pub snapshot: Option<SnapshotId>,
    pub replaced_at_ms: Millis,
}

#[derive(Deserialize, Serialize)]
pub struct Backend {
    pub canister: Principal,
    pub ledger: Ledger,
    pub pause: Option<Pause>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rewind: Option<Rewind>,
}

/// A restore of which the app has not yet been told.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Rewind {
    /// No call reaches the app until it has these facts.
    Awaits(Cargo),
    /// Its code takes no facts. Should its next release, that one must learn that some are missing.
    Unheard,
}

/// Set while the app's code is being changed. No call reaches it, so going back loses nothing.
#[derive(Deserialize, Serialize)]
pub struct Pause {
    pub restore: Option<SnapshotId>,
}

thread_local! {
    static APPS: RefCell<Table<AppId, App>> = RefCell::new(Table::init(Region::Apps.open()));
}

impl App {
    pub fn new(id: AppId, release: ReleaseId) -> Self {
        Self {
            id,
            installation: release,
            installed_at_ms: now(),
            grants: BTreeSet::new(),
            frame_grants: BTreeSet::new(),
            release,
            previous: None,
            backend: None,
            daily_cap: DEFAULT_DAILY_CAP,
            brokered: Spending::default(),
        }
    }

    /// New at each installation, so that none inherits another's browser storage.
    pub fn nonce(&self) -> Nonce {
        Digest::of(format!("{} {} {}", self.id, self.installation, self.installed_at_ms)).into()
    }

    pub fn canister(&self) -> Option<Principal> {
        self.backend.as_ref().map(|backend| backend.canister)
    }

    /// The way to the app's backend, if it can take a call now.
    pub fn endpoint(&self) -> Result<Endpoint, Refusal> {
        maintenance::check_open()?;
        if self.awaited_facts().is_some() {
            return Err(Code::Busy.because(format!(
                "{} was restored, and takes no calls until it has what must outlive that: an owner \
                 runs `neutron status`, and upgrades the app if it still waits",
                self.id
            )));
        }
        self.unpaused_endpoint()
    }

    pub fn awaited_facts(&self) -> Option<Cargo> {
        match self.backend.as_ref()?.rewind? {
            Rewind::Awaits(cargo) => Some(cargo),
            Rewind::Unheard => None,
        }
    }

    pub fn unpaused_endpoint(&self) -> Result<Endpoint, Refusal> {
        let id = &self.id;
        match &self.backend {
            None => Err(Code::NotFound.because(format!("{id} has no backend to call"))),
            Some(Backend { pause: Some(_), .. }) => Err(Code::Busy.because(format!(
                "{id} is being upgraded: retry in a moment, and if that lasts ask an owner to run \
                 `neutron status`"
            ))),
            Some(Backend { canister, .. }) => {
                Ok(Endpoint { app: id.clone(), canister: *canister, release: Some(self.release) })
            }
        }
    }

    /// On its own account.
    fn spent_today(&self) -> u64 {
        let ledger = self.backend.as_ref().map(|backend| backend.ledger).unwrap_or_default();
        let spent = ledger.spent_today(now()).saturating_sub(ledger.paid_by_callers);
        (spent + u128::from(self.brokered.today(now()))).try_into().unwrap_or(u64::MAX)
    }

    pub fn is_over_cap(&self) -> bool {
        self.spent_today() >= self.daily_cap
    }

    pub fn check_cap(&self) -> Result<(), Refusal> {
        self.check_below(self.daily_cap)
    }

    /// A token can set off public requests, so they leave a quarter of the cap for all else.
    pub fn check_public_share(&self) -> Result<(), Refusal> {
        self.check_below(self.daily_cap - self.daily_cap / 4)
    }

    fn check_below(&self, cap: u64) -> Result<(), Refusal> {
        if self.spent_today() >= cap {
            return Err(Code::OverBudget.because(format!(
                "{} has spent its daily cap: wait for midnight UTC, or an owner raises it with \
                 `neutron app cap`",
                self.id
            )));
        }
        Ok(())
    }

    pub fn info(self) -> AppInfo {
        let (registration, release) = (index::registration(&self.id), release::get(self.release));
        AppInfo {
            canister: self.canister(),
            spent_today: self.spent_today(),
            nonce: self.nonce(),
            id: self.id,
            installation: self.installation,
            release: self.release,
            name: release.name,
            version: release.version,
            fingerprint: release.fingerprint,
            provenance: release.provenance,
            update_source: release.update_source,
            previous: self.previous.map(|previous| admin::Previous {
                version: release::get(previous.release).version,
                replaced_at_ms: previous.replaced_at_ms,
            }),
            pages: release.pages,
            tools_digest: registration.digest,
            tools: (registration.admitted.len() + registration.procedures.len()) as u64,
            withheld: registration.withheld,
            grants: self.grants.into_iter().collect(),
            frame_grants: self.frame_grants.into_iter().collect(),
            daily_cap: self.daily_cap,
        }
    }

    pub fn save(self) {
        self.store();
        pulse::note_apps();
    }

    fn store(self) {
        APPS.with_borrow_mut(|apps| apps.insert(self.id.clone(), Stored(self)));
    }
}

pub fn get(id: &AppId) -> Result<App, Refusal> {
    APPS.with_borrow(|apps| apps.get(id)).map(|Stored(app)| app).ok_or_else(|| {
        Code::NotFound.because(format!("no app {id} is installed: see `neutron app list`"))
    })
}

pub fn by_canister(canister: Principal) -> Option<App> {
    APPS.with_borrow(|apps| {
        apps.values().map(|Stored(app)| app).find(|app| app.canister() == Some(canister))
    })
}

pub fn ids() -> Vec<AppId> {
    APPS.with_borrow(|apps| apps.keys().collect())
}

pub fn all() -> Vec<App> {
    APPS.with_borrow(|apps| apps.values().map(|Stored(app)| app).collect())
}

pub fn list() -> Vec<AppInfo> {
    all().into_iter().map(App::info).collect()
}

/// Reads, edits and saves in one step, so that no copy from before an await is ever written back.
fn change(id: &AppId, edit: impl FnOnce(&mut App)) -> Result<(), Refusal> {
    let mut app = get(id)?;
    edit(&mut app);
    app.save();
    Ok(())
}

/// Counts an outcall's fees. They are too frequent to tell an open shell of.
pub fn charge(id: &AppId, cycles: u128) {
    if let Ok(app) = get(id) {
        App { brokered: app.brokered.plus(cycles as u64, now()), ..app }.store();
    }
}

/// Edits the app's backend, if that is still `canister`.
pub fn change_backend(
    id: &AppId,
    canister: Principal,
    edit: impl FnOnce(&mut Backend),
) -> Result<(), Refusal> {
    change(id, |app| {
        if let Some(backend) = app.backend.as_mut().filter(|it| it.canister == canister) {
            edit(backend);
        }
    })
}

/// Deletes the app's record and every grant of its tools, which a namesake must not inherit.
pub fn forget(id: &AppId) {
    APPS.with_borrow_mut(|apps| apps.remove(id));
    pulse::forget(id);
    for mut app in all() {
        let strike =
            |grants: &mut BTreeSet<Grant>| grants.extract_if(.., |it| it.app == *id).count();
        if strike(&mut app.grants) + strike(&mut app.frame_grants) > 0 {
            app.save();
        }
    }
}

pub fn set_cap(id: &AppId, cycles: u64) -> Result<(), Refusal> {
    change(id, |app| app.daily_cap = cycles)
}

/// Approves the app's tools, if they are still the ones that the owner reviewed.
pub async fn approve(owner: &Identity, id: &AppId, reviewed: Digest) -> Result<(), Refusal> {
    let endpoint = get(id)?.endpoint()?;
    let descriptors = endpoint.descriptors().await?;
    owner.recheck()?;
    if Digest::of(&descriptors) != reviewed || !endpoint.is_current() {
        index::register(&endpoint, &descriptors, Approval::Standing);
        return Err(Code::Conflict
            .because(format!("the tools of {id} changed since you looked: review them again")));
    }
    index::register(&endpoint, &descriptors, Approval::Given);
    Ok(())
}
