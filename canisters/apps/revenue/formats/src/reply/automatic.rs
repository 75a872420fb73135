//! Telling from its headers whether a person wrote a reply.

use super::phrases::{ABSENT_SUBJECTS, BOUNCE_SUBJECTS, Words};

/// The headers that a pasted reply may begin with, besides those beginning `X-`.
const PASTED: &str = "auto-submitted precedence from to cc reply-to date sent subject message-id \
    in-reply-to references mime-version content-type content-transfer-encoding return-path \
    received delivered-to dkim-signature authentication-results";

/// Where headers disagree, the later of these wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Person,
    /// Such as a help desk or a mailing list.
    OtherProgram,
    Responder,
    /// A mail program that followed our `List-Unsubscribe` link.
    OptOutButton,
    /// A bounce or a receipt.
    MailServer,
}

pub fn origin<'a>(headers: impl Iterator<Item = (&'a str, &'a str)>) -> Origin {
    headers.map(|(name, value)| told_by(name, value)).max().unwrap_or(Origin::Person)
}

fn told_by(name: &str, value: &str) -> Origin {
    let value = Words::new(value);
    match (name.trim().to_ascii_lowercase().as_str(), value.as_str()) {
        ("subject", "unsubscribe") => Origin::OptOutButton,
        ("subject", _) if value.begin_with(BOUNCE_SUBJECTS) => Origin::MailServer,
        ("subject", _) if value.begin_with(ABSENT_SUBJECTS) => Origin::Responder,
        ("from", _) if value.mention("mailer daemon, postmaster") => Origin::MailServer,
        ("content-type", _) if value.begin_with("multipart report") => Origin::MailServer,
        ("x-failed-recipients", _) => Origin::MailServer,
        (_, "" | "no" | "false") => Origin::Person,
        ("auto-submitted", _) if value.begin_with("auto replied") => Origin::Responder,
        ("x-autoreply" | "x-autorespond", _) | ("precedence", "auto reply") => Origin::Responder,
        ("auto-submitted", _) | ("precedence", "bulk" | "junk" | "list") => Origin::OtherProgram,
        _ => Origin::Person,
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
            _ => return (headers, rest),
        }
        rest = below;
    }
}
