//! What each kind of caller may reach.

use std::collections::BTreeSet;

use neutron_protocol::{
    AppId, Code, Refusal,
    admin::Grant,
    identity::{Scope, Scopes},
    people::Role,
};
use wildmatch::WildMatch;

use crate::{Kind, Lease, Tool};

#[derive(Clone, Debug)]
pub enum Authority {
    Owner,
    /// A reviewer or a member.
    Person {
        role: Role,
        apps: Vec<AppId>,
    },
    /// `apps` is `None` for every app, and `tools` for all of theirs.
    Token {
        scopes: Scopes,
        apps: Option<Vec<AppId>>,
        tools: Option<Vec<String>>,
    },
    App {
        id: AppId,
        grants: BTreeSet<Grant>,
    },
    /// A page of the app `id`. With `consented`, its person has let it reach another app this once.
    /// Nothing takes it past that person's `apps`, which for an owner are `None`.
    Frame {
        id: AppId,
        grants: BTreeSet<Grant>,
        consented: bool,
        apps: Option<Vec<AppId>>,
    },
    Run(Box<Lease>),
}

/// Whether a token's pattern covers the tool of this name.
pub fn is_match(pattern: &str, name: &str) -> bool {
    WildMatch::new(pattern).matches(name)
}

impl Authority {
    pub fn scopes(&self) -> Scopes {
        match self {
            Self::Owner => Role::Owner.scopes(),
            Self::Person { role, .. } => role.scopes(),
            Self::Token { scopes, .. } => scopes.clone(),
            Self::App { .. } | Self::Frame { .. } => [Scope::Read, Scope::Write].into(),
            Self::Run(lease) => lease.scopes(),
        }
    }

    /// Whether any tool of `app` could be this caller's to use.
    pub fn reaches(&self, app: &AppId) -> bool {
        match self {
            Self::Owner | Self::Token { apps: None, .. } => true,
            Self::Token { apps: Some(apps), .. } | Self::Person { apps, .. } => apps.contains(app),
            Self::Frame { apps: Some(apps), .. } if !apps.contains(app) => false,
            Self::Frame { id, consented, .. } if id == app || *consented => true,
            Self::App { grants, .. } | Self::Frame { grants, .. } => {
                grants.iter().any(|grant| grant.app == *app)
            }
            Self::Run(lease) => lease.starter.reaches(app),
        }
    }

    /// Whether a token's patterns, if it has any, leave it the tool of this name.
    pub(crate) fn has_tool(&self, name: &str) -> bool {
        match self {
            Self::Token { tools: Some(patterns), .. } => {
                patterns.iter().any(|it| is_match(it, name))
            }
            _ => true,
        }
    }

    /// Whether `tool` exists at all for this caller.
    pub fn sees(&self, tool: &Tool) -> bool {
        match self {
            Self::Run(lease) => lease.sees(tool),
            Self::Owner => true,
            Self::Person { apps, .. } if apps.contains(&tool.app) => true,
            Self::App { id, .. } | Self::Frame { id, .. } if *id == tool.app => true,
            _ => tool.descriptor.annotations.visibility.is_none(),
        }
    }

    /// Whether some call of `tool` could pass. Only such tools are listed.
    pub fn may_use(&self, tool: &Tool) -> bool {
        if let Self::Frame { apps, .. } = self {
            // The shell asks its person for whatever a frame lacks.
            return self.sees(tool)
                && tool.kind != Kind::Script
                && apps.as_ref().is_none_or(|apps| apps.contains(&tool.app));
        }
        let wire = tool.descriptor.annotations.wire.as_ref();
        let always_wire = wire.is_some_and(|wire| wire.when.is_none());
        self.sees(tool)
            && self.check(tool).is_ok()
            && (!always_wire || self.scopes().contains(&Scope::Wire))
    }

    /// Whether this caller could ask someone else to call `tool`.
    pub fn may_ask_for(&self, tool: &Tool) -> bool {
        matches!(self, Self::Token { .. } | Self::Person { .. })
            && self.sees(tool)
            && self.reaches(&tool.app)
            && self.has_tool(tool.name())
    }

    /// Everything that can be decided without the arguments.
    pub(crate) fn check(&self, tool: &Tool) -> Result<(), Refusal> {
        let (app, name) = (&tool.app, tool.name());
        let needed = if tool.only_reads() { Scope::Read } else { Scope::Write };
        match self {
            Self::Owner => Ok(()),
            Self::Run(lease) => lease.check(tool),
            Self::Person { .. } if tool.kind == Kind::Script => Ok(()),
            Self::Token { scopes, .. } if tool.kind == Kind::Script => {
                scopes.contains(&Scope::Scripts).then_some(()).ok_or_else(|| {
                    Code::MissingScope.because(
                        "this token cannot run scripts: an owner mints one with the scripts scope, \
                         in Settings → Access & Security → API or \
                         with `neutron token mint NAME --scopes read,write,scripts`",
                    )
                })
            }
            Self::App { .. } | Self::Frame { .. } if tool.kind == Kind::Script => {
                Err(Code::MissingScope.because("an app cannot run scripts: give it a procedure"))
            }
            Self::Token { .. } if !self.reaches(app) => Err(Code::NotGranted.because(format!(
                "this token cannot use the app {app}: ask an owner for a token that includes it"
            ))),
            Self::Token { .. } if !self.has_tool(name) => Err(Code::NotGranted.because(format!(
                "this token is narrowed to other tools than {name}: ask a person for one that has it"
            ))),
            Self::Person { apps, .. } | Self::Frame { apps: Some(apps), .. } if !apps.contains(app) => {
                Err(not_yours(app))
            }
            Self::App { id, grants } if !tool.is_among(grants) => {
                Err(Code::NotGranted.because(format!(
                    "{id} has no grant for {name}: an owner gives one with `neutron app grant`"
                )))
            }
            Self::Frame { id, grants, consented: false, .. } if id != app && !tool.is_among(grants) => {
                Err(Code::NotGranted
                    .because(format!("{id} has no grant for {name}: the shell asks for consent")))
            }
            _ if tool.descriptor.annotations.owner_only => Err(Code::OwnerOnly
                .because(format!("only an owner may call {name}: ask one with approval_request"))),
            Self::Token { scopes, .. } if !scopes.contains(&needed) => Err(Code::MissingScope
                .because(format!(
                    "this token cannot {needed}: ask an owner for a token with the {needed} scope"
                ))),
            _ => Ok(()),
        }
    }

    /// Whether a person makes the call, and no agent or app.
    pub(crate) fn is_person(&self) -> bool {
        match self {
            Self::Run(lease) => lease.starter.is_person(),
            _ => matches!(self, Self::Owner | Self::Person { .. }),
        }
    }

    /// The refusal for an act that needs `wire`, whether a mark or the app itself said so.
    pub fn lacks_wire(&self, reason: &str) -> Refusal {
        let (reason, advice) = (reason.trim_end_matches('.'), self.advice(true));
        Code::NeedsWire.because(format!("this cannot be recalled ({reason}): {advice}"))
    }

    /// The refusal for a call that a rule leaves to a person, whatever a token's scopes.
    pub(crate) fn must_ask(&self, reason: &str) -> Refusal {
        Code::NeedsWire.because(format!("{reason}: {}", self.advice(false)))
    }

    fn advice(&self, is_for_wire: bool) -> &'static str {
        match self {
            Self::Person { role: Role::Member, .. } => "ask a reviewer or an owner to approve it",
            Self::Owner | Self::Person { .. } => "confirm the call to make it",
            Self::Token { .. } | Self::App { .. } if !is_for_wire => {
                "ask one with approval_request"
            }
            Self::Frame { .. } if !is_for_wire => "the shell asks one",
            Self::Token { .. } => {
                "it needs the wire scope, so leave it to a person: ask one with approval_request"
            }
            Self::App { .. } => {
                "an app never holds the wire scope, so leave it to a person: ask one with approval_request"
            }
            Self::Frame { .. } => "a page never holds the wire scope, so the shell asks a person",
            Self::Run(lease) if lease.did_not_declare_wire() => {
                "this procedure does not declare wire, so leave it to a person"
            }
            Self::Run(lease) => lease.starter.advice(is_for_wire),
        }
    }
}

/// What a reviewer or a member is told of an app that was not named for them.
pub fn not_yours(app: &AppId) -> Refusal {
    Code::NotGranted.because(format!("{app} is not among your apps: an owner can add it"))
}
