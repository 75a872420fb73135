//! What a run may do: what its starter may, or less.

use std::collections::BTreeSet;

use neutron_protocol::{
    AppId, Code, Refusal,
    admin::Grant,
    identity::{Scope, Scopes},
};

use crate::{Authority, Kind, Tool};

#[derive(Clone, Debug)]
pub struct Lease {
    pub(crate) starter: Authority,
    /// The most that it holds, whatever its starter does.
    ceiling: Scopes,
    /// A procedure is its app's code, so it is also held to that app and the app's grants.
    author: Option<(AppId, BTreeSet<Grant>)>,
}

impl Lease {
    /// For a run of `tool`, admitted with `scopes`. `grants` are those of the tool's app.
    pub fn new(
        mut starter: Authority,
        tool: &Tool,
        scopes: &Scopes,
        grants: BTreeSet<Grant>,
    ) -> Self {
        let is_script = tool.kind == Kind::Script;
        let is_kept = |scope: &Scope| match scope {
            Scope::Read => true,
            Scope::Write => !tool.only_reads(),
            // A procedure's mark is what its owner read in the plan.
            Scope::Wire => is_script || tool.descriptor.annotations.wire.is_some(),
            Scope::Scripts | Scope::Approvals => false,
        };
        // A token that is given a procedure is given what its app has made it of.
        if let (false, Authority::Token { tools, .. }) = (is_script, &mut starter) {
            *tools = None;
        }
        let ceiling = scopes.iter().copied().filter(is_kept).collect();
        Self { starter, ceiling, author: (!is_script).then(|| (tool.app.clone(), grants)) }
    }

    pub(crate) fn scopes(&self) -> Scopes {
        &self.starter.scopes() & &self.ceiling
    }

    pub(crate) fn sees(&self, tool: &Tool) -> bool {
        let is_foreign = self.author.as_ref().is_some_and(|(app, _)| *app != tool.app);
        self.starter.sees(tool) && !(is_foreign && tool.descriptor.annotations.visibility.is_some())
    }

    pub(crate) fn check(&self, tool: &Tool) -> Result<(), Refusal> {
        let name = tool.name();
        if tool.kind != Kind::InApp {
            return Err(Code::NotGranted
                .because(format!("a run cannot start {name}, another run: call the routes")));
        }
        self.starter.check(tool)?;
        match &self.author {
            _ if tool.descriptor.annotations.owner_only => Err(Code::OwnerOnly
                .because(format!("only an owner may call {name}, and not from a run"))),
            Some((app, grants)) if *app != tool.app && !tool.is_among(grants) => {
                Err(Code::NotGranted.because(format!(
                    "{app} has no grant for {name}: an owner gives one with `neutron app grant`"
                )))
            }
            _ if !tool.only_reads() && !self.ceiling.contains(&Scope::Write) => {
                Err(Code::MissingScope.because(format!("a read-only procedure cannot call {name}")))
            }
            _ => Ok(()),
        }
    }

    /// Whether it is the procedure, and not its starter, that lacks `wire`.
    pub(crate) fn did_not_declare_wire(&self) -> bool {
        self.author.is_some()
            && !self.ceiling.contains(&Scope::Wire)
            && self.starter.scopes().contains(&Scope::Wire)
    }
}
