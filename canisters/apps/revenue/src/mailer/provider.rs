//! All that the app needs of a mail provider.

use std::collections::BTreeMap;

use neutron_sdk::Millis;
use revenue_formats::Address;

use crate::domain::transit::Fate;

pub trait Provider {
    /// In the kernel's catalogue.
    const ID: &str;
    /// For how long the provider sends nothing more for a key that it has seen. With zero, a request
    /// in doubt is never repeated.
    const REPEATS_FOR: Millis;

    /// The body of the request that sends it.
    fn encode(mail: &Outgoing) -> String;

    /// A repeat gives the time of the first request, and goes only to the account that got that one.
    async fn send(key: &str, body: &str, first_sent_at: Option<Millis>) -> Outcome;

    /// Reads a webhook's body, which the kernel has verified.
    fn event(body: &[u8]) -> serde_json::Result<Event>;

    /// The text of an [`Event::Received`], or why it cannot be had now.
    async fn fetch(id: &str) -> Result<Incoming, Failure>;

    /// The folder's mail from after the one with this id, newest first, each as its latest event.
    async fn list(folder: Folder, after: Option<&str>) -> Result<Listing, Failure>;

    /// Whether a host that an MX record names is the provider's.
    fn receives_at(host: &str) -> bool;
}

pub struct Outgoing<'a> {
    pub from: &'a Address,
    pub from_name: &'a str,
    pub to: &'a Address,
    pub subject: &'a str,
    pub text: &'a str,
    pub reply_to: Option<&'a Address>,
    /// The ids of the mails that it follows.
    pub thread: &'a [String],
    /// Absent if its reader could not reach it.
    pub unsubscribe_url: Option<&'a str>,
    /// Comes back in each event, also when the answer to the request was lost.
    pub tag: &'a str,
}

/// Each text but an id says why.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Accepted(String),
    /// It did not leave, and never will as it is.
    Refused(String),
    /// It did not leave, and no letter would just now.
    Postponed(String),
    /// It did not leave, and no letter from its domain would.
    SenderRefused(String),
    InDoubt(String),
}

/// Why the provider's mail could not be read.
pub enum Failure {
    /// Nothing can be read until someone acts, as with a key that may only send.
    Barred(String),
    Passing(String),
}

#[derive(Clone, Copy)]
pub enum Folder {
    Sent,
    Received,
}

pub struct Listing {
    /// Each with the time of its mail.
    pub events: Vec<(Millis, Event)>,
    /// The last one's id, if there are more.
    pub next: Option<String>,
}

pub enum Event {
    /// Any news of a letter proves that the provider took it.
    Sent(Report),
    Received {
        id: String,
        from: Option<Address>,
        subject: String,
    },
    /// Of a kind that changes nothing here.
    Other,
}

pub struct Report {
    pub id: String,
    /// Absent from a listing, and from the account's other mail.
    pub tag: Option<String>,
    pub to: Option<Address>,
    pub message_id: Option<String>,
    pub news: News,
}

pub enum News {
    Underway,
    Ended(Fate, Option<String>),
    Complaint,
}

pub struct Incoming {
    pub text: Option<String>,
    pub html: Option<String>,
    pub headers: BTreeMap<String, String>,
}
