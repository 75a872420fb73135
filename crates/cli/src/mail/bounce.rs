//! A mail server's report on a letter: the standard form (RFC 3464), and older plain ones.

use mail_parser::{Message, MimeHeaders};
use neutron_protocol::text::one_line;
use revenue_formats::{
    Address,
    message::{LETTER_HEADER, ids},
    relay::{Failure, FailureKind},
};

/// By RFC 3463 and RFC 7505. Other codes of 5.1 may be about the sender.
const NO_SUCH_ADDRESS: [&str; 5] = ["5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10"];
const LONGEST_CAUSE: usize = 300;

pub struct Report {
    /// The Message-IDs of the mail that it is about.
    pub of: Vec<String>,
    pub news: News,
}

#[derive(Debug, PartialEq)]
pub enum News {
    Failed(Option<Address>, Failure),
    /// Delayed, or delivered.
    NoFailure,
    /// In no form that is known, so a person reads it.
    Unclear,
}

/// By its headers alone.
pub fn may_be_one(mail: &Message) -> bool {
    let from = mail.from().and_then(|it| it.first()?.address()).unwrap_or_default().to_lowercase();
    let kind = mail.content_type().and_then(|it| it.attribute("report-type"));
    kind.is_some_and(|it| it.eq_ignore_ascii_case("delivery-status"))
        || mail.header_raw("X-Failed-Recipients").is_some()
        || ["mailer-daemon", "postmaster@"].iter().any(|it| from.starts_with(it))
}

pub fn read(mail: &Message) -> Report {
    let text_of = |part: &mail_parser::MessagePart| {
        String::from_utf8_lossy(part.contents())
            .replace("\r\n", "\n")
            .replace("\n ", " ")
            .replace("\n\t", " ")
    };
    let all = Vec::from_iter(mail.parts.iter().map(text_of)).join("\n");
    let named = ["Message-ID", LETTER_HEADER].into_iter().filter_map(|name| field(&all, name));
    let of = named.chain(mail.header_raw("In-Reply-To")).filter_map(|it| ids(it).next());

    let is_status = |part: &&mail_parser::MessagePart| {
        part.content_type()
            .and_then(|it| it.subtype())
            .is_some_and(|it| it.ends_with("delivery-status"))
    };
    let (status, words) =
        (mail.parts.iter().find(is_status).map(text_of), mail.body_text(0).unwrap_or_default());
    // The line that has a code, since a report may begin with a page of courtesies.
    let coded = words.lines().find(|line| status_in(line).is_some());
    let news = match (status, mail.header_raw("X-Failed-Recipients")) {
        (Some(status), _) => {
            let has_failed = |it: &&str| {
                field(it, "Action").is_some_and(|it| it.to_lowercase().starts_with("failed"))
            };
            status.split("\n\n").find(has_failed).map_or(News::NoFailure, |block| {
                let [recipient, diagnosis, stated] =
                    ["Final-Recipient", "Diagnostic-Code", "Status"].map(|name| {
                        field(block, name).map(|it| it.split_once(';').map_or(it, |(_, it)| it))
                    });
                let stated = stated.filter(|it| !it.contains(".0.0"));
                let code = [diagnosis, stated, coded].into_iter().flatten().find_map(status_in);
                let cause = diagnosis.or(coded).or(stated).unwrap_or(&words);
                News::Failed(recipient.and_then(|it| it.parse().ok()), failure(cause, code))
            })
        }
        (None, Some(recipients)) => {
            let recipient = recipients.split(',').next().and_then(|it| it.parse().ok());
            News::Failed(recipient, failure(coded.unwrap_or(&words), coded.and_then(status_in)))
        }
        (None, None) => News::Unclear,
    };
    Report { of: of.map(String::from).collect(), news }
}

fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
}

/// The first enhanced status code, such as `5.1.1`. A server that passes an answer on may put `5.0.0` before it.
pub fn status_in(text: &str) -> Option<&str> {
    let numbers =
        text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|it| it.trim_end_matches('.'));
    numbers
        .filter(|it| it.starts_with("4.") || it.starts_with("5."))
        .filter(|it| {
            it.split('.').count() == 3 && it.split('.').all(|part| (1..=3).contains(&part.len()))
        })
        .min_by_key(|it| it.ends_with(".0.0"))
}

/// Only a clear code condemns an address.
pub fn failure(cause: &str, status: Option<&str>) -> Failure {
    let kind = match status {
        Some(code) if NO_SUCH_ADDRESS.contains(&code) => FailureKind::NoSuchAddress,
        Some(code) if code.starts_with('4') || code == "5.2.2" => FailureKind::Passing,
        _ => FailureKind::Other,
    };
    Failure { kind, cause: one_line(cause.trim(), LONGEST_CAUSE) }
}

#[cfg(test)]
mod tests {
    use mail_parser::MessageParser;

    use super::*;

    fn report(mail: &str) -> Report {
        let mail = mail.replace('\n', "\r\n");
        let mail = MessageParser::new().parse(&mail).unwrap();
        assert!(may_be_one(&mail));
        read(&mail)
    }

    fn standard(fields: &str) -> Option<FailureKind> {
        let Report { of, news } = report(&format!(
            "From: Mail Delivery <robot@host.test>\nAuto-Submitted: auto-replied\nMessage-ID: <own@host.test>\n\
             Content-Type: multipart/report; report-type=delivery-status; boundary=b\n\n\
             --b\n\nFrom 10.5.1.1: sorry.\n--b\nContent-Type: message/delivery-status\n\n\
             Reporting-MTA: dns; host.test\n\nFinal-Recipient: rfc822; Ann@lead.test\n{fields}\n\n\
             --b\nContent-Type: message/rfc822\n\nReferences: <1-1@firm.test>\nMessage-ID:\n <7-1@firm.test>\n\nHi\n--b--\n"
        ));
        assert_eq!(of, ["7-1@firm.test"]);
        let News::Failed(recipient, failure) = news else { return None };
        assert_eq!(recipient.unwrap().as_str(), "ann@lead.test");
        Some(failure.kind)
    }

    #[test]
    fn only_a_clear_code_makes_an_address_invalid() {
        use FailureKind::*;
        for (fields, kind) in [
            ("Action: failed\nStatus: 5.1.1", Some(NoSuchAddress)),
            (
                "Action: failed\nStatus: 5.0.0\nDiagnostic-Code: smtp; 550-5.1.1 No such\n user",
                Some(NoSuchAddress),
            ),
            (
                "Action: failed\nDiagnostic-Code: smtp; 550 5.0.0 <a@b> 5.1.1 No",
                Some(NoSuchAddress),
            ),
            ("Action: failed\nStatus: 5.0.0", Some(Other)),
            (
                "Action: failed\nStatus: 5.1.0\nDiagnostic-Code: smtp; 550 5.1.0 Sender denied",
                Some(Other),
            ),
            ("Action: failed\nStatus: 5.7.1", Some(Other)),
            ("Action: failed\nStatus: 5.2.2", Some(Passing)),
            ("Action: failed\nStatus: 4.4.7", Some(Passing)),
            ("Action: delayed\nStatus: 4.4.1", None),
        ] {
            assert_eq!(standard(fields), kind, "{fields}");
        }
    }

    #[test]
    fn a_plain_report_is_read_by_its_header_or_left_to_a_person() {
        let text =
            "\n\nIt failed:\n550 5.1.1 Unknown.\n\n--- Original ---\nMessage-ID: <7-1@firm.test>\n";
        let old = report(&format!(
            "From: mailer-daemon@host.test\nX-Failed-Recipients: ann@lead.test{text}"
        ));
        let unknown = failure("550 5.1.1 Unknown.", Some("5.1.1"));
        assert_eq!(old.news, News::Failed("ann@lead.test".parse().ok(), unknown));
        let other = report(&format!("From: MAILER-DAEMON@host.test{text}"));
        assert_eq!((other.of, other.news), (old.of, News::Unclear));
    }
}
