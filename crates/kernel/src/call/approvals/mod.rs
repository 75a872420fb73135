//! Approvals: someone asks, the call is frozen, and whoever approves it makes it, at most once.

mod decide;
mod request;
mod store;

use neutron_gate::check_may_decide;
use neutron_protocol::{
    AppId, Code,
    approval::{Approval, ApprovalDetail, NOTE_CHARACTERS, State},
    identity::CallerKind,
    text::one_line,
};

pub use self::store::Approvals;
use self::store::{Body, Record};
use crate::{Result, access::Identity};

impl Approvals {
    /// Newest first.
    pub fn list(&self, reader: &Identity) -> Vec<Approval> {
        let approvals = self.all().into_iter().rev().map(|record| record.approval);
        let readable = approvals.filter(|approval| may_read(reader, approval));
        readable.map(|approval| Approval { description: None, ..approval }).collect()
    }

    pub fn get(&self, reader: &Identity, id: u64) -> Result<ApprovalDetail> {
        let Record { approval, .. } = self.find(reader, id)?;
        let Body { arguments, preview, result } = self.body(id);
        // A preview may show what its requester cannot read.
        let preview = preview.filter(|_| may_decide(reader, &approval));
        let preview =
            preview.map(|json| serde_json::from_str(&json).expect("it was read when stored"));
        Ok(ApprovalDetail { approval, arguments, preview, result })
    }

    pub fn pending_ids(&self) -> Vec<u64> {
        self.pending().map(|record| record.approval.id).collect()
    }

    /// Voids what was asked of this app or by it, since other code would now answer.
    pub fn void_for_app(&self, app: &AppId) {
        self.void(
            &format!("{app} was replaced or removed"),
            |Approval { requester, app: target, .. }| {
                target == app
                    || (requester.kind != CallerKind::Token && requester.id == app.as_str())
            },
        );
    }

    pub fn void_for_token(&self, id: u64) {
        self.void("its token was revoked", |it| {
            it.requester.is(CallerKind::Token, &id.to_string())
        });
    }

    pub fn void_all(&self, reason: &str) {
        self.void(reason, |_| true);
    }

    fn void(&self, reason: &str, is_hit: impl Fn(&Approval) -> bool) {
        for mut record in self.pending().filter(|record| is_hit(&record.approval)) {
            let approval = &mut record.approval;
            (approval.state, approval.reason) = (State::Void, Some(reason.to_owned()));
            approval.decided_at_ms = Some(self.base.now());
            self.save(record);
        }
    }

    fn find(&self, reader: &Identity, id: u64) -> Result<Record> {
        self.record(id).filter(|record| may_read(reader, &record.approval)).ok_or_else(|| {
            Code::NotFound
                .because(format!("no request {id} is kept for this caller: list them again"))
        })
    }
}

fn may_read(reader: &Identity, approval: &Approval) -> bool {
    approval.requester.is(reader.caller.kind, &reader.caller.id) || may_decide(reader, approval)
}

fn may_decide(reader: &Identity, approval: &Approval) -> bool {
    check_may_decide(&reader.caller, &reader.authority, approval).is_ok()
}

/// A note or a reason, as one visible line.
fn checked_note(text: Option<&str>) -> Result<Option<String>> {
    let text = text.map(str::trim).filter(|text| !text.is_empty());
    if text.is_some_and(|text| text.chars().count() > NOTE_CHARACTERS) {
        return Err(Code::TooLarge.because(format!(
            "a note or reason has at most {NOTE_CHARACTERS} characters: shorten it"
        )));
    }
    Ok(text.map(|text| one_line(text, NOTE_CHARACTERS)))
}
