//! Which mail is the app's business, and what the app is told of it. Nothing else leaves the mailbox.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mail_parser::{Message, MessageParser, MessagePart, PartType};
use neutron_protocol::{
    Digest,
    text::one_line,
    time::{DAY, MINUTE, Millis},
};
use revenue_formats::{
    Address,
    message::{LETTER_HEADER, ids},
    relay::{Finding, Found, LONGEST_SUBJECT, LONGEST_TEXT},
};

use super::{
    App,
    bounce::{self, News},
    html,
    imap::{Fetched, Imap, Role},
    now,
};

/// A mail's text is nearly always within the first, and its attachments follow.
const BYTES_FETCHED: [usize; 2] = [1 << 20, 50 << 20];
/// Of a mail's recipients, and of the ids in its thread.
const MOST_NAMED: usize = 50;
/// Between our clocks and the server's.
const SKEW: Millis = 10 * MINUTE;
/// Beside short ones that begin with `x-`, these say whether a machine wrote a mail.
const TELLING_HEADERS: [&str; 5] =
    ["auto-submitted", "content-type", "from", "list-id", "precedence"];

/// What a mail's headers say.
pub struct Head {
    uid: u32,
    pub message_id: String,
    at_ms: Millis,
    kind: Kind,
}

enum Kind {
    Incoming { from: Option<Address>, parents: Vec<String> },
    Report,
    Outgoing { to: Vec<Address>, letter: Option<String> },
}

impl Head {
    /// None for mail from before the mailbox was connected, and for its own outside Sent.
    pub fn read(
        fetched: &Fetched,
        role: Role,
        own: &Address,
        connected_at_ms: Millis,
    ) -> Option<Self> {
        let mail = MessageParser::new().parse_headers(&fetched.bytes)?;
        let at_ms = fetched.arrived_at_ms.unwrap_or_else(now);
        // Moving to another host gives old mail a new time of arrival.
        let written_at = mail.date().and_then(|it| Millis::try_from(it.to_timestamp() * 1000).ok());
        let is_old = at_ms + SKEW < connected_at_ms
            || written_at.is_some_and(|it| it + 7 * DAY < connected_at_ms);
        let ids_in = |name| ids(mail.header_raw(name).unwrap_or_default()).map(String::from);
        let from = addresses(mail.from()).next();
        let kind = match role {
            _ if is_old => return None,
            Role::Sent => {
                let to = [mail.to(), mail.cc(), mail.bcc()].into_iter().flat_map(addresses);
                Kind::Outgoing {
                    to: to.take(MOST_NAMED).collect(),
                    letter: ids_in(LETTER_HEADER).next(),
                }
            }
            _ if from.as_ref() == Some(own) => return None,
            _ if bounce::may_be_one(&mail) => Kind::Report,
            _ => {
                // A colleague who answers a forwarded reply is in the thread, and is not the lead.
                let is_colleague = from
                    .as_ref()
                    .is_some_and(|it| it.domain() == own.domain() && !own.domain().is_shared());
                let parents = ids_in("In-Reply-To").chain(ids_in("References").rev());
                Kind::Incoming {
                    from,
                    parents: parents.filter(|_| !is_colleague).take(MOST_NAMED).collect(),
                }
            }
        };
        let made_up = || {
            let traits =
                ["From", "Date", "Subject"].map(|it| mail.header_raw(it).unwrap_or_default());
            format!("{:.32}@no-id.invalid", Digest::of(format!("{traits:?} {at_ms}")).to_string())
        };
        Some(Self {
            uid: fetched.uid,
            message_id: ids_in("Message-ID").next().unwrap_or_else(made_up),
            at_ms,
            kind,
        })
    }

    /// The addresses and ids of which any, if the app knows it, makes the mail its business.
    pub fn keys(&self) -> Vec<String> {
        match &self.kind {
            Kind::Incoming { from, parents } => {
                from.iter().flat_map(spellings).chain(parents.clone()).collect()
            }
            Kind::Report => Vec::new(),
            Kind::Outgoing { to, letter } => {
                to.iter().flat_map(spellings).chain(letter.clone()).collect()
            }
        }
    }

    /// `known` are those of its keys that the app knows.
    pub async fn finding(
        self,
        known: &BTreeSet<String>,
        imap: &mut Imap,
        app: &App,
    ) -> Result<Option<Found>> {
        let is_ours = self.keys().iter().any(|it| known.contains(it));
        let Self { uid, message_id, at_ms, kind } = self;
        let found = |what| Some(Found { message_id, at_ms, what });
        match &kind {
            Kind::Outgoing { letter: Some(of), .. } if known.contains(of) => {
                return Ok(found(Finding::Copy { of: of.clone() }));
            }
            Kind::Incoming { .. } | Kind::Outgoing { .. } if !is_ours => return Ok(None),
            _ => {}
        }
        let Some(bytes) = up_to_its_text(imap, uid).await? else { return Ok(None) };
        let mail = MessageParser::new().parse(&bytes).unwrap_or_default();
        let subject = one_line(mail.subject().unwrap_or_default(), LONGEST_SUBJECT);
        let reply = |from, parents: Vec<String>, subject| Finding::Reply {
            from,
            subject,
            text: text_of(&mail),
            headers: headers_of(&mail, parents),
        };
        Ok(match kind {
            Kind::Incoming { from, mut parents } => {
                parents.retain(|it| known.contains(it));
                found(reply(from, parents, subject))
            }
            Kind::Outgoing { mut to, .. } => {
                to.retain(|it| spellings(it).any(|it| known.contains(&it)));
                found(Finding::Written { to, subject, text: text_of(&mail).unwrap_or_default() })
            }
            Kind::Report => {
                let report = bounce::read(&mail);
                let of = Vec::from_iter(app.known(report.of).await?);
                match report.news {
                    _ if of.is_empty() => None,
                    News::NoFailure => None,
                    News::Failed(recipient, failure) => {
                        found(Finding::Bounce { of, recipient, failure })
                    }
                    // Without its sender, whom a correction would otherwise take for the lead.
                    News::Unclear => found(reply(None, of, subject)),
                }
            }
        })
    }
}

fn addresses<'a>(header: Option<&'a mail_parser::Address>) -> impl Iterator<Item = Address> + 'a {
    header.into_iter().flat_map(|it| it.iter()).filter_map(|it| it.address()?.parse().ok())
}

fn spellings(address: &Address) -> impl Iterator<Item = String> + use<> {
    [Some(address.clone()), address.without_tag()].into_iter().flatten().map(|it| it.to_string())
}

async fn up_to_its_text(imap: &mut Imap, uid: u32) -> Result<Option<Vec<u8>>> {
    let [first, all] = BYTES_FETCHED;
    match imap.message(uid, first).await? {
        Some(cut)
            if cut.len() >= first
                && MessageParser::new().parse(&cut).and_then(|it| text_of(&it)).is_none() =>
        {
            imap.message(uid, all).await
        }
        bytes => Ok(bytes),
    }
}

/// HTML becomes text, and any charset UTF-8. None if no part has a word.
fn text_of(mail: &Message) -> Option<String> {
    let text = |part: &MessagePart| match &part.body {
        PartType::Html(html) => Some(html::to_text(html)),
        _ => part.text_contents().map(String::from),
    };
    let parts = Vec::from_iter(mail.text_bodies().filter(|it| it.is_text()).filter_map(text));
    let text = String::from_iter(parts.join("\n").trim().chars().take(LONGEST_TEXT));
    let is_whole =
        mail.parts.len() == 1 && !mail.parts[0].is_encoding_problem && mail.attachment_count() == 0;
    Some(text).filter(|text| !text.is_empty() || is_whole)
}

/// `parents` are nearest first.
fn headers_of(mail: &Message, mut parents: Vec<String>) -> BTreeMap<String, String> {
    let all = mail.headers_raw().map(|(name, value)| (name.to_lowercase(), value.trim()));
    let telling = all.filter(|(name, value)| {
        TELLING_HEADERS.contains(&name.as_str())
            || name.starts_with("x-") && name.len() + value.len() < 100
    });
    let mut headers =
        BTreeMap::from_iter(telling.take(60).map(|(name, it)| (name, one_line(it, 300))));
    parents.reverse();
    headers.extend((!parents.is_empty()).then(|| ("references".into(), parents.join(" "))));
    headers
}
