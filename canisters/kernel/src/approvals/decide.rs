//! Rejecting a request, or making its call as the approver.

use neutron_gate::{Kind, budget as tariff, check_may_decide};
use neutron_protocol::{
    Code, Digest, Refusal,
    approval::{Approval, ApprovalDetail, Decision, NOTE_CHARACTERS, Party, State},
    audit::{Ending, Subject},
    call::{CallRequest, CallResult, Target},
    identity::Scope,
    limits::KIB,
    text::one_line,
};

use super::store::{self, Body, Record};
use crate::{
    audit, budget, calls,
    dispatch::Slot,
    identity::Identity,
    index,
    lock::{Lock, Work},
    now, runs,
};

const KEPT_RESULT_BYTES: usize = 64 * KIB;

pub async fn decide(decision: Decision) -> Result<ApprovalDetail, Refusal> {
    let Decision { credential, id, approve, reason } = decision;
    let decider = Identity::of_caller(credential)?;
    let action = if approve { "approval.approve" } else { "approval.reject" };
    let subject = |target: &str| audit::subject(&decider, action, target, &[]);
    let refuse = |refusal| audit::refuse(subject(&id.to_string()), refusal);
    budget::charge(&decider, tariff::request_fee(reason.as_ref().map_or(0, String::len)));

    let mut record = admit(&decider, id).map_err(refuse)?;
    let approval = &mut record.approval;
    let call = match approve {
        true => Some(prepare(&decider, approval).map_err(refuse)?),
        false => {
            approval.reason = super::remark(reason.as_deref()).map_err(refuse)?;
            None
        }
    };
    // Stored before the call leaves, so that no second decision finds it pending.
    approval.state = if approve { State::Running } else { State::Rejected };
    (approval.decider, approval.decided_at_ms) = (Some(Party::of(&decider.caller)), Some(now()));
    let target = format!("{id} {} for {}", approval.tool, approval.requester);
    // The fingerprint ties the row to the call and the preview that were shown.
    let is_hashed = index::read(|index| index.tool(&approval.tool))
        .is_some_and(|tool| tool.descriptor.annotations.audit.is_none());
    let (app, arguments_sha256) =
        (Some(approval.app.clone()), is_hashed.then_some(record.fingerprint));
    audit::open(Subject { app, arguments_sha256, ..subject(&target) }).close(Ending::OK);
    record.save();

    if let Some((request, _lock)) = call {
        let previewed = store::body(id).preview.map(Digest::of);
        settle(id, calls::attempt(&decider, &request, previewed).await);
    }
    super::get(&decider.recheck()?, id)
}

fn admit(decider: &Identity, id: u64) -> Result<Record, Refusal> {
    budget::check(decider)?;
    let record = super::find(decider, id)?;
    check_may_decide(&decider.caller, &decider.authority, &record.approval)?;
    match record.approval.state {
        State::Pending => Ok(record),
        state => Err(Code::Conflict
            .because(format!("request {id} is {state}, and no longer waits for a decision"))),
    }
}

/// Finds whatever would stop the call before it leaves, while the request can still stay pending.
fn prepare(approver: &Identity, approval: &Approval) -> Result<(CallRequest, Lock), Refusal> {
    if let Some(reason) = &approval.wire
        && !approver.caller.scopes.contains(&Scope::Wire)
    {
        return Err(approver.authority.lacks_wire(reason));
    }
    let request = CallRequest {
        // The approver was told that it can be recalled.
        withhold_wire: Some(approval.wire.is_none()),
        ..CallRequest::new(Target::Tool(approval.tool.clone()), store::body(approval.id).arguments)
    };
    let admitted = index::read(|index| neutron_gate::decide(index, &approver.authority, &request));
    let tool = admitted.map_err(|denied| denied.refusal)?.tool;
    if tool.app != approval.app {
        return Err(Code::Conflict.because("another app now has this tool: reject the request"));
    }
    match tool.kind {
        Kind::InApp => drop(Slot::take(approver, &tool.app)?),
        _ => runs::check_room()?,
    }
    let lock = Work::Approval(approval.id).lock().expect("a pending request is not running");
    Ok((request, lock))
}

fn settle(id: u64, outcome: Result<CallResult, Refusal>) {
    let mut record = store::get(id).expect("a running request is kept");
    let approval = &mut record.approval;
    match outcome {
        Ok(CallResult { json, .. }) => {
            approval.state = State::Done;
            let result = Some(json).filter(|json| json.len() <= KEPT_RESULT_BYTES);
            store::save_body(id, Body { result, ..store::body(id) });
        }
        Err(refusal) => {
            approval.state = match refusal.code {
                Code::OutcomeUnknown | Code::RevokedAfterDispatch | Code::BadResult => {
                    State::Unknown
                }
                _ => State::Failed,
            };
            approval.reason = Some(one_line(&refusal.to_string(), NOTE_CHARACTERS));
        }
    }
    record.save();
}
