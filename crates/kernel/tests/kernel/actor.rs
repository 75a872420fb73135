//! Callers, and what each can ask of the kernel.

use candid::Principal;
use neutron_kernel::{Identity, Result};
use neutron_protocol::{
    Code,
    admin::{AppInfo, MintRequest, Minted},
    approval::{ApprovalDetail, ApprovalRequest, Decision},
    audit::{Outcome, Row},
    call::{CallRequest, CallResult, Credential, Frame, Target, ToolsRequest},
    identity::Scope,
};
use serde_json::Value;

use crate::{
    network::CONTROLLER,
    world::{Heard, PROXY, World, owner},
};

/// Who signs a call to the kernel, and what it presents.
#[derive(Clone, Debug)]
pub struct Actor {
    pub signer: Principal,
    pub credential: Option<Credential>,
}

pub const OWNER: &Actor = &Actor { signer: CONTROLLER, credential: None };

pub fn named(name: &str) -> MintRequest {
    MintRequest { name: name.into(), ..MintRequest::default() }
}

pub fn scoped(name: &str, scopes: &[Scope]) -> MintRequest {
    MintRequest { scopes: Some(scopes.iter().copied().collect()), ..named(name) }
}

pub fn confined_to(app: &str, name: &str) -> MintRequest {
    MintRequest { apps: Some(vec![app.parse().unwrap()]), ..named(name) }
}

impl Actor {
    pub fn asking(&self, tool: &str, arguments: Value) -> ApprovalRequest {
        let (target, arguments) = (Target::Tool(tool.into()), arguments.to_string());
        ApprovalRequest {
            credential: self.credential.clone(),
            target,
            arguments,
            note: None,
            then: None,
        }
    }
}

impl World {
    pub fn try_mint(&mut self, request: MintRequest) -> Result<Minted> {
        self.run(async |it| it.mint(&owner(it), request).await)
    }

    /// Mints a token, and gives its bearer as the proxy passes it on, or else its principal.
    pub fn holder(&mut self, request: MintRequest) -> Actor {
        let signer = request.principal.unwrap_or(PROXY);
        Actor { signer, credential: self.try_mint(request).unwrap().bearer.map(Credential::Bearer) }
    }

    pub fn revoke(&mut self, name: &'static str) {
        self.run(async |it| it.revoke(&owner(it), name).await).unwrap();
    }

    pub fn frame(&self, app: &str, consented: bool) -> Frame {
        let AppInfo { id: app, release, .. } = self.app(app);
        Frame { app, release, consented }
    }

    pub fn frame_of(&self, app: &str, consented: bool) -> Actor {
        Actor {
            signer: CONTROLLER,
            credential: Some(Credential::Frame(self.frame(app, consented))),
        }
    }

    pub fn identity(&self, actor: &Actor) -> Identity {
        self.kernel.access.identify(actor.signer, actor.credential.clone()).unwrap()
    }

    pub fn begin_call(
        &mut self,
        actor: &Actor,
        tool: &str,
        arguments: Value,
    ) -> Heard<Result<CallResult>> {
        let Actor { signer, credential } = actor.clone();
        let request = CallRequest::new(Target::Tool(tool.into()), arguments.to_string());
        self.begin(async move |it| {
            it.calls.call(signer, CallRequest { credential, ..request }).await
        })
    }

    /// A tool's result, or the code of the refusal.
    pub fn call_as(&mut self, actor: &Actor, tool: &str, arguments: Value) -> Result<Value, Code> {
        let heard = self.begin_call(actor, tool, arguments);
        self.settle();
        heard.take().unwrap().map(|it| it.json.parse().unwrap()).map_err(|no| no.code)
    }

    pub fn tool_names(&mut self, actor: &Actor) -> Vec<String> {
        let Actor { signer, credential } = actor.clone();
        let request = ToolsRequest { credential, ..ToolsRequest::default() };
        let catalog = self.run(async move |it| it.calls.tools(signer, request).await).unwrap();
        catalog.descriptors().map(|(_, tool)| tool.name).collect()
    }

    pub fn file(&mut self, actor: &Actor, request: ApprovalRequest) -> Result<u64, Code> {
        let signer = actor.signer;
        let filed = self.run(async move |it| it.calls.request_approval(signer, request).await);
        filed.map(|it| it.approval.id).map_err(|no| no.code)
    }

    pub fn ask(&mut self, actor: &Actor, tool: &str, arguments: Value) -> Result<u64, Code> {
        self.file(actor, actor.asking(tool, arguments))
    }

    pub fn decide(&mut self, actor: &Actor, decision: Decision) -> Result<ApprovalDetail, Code> {
        let Actor { signer, credential } = actor.clone();
        let decision = Decision { credential, ..decision };
        self.run(async move |it| it.calls.decide(signer, decision).await).map_err(|no| no.code)
    }

    pub fn approval(&self, actor: &Actor, id: u64) -> Result<ApprovalDetail, Code> {
        self.kernel.calls.approvals.get(&self.identity(actor), id).map_err(|no| no.code)
    }

    /// Oldest first.
    pub fn rows_for(&self, target: &str) -> Vec<Row> {
        self.rows().into_iter().rev().filter(|row| row.subject.target == target).collect()
    }

    pub fn endings(&self, target: &str) -> Vec<(Outcome, Option<Code>)> {
        self.rows_for(target).iter().map(|row| (row.outcome, row.code)).collect()
    }
}
