//! Mail that has come in, before anyone knows whose it is.

use std::collections::BTreeMap;

use neutron_sdk::Millis;
use revenue_formats::{
    Address, message,
    reply::{Read, Reply},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::calendar::date_of;

const MOST_PARENTS: usize = 10;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
pub struct Mail {
    pub from: Option<Address>,
    pub subject: String,
    pub body_text: String,
    pub headers: BTreeMap<String, String>,
    /// Whether its text or its headers are missing. Then only a person may give it a reading.
    pub lacks_text: bool,
}

impl Mail {
    fn ids_in(&self, wanted: &str) -> impl DoubleEndedIterator<Item = &str> {
        let header = self.headers.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted));
        message::ids(header.map_or("", |(_, value)| value))
    }

    pub fn message_id(&self) -> Option<String> {
        self.ids_in("message-id").next().map(str::to_owned)
    }

    /// The ids of the mails that it answers, nearest first, and then the one that began the thread.
    pub fn parents(&self) -> Vec<String> {
        let nearest = self.ids_in("in-reply-to").chain(self.ids_in("references").rev());
        let first = self.ids_in("references").take(1);
        nearest.take(MOST_PARENTS).chain(first).map(str::to_owned).collect()
    }

    /// `sent` is what we have written to its author.
    pub fn read(&self, sent: &[String], at: Millis) -> Read {
        let Self { subject, body_text: body, headers, .. } = self;
        let read = Reply { subject, body, headers, sent, received_on: date_of(at) }.read();
        Read { reading: read.reading.filter(|_| !self.lacks_text), ..read }
    }
}

/// Mail that matches nobody. It waits for a person to say whose it is, or to dismiss it.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Unmatched {
    /// The id of the touch that it may become.
    pub id: u64,
    pub mail: Mail,
    pub at_ms: Millis,
}
