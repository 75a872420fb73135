//! From the transport to a caller.

use std::collections::BTreeSet;

use candid::Principal;
use neutron_gate::{Authority, Lease, Tool, budget::DEFAULT_DAILY};
use neutron_protocol::{
    Code, Refusal,
    admin::Grant,
    call::{Credential, Frame},
    identity::{Caller, CallerKind, Scopes},
    time::Millis,
};

use crate::{
    apps, maintenance, owners,
    runs::runner,
    settings,
    tokens::{self, Token},
};

#[derive(Clone)]
pub struct Identity {
    pub caller: Caller,
    pub authority: Authority,
    /// The owner who is acting as this token or frame.
    pub via: Option<Principal>,
    /// Owners and their frames have none.
    pub daily_budget: Option<u64>,
    pub expires_at_ms: Option<Millis>,
    signer: Principal,
    credential: Option<Credential>,
}

impl Identity {
    /// The caller of the current message, or the token that it presents.
    pub fn of_caller(credential: Option<Credential>) -> Result<Self, Refusal> {
        maintenance::check_open_to_caller()?;
        Self::resolve(ic_cdk::api::msg_caller(), credential).ok_or_else(|| {
            Code::Unauthenticated.because(
                "this token or principal is unknown, expired or revoked: ask an owner for access",
            )
        })
    }

    /// The same caller as it stands after an await, if it still stands.
    pub fn recheck(&self) -> Result<Self, Refusal> {
        Self::resolve(self.signer, self.credential.clone())
            .filter(|now| now.caller.key() == self.caller.key())
            .ok_or_else(|| {
                Code::Unauthenticated.because("this caller was revoked: ask an owner for access")
            })
    }

    /// Whether the caller, or whoever started this run, has not been revoked.
    pub fn stands(&self) -> bool {
        Self::resolve(self.signer, self.credential.clone())
            .is_some_and(|now| now.caller.key() == self.caller.origin())
    }

    /// A run of `tool` that this caller started. It spends this caller's budget.
    pub fn leased(self, tool: &Tool, scopes: &Scopes, grants: BTreeSet<Grant>) -> Self {
        let authority = Authority::Run(Lease::new(self.authority, tool, scopes, grants).into());
        let (kind, id, scopes) = (CallerKind::Run, self.caller.key(), authority.scopes());
        Self { caller: Caller { kind, id, scopes, ..self.caller }, authority, ..self }
    }

    pub fn signer(&self) -> Principal {
        self.signer
    }

    pub fn is_owner(&self) -> bool {
        matches!(self.authority, Authority::Owner)
    }

    pub fn require_owner(&self) -> Result<(), Refusal> {
        if self.is_owner() {
            return Ok(());
        }
        Err(Code::OwnerOnly.because("only an owner may do this: ask one"))
    }

    fn resolve(signer: Principal, credential: Option<Credential>) -> Option<Self> {
        let is_proxy = settings::read(|settings| settings.proxy == Some(signer));
        let is_owner = !is_proxy && owners::contains(signer);
        let Standing { kind, id, name, authority, daily_budget, expires_at_ms } = match &credential
        {
            Some(Credential::Bearer(bearer)) if is_proxy || is_owner => {
                Standing::of_token(tokens::by_bearer(bearer)?)?
            }
            Some(Credential::TokenName(name)) if is_owner => {
                Standing::of_token(tokens::by_name(name)?)?
            }
            Some(Credential::Frame(frame)) if is_owner => Standing::of_frame(frame)?,
            Some(_) => return None,
            None if is_owner => Standing::of_owner(signer),
            None => match tokens::by_principal(signer) {
                Some(token) => Standing::of_token(token)?,
                None => Standing::of_app(apps::by_canister(signer)?),
            },
        };
        Some(Self {
            caller: Caller { kind, id, name, scopes: authority.scopes() },
            authority,
            via: (is_owner && credential.is_some()).then_some(signer),
            daily_budget,
            expires_at_ms,
            signer,
            credential,
        })
    }
}

/// What one kind of caller brings to an [`Identity`].
struct Standing {
    kind: CallerKind,
    id: String,
    name: String,
    authority: Authority,
    daily_budget: Option<u64>,
    expires_at_ms: Option<Millis>,
}

impl Standing {
    fn of_owner(owner: Principal) -> Self {
        Self::unlimited(CallerKind::Owner, owner.to_text(), Authority::Owner)
    }

    fn of_frame(&Frame { ref app, release, consented }: &Frame) -> Option<Self> {
        let apps::App { id, grants, .. } =
            apps::get(app).ok().filter(|it| it.release == release)?;
        let authority = Authority::Frame { id, grants, consented };
        Some(Self::unlimited(CallerKind::Frame, app.to_string(), authority))
    }

    fn unlimited(kind: CallerKind, id: String, authority: Authority) -> Self {
        Self { kind, name: id.clone(), id, authority, daily_budget: None, expires_at_ms: None }
    }

    fn of_token(token: Token) -> Option<Self> {
        token.is_live().then(|| Self {
            kind: CallerKind::Token,
            id: token.id.to_string(),
            name: token.name,
            authority: Authority::Token { scopes: token.scopes, apps: token.apps },
            daily_budget: Some(token.daily_budget),
            expires_at_ms: token.expires_at_ms,
        })
    }

    fn of_app(app: apps::App) -> Self {
        Self {
            kind: CallerKind::App,
            id: app.id.to_string(),
            name: app.id.to_string(),
            authority: Authority::App { id: app.id, grants: app.grants },
            daily_budget: Some(DEFAULT_DAILY),
            expires_at_ms: None,
        }
    }
}

/// Checks that a principal can take on a role. Each has one at most, so none is ever ambiguous.
pub fn check_unclaimed(principal: Principal) -> Result<(), Refusal> {
    let role = if [Principal::anonymous(), Principal::management_canister()].contains(&principal) {
        "nobody in particular"
    } else if owners::contains(principal) {
        "an owner"
    } else if tokens::by_principal(principal).is_some() {
        "bound to a token"
    } else if settings::read(|settings| settings.proxy == Some(principal)) {
        "the proxy"
    } else if runner::id() == Some(principal) {
        "the runner"
    } else if apps::by_canister(principal).is_some() {
        "an app"
    } else {
        return Ok(());
    };
    Err(Code::Conflict.because(format!("{principal} is {role}: use another principal")))
}
