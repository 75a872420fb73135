//! Rejecting a request, or making its call as the approver.

use candid::Principal;
use neutron_gate::{Kind, budget as tariff, check_may_decide};
use neutron_protocol::{
    Code, Digest,
    approval::{Approval, ApprovalDetail, Decision, NOTE_CHARACTERS, Party, State},
    audit::{Ending, Subject},
    call::{CallRequest, CallResult, Target},
    identity::Scope,
    limits::KIB,
    text::one_line,
};

use super::{
    checked_note,
    store::{Body, Record},
};
use crate::{
    Result,
    access::Identity,
    base::{Lock, Work},
    call::Calls,
};

const KEPT_RESULT_BYTES: usize = 64 * KIB;

impl Calls {
    pub async fn decide(&self, signer: Principal, decision: Decision) -> Result<ApprovalDetail> {
        let Decision { credential, id, approve, reason } = decision;
        let decider = self.access.identify(signer, credential)?;
        let action = if approve { "approval.approve" } else { "approval.reject" };
        let subject = |target: &str| decider.subject(action, target, &[]);
        let refuse = |refusal| self.audit.refuse(subject(&id.to_string()), refusal);
        let fee = tariff::request_fee(reason.as_ref().map_or(0, String::len));
        self.access.take_fee(&decider, fee).map_err(refuse)?;

        let mut record = self.decidable(&decider, id).map_err(refuse)?;
        let approval = &mut record.approval;
        let call = match approve {
            true => Some(self.prepare_approved(&decider, approval).map_err(refuse)?),
            false => {
                approval.reason = checked_note(reason.as_deref()).map_err(refuse)?;
                None
            }
        };
        // Stored before the call leaves, so that no second decision finds it pending.
        approval.state = if approve { State::Running } else { State::Rejected };
        (approval.decider, approval.decided_at_ms) =
            (Some(Party::of(&decider.caller)), Some(self.base.now()));
        let target = format!("{id} {} for {}", approval.tool, approval.requester);
        // The fingerprint ties the row to the call and the preview that were shown.
        let is_hashed = self
            .apps
            .index
            .read()
            .tool(&approval.tool)
            .is_some_and(|tool| tool.descriptor.annotations.audit.is_none());
        let (app, arguments_sha256) =
            (Some(approval.app.clone()), is_hashed.then_some(record.fingerprint));
        self.audit.open(Subject { app, arguments_sha256, ..subject(&target) }).close(Ending::OK);
        self.approvals.save(record);

        if let Some((request, _lock)) = call {
            let previewed = self.approvals.body(id).preview.map(Digest::of);
            self.settle_approved(id, self.attempt(&decider, &request, previewed).await);
        }
        self.approvals.get(&self.access.recheck(&decider)?, id)
    }

    fn decidable(&self, decider: &Identity, id: u64) -> Result<Record> {
        let record = self.approvals.find(decider, id)?;
        check_may_decide(&decider.caller, &decider.authority, &record.approval)?;
        match record.approval.state {
            State::Pending => Ok(record),
            state => Err(Code::Conflict
                .because(format!("request {id} is {state}, and no longer waits for a decision"))),
        }
    }

    /// Finds whatever would stop the call before it leaves, while the request can still stay pending.
    fn prepare_approved(
        &self,
        approver: &Identity,
        approval: &Approval,
    ) -> Result<(CallRequest, Lock<'_>)> {
        if let Some(reason) = &approval.wire
            && !approver.caller.scopes.contains(&Scope::Wire)
        {
            return Err(approver.authority.lacks_wire(reason));
        }
        let request = CallRequest {
            // The approver was told that it can be recalled.
            withhold_wire: Some(approval.wire.is_none()),
            ..CallRequest::new(
                Target::Tool(approval.tool.clone()),
                self.approvals.body(approval.id).arguments,
            )
        };
        let tool = self.gate(approver, &request).map_err(|denied| denied.refusal)?.tool;
        if tool.app != approval.app {
            return Err(Code::Conflict.because("another app now has this tool: reject the request"));
        }
        match tool.kind {
            Kind::InApp => drop(self.reach(approver, &tool.app)?),
            _ => self.check_room_for_run()?,
        }
        let lock =
            self.base.lock(Work::Approval(approval.id)).expect("a pending request is not running");
        Ok((request, lock))
    }

    fn settle_approved(&self, id: u64, outcome: Result<CallResult>) {
        let mut record = self.approvals.record(id).expect("a running request is kept");
        let approval = &mut record.approval;
        match outcome {
            Ok(CallResult { json, .. }) => {
                approval.state = State::Done;
                let result = Some(json).filter(|json| json.len() <= KEPT_RESULT_BYTES);
                self.approvals.save_body(id, Body { result, ..self.approvals.body(id) });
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
        self.approvals.save(record);
    }
}
