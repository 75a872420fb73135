//! Reading a reply by plain rules, which give no answer rather than a doubtful one.

mod automatic;
mod cues;
mod own_words;
mod phrases;

use std::collections::BTreeMap;

use neutron_protocol::text::one_line;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::{automatic::Origin, cues::Text};
use crate::text::tidy;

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

/// `None` leaves the reply to a person. Headers may also be pasted at the top of `body`.
pub fn read(subject: &str, body: &str, headers: &BTreeMap<String, String>) -> Option<Reading> {
    let (pasted, body) = automatic::pasted_headers(body);
    let given = headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let origin = automatic::origin(given.chain(pasted).chain([("subject", subject)]));
    let text = Text::new(&own_words::lines(body));
    match origin {
        Origin::Person => text.reading(),
        Origin::OptOutButton => match text.reading() {
            None | Some(Reading::Unsubscribe | Reading::NotInterested) => {
                Some(Reading::Unsubscribe)
            }
            Some(_) => None,
        },
        Origin::Responder => (!text.outlasts_an_absence()).then_some(Reading::OutOfOffice),
        Origin::OtherProgram => text.reading().filter(|said| *said == Reading::OutOfOffice),
        Origin::MailServer => None,
    }
}

/// The first line that the person wrote, past a bare greeting, in at most 160 characters.
pub fn first_line(body: &str) -> String {
    let lines = own_words::lines(automatic::pasted_headers(body).1);
    let line = lines.iter().find(|line| !own_words::is_greeting(line)).or(lines.first());
    one_line(&tidy(line.unwrap_or(&"")), LONGEST_FIRST_LINE)
}
