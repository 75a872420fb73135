//! One reply of a resolver.

use serde::Deserialize;

const NO_ERROR: u16 = 0;
const SERVER_FAILURE: u16 = 2;
const NO_SUCH_NAME: u16 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum RecordType {
    A = 1,
    Cname = 5,
    Mx = 15,
    Txt = 16,
    Aaaa = 28,
}

impl RecordType {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A reply that settles its question. The resolver has followed any CNAMEs, and lists them too.
#[derive(Debug, Deserialize)]
pub struct Answer {
    #[serde(rename = "Status")]
    status: u16,
    #[serde(rename = "TC", default)]
    is_truncated: bool,
    #[serde(rename = "Answer")]
    records: Option<Vec<Record>>,
}

#[derive(Debug, Deserialize)]
struct Record {
    #[serde(rename = "type")]
    code: u16,
    data: String,
}

impl Answer {
    /// A fault says why the reply proves nothing.
    pub fn read(http_status: u16, body: &[u8]) -> Result<Self, String> {
        if http_status != 200 {
            return Err(format!("the resolver answered with HTTP status {http_status}"));
        }
        let answer: Self = serde_json::from_slice(body)
            .map_err(|_| "the resolver sent something other than a DNS answer")?;
        match answer.status {
            _ if answer.is_truncated => Err("the answer was cut short".into()),
            NO_ERROR | NO_SUCH_NAME => Ok(answer),
            SERVER_FAILURE => Err("the domain's name servers failed".into()),
            status => Err(format!("the resolver answered with DNS status {status}")),
        }
    }

    pub(super) fn name_exists(&self) -> bool {
        self.status != NO_SUCH_NAME
    }

    pub fn data(&self, wanted: RecordType) -> impl Iterator<Item = &str> {
        let records = self.records.iter().flatten();
        records.filter(move |it| it.code == wanted as u16).map(|it| it.data.trim())
    }

    /// Each TXT record as a mail server reads it.
    pub(super) fn texts(&self) -> Vec<String> {
        self.data(RecordType::Txt).map(joined).collect()
    }
}

/// A TXT record is quoted strings of up to 255 bytes, which join with nothing between them.
fn joined(data: &str) -> String {
    if !data.starts_with('"') {
        return data.to_owned();
    }
    let (mut text, mut rest, mut is_inside) = (Vec::new(), data.as_bytes(), false);
    while let [first, after @ ..] = rest {
        rest = after;
        match (first, after) {
            (b'"', _) => is_inside = !is_inside,
            (b'\\', [a @ b'0'..=b'2', b @ b'0'..=b'9', c @ b'0'..=b'9', after @ ..]) => {
                let push_digit =
                    |sum: u8, digit: &u8| sum.wrapping_mul(10).wrapping_add(digit - b'0');
                text.push([a, b, c].into_iter().fold(0, push_digit));
                rest = after;
            }
            (b'\\', [escaped, after @ ..]) => {
                text.push(*escaped);
                rest = after;
            }
            _ if is_inside => text.push(*first),
            _ => {}
        }
    }
    String::from_utf8_lossy(&text).into_owned()
}
