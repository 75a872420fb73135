//! The gate itself: from a request to the exact call that may be dispatched, or a refusal.

use std::rc::Rc;

use neutron_protocol::{
    Code, Refusal,
    call::{CallRequest, Target},
    descriptor::tidy,
    digest::canonical_json,
    identity::{Scope, Scopes},
    limits,
    path::{ApiPath, Method},
    text::one_line,
};
use serde_json::Value;

use crate::{
    Authority, Kind, Registry, Rules, Tool, arguments,
    registry::{Parameters, TOKENS_PATH},
};

#[derive(Clone)]
pub struct Admitted {
    pub tool: Rc<Tool>,
    /// Canonical JSON, with path and query parameters merged in.
    pub arguments: String,
    /// What the app is told that the caller holds.
    pub scopes: Scopes,
}

pub struct Denied {
    /// The tool, if the request got as far as naming one.
    pub tool: Option<Rc<Tool>>,
    pub refusal: Refusal,
}

pub fn decide(
    registry: &Registry,
    authority: &Authority,
    request: &CallRequest,
) -> Result<Admitted, Denied> {
    decide_call(registry, authority, request, false)
}

/// For a call that `approver` has read and approved.
pub fn decide_approved(
    registry: &Registry,
    approver: &Authority,
    request: &CallRequest,
) -> Result<Admitted, Denied> {
    decide_call(registry, approver, request, true)
}

fn decide_call(
    registry: &Registry,
    authority: &Authority,
    request: &CallRequest,
    is_approved: bool,
) -> Result<Admitted, Denied> {
    let (tool, parameters) = resolve(registry, authority, &request.target)
        .map_err(|refusal| Denied { tool: None, refusal })?;
    admit(&registry.rules, authority, &tool, parameters, request, is_approved)
        .map_err(|refusal| Denied { tool: Some(tool), refusal })
}

pub(crate) fn resolve(
    registry: &Registry,
    authority: &Authority,
    target: &Target,
) -> Result<(Rc<Tool>, Parameters), Refusal> {
    let (method, path) = match target {
        Target::Route { method, path } => (method, ApiPath::parse(path)?),
        Target::Tool(name) => {
            let tool = registry.tool(name).filter(|tool| authority.sees(tool));
            return tool.map(|tool| (tool, Vec::new())).ok_or_else(|| {
                let name = one_line(name, 128);
                Code::UnknownTool.because(format!("no tool is named {name}: list the tools again"))
            });
        }
    };
    let method: Method = method
        .parse()
        .map_err(|fault| Code::UnknownRoute.because(format!("unknown method: {fault}")))?;
    if method == Method::Post && path.path() == TOKENS_PATH {
        return Err(Code::CannotMint
            .because("a token cannot mint tokens: an owner mints one with `neutron token mint`"));
    }
    let found = registry.route(method, path.path()).filter(|(tool, _)| authority.sees(tool));
    let (tool, mut parameters) = found.ok_or_else(|| {
        let path = one_line(path.path(), 200);
        Code::UnknownRoute.because(format!("no route is {method} {path}: look the routes up"))
    })?;
    parameters.extend(path.query_pairs().into_owned());
    Ok((tool, parameters))
}

pub(crate) fn admit(
    rules: &Rules,
    authority: &Authority,
    tool: &Rc<Tool>,
    parameters: Parameters,
    request: &CallRequest,
    is_approved: bool,
) -> Result<Admitted, Refusal> {
    authority.check(tool)?;
    check_idempotency_key(request.idempotency_key.as_deref())?;
    let mut body = arguments::parse(&request.arguments)?;
    arguments::merge(&tool.descriptor, &mut body, parameters)?;
    // A procedure's header cannot give an empty text a meaning.
    if tool.kind == Kind::Procedure {
        let schema = &tool.descriptor.input_schema;
        body.retain(|name, value| value != "" || tidy::is_required(schema, name));
    }
    let mut arguments = Value::Object(body);

    let mut scopes = authority.scopes();
    if request.withhold_wire == Some(true) {
        scopes.remove(&Scope::Wire);
    }
    // Before validation, so that nobody is coached towards a call that they may never make.
    let is_agreed = authority.is_person() && (is_approved || scopes.contains(&Scope::Wire));
    rules.check(tool, &arguments, (!is_agreed).then_some(authority))?;
    let contract = tool.contract()?;
    if let Some(wire) = &tool.descriptor.annotations.wire
        && !scopes.contains(&Scope::Wire)
        && contract.wire_mark_covers(&arguments)
    {
        return Err(authority.lacks_wire(&wire.reason));
    }
    contract.check_arguments(&arguments)?;
    Ok(Admitted { tool: Rc::clone(tool), arguments: canonical_json(&mut arguments), scopes })
}

fn check_idempotency_key(key: Option<&str>) -> Result<(), Refusal> {
    let longest = limits::IDEMPOTENCY_KEY_BYTES;
    if key.is_some_and(|key| !(1..=longest).contains(&key.len())) {
        return Err(Code::InvalidArguments
            .because(format!("an idempotency key has 1 to {longest} bytes: use a UUID")));
    }
    Ok(())
}
