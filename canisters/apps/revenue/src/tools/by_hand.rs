//! Letters that a person sends themselves, or must look up at the provider.

use neutron_sdk::{Caller, store, tool};
use schemars::JsonSchema;
use serde::Serialize;

use super::{previews, queue::Shown};
use crate::{
    domain::{
        Result, Wire,
        letter::{Letter, Status},
        rule,
        transit::Way,
        word,
    },
    engine::{ledger, letters, replies},
    mailer::state::MailerState,
    storage::Settings,
};

const RECORDS: &str = "it records for good whether a letter has left";

#[derive(JsonSchema, Serialize)]
pub struct Mail {
    filename: String,
    /// RFC 5322 text, which a mail program opens.
    message: String,
}

/// Returns an approved letter as a message to send by hand, if it may leave now.
#[tool(read, name = "crm.sends.message", route = "GET /api/admin/crm/sends/{id}/message")]
pub fn message(id: u64) -> Result<Mail> {
    let letter = letters::cleared_to_leave(id)?;
    check_handed_out(&letter)?;
    let message =
        replies::message_of(&letter, None).ok_or_else(|| rule("the letter has no sender"))?;
    Ok(Mail { filename: format!("letter-{id}.eml"), message })
}

/// Records that a person has sent a letter by hand, and schedules the next step. Any that was once
/// approved for that can be marked, whatever has happened to it since.
#[tool(write, name = "crm.sends.mark_sent", route = "POST /api/admin/crm/sends/{id}/mark-sent", wire = RECORDS)]
#[tool(title = "Record a letter as sent")]
#[tool(preview = previews::letters::handed_out, outcome = previews::letters::settled)]
pub fn mark_sent(caller: &Caller, id: u64) -> Result<Shown> {
    let (wire, letter) = (Wire::of(caller, RECORDS)?, store::need(&id)?);
    check_handed_out(&letter)?;
    Ok(ledger::settle(letter, true, &wire).into())
}

/// Once the key is gone, the provider's letters are about to become a person's.
pub(super) fn check_handed_out(letter: &Letter) -> Result<()> {
    let Letter { id, .. } = letter;
    match letter.is_outgoing() {
        // The data may be older than its leaving.
        _ if letter.status().is_open() && Settings::get().are_opt_outs_unconfirmed => Ok(()),
        true if letter.way() == Some(Way::Mailbox) || MailerState::get().access.has_key => {
            Err(rule(format!(
                "letter {id} leaves through the provider or its mailbox: to send it yourself, first \
             approve it again for sending by hand"
            )))
        }
        false if !letter.is_handed_out() => Err(rule(format!(
            "letter {id} is {}, and does not wait to be sent by hand",
            word(letter.status())
        ))),
        _ => Ok(()),
    }
}

/// Settles a letter whose fate is unknown.
#[tool(write, name = "crm.sends.resolve", route = "POST /api/admin/crm/sends/{id}/resolve", wire = RECORDS)]
#[tool(title = "Record whether a letter was sent")]
#[tool(preview = previews::letters::in_doubt, outcome = previews::letters::settled)]
pub fn resolve(caller: &Caller, id: u64, sent: bool) -> Result<Shown> {
    let (wire, letter) = (Wire::of(caller, RECORDS)?, store::need::<Letter>(&id)?);
    match letter.status() {
        Status::Unknown => Ok(ledger::settle(letter, sent, &wire).into()),
        status => Err(rule(format!(
            "only an unknown letter is settled, and letter {id} is {}",
            word(status)
        ))),
    }
}
