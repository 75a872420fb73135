//! Freezing calls, together with what their apps say that they would do.

use candid::Principal;
use neutron_gate::{Denied, Frozen, budget as tariff, check_shown_bytes};
use neutron_protocol::{
    Code, Digest,
    approval::{
        Approval, ApprovalDetail, ApprovalRequest, Asked, CALLS_PER_REQUEST, Call, LaterCall,
        Party, State,
    },
    audit::Subject,
    call::CallRequest,
    time::{DAY, Millis},
};

use super::{checked_note, kept::Kept, of_call, store::Record, tools_of};
use crate::{
    Result,
    access::Identity,
    call::{Calls, pipeline},
};

const LIFETIME_MS: Millis = 7 * DAY;

/// All of a new request but its calls.
pub struct Heading {
    pub requester: Party,
    pub note: Option<String>,
    pub needs_owner: bool,
    pub expires_at_ms: Millis,
    pub continues: Option<u64>,
}

impl Calls {
    pub async fn request_approval(
        &self,
        signer: Principal,
        asked: ApprovalRequest,
    ) -> Result<ApprovalDetail> {
        let ApprovalRequest { credential, target, arguments, note, then } = asked;
        let requester = self.access.identify(signer, credential)?;
        let (call, then) = (CallRequest::new(target, arguments), then.unwrap_or_default());
        let first = self.freeze(&requester, &call);
        let tool = first.as_ref().map_or_else(|denied| denied.tool.as_deref(), |it| Some(&it.tool));
        let subject = Subject {
            action: "approval.request".into(),
            ..pipeline::subject(&requester, &call, tool, &call.arguments)
        };
        let filed = async {
            let bytes = then.iter().map(|it| it.arguments.len()).sum::<usize>();
            self.access.take_fee(&requester, tariff::request_fee(call.arguments.len() + bytes))?;
            let mut frozen = self.freeze_all(&requester, first, then)?;
            let note = checked_note(note.as_deref())?;
            self.settle_wire(&requester, &mut frozen).await?;
            let needs_owner = frozen.iter().any(|it| it.tool.descriptor.annotations.owner_only);
            let mut calls = Vec::from_iter(frozen.into_iter().map(Kept::from));
            self.preview_all(&requester, &mut calls).await?;
            let expires_at_ms =
                requester.expires_at_ms.unwrap_or(u64::MAX).min(self.base.now() + LIFETIME_MS);
            let requester = Party::of(&requester.caller);
            self.file(
                Heading { requester, note, needs_owner, expires_at_ms, continues: None },
                calls,
            )
        };
        // One short row, and only once it is known how the request ended.
        let id = filed.await.map_err(|refusal| self.audit.refuse(subject.clone(), refusal))?;
        let detail = self.approvals.get(&requester, id)?;
        let target = format!("{id} {}", tools_of(&detail.approval));
        self.audit.record(Subject { target, ..subject });
        Ok(detail)
    }

    fn freeze(&self, requester: &Identity, call: &CallRequest) -> Result<Frozen, Denied> {
        neutron_gate::freeze(&self.apps.index.read(), &requester.authority, call)
    }

    fn freeze_all(
        &self,
        requester: &Identity,
        first: Result<Frozen, Denied>,
        then: Vec<Asked>,
    ) -> Result<Vec<Frozen>> {
        let count = 1 + then.len();
        if count > CALLS_PER_REQUEST {
            return Err(Code::TooLarge.because(format!(
                "a request has at most {CALLS_PER_REQUEST} calls: ask for fewer at a time"
            )));
        }
        let freeze = |it: Asked| self.freeze(requester, &CallRequest::new(it.target, it.arguments));
        let verdicts = [first].into_iter().chain(then.into_iter().map(freeze)).enumerate();
        let frozen = verdicts.map(|(at, it)| it.map_err(|no| of_call(at, count, no.refusal)));
        let frozen = frozen.collect::<Result<Vec<_>>>()?;
        check_shown_bytes(frozen.iter().map(|it| it.arguments.len()).sum())?;
        Ok(frozen)
    }

    pub(super) fn file(&self, heading: Heading, calls: Vec<Kept>) -> Result<u64> {
        let Heading { requester, note, needs_owner, expires_at_ms, continues } = heading;
        let needs_owner =
            needs_owner || calls.iter().filter_map(Kept::shown).any(|it| it.needs_owner);
        let (first, later) = calls.split_first().expect("a request has a call");
        let later_call = |Kept { call: Call { app, tool, .. }, .. }: &Kept| LaterCall {
            app: app.clone(),
            tool: tool.clone(),
        };
        let approval = Approval {
            id: 0,
            requester,
            app: first.call.app.clone(),
            tool: first.call.tool.clone(),
            title: first.call.title.clone(),
            description: first.call.description.clone(),
            subject: first.subject(),
            then: (!later.is_empty()).then(|| later.iter().map(later_call).collect()),
            note,
            writes: calls.iter().any(|it| it.call.writes),
            wire: calls.iter().find_map(|it| it.call.wire.clone()),
            needs_owner: Some(needs_owner),
            is_yours_to_decide: None,
            created_at_ms: self.base.now(),
            expires_at_ms,
            state: State::Pending,
            decider: None,
            decided_at_ms: None,
            reason: None,
            needs_attention: None,
            continues,
            continued_as: None,
            link: String::new(),
        };
        let exactly = |Kept { call, preview, .. }: &Kept| {
            format!("{} {} {preview:?}", call.tool, call.arguments)
        };
        let fingerprint = Digest::of(Vec::from_iter(calls.iter().map(exactly)).join("\n"));
        self.approvals.add(Record { approval, fingerprint, halted: None }, calls)
    }
}
