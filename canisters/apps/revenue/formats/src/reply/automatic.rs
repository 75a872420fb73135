//! Telling from its headers whether a person wrote a reply.

use super::{
    phrases::{BOUNCE_SUBJECTS, REPLY_PREFIXES, RESPONDER_SUBJECTS},
    words::Words,
};

/// The headers that a pasted reply may begin with, besides those beginning `X-`.
const PASTED: &str = "auto-submitted precedence from to cc reply-to date sent subject message-id \
    in-reply-to references mime-version content-type content-transfer-encoding return-path \
    received delivered-to dkim-signature authentication-results";

/// What help desks name their headers after.
const DESKS: &str = "ticket zendesk freshdesk helpscout otrs jira servicenow";

/// Where headers disagree, the later of these wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Person,
    /// Such as a mailing list.
    OtherProgram,
    Responder,
    HelpDesk,
    /// A bounce or a receipt.
    MailServer,
}

pub fn origin<'a>(headers: impl Iterator<Item = (&'a str, &'a str)>) -> Origin {
    headers.map(|(name, value)| told_by(name, value)).max().unwrap_or(Origin::Person)
}

fn told_by(name: &str, value: &str) -> Origin {
    let (name, value) = (name.trim().to_ascii_lowercase(), value.trim().to_lowercase());
    let is_desk = DESKS.split(' ').any(|desk| name.starts_with("x-") && name.contains(desk));
    match (name.as_str(), value.as_str()) {
        ("subject", _) => told_by_subject(&value),
        ("from", _) if value.contains("mailer-daemon") || value.contains("postmaster") => {
            Origin::MailServer
        }
        ("content-type", _) if value.starts_with("multipart/report") => Origin::MailServer,
        ("x-failed-recipients", _) => Origin::MailServer,
        (_, "" | "no" | "false") => Origin::Person,
        _ if is_desk => Origin::HelpDesk,
        ("auto-submitted", _) if value.starts_with("auto-replied") => Origin::Responder,
        ("x-autoreply" | "x-autorespond", _) | ("precedence", "auto_reply" | "auto-reply") => {
            Origin::Responder
        }
        ("auto-submitted" | "list-id", _) | ("precedence", "bulk" | "junk" | "list") => {
            Origin::OtherProgram
        }
        _ => Origin::Person,
    }
}

fn told_by_subject(subject: &str) -> Origin {
    // A gateway puts a tag such as `[EXTERNAL]` first.
    let untagged = subject.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let forms = [subject, untagged.map_or("", |(_, rest)| rest)].map(Words::new);
    if forms.iter().any(|words| words.begin_with(&BOUNCE_SUBJECTS)) {
        Origin::MailServer
    } else if forms.iter().any(|words| words.begin_with(&RESPONDER_SUBJECTS)) {
        Origin::Responder
    } else {
        Origin::Person
    }
}

/// The headers at the top of `body`, and the text below them.
pub fn pasted_headers(body: &str) -> (Vec<(&str, &str)>, &str) {
    let is_header = |name: &str| {
        let name = name.to_ascii_lowercase();
        name.starts_with("x-") && !name.contains(' ') || PASTED.split(' ').any(|one| one == name)
    };
    let (mut headers, mut rest) = (Vec::new(), body.trim_start());
    loop {
        let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
        let is_folded = line.starts_with([' ', '\t']) && !line.trim().is_empty();
        match line.split_once(':') {
            Some((name, value)) if is_header(name) => headers.push((name, value)),
            _ if is_folded => {}
            _ if head_a_quote(&headers) => return (Vec::new(), body),
            _ => return (headers, rest),
        }
        rest = below;
    }
}

/// Outlook heads our letter, quoted below an empty reply, as it heads a reply that is copied.
fn head_a_quote(headers: &[(&str, &str)]) -> bool {
    let value = |wanted: &str| headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
    let is_reply = value("subject").is_some_and(|(_, subject)| {
        Words::new(subject).begin_with(&REPLY_PREFIXES)
            || told_by_subject(subject) != Origin::Person
    });
    value("sent").is_some() && !is_reply
}
