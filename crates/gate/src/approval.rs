//! What may be asked of a person, and who may answer.

use std::rc::Rc;

use neutron_protocol::{
    Code, Refusal,
    approval::{ARGUMENT_BYTES, Approval},
    call::CallRequest,
    identity::{Caller, CallerKind, Scope},
    people::Role,
};

use crate::{
    Admitted, Authority, Denied, Kind, Registry, Rules, Tool, decision, not_yours,
    registry::Parameters,
};

/// The exact call that approving would make.
pub struct Frozen {
    pub tool: Rc<Tool>,
    /// Canonical JSON, with path and query parameters merged in.
    pub arguments: String,
    /// Why it cannot be recalled, if the call is to be made with `wire`.
    pub wire: Option<String>,
    /// No mark says so, and only the app can tell whether it would want `wire`.
    pub is_wire_presumed: bool,
}

pub fn freeze(
    registry: &Registry,
    requester: &Authority,
    request: &CallRequest,
) -> Result<Frozen, Denied> {
    let (tool, parameters) = decision::resolve(registry, requester, &request.target)
        .map_err(|refusal| Denied { tool: None, refusal })?;
    freeze_call(&registry.rules, requester, &tool, parameters, request)
        .map_err(|refusal| Denied { tool: Some(tool), refusal })
}

fn freeze_call(
    rules: &Rules,
    requester: &Authority,
    tool: &Rc<Tool>,
    parameters: Parameters,
    request: &CallRequest,
) -> Result<Frozen, Refusal> {
    check_may_ask(requester, tool)?;
    let Admitted { arguments, .. } =
        decision::admit(rules, &Authority::Owner, tool, parameters, request, true)?;
    check_shown_bytes(arguments.len())?;
    let parsed = serde_json::from_str(&arguments).expect("the gate wrote them");
    let marks = &tool.descriptor.annotations;
    let (wire, is_wire_presumed) = match &marks.wire {
        Some(mark) if tool.contract()?.wire_mark_covers(&parsed) => {
            (Some(mark.reason.clone()), false)
        }
        _ if marks.ask.is_some() && !marks.read_only && marks.undo.is_none() => {
            (Some("nothing in Neutron can undo it".into()), false)
        }
        // The gate would let the requester make this write, so it may be the app that wants `wire`.
        _ if !tool.only_reads() && requester.check(tool).is_ok() => {
            (Some(format!("{} may treat it as final", tool.app)), true)
        }
        _ => (None, false),
    };
    Ok(Frozen { tool: Rc::clone(tool), arguments, wire, is_wire_presumed })
}

pub fn check_shown_bytes(bytes: usize) -> Result<(), Refusal> {
    if bytes > ARGUMENT_BYTES {
        return Err(Code::TooLarge.because(format!(
            "a person is shown at most {ARGUMENT_BYTES} bytes of arguments: ask for less at a time"
        )));
    }
    Ok(())
}

fn check_may_ask(requester: &Authority, tool: &Tool) -> Result<(), Refusal> {
    match requester {
        Authority::Owner | Authority::Run(_) => {
            Err(Code::Refused.because("an owner needs no approval: make the call"))
        }
        _ if tool.kind == Kind::Script => Err(Code::Refused
            .because("nobody can be shown what a script will do: ask for each call instead")),
        // An app has no other way to ask for a tool that it was not granted.
        Authority::App { .. } => Ok(()),
        _ if requester.reaches(&tool.app) && requester.has_tool(tool.name()) => Ok(()),
        _ => requester.check(tool),
    }
}

/// Whether `caller` may reject every call of `approval`, and so read it. Approving must also pass the gate.
pub fn check_may_decide(
    caller: &Caller,
    authority: &Authority,
    approval: &Approval,
) -> Result<(), Refusal> {
    let Approval { requester, needs_owner, .. } = approval;
    let unreached = approval.apps().find(|app| !authority.reaches(app));
    match authority {
        Authority::Owner => Ok(()),
        _ if requester.is(caller.kind, &caller.id) => {
            Err(Code::Refused
                .because("nobody decides their own request: give its link to a person"))
        }
        Authority::Token { scopes, .. } if !scopes.contains(&Scope::Approvals) => {
            Err(Code::MissingScope
                .because("this token cannot decide: that takes the approvals scope"))
        }
        Authority::Token { .. } if requester.kind == CallerKind::Token => {
            let has_tools = approval.tools().all(|(_, tool)| authority.has_tool(tool));
            (unreached.is_none() && has_tools).then_some(()).ok_or_else(|| {
                Code::NotGranted.because("this token cannot use that tool: leave it to a person")
            })
        }
        Authority::Person { role: Role::Member, .. } => {
            Err(Code::MissingScope.because("a reviewer or an owner decides this request"))
        }
        Authority::Person { .. } if let Some(app) = unreached => Err(not_yours(app)),
        // What an app asks for is a power that only an owner grants.
        Authority::Person { .. }
            if requester.kind != CallerKind::App && *needs_owner != Some(true) =>
        {
            Ok(())
        }
        _ => Err(Code::OwnerOnly.because("only an owner decides this request: leave it to one")),
    }
}
