//! Mail that the provider has received. Its event has no text, so it is filed by its sender at once,
//! which stops that person's sequence, and is filed again and read when its text has been fetched.

use mail_parser::decoders::html::html_to_text;
use neutron_sdk::{
    HOUR, MINUTE, Millis, now,
    store::{self, List, Marks, Record},
};
use revenue_formats::{
    Address,
    relay::{LONGEST_SUBJECT, LONGEST_TEXT},
};
use serde::{Deserialize, Serialize};

use super::author;
use crate::{
    domain::{
        Result,
        mail::{Mail, Unmatched},
        person::Person,
        text::clipped,
        touch::Touch,
    },
    engine::replies,
    mailer::{
        Mailer,
        provider::{Failure, Folder, Incoming, Provider},
        state::MailerState,
    },
    storage::{lists, table},
};

const RETRY_AFTER: [Millis; 5] = [MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, MINUTE];
const IN_A_RUN: usize = 20;

/// Kept for good, so that a repeated event is known.
#[derive(Clone, Deserialize, Serialize)]
pub struct Arrival {
    /// The provider's, or a hash of the Message-ID.
    id: String,
    /// Or the id of the unmatched mail.
    touch_id: u64,
    attempts: usize,
    /// When to fetch its text.
    due_at_ms: Option<Millis>,
    problem: Option<String>,
}

impl Record for Arrival {
    table!("arrival" in Arrivals, at most Touch::MOST, |it| it.id.clone());

    fn mark(&self, marks: &mut Marks<Self>) {
        self.due_at_ms.into_iter().for_each(|due| marks.list(due_list(due)));
    }
}

/// These names sort by time.
fn due_list(at: Millis) -> List<Arrival> {
    List::new(format!("reply-due/{at:020}"))
}

pub fn next_due(state: &MailerState) -> Option<Millis> {
    let due = lists::earliest(due_list)?.due_at_ms?;
    Some(due.max(state.sweep(Folder::Received).resumes_at()))
}

/// Whether mail waits that could be read now. It may be an opt-out from another address.
pub fn are_unread(state: &MailerState) -> bool {
    !state.sweep(Folder::Received).is_barred && lists::until(due_list, now(), 1).pop().is_some()
}

pub fn note(id: String, from: Option<Address>, subject: &str, at_ms: Millis) -> Result<()> {
    if store::has::<Arrival>(id.as_str()) {
        return Ok(());
    }
    let touch_id = store::check_room::<Arrival>(1).and_then(|()| store::next_id::<Touch>())?;
    let subject = clipped(subject, LONGEST_SUBJECT);
    let mail = Mail { from, subject, lacks_text: true, ..Mail::default() };
    replies::file(touch_id, mail, at_ms, &author(Mailer::ID))?;
    store::put(&Arrival { id, touch_id, attempts: 0, due_at_ms: Some(now()), problem: None });
    Ok(())
}

/// For mail that comes whole. It says yes once for each id.
pub fn is_new(id: String) -> Result<bool> {
    if store::has::<Arrival>(&id) {
        return Ok(false);
    }
    store::add(Arrival { id, touch_id: 0, attempts: 0, due_at_ms: None, problem: None })
        .map(|_| true)
}

pub async fn read_due(ends: Millis) {
    for _ in 0..IN_A_RUN {
        let may_read =
            now() < ends && MailerState::get().sweep(Folder::Received).resumes_at() <= now();
        let Some(arrival) = lists::until(due_list, now(), 1).pop().filter(|_| may_read) else {
            return;
        };
        let Some(wait) = RETRY_AFTER.get(arrival.attempts).filter(|_| arrival.filed().is_some())
        else {
            arrival.read(None);
            continue;
        };
        // Stored first, so that a mail which traps its reader is not fetched for ever.
        let tried = Arrival {
            attempts: arrival.attempts + 1,
            due_at_ms: Some(now() + wait),
            ..arrival.clone()
        };
        store::put(&tried);
        match Mailer::fetch(&arrival.id).await {
            Ok(mail) => tried.read(Some(mail)),
            Err(Failure::Passing(cause)) => store::put(&Arrival { problem: Some(cause), ..tried }),
            Err(barred) => {
                store::put(&arrival);
                MailerState::note_failure(Folder::Received, barred);
            }
        }
    }
}

impl Arrival {
    /// The mail as its event told of it, and when it came. It may have been erased or dismissed.
    fn filed(&self) -> Option<(Mail, Millis)> {
        let Some(Touch { person_id, from, subject, at_ms, .. }) = store::get(&self.touch_id) else {
            return store::get(&self.touch_id).map(|it: Unmatched| (it.mail, it.at_ms));
        };
        let from = from.or_else(|| store::get(&person_id).map(|it: Person| it.lead.email));
        Some((Mail { from, subject, ..Mail::default() }, at_ms))
    }

    fn read(self, incoming: Option<Incoming>) {
        store::put(&Self { due_at_ms: None, problem: None, ..self.clone() });
        let Some((mail, at_ms)) = self.filed() else { return };
        let mail = match incoming {
            Some(Incoming { text, html, headers }) => {
                let text = text.as_deref().map(tidied).filter(|text| !text.is_empty());
                let body_text =
                    text.unwrap_or_else(|| tidied(&html_to_text(&html.unwrap_or_default())));
                Mail { body_text, headers, lacks_text: false, ..mail }
            }
            None => Mail { body_text: self.placeholder(), lacks_text: true, ..mail },
        };
        // It has its place already, so there is room.
        replies::file(self.touch_id, mail, at_ms, &author(Mailer::ID)).ok();
    }

    fn placeholder(&self) -> String {
        let cause = self.problem.as_deref().unwrap_or("it could not be read");
        format!("[The provider has this mail's text, under the id {}: {cause}]", self.id)
    }
}

/// Without any quote of our own link, whose address has the word "unsubscribe".
pub fn tidied(text: &str) -> String {
    let link = MailerState::get().access.unsubscribe_url;
    let lines = text.lines().filter(|line| link.as_ref().is_none_or(|link| !line.contains(link)));
    let text = lines.collect::<Vec<_>>().join("\n");
    let is_kept = |c: &char| !c.is_control() || matches!(c, '\n' | '\t');
    text.trim().chars().filter(is_kept).take(LONGEST_TEXT).collect()
}
