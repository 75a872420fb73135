//! Approvals: someone asks, the calls are frozen, and whoever approves them makes them, at most once.

mod decide;
mod kept;
mod making;
mod preview;
mod request;
mod store;

use neutron_gate::check_may_decide;
use neutron_protocol::{
    AppId, Code, Refusal,
    approval::{Approval, ApprovalDetail, Call, NOTE_CHARACTERS, Party, State},
    identity::CallerKind,
    preview::Preview,
    text::one_line,
};

pub use self::store::Approvals;
use self::{kept::Kept, store::Record};
use crate::{Result, access::Identity};

const ERASED: &str = "it named someone who has been erased";

impl Approvals {
    /// Newest first.
    pub fn list(&self, reader: &Identity) -> Vec<Approval> {
        let approvals = self.all().into_iter().rev().map(|record| record.approval);
        let readable = approvals.filter(|approval| may_read(reader, approval));
        readable.map(|it| Approval { description: None, ..as_read_by(reader, it) }).collect()
    }

    pub fn get(&self, reader: &Identity, id: u64) -> Result<ApprovalDetail> {
        let approval = as_read_by(reader, self.find(reader, id)?.approval);
        let may_see_previews = may_see_previews(reader, &approval);
        let call = |kept: Kept| Call {
            preview: kept.shown().filter(|_| may_see_previews),
            state: state_of_call(kept.call.state, approval.state),
            ..kept.call
        };
        let calls = Vec::from_iter(self.calls(id).into_iter().map(call));
        let Call { arguments, preview, result, .. } = calls[0].clone();
        let preview = preview.map(Preview::into_lines);
        Ok(ApprovalDetail { approval, calls, arguments, preview, result })
    }

    /// Those that wait for this caller.
    pub fn pending_ids(&self, decider: &Identity) -> Vec<u64> {
        self.waiting().iter().filter(|it| may_decide(decider, it)).map(|it| it.id).collect()
    }

    /// Those that this person asked for, and that someone or something else has ended. An owner asks nobody.
    pub fn answered_ids(&self, reader: &Identity) -> Vec<u64> {
        let Some(person) = reader.require_person().ok().filter(|_| !reader.is_owner()) else {
            return Vec::new();
        };
        let is_them = |party: &Party| party.kind.is_person() && party.belongs_to(person.id);
        let is_answered = |it: &Approval| {
            !matches!(it.state, State::Pending | State::Running)
                && is_them(&it.requester)
                && !it.decider.as_ref().is_some_and(is_them)
                && may_read(reader, it)
        };
        self.all().into_iter().map(|it| it.approval).filter(is_answered).map(|it| it.id).collect()
    }

    pub fn waiting(&self) -> Vec<Approval> {
        self.pending().map(|record| record.approval).collect()
    }

    /// Voids what was asked of this app or by it, since other code would now answer.
    pub fn void_for_app(&self, app: &AppId) {
        self.upheavals.update(|count| count + 1);
        self.void(&format!("{app} was replaced or removed"), |approval| {
            let has_asked = |kind| approval.requester.is(kind, app.as_str());
            approval.apps().any(|it| it == app)
                || [CallerKind::App, CallerKind::Frame].into_iter().any(has_asked)
        });
    }

    pub fn void_for_token(&self, id: u64) {
        self.void("its token was revoked", |it| {
            it.requester.is(CallerKind::Token, &id.to_string())
        });
    }

    pub fn void_for_person(&self, id: u64) {
        self.void("the person who asked was removed", |it| it.requester.belongs_to(id));
    }

    pub fn void_all(&self, reason: &str) {
        self.void(reason, |_| true);
    }

    fn void(&self, reason: &str, is_hit: impl Fn(&Approval) -> bool) {
        for mut record in self.all().into_iter().filter(|record| is_hit(&record.approval)) {
            let approval = &mut record.approval;
            match approval.state {
                State::Pending => {
                    (approval.state, approval.reason) = (State::Void, Some(reason.to_owned()));
                    approval.decided_at_ms = Some(self.base.now());
                }
                State::Running => record.halted = Some(reason.to_owned()),
                _ => continue,
            }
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
    let (requester, caller) = (&approval.requester, &reader.caller);
    let is_theirs = caller.person.as_ref().is_some_and(|it| requester.belongs_to(it.id));
    let has_asked = match caller.kind {
        CallerKind::Person => is_theirs && approval.apps().all(|it| reader.authority.reaches(it)),
        CallerKind::Frame => is_theirs && requester.is(caller.kind, &caller.id),
        kind => requester.is(kind, &caller.id),
    };
    // A reviewer still sees a request that has turned out to need an owner.
    has_asked || may_decide(reader, &Approval { needs_owner: None, ..approval.clone() })
}

fn may_decide(reader: &Identity, approval: &Approval) -> bool {
    check_may_decide(&reader.caller, &reader.authority, approval).is_ok()
}

/// A preview may show what a token, an app or a page cannot read, or what only an owner can.
fn may_see_previews(reader: &Identity, approval: &Approval) -> bool {
    may_decide(reader, approval)
        || reader.caller.kind == CallerKind::Person && approval.needs_owner != Some(true)
}

fn as_read_by(reader: &Identity, mut approval: Approval) -> Approval {
    approval.is_yours_to_decide = Some(may_decide(reader, &approval));
    if !may_see_previews(reader, &approval) {
        approval.subject = None;
    }
    approval
}

/// A request that ends writes nothing to the calls that it leaves behind.
fn state_of_call(stored: State, of_request: State) -> State {
    match (stored, of_request) {
        (stored, State::Pending | State::Running) => stored,
        (State::Pending, State::Continued) => State::Continued,
        (State::Pending, _) => State::Skipped,
        (State::Running, _) => State::Unknown,
        (stored, _) => stored,
    }
}

/// For the audit log, where each call that is made gets a row of its own.
fn tools_of(Approval { tool, then, .. }: &Approval) -> String {
    then.as_ref().map_or(tool.clone(), |later| format!("{tool} and {} more", later.len()))
}

/// Says which of several calls is refused.
fn of_call(at: usize, count: usize, refusal: Refusal) -> Refusal {
    match count {
        1 => refusal,
        _ => refusal.code.because(format!("call {} of {count}: {}", at + 1, refusal.message)),
    }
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
