//! From the transport to a caller.

use std::collections::BTreeSet;

use candid::Principal;
use neutron_gate::{Authority, Lease, Tool, budget::DEFAULT_DAILY, not_yours};
use neutron_protocol::{
    AppId, Code, Digest,
    admin::Grant,
    audit::Subject,
    call::{Credential, Frame},
    identity::{Bearer, Caller, CallerKind, Scopes},
    people::{Person, Role},
    text::one_line,
    time::Millis,
};

use super::{Access, Account, Audience, tokens::Token};
use crate::{Result, apps::App};

#[derive(Clone)]
pub struct Identity {
    pub caller: Caller,
    pub authority: Authority,
    /// Owners and their frames have none.
    pub daily_budget: Option<u64>,
    pub expires_at_ms: Option<Millis>,
    pub signer: Principal,
    /// The device that signed, where that is not the caller's id.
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

    /// The person who signed, and acts as no token or frame.
    pub fn require_person(&self) -> Result<&Person> {
        let is_direct = matches!(self.authority, Authority::Owner | Authority::Person { .. });
        let person = self.caller.person.as_ref().filter(|_| is_direct);
        person.ok_or_else(|| Code::OwnerOnly.because("only a person may do this: ask one"))
    }

    pub fn require(&self, audience: Audience) -> Result {
        match audience {
            Audience::Owners => self.require_owner(),
            Audience::People => self.require_person().map(drop),
        }
    }

    /// A person's devices, tokens and settings are theirs to manage, and any owner's.
    pub fn check_may_manage(&self, person: u64) -> Result {
        if self.require_person()?.id == person { Ok(()) } else { self.require_owner() }
    }

    /// The app that is looking, which sees only what is its own. Nothing, for a person.
    pub fn sole_app(&self) -> Result<Option<&AppId>> {
        match &self.authority {
            Authority::App { id, .. } => Ok(Some(id)),
            _ => self.require_person().map(|_| None),
        }
    }

    /// Those `items` that are of the caller's apps.
    pub fn within_reach<T>(&self, mut items: Vec<T>, app_of: impl Fn(&T) -> &AppId) -> Vec<T> {
        items.retain(|item| self.authority.reaches(app_of(item)));
        items
    }

    pub fn check_reaches(&self, app: &AppId) -> Result {
        self.authority.reaches(app).then_some(()).ok_or_else(|| not_yours(app))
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
            person: self.caller.person.as_ref().map(|person| person.name.clone()),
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
        let is_signed = credential.is_none();
        let identity = self.resolve(signer, credential).ok_or_else(|| {
            let who = if is_signed { &format!("the principal {signer}") } else { "this token" };
            Code::Unauthenticated
                .because(format!("{who} is unknown, expired or revoked: ask an owner for access"))
        })?;
        if identity.caller.is_person() {
            self.note_use(signer);
        }
        Ok(identity)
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
        let account = if is_proxy { None } else { self.account_of(signer) };
        let via = account.is_some().then_some(signer);
        let identity = |kind, id: String, name, person, authority: Authority| Identity {
            caller: Caller { kind, id, name, scopes: authority.scopes(), person },
            authority,
            daily_budget: Some(DEFAULT_DAILY),
            expires_at_ms: None,
            signer,
            via: via.filter(|_| kind != CallerKind::Owner),
            credential: credential.clone(),
        };
        let of_person = |kind, id, person: Person, authority| Identity {
            daily_budget: (person.role != Role::Owner).then_some(DEFAULT_DAILY),
            ..identity(kind, id, person.name.clone(), Some(person), authority)
        };
        let of_token = |token: Token| {
            token.is_live(self.base.now()).then(|| {
                let Token { id, name, person, scopes, apps, tools, .. } = token;
                let authority = Authority::Token { scopes, apps, tools };
                Identity {
                    daily_budget: Some(token.daily_budget),
                    expires_at_ms: token.expires_at_ms,
                    ..identity(CallerKind::Token, id.to_string(), name, Some(person), authority)
                }
            })
        };
        let of_app = |App { id, grants, .. }| {
            identity(
                CallerKind::App,
                id.to_string(),
                id.to_string(),
                None,
                Authority::App { id, grants },
            )
        };
        match (&credential, account) {
            (Some(Credential::Bearer(bearer)), account) if is_proxy || account.is_some() => {
                of_token(self.token_of_bearer(bearer)?)
            }
            (Some(Credential::TokenName(name)), Some(Account { person, .. })) => {
                let is_theirs =
                    |it: &Token| person.role == Role::Owner || it.person.id == person.id;
                of_token(self.token_named(name).filter(is_theirs)?)
            }
            (
                &Some(Credential::Frame(Frame { ref app, release, consented })),
                Some(Account { person, apps, .. }),
            ) if apps.as_ref().is_none_or(|apps| apps.contains(app)) => {
                let App { id, grants, .. } =
                    self.apps.get(app).ok().filter(|it| it.release == release)?;
                let authority = Authority::Frame { id, grants, consented, apps };
                Some(of_person(CallerKind::Frame, app.to_string(), person, authority))
            }
            (Some(_), _) => None,
            (None, Some(Account { person, apps: None, .. })) => {
                Some(of_person(CallerKind::Owner, signer.to_text(), person, Authority::Owner))
            }
            (None, Some(Account { person, apps: Some(apps), .. })) => {
                let authority = Authority::Person { role: person.role, apps };
                Some(of_person(CallerKind::Person, person.id.to_string(), person, authority))
            }
            (None, None) => match self.token_of_principal(signer) {
                Some(token) => of_token(token),
                None => self.apps.calling(signer).map(of_app),
            },
        }
    }
}
