//! What people send to the kernel and get back.

use candid::{CandidType, Nat, Principal};
use serde::{Deserialize, Serialize};

use crate::{
    AppId, Digest, Version,
    identity::{Bearer, Scopes},
    install::Provenance,
    origin::Nonce,
    people::Person,
    time::Millis,
};

#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct MintRequest {
    pub name: String,
    /// `read` and `write` if absent.
    pub scopes: Option<Scopes>,
    /// If absent, every app of its person: for an owner, those that come later too.
    pub apps: Option<Vec<AppId>>,
    /// Narrows it to the tools whose names match one of these, in which `*` stands for any text.
    pub tools: Option<Vec<String>>,
    pub expires_at_ms: Option<Millis>,
    /// In cycles.
    pub daily_budget: Option<u64>,
    /// Binds the token to this signer. Such a token has no bearer.
    pub principal: Option<Principal>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Minted {
    pub token: TokenInfo,
    /// Shown this once. The kernel keeps only its hash.
    pub bearer: Option<Bearer>,
    pub warning: Option<String>,
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct TokenInfo {
    pub id: u64,
    pub name: String,
    pub scopes: Scopes,
    pub apps: Option<Vec<AppId>>,
    pub tools: Option<Vec<String>>,
    /// Whose it is. Absent from a kernel that knows only owners.
    pub person: Option<Person>,
    /// The name that a client gave itself, if it got this token by signing in.
    pub client: Option<String>,
    pub principal: Option<Principal>,
    pub created_at_ms: Millis,
    pub expires_at_ms: Option<Millis>,
    pub daily_budget: u64,
    pub spent_today: u64,
}

/// Absent settings stay as they are.
#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct Configuration {
    pub proxy: Option<Principal>,
    /// The web origins whose pages may call the proxy.
    pub allowed_origins: Option<Vec<String>>,
    /// Origins such as `https://icp0.io`, below which the shell is served. Links use the first.
    pub gateways: Option<Vec<String>>,
    /// `key_1`, or `test_key_1` on a local network.
    pub vetkd_key: Option<crate::vetkeys::MasterKey>,
    /// The origins of custom domains, such as `https://example.com`. An empty text removes one.
    pub shell_domain: Option<String>,
    pub mcp_domain: Option<String>,
}

/// What went wrong, if anything did, when the kernel tried each of the platform's services.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Probes {
    pub outcall: Option<String>,
    pub key: Option<String>,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct AppInfo {
    pub id: AppId,
    /// An installation lasts until the app is removed, and a release until it is replaced.
    pub installation: u64,
    pub release: u64,
    /// Names the origin of a background that has one to itself.
    pub nonce: Nonce,
    pub name: String,
    pub version: Version,
    pub fingerprint: Digest,
    pub provenance: Provenance,
    pub update_source: Option<Principal>,
    /// What a rollback would bring back.
    pub previous: Option<Previous>,
    /// Where its tiles are served, on the app's own host.
    pub pages: Vec<String>,
    /// Absent for an app with no backend.
    pub canister: Option<Principal>,
    /// Identifies the descriptors behind `tools` and `withheld`. An approval names it.
    pub tools_digest: Digest,
    pub tools: u64,
    pub withheld: Vec<Withheld>,
    /// Of other apps' canister tools, and of their frame tools.
    pub grants: Vec<Grant>,
    pub frame_grants: Vec<Grant>,
    /// In cycles, as is the next. The kernel reads spending from the platform, not from the app.
    pub daily_cap: u64,
    pub spent_today: u64,
}

/// The release that an app's last upgrade or rollback replaced, with its data of that moment.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Previous {
    pub version: Version,
    pub replaced_at_ms: Millis,
}

/// A tool that an app offers and the kernel does not route.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Withheld {
    pub tool: String,
    pub reason: String,
    /// An owner's approval would admit it. Otherwise the app has to change.
    pub awaits_owner: bool,
}

/// Leave for an app to call one tool of another.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Grant {
    pub app: AppId,
    pub tool: String,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Status {
    pub version: String,
    /// Below its reserve the kernel installs and funds nothing, and serves owners first.
    pub below_reserve: bool,
    pub proxy: Option<Principal>,
    pub allowed_origins: Vec<String>,
    pub owners: u64,
    pub tokens: u64,
    pub audit_entries: u64,
    pub apps: Vec<AppInfo>,
    /// The kernel, the proxy, the runner, then the apps.
    pub funding: Vec<Funding>,
    pub shell_url: String,
    pub shell_domain: Option<String>,
    /// Where clients reach the proxy.
    pub mcp_origin: Option<String>,
    /// One sample an hour, oldest first.
    pub history: Vec<Sample>,
    /// The apps that take no calls until they have the facts that outlived a restore. Absent from a
    /// kernel that carries none.
    pub awaiting_facts: Option<Vec<AppId>>,
}

/// The balance of all canisters together.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Sample {
    pub at_ms: Millis,
    pub balance: u128,
}

/// What a shell polls for. Each revision changes when its subject does.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Pulse {
    /// Who is asking. The rest is narrowed to what they may use and decide.
    pub person: Person,
    /// Absent for an owner.
    pub apps: Option<Vec<AppId>>,
    pub proxy: Option<Principal>,
    pub mcp_origin: Option<String>,
    pub apps_revision: u64,
    pub writes: Vec<Writes>,
    pub pending_approvals: Vec<u64>,
    /// The requests that they made themselves, and that have ended by no act of theirs. None for an owner.
    pub answered_approvals: Vec<u64>,
    pub below_reserve: bool,
    /// For an owner, once the kernel has looked at its balance.
    pub days_left: Option<u64>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Writes {
    pub app: AppId,
    pub revision: u64,
}

/// How one canister stands for cycles.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Funding {
    /// `kernel`, `mcp`, `(runner)` or an app's id.
    pub name: String,
    pub canister: Principal,
    /// As last seen.
    pub balance: u128,
    /// Whether that was just now.
    pub answered: bool,
    pub frozen: bool,
    /// The most of its daily rent, what it spent yesterday, and what it has spent today.
    pub daily_burn: u128,
    /// Until it freezes. The kernel's count allows for all that it funds.
    pub days_left: u64,
}

/// What the platform reports of a canister's cycles.
#[derive(CandidType, Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Funds {
    pub balance: u128,
    pub freezing_reserve: u128,
    pub daily_rent: u128,
}

/// What is read of `canister_status`. Older replicas lack some of the rest.
#[derive(CandidType, Deserialize)]
pub struct CanisterStatus {
    cycles: Nat,
    reserved_cycles: Nat,
    idle_cycles_burned_per_day: Nat,
    settings: Threshold,
}

#[derive(CandidType, Deserialize)]
struct Threshold {
    freezing_threshold: Nat,
}

impl From<CanisterStatus> for Funds {
    fn from(status: CanisterStatus) -> Self {
        let narrow = |cycles: Nat| u128::try_from(cycles.0).unwrap_or(u128::MAX / 4);
        let rent = status.idle_cycles_burned_per_day;
        let reserve = rent.clone() * status.settings.freezing_threshold / 86_400_u32;
        // On a full subnet, growth moves cycles aside. They are not spent, and pay for nothing but rent.
        let aside = status.reserved_cycles;
        let [balance, freezing_reserve, daily_rent] =
            [status.cycles + aside.clone(), reserve.max(aside), rent].map(narrow);
        Self { balance, freezing_reserve, daily_rent }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cycles_that_growth_sets_aside_are_neither_spent_nor_spare() {
        let funds = |cycles: u32, aside: u32| {
            let Funds { balance, freezing_reserve, .. } = Funds::from(CanisterStatus {
                cycles: cycles.into(),
                reserved_cycles: aside.into(),
                idle_cycles_burned_per_day: 10_u32.into(),
                settings: Threshold { freezing_threshold: (30 * 86_400_u32).into() },
            });
            (balance, freezing_reserve)
        };
        assert_eq!([funds(1000, 0), funds(800, 200)], [(1000, 300); 2]);
        assert_eq!(funds(100, 900), (1000, 900));
    }
}
