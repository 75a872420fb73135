//! Freezing a call, together with what its app says that it would do.

use neutron_gate::{Denied, Frozen, budget as tariff};
use neutron_protocol::{
    Code, Digest, Refusal,
    approval::{
        Approval, ApprovalDetail, ApprovalRequest, PREVIEW_BYTES, Party, PreviewLine, State,
    },
    audit::{Ending, Subject},
    call::CallRequest,
    dispatch::{Invocation, Previewing},
    time::DAY,
};

use super::store::{self, Body, Record};
use crate::{audit, budget, calls, dispatch::Slot, identity::Identity, index, now};

/// Long enough for a weekend.
const LIFETIME_MS: u64 = 3 * DAY;

pub async fn request(asked: ApprovalRequest) -> Result<ApprovalDetail, Refusal> {
    let ApprovalRequest { credential, target, arguments, note } = asked;
    let requester = Identity::of_caller(credential)?;
    let call = CallRequest::new(target, arguments);
    let subject = |tool| Subject {
        action: "approval.request".into(),
        ..calls::subject(&requester, &call, tool, &call.arguments)
    };
    let affordable = budget::check(&requester);
    budget::charge(&requester, tariff::request_fee(call.arguments.len()));
    let frozen = match freeze(&requester, &call) {
        Ok(frozen) => frozen,
        Err(Denied { tool, refusal }) => {
            return Err(audit::refuse(subject(tool.as_deref()), refusal));
        }
    };
    let subject = subject(Some(&frozen.tool));
    let filed = async {
        affordable?;
        let note = super::remark(note.as_deref())?;
        file(&requester, &frozen, preview(&requester, &frozen).await?, note)
    };
    // One short row, and only once it is known how the request ended.
    let id = filed.await.map_err(|refusal| audit::refuse(subject.clone(), refusal))?;
    let target = format!("{id} {}", subject.target);
    audit::open(Subject { target, ..subject }).close(Ending::OK);
    super::get(&requester, id)
}

fn freeze(requester: &Identity, call: &CallRequest) -> Result<Frozen, Denied> {
    index::read(|index| neutron_gate::freeze(index, &requester.authority, call))
}

async fn preview(requester: &Identity, call: &Frozen) -> Result<Option<String>, Refusal> {
    let Frozen { tool, arguments, .. } = call;
    if !tool.descriptor.annotations.preview {
        return Ok(None);
    }
    let slot = Slot::take(requester, &tool.app)?;
    budget::charge(requester, tariff::dispatch_fee(arguments.len()));
    let invocation = Invocation {
        caller: requester.caller.clone(),
        tool: tool.name().to_owned(),
        arguments: arguments.clone(),
        idempotency_key: None,
        preview: Some(Previewing::Show),
    };
    let digest = index::read(|index| index.digest(&tool.app));
    let answer = slot.endpoint.invoke(requester, digest, vec![invocation], true).await?;
    requester.recheck()?;
    let output = calls::outputs(requester, &slot.endpoint, answer).next();
    let json = match output.filter(|_| slot.endpoint.is_current()) {
        Some(output) => output?.json,
        None => {
            return Err(Code::ToolsChanged.because(format!("{} changed: ask again", tool.app)));
        }
    };
    budget::charge(requester, tariff::reply_fee(json.len()));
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
    requester: &Identity,
    Frozen { tool, arguments, wire }: &Frozen,
    preview: Option<String>,
    note: Option<String>,
) -> Result<u64, Refusal> {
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
        created_at_ms: now(),
        expires_at_ms: requester.expires_at_ms.unwrap_or(u64::MAX).min(now() + LIFETIME_MS),
        state: State::Pending,
        decider: None,
        decided_at_ms: None,
        reason: None,
        link: String::new(),
    };
    let fingerprint = Digest::of(format!("{} {arguments} {preview:?}", approval.tool));
    let body = Body { arguments: arguments.clone(), preview, result: None };
    store::add(Record { approval, fingerprint }, body)
}
