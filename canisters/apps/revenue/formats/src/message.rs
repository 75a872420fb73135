//! A letter as an RFC 5322 message.

use std::fmt::{self, Write};

use email_encoding::headers::{quoted_string, rfc2047, writer::EmailWriter};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Address, text::tidy};

/// What may not stand as it is in a `mailto:` link.
const UNSAFE_IN_LINK: &AsciiSet = &UNSAFE_IN_ID.remove(b'.').remove(b'@');
/// Dots are encoded too, since one at either end or two in a row would be malformed.
const UNSAFE_IN_ID: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
/// A longer word leaves no place to fold a line.
const LONGEST_PLAIN_WORD: usize = 66;
const LONGEST_ID: usize = 250;

/// Repeats the Message-ID, which some hosts replace, so that the copy under Sent is still known.
pub const LETTER_HEADER: &str = "X-Letter-ID";

#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    /// Unique among the sender's messages; it goes in `Message-ID`.
    pub id: &'a str,
    pub from_name: &'a str,
    pub from: &'a Address,
    pub to_name: &'a str,
    pub to: &'a Address,
    pub subject: &'a str,
    /// The [`ids`] of the thread so far, oldest first. It answers the last.
    pub thread: &'a [String],
    pub body: &'a str,
    /// Since the Unix epoch.
    pub date_ms: u64,
    /// For one click (RFC 8058). Without it, `List-Unsubscribe` asks for a reply.
    pub unsubscribe_url: Option<&'a str>,
}

impl Message<'_> {
    /// ASCII with CRLF line ends. The same message always gives the same bytes.
    pub fn to_rfc5322(&self) -> String {
        let mut message = String::new();
        self.write(&mut message).expect("a string takes any text");
        message
    }

    fn write(&self, out: &mut String) -> fmt::Result {
        let date = Timestamp::from_millisecond(self.date_ms.try_into().unwrap_or(i64::MAX));
        let date = date.unwrap_or(Timestamp::MAX).strftime("%a, %d %b %Y %H:%M:%S +0000");
        let id = utf8_percent_encode(self.id, UNSAFE_IN_ID);
        header(out, "Date", |line| write!(line, "{date}"))?;
        header(out, "From", |line| mailbox(line, self.from_name, self.from))?;
        header(out, "To", |line| mailbox(line, self.to_name, self.to))?;
        header(out, "Subject", |line| unstructured(line, &tidy(self.subject)))?;
        for name in ["Message-ID", LETTER_HEADER] {
            header(out, name, |line| write!(line, "<{id}@{}>", self.from.domain()))?;
        }
        for (name, ids) in thread_headers(self.thread) {
            header(out, name, |line| line.folding().write_str(&ids))?;
        }
        for (name, value) in opt_out_headers(self.unsubscribe_url, self.from) {
            header(out, name, |line| line.write_str(&value))?;
        }
        out.push_str("MIME-Version: 1.0\r\n");
        out.push_str("Content-Type: text/plain; charset=utf-8\r\n");
        out.push_str("Content-Transfer-Encoding: quoted-printable\r\n\r\n");
        let lines = self.body.lines().flat_map(|line| line.split('\r'));
        let body: String = lines.flat_map(|line| [line, "\r\n"]).collect();
        out.write_str(&quoted_printable::encode_to_str(body))
    }
}

/// The message ids in a header, without their brackets. None can break out of another header.
pub fn ids(header: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = header.split(|c: char| !c.is_ascii_graphic() || "<>,\"".contains(c));
    words.filter(|word| word.contains('@') && word.len() <= LONGEST_ID)
}

/// `In-Reply-To` and `References`, unless the thread is new.
pub fn thread_headers(thread: &[String]) -> Vec<(&'static str, String)> {
    let all = Vec::from_iter(thread.iter().flat_map(|id| ids(id)).map(|id| format!("<{id}>")));
    let headers =
        |last: &String| vec![("In-Reply-To", last.clone()), ("References", all.join(" "))];
    all.last().map(headers).unwrap_or_default()
}

/// Without a `url`, they open a mail that asks `address` for no more.
pub fn opt_out_headers(url: Option<&str>, address: &Address) -> Vec<(&'static str, String)> {
    let Some(url) = url else {
        let address = utf8_percent_encode(address.as_str(), UNSAFE_IN_LINK);
        return vec![("List-Unsubscribe", format!("<mailto:{address}?subject=unsubscribe>"))];
    };
    vec![
        ("List-Unsubscribe", format!("<{url}>")),
        ("List-Unsubscribe-Post", "List-Unsubscribe=One-Click".into()),
    ]
}

fn header(
    out: &mut String,
    name: &str,
    value: impl FnOnce(&mut EmailWriter<'_>) -> fmt::Result,
) -> fmt::Result {
    let mut line = EmailWriter::new(out, 0, 0, false);
    write!(line, "{name}: ")?;
    value(&mut line)?;
    drop(line);
    out.write_str("\r\n")
}

fn mailbox(line: &mut EmailWriter<'_>, name: &str, address: &Address) -> fmt::Result {
    let name = tidy(name);
    if name.is_empty() {
        return line.write_str(address.as_str());
    }
    match is_plain(&name) {
        true => quoted_string::encode(&name, line)?,
        false => rfc2047::encode(&name, line)?,
    }
    line.folding().write_str(&format!(" <{address}>"))
}

fn unstructured(line: &mut EmailWriter<'_>, text: &str) -> fmt::Result {
    if is_plain(text) { line.folding().write_str(text) } else { rfc2047::encode(text, line) }
}

/// Text that looks like an encoded word is encoded itself, or a reader would decode it.
fn is_plain(text: &str) -> bool {
    text.is_ascii()
        && !text.contains("=?")
        && text.split(' ').all(|word| word.len() <= LONGEST_PLAIN_WORD)
}
