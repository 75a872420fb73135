//! Freezing a call, together with what its app says that it would do.

use candid::Principal;
use neutron_gate::{Frozen, budget as tariff};
use neutron_protocol::{
    Code, Digest,
    approval::{
        Approval, ApprovalDetail, ApprovalRequest, PREVIEW_BYTES, Party, PreviewLine, State,
    },
    audit::{Ending, Subject},
    call::CallRequest,
    dispatch::{Invocation, Previewing},
    time::DAY,
};

use super::{
    checked_note,
    store::{Body, Record},
};
use crate::{
    Result,
    access::Identity,
    apps::Endpoint,
    call::{
        Calls,
        dispatch::relay,
        pipeline::{self, Reply},
    },
};

/// Long enough for a weekend.
const LIFETIME_MS: u64 = 3 * DAY;

impl Calls {
    pub async fn request_approval(
        &self,
        signer: Principal,
        asked: ApprovalRequest,
    ) -> Result<ApprovalDetail> {
        let ApprovalRequest { credential, target, arguments, note } = asked;
        let requester = self.access.identify(signer, credential)?;
        let call = CallRequest::new(target, arguments);
        let verdict = neutron_gate::freeze(&self.apps.index.read(), &requester.authority, &call);
        let tool =
            verdict.as_ref().map_or_else(|denied| denied.tool.as_deref(), |it| Some(&it.tool));
        let subject = Subject {
            action: "approval.request".into(),
            ..pipeline::subject(&requester, &call, tool, &call.arguments)
        };
        let filed = async {
            self.access.take_fee(&requester, tariff::request_fee(call.arguments.len()))?;
            let (frozen, note) =
                (verdict.map_err(|denied| denied.refusal)?, checked_note(note.as_deref())?);
            self.file(&requester, &frozen, self.preview(&requester, &frozen).await?, note)
        };
        // One short row, and only once it is known how the request ended.
        let id = filed.await.map_err(|refusal| self.audit.refuse(subject.clone(), refusal))?;
        let target = format!("{id} {}", subject.target);
        self.audit.open(Subject { target, ..subject }).close(Ending::OK);
        self.approvals.get(&requester, id)
    }

    async fn preview(
        &self,
        requester: &Identity,
        Frozen { tool, arguments, .. }: &Frozen,
    ) -> Result<Option<String>> {
        if !tool.descriptor.annotations.preview {
            return Ok(None);
        }
        let invocation = Invocation {
            preview: Some(Previewing::Show),
            ..Invocation::new(requester.caller.clone(), tool.name(), arguments.clone())
        };
        let send = async |(endpoint, _slot): (Endpoint, _), _| {
            let answer = self.invoke(requester, &endpoint, vec![invocation], true).await;
            let json = answer.and_then(|answer| match answer.results.into_iter().next() {
                Some(output) if endpoint.is_current() => {
                    Ok(output.map_err(|no| relay(requester, no))?.json)
                }
                _ => Err(Code::ToolsChanged.because(format!("{} changed: ask again", tool.app))),
            });
            Reply::of(json, String::len)
        };
        let admit = || self.reach(requester, &tool.app);
        let json =
            self.pass(requester, pipeline::Record::Nothing, arguments.len(), admit, send).await?;
        if json.len() > PREVIEW_BYTES {
            return Err(Code::TooLarge.because("this is too much to review at once: ask for less"));
        }
        match serde_json::from_str::<Vec<PreviewLine>>(&json) {
            Ok(_) => Ok(Some(json)),
            Err(_) => Err(Code::BadResult
                .because(format!("the preview of {} is unreadable: tell an owner", tool.name()))),
        }
    }

    fn file(
        &self,
        requester: &Identity,
        Frozen { tool, arguments, wire }: &Frozen,
        preview: Option<String>,
        note: Option<String>,
    ) -> Result<u64> {
        let approval = Approval {
            id: 0,
            requester: Party::of(&requester.caller),
            app: tool.app.clone(),
            tool: tool.name().to_owned(),
            title: tool.descriptor.title.clone(),
            description: tool.descriptor.description.clone(),
            note,
            writes: !tool.only_reads(),
            wire: wire.clone(),
            created_at_ms: self.base.now(),
            expires_at_ms: requester
                .expires_at_ms
                .unwrap_or(u64::MAX)
                .min(self.base.now() + LIFETIME_MS),
            state: State::Pending,
            decider: None,
            decided_at_ms: None,
            reason: None,
            link: String::new(),
        };
        let fingerprint = Digest::of(format!("{} {arguments} {preview:?}", approval.tool));
        let body = Body { arguments: arguments.clone(), preview, result: None };
        self.approvals.add(Record { approval, fingerprint }, body)
    }
}
