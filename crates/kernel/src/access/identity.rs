//! From the transport to a caller.

use std::collections::BTreeSet;

use candid::Principal;
use neutron_gate::{Authority, Lease, Tool, budget::DEFAULT_DAILY};
use neutron_protocol::{
    Code, Digest,
    admin::Grant,
    audit::Subject,
    call::{Credential, Frame},
    identity::{Bearer, Caller, CallerKind, Scopes},
    text::one_line,
    time::Millis,
};

use super::{Access, tokens::Token};
use crate::{Result, apps::App};

#[derive(Clone)]
pub struct Identity {
    pub caller: Caller,
    pub authority: Authority,
    /// Owners and their frames have none.
    pub daily_budget: Option<u64>,
    pub expires_at_ms: Option<Millis>,
    pub signer: Principal,
    /// The owner who is acting as this token or frame.
    via: Option<Principal>,
    credential: Option<Credential>,
}

impl Identity {
    /// A run of `tool` that this caller started. It spends this caller's budget.
    pub fn leased(self, tool: &Tool, scopes: &Scopes, grants: BTreeSet<Grant>) -> Self {
        let authority = Authority::Run(Lease::new(self.authority, tool, scopes, grants).into());
        let (kind, id, scopes) = (CallerKind::Run, self.caller.key(), authority.scopes());
        Self { caller: Caller { kind, id, scopes, ..self.caller }, authority, ..self }
    }

    pub fn is_owner(&self) -> bool {
        matches!(self.authority, Authority::Owner)
    }

    pub fn require_owner(&self) -> Result {
        if self.is_owner() {
            return Ok(());
        }
        Err(Code::OwnerOnly.because("only an owner may do this: ask one"))
    }

    /// This caller's act, as the audit log keeps it.
    pub fn subject(&self, action: &str, target: &str, arguments: &[u8]) -> Subject {
        // A target can be whatever a caller typed, a pasted bearer included.
        let target = match target.split_once(Bearer::PREFIX) {
            Some((before, _)) => format!("{before}{}…", Bearer::PREFIX),
            None => target.to_owned(),
        };
        Subject {
            actor_kind: self.caller.kind,
            actor_id: self.caller.id.clone(),
            actor_name: self.caller.name.clone(),
            via: self.via,
            action: action.to_owned(),
            app: None,
            target: one_line(&target, 160),
            arguments_bytes: arguments.len() as u64,
            arguments_sha256: Some(Digest::of(arguments)),
        }
    }
}

impl Access {
    /// Whoever signed the message, or the token or frame that they present.
    pub fn identify(&self, signer: Principal, credential: Option<Credential>) -> Result<Identity> {
        if let Err(closed) = self.base.check_open()
            && !self.base.platform.is_controller(signer)
        {
            return Err(closed);
        }
        self.resolve(signer, credential).ok_or_else(|| {
            Code::Unauthenticated.because(
                "this token or principal is unknown, expired or revoked: ask an owner for access",
            )
        })
    }

    /// The same caller as it stands after an await, if it still stands.
    pub fn recheck(&self, caller: &Identity) -> Result<Identity> {
        let now = self.resolve(caller.signer, caller.credential.clone());
        now.filter(|now| now.caller.key() == caller.caller.key()).ok_or_else(|| {
            Code::Unauthenticated.because("this caller was revoked: ask an owner for access")
        })
    }

    /// Whether the caller, or whoever started this run, has not been revoked.
    pub fn stands(&self, caller: &Identity) -> bool {
        let now = self.resolve(caller.signer, caller.credential.clone());
        now.is_some_and(|now| now.caller.key() == caller.caller.origin())
    }

    fn resolve(&self, signer: Principal, credential: Option<Credential>) -> Option<Identity> {
        let is_proxy = self.base.proxy() == Some(signer);
        let is_owner = !is_proxy && self.is_owner(signer);
        let identity = |kind, id: String, authority: Authority| Identity {
            caller: Caller { kind, name: id.clone(), id, scopes: authority.scopes() },
            authority,
            daily_budget: None,
            expires_at_ms: None,
            signer,
            via: (is_owner && credential.is_some()).then_some(signer),
            credential: credential.clone(),
        };
        let of_token = |token: Token| {
            token.is_live(self.base.now()).then(|| {
                let authority = Authority::Token { scopes: token.scopes, apps: token.apps };
                let mut it = identity(CallerKind::Token, token.id.to_string(), authority);
                (it.caller.name, it.expires_at_ms) = (token.name, token.expires_at_ms);
                Identity { daily_budget: Some(token.daily_budget), ..it }
            })
        };
        let of_app = |App { id, grants, .. }| Identity {
            daily_budget: Some(DEFAULT_DAILY),
            ..identity(CallerKind::App, id.to_string(), Authority::App { id, grants })
        };
        match &credential {
            Some(Credential::Bearer(bearer)) if is_proxy || is_owner => {
                of_token(self.token_of_bearer(bearer)?)
            }
            Some(Credential::TokenName(name)) if is_owner => of_token(self.token_named(name)?),
            &Some(Credential::Frame(Frame { ref app, release, consented })) if is_owner => {
                let App { id, grants, .. } =
                    self.apps.get(app).ok().filter(|it| it.release == release)?;
                let authority = Authority::Frame { id, grants, consented };
                Some(identity(CallerKind::Frame, app.to_string(), authority))
            }
            Some(_) => None,
            None if is_owner => {
                Some(identity(CallerKind::Owner, signer.to_text(), Authority::Owner))
            }
            None => match self.token_of_principal(signer) {
                Some(token) => of_token(token),
                None => self.apps.by_canister(signer).map(of_app),
            },
        }
    }
}
