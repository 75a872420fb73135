//! How all four documents are read and written. A refusal names the member at fault.

use std::{fmt::Display, ops::RangeInclusive};

use serde::Serialize;
use serde_json::{Map, Value};
use url::Url;

use super::{PROTOCOL, URL_CHARACTERS, link::has_credentials};
use crate::{Code, Refusal, Version, limits::JSON_INTEGER, text};

pub fn write(document: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Marked<T> {
        protocol: &'static str,
        #[serde(flatten)]
        document: T,
    }
    let marked = Marked { protocol: PROTOCOL, document };
    serde_json::to_string_pretty(&marked).expect("documents have text keys") + "\n"
}

/// Reads a document, which refusals call `title`.
pub fn read<T>(
    title: &str,
    bytes: &[u8],
    limit: usize,
    members: impl FnOnce(&mut Object) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    if bytes.len() > limit {
        return Err(Code::SizeLimit
            .because(format!("the {title} is larger than {limit} bytes: make it shorter")));
    }
    let invalid = |why: String| Code::InvalidSchema.because(format!("the {title} {why}"));
    let text = str::from_utf8(without_byte_order_mark(bytes))
        .map_err(|_| invalid("is not UTF-8: save it in that encoding".into()))?;
    let value = serde_json::from_str(text)
        .map_err(|fault| invalid(format!("is not JSON: correct it ({fault})")))?;
    Member { place: format!("in the {title}, $"), value }.object(|document| {
        let protocol = document.required("protocol")?;
        if protocol.value != PROTOCOL {
            return Err(protocol.must(format!("be \"{PROTOCOL}\"")));
        }
        members(document)
    })
}

pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes)
}

/// The members of an object that have not been read yet.
pub struct Object {
    place: String,
    unread: Map<String, Value>,
}

impl Object {
    pub fn required(&mut self, key: &str) -> Result<Member, Refusal> {
        self.optional(key, Ok)?.ok_or_else(|| {
            Code::InvalidSchema.because(format!("{} lacks `{key}`: add it", self.place))
        })
    }

    pub fn optional<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(Member) -> Result<T, Refusal>,
    ) -> Result<Option<T>, Refusal> {
        let member = |value| Member { place: format!("{}.{key}", self.place), value };
        self.unread.remove(key).map(member).map(read).transpose()
    }
}

pub struct Member {
    place: String,
    value: Value,
}

impl Member {
    /// Reads a closed object: a member that `members` leaves unread is refused.
    pub fn object<T>(
        self,
        members: impl FnOnce(&mut Object) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let Value::Object(unread) = self.value else { return Err(self.must("be an object")) };
        let mut object = Object { place: self.place, unread };
        let read = members(&mut object)?;
        match object.unread.keys().next() {
            None => Ok(read),
            Some(key) => Err(Code::InvalidSchema.because(format!(
                "{} has the unknown member `{}`: remove it",
                object.place,
                text::one_line(key, 40)
            ))),
        }
    }

    pub fn objects<T>(
        self,
        count: RangeInclusive<usize>,
        members: impl Fn(&mut Object) -> Result<T, Refusal>,
    ) -> Result<Vec<T>, Refusal> {
        match self.value {
            Value::Array(items) if count.contains(&items.len()) => {
                let item = |(at, value)| Self { place: format!("{}[{at}]", self.place), value };
                items.into_iter().enumerate().map(item).map(|item| item.object(&members)).collect()
            }
            _ => Err(self.must(format!("list {} to {} items", count.start(), count.end()))),
        }
    }

    /// Reads a string with a rule of its own, and keeps that rule's code.
    pub fn parse<T>(self, rule: impl FnOnce(&str) -> Result<T, Refusal>) -> Result<T, Refusal> {
        rule(self.string()?)
            .map_err(|no| no.code.because(format!("{} is refused: {}", self.place, no.message)))
    }

    pub fn name(self) -> Result<String, Refusal> {
        self.text(120)
    }

    pub fn description(self) -> Result<String, Refusal> {
        self.text(1000)
    }

    pub fn link(self) -> Result<String, Refusal> {
        let given = self.string()?;
        let fits = |url: &Url| given.chars().count().max(url.as_str().len()) <= URL_CHARACTERS;
        match Url::parse(given) {
            Ok(url) if url.scheme() == "https" && !has_credentials(&url) && fits(&url) => {
                Ok(url.into())
            }
            _ => Err(self.must(format!(
                "be an https URL of at most {URL_CHARACTERS} characters, without credentials"
            ))),
        }
    }

    /// `3`, `3.0` and `3e0` are one integer.
    pub fn integer(&self, range: RangeInclusive<u64>) -> Result<u64, Refusal> {
        let (least, most) = range.into_inner();
        match self.value.as_f64() {
            Some(n) if n.fract() == 0.0 && (least as f64..=most as f64).contains(&n) => {
                Ok(n as u64)
            }
            _ => Err(self.must(format!("be a whole number from {least} to {most}"))),
        }
    }

    pub fn version(self) -> Result<Version, Refusal> {
        let packed = self.integer(0..=JSON_INTEGER).ok().and_then(|packed| packed.try_into().ok());
        packed.ok_or_else(|| self.must("be a packed version from 100 up, like 10203 for 1.2.3"))
    }

    fn text(self, longest: usize) -> Result<String, Refusal> {
        match self.string()? {
            "" => Err(self.must("not be empty")),
            given => text::safe(given, longest).map_err(|fault| {
                Code::InvalidSchema.because(format!("{} {fault}: rewrite it", self.place))
            }),
        }
    }

    fn string(&self) -> Result<&str, Refusal> {
        self.value.as_str().ok_or_else(|| self.must("be a string"))
    }

    fn must(&self, rule: impl Display) -> Refusal {
        Code::InvalidSchema.because(format!("{} must {rule}", self.place))
    }
}
