//! Rejecting a request, or approving it.

use candid::Principal;
use neutron_gate::{Kind, budget as tariff, check_may_decide};
use neutron_protocol::{
    AppId, Code,
    approval::{ApprovalDetail, Decision, PartOfCall, Party, State},
    audit::Subject,
    identity::Scope,
    preview::Omission,
};

use super::{checked_note, kept::Kept, store::Record, tools_of};
use crate::{Result, access::Identity, base::Work, call::Calls};

impl Calls {
    pub async fn decide(&self, signer: Principal, decision: Decision) -> Result<ApprovalDetail> {
        let Decision { credential, id, approve, reason, left_out } = decision;
        let decider = self.access.identify(signer, credential)?;
        let action = if approve { "approval.approve" } else { "approval.reject" };
        let subject = |target: &str| decider.subject(action, target, &[]);
        let refuse = |refusal| self.audit.refuse(subject(&id.to_string()), refusal);
        let parts = left_out.as_deref().unwrap_or_default();
        let bytes = reason.as_ref().map_or(0, String::len) + size_of_val(parts);
        self.access.take_fee(&decider, tariff::request_fee(bytes)).map_err(refuse)?;

        let mut record = self.decidable(&decider, id, approve).map_err(refuse)?;
        if !approve || !parts.is_empty() {
            record.approval.reason = checked_note(reason.as_deref()).map_err(refuse)?;
        }
        if approve {
            let mut calls = self.approvals.calls(id);
            leave_out(&mut calls, left_out).map_err(refuse)?;
            // Found before anything leaves, so that the request can stay pending.
            let check = |(at, kept)| self.check_approved(&decider, kept, at == 0);
            calls.iter().enumerate().try_for_each(check).map_err(refuse)?;
            self.approvals.save_calls(id, calls);
        }
        // Stored before a call leaves, so that no second decision finds it pending.
        let approval = &mut record.approval;
        approval.state = if approve { State::Running } else { State::Rejected };
        (approval.decider, approval.decided_at_ms) =
            (Some(Party::of(&decider.caller)), Some(self.base.now()));
        let target = format!("{id} {} for {}", tools_of(approval), approval.requester);
        // The fingerprint ties the row to the calls and the previews that were shown.
        let is_hashed = |(_, name): (&AppId, &str)| {
            let tool = self.apps.index.read().tool(name);
            tool.is_some_and(|tool| tool.descriptor.annotations.audit.is_none())
        };
        let arguments_sha256 = approval.tools().all(is_hashed).then_some(record.fingerprint);
        let app = Some(approval.app.clone());
        self.audit.record(Subject { app, arguments_sha256, ..subject(&target) });
        self.approvals.save(record);

        if approve {
            let lock = self.base.lock(Work::Approval(id));
            let _lock = lock.expect("a pending request is not running");
            self.make_calls(&decider, id).await?;
        }
        self.approvals.get(&self.access.recheck(&decider)?, id)
    }

    fn decidable(&self, decider: &Identity, id: u64, approves: bool) -> Result<Record> {
        let record = self.approvals.find(decider, id)?;
        // Anyone may withdraw what they, or a token of theirs, asked for.
        let is_theirs =
            decider.require_person().is_ok_and(|it| record.approval.requester.belongs_to(it.id));
        if approves || !is_theirs {
            check_may_decide(&decider.caller, &decider.authority, &record.approval)?;
        }
        match record.approval.state {
            State::Pending => Ok(record),
            state => Err(Code::Conflict
                .because(format!("request {id} is {state}, and no longer waits for a decision"))),
        }
    }

    /// Finds whatever would stop the call before it leaves. Only the next one needs room now.
    pub(super) fn check_approved(&self, approver: &Identity, kept: &Kept, is_next: bool) -> Result {
        if let Some(reason) = &kept.call.wire
            && !approver.caller.scopes.contains(&Scope::Wire)
        {
            return Err(approver.authority.lacks_wire(reason));
        }
        let tool =
            self.gate_approved(approver, &kept.request()).map_err(|denied| denied.refusal)?.tool;
        if tool.app != kept.call.app {
            return Err(Code::Conflict.because("another app now has this tool: reject the request"));
        }
        match tool.kind {
            _ if !is_next => Ok(()),
            Kind::InApp => self.reach(approver, &tool.app).map(drop),
            _ => self.check_room_for_run(),
        }
    }
}

fn leave_out(calls: &mut [Kept], left_out: Option<Vec<PartOfCall>>) -> Result {
    let invalid = |message: &str| Err(Code::InvalidArguments.because(message));
    if left_out.is_none() && calls.len() > 1 {
        return invalid("this request has several calls: approve it where all of them are shown");
    }
    let count = |kept: &Kept| kept.shown().unwrap_or_default().parts().len();
    let counts = Vec::from_iter(calls.iter().map(count));
    for PartOfCall { call, part } in left_out.unwrap_or_default() {
        if counts.get(call as usize).is_none_or(|count| part as usize >= *count) {
            return invalid("the request has no such part to leave out: read it again");
        }
        calls[call as usize].omit(Omission { part, obstacle: None });
    }
    match calls.iter().filter_map(Kept::chosen).any(|chosen| chosen.is_empty()) {
        true => invalid("that leaves nothing of a batch: keep a part, or reject the request"),
        false => Ok(()),
    }
}
