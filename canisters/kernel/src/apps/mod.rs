//! The installed apps, and what owners have allowed each.

pub mod funding;
pub mod install;

use std::{cell::RefCell, collections::BTreeSet};

use candid::Principal;
use neutron_gate::Approval;
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    admin::{AppInfo, Grant},
};
use serde::{Deserialize, Serialize};

use self::funding::Account;
use crate::{
    dispatch::Endpoint,
    identity::Identity,
    index,
    memory::{Region, Stored, Table},
};

pub const MOST_APPS: u64 = 256;
const MOST_GRANTS: usize = 256;

#[derive(Deserialize, Serialize)]
pub struct App {
    pub id: AppId,
    pub grants: BTreeSet<Grant>,
    canister: Principal,
    module_sha256: Digest,
    account: Account,
}

thread_local! {
    static APPS: RefCell<Table<AppId, App>> = RefCell::new(Table::init(Region::Apps.open()));
}

impl App {
    pub fn endpoint(&self) -> Endpoint {
        Endpoint { app: self.id.clone(), canister: self.canister }
    }

    pub fn check_cap(&self) -> Result<(), Refusal> {
        if self.account.is_over_cap() {
            return Err(Code::OverBudget.because(format!(
                "{} has spent its daily cap: wait for midnight UTC, or an owner raises it with \
                 `neutron app cap`",
                self.id
            )));
        }
        Ok(())
    }

    pub fn info(self) -> AppInfo {
        let registration = index::registration(&self.id);
        AppInfo {
            id: self.id,
            canister: self.canister,
            module_sha256: self.module_sha256,
            tools_digest: registration.digest,
            tools: registration.admitted.len() as u64,
            withheld: registration.withheld,
            grants: self.grants.into_iter().collect(),
            daily_cap: self.account.daily_cap,
            spent_today: self.account.spent_today(),
            balance: self.account.balance,
            frozen: self.account.is_frozen(),
        }
    }

    fn save(self) {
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
        apps.values().map(|Stored(app)| app).find(|app| app.canister == canister)
    })
}

pub fn ids() -> Vec<AppId> {
    APPS.with_borrow(|apps| apps.keys().collect())
}

pub fn list() -> Vec<AppInfo> {
    APPS.with_borrow(|apps| apps.values().map(|Stored(app)| app.info()).collect())
}

/// Reads, edits and saves in one step, so that no copy from before an await is ever written back.
fn change(id: &AppId, edit: impl FnOnce(&mut App)) -> Result<(), Refusal> {
    let mut app = get(id)?;
    edit(&mut app);
    app.save();
    Ok(())
}

pub fn grant(id: &AppId, tool: &str) -> Result<(), Refusal> {
    let tool = index::read(|index| index.tool(tool))
        .ok_or_else(|| Code::UnknownTool.because("no tool has that name: see `neutron tools`"))?;
    if get(id)?.grants.len() >= MOST_GRANTS {
        return Err(Code::LimitReached
            .because(format!("{id} already has {MOST_GRANTS} grants: take some back first")));
    }
    let grant = Grant { app: tool.app.clone(), tool: tool.name().to_owned() };
    change(id, |app| app.grants.extend([grant]))
}

pub fn ungrant(id: &AppId, tool: &str) -> Result<(), Refusal> {
    if !get(id)?.grants.iter().any(|grant| grant.tool == tool) {
        return Err(
            Code::NotFound.because(format!("{id} has no such grant: see `neutron app list`"))
        );
    }
    change(id, |app| app.grants.retain(|grant| grant.tool != tool))
}

pub fn set_cap(id: &AppId, cycles: u64) -> Result<(), Refusal> {
    change(id, |app| app.account.daily_cap = cycles)
}

/// Approves the app's tools, if they are still the ones that the owner reviewed.
pub async fn approve(owner: &Identity, id: &AppId, reviewed: Digest) -> Result<(), Refusal> {
    let descriptors = get(id)?.endpoint().descriptors().await?;
    owner.recheck()?;
    if Digest::of(&descriptors) != reviewed {
        index::register(id, &descriptors, Approval::Standing);
        return Err(Code::Conflict
            .because(format!("the tools of {id} changed since you looked: review them again")));
    }
    index::register(id, &descriptors, Approval::Given);
    Ok(())
}
