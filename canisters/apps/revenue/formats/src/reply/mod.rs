//! Reading a reply by plain rules, which give no answer rather than a doubtful one.

mod absence;
mod automatic;
mod cues;
mod lines;
pub(crate) mod opt_out;
mod own_words;
mod phrases;
mod quote;
mod return_date;
mod sent;
mod words;

use std::collections::BTreeMap;

use jiff::civil::Date;
use neutron_protocol::text::one_line;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::{
    automatic::Origin,
    opt_out::Subject,
    own_words::{OwnWords, Sentence},
    sent::Sent,
    words::Words,
};

const LONGEST_FIRST_LINE: usize = 160;

#[derive(
    Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Reading {
    Interested,
    Question,
    NotNow,
    Referral,
    NotInterested,
    Unsubscribe,
    OutOfOffice,
}

pub struct Reply<'a> {
    pub subject: &'a str,
    /// Headers may also be pasted at its top.
    pub body: &'a str,
    pub headers: &'a BTreeMap<String, String>,
    /// What we have sent this person.
    pub sent: &'a [String],
    pub received_on: Date,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Read {
    /// `None` leaves the reply to a person.
    pub reading: Option<Reading>,
    /// Their own, past banners and a greeting, in at most 160 characters.
    pub first_line: String,
    /// For an absence: the first day they are back.
    pub returns_on: Option<Date>,
}

impl Reply<'_> {
    pub fn read(&self) -> Read {
        let sent = Sent::new(self.sent);
        let (pasted, body) = automatic::pasted_headers(self.body);
        let given = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let headers: Vec<(&str, &str)> =
            given.chain(pasted).chain([("subject", self.subject)]).collect();
        let subjects = headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("subject"));
        let subjects: Vec<&str> = subjects.map(|(_, value)| *value).collect();
        let origin = automatic::origin(headers.into_iter());
        let own = OwnWords::new(quote::without_ours(body, &sent));

        let is_away = origin == Origin::Responder || own.say(&phrases::ABSENT);
        let message = own.message().map(|sentence| sentence.text.as_str());
        let returns_on = return_date::find(message, self.received_on)
            .or_else(|| return_date::find(subjects.iter().copied(), self.received_on));
        Read {
            reading: reading(origin, &subjects, &own, &sent),
            first_line: one_line(own.first_line.trim(), LONGEST_FIRST_LINE),
            returns_on: returns_on.filter(|_| is_away),
        }
    }
}

/// A mail has a second subject if one is pasted.
fn reading(origin: Origin, subjects: &[&str], own: &OwnWords, sent: &Sent) -> Option<Reading> {
    let about = subjects.iter().map(|subject| Subject::new(subject, sent)).max()?;
    let subject = Words::new(&subjects.join(" "));
    let is_requested = match origin {
        Origin::MailServer | Origin::HelpDesk => return None,
        Origin::Person => {
            let asks = own.message().any(Sentence::asks);
            about >= Subject::Requests && !asks || opt_out::is_requested(own)
        }
        Origin::Responder | Origin::OtherProgram => about == Subject::Button,
    };
    if is_requested {
        return (!opt_out::is_contradicted(own)).then_some(Reading::Unsubscribe);
    }
    if about != Subject::Silent || opt_out::is_hinted(own) {
        return None;
    }
    match origin {
        Origin::Responder => absence::is_all_it_says(own, &subject).then_some(Reading::OutOfOffice),
        _ if absence::is_unmistakable(own, &subject) => Some(Reading::OutOfOffice),
        Origin::Person if !opt_out::is_implied(own) => cues::reading(own),
        _ => None,
    }
}
