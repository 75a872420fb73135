//! Routes, and the canonical paths that reach them.
//!
//! What a path reaches must be plain from reading it. So there is one way to spell each fixed part,
//! and a path spelt any other way is refused rather than tidied.

use std::fmt;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use crate::{Code, Refusal, limits, word::words};

pub const API: &str = "/api/";
/// Every route that needs `wire` lies under this.
pub const ADMIN: &str = "/api/admin/";

words! {
    pub enum Method {
        Get = "GET",
        Post = "POST",
        Put = "PUT",
        Patch = "PATCH",
        Delete = "DELETE",
    }
}

/// A canonical path under `/api/`, with its query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ApiPath<'a> {
    path: &'a str,
    query: &'a str,
}

impl<'a> ApiPath<'a> {
    pub fn parse(target: &'a str) -> Result<Self, Refusal> {
        let refuse = |fault: &str| {
            Code::BadPath
                .because(format!("the path is not canonical: {fault}; write it as it is listed"))
        };
        if target.len() > limits::PATH_BYTES {
            return Err(refuse(&format!("it is longer than {} bytes", limits::PATH_BYTES)));
        }
        if target.contains('#') {
            return Err(refuse("it has a fragment"));
        }
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let rest = path.strip_prefix(API).ok_or_else(|| refuse("it does not start with /api/"))?;
        rest.split('/').try_for_each(check_segment).map_err(refuse)?;
        Ok(Self { path, query })
    }

    /// The path without its query, still percent-encoded.
    pub fn path(&self) -> &'a str {
        self.path
    }

    pub fn query_pairs(&self) -> form_urlencoded::Parse<'a> {
        form_urlencoded::parse(self.query.as_bytes())
    }
}

/// The text of one segment of a canonical path.
pub fn decode_segment(segment: &str) -> String {
    percent_decode_str(segment).decode_utf8_lossy().into_owned()
}

fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~".contains(&byte)
}

fn check_segment(segment: &str) -> Result<(), &'static str> {
    match segment {
        "" => return Err("it has an empty segment or a final slash"),
        "." | ".." => return Err("it has a `.` or `..` segment"),
        _ => {}
    }
    if !segment.bytes().all(|byte| is_unreserved(byte) || b"%@:+,=".contains(&byte)) {
        return Err("it has a character that must be percent-encoded");
    }
    for escape in segment.split('%').skip(1) {
        let byte = escape
            .get(..2)
            .filter(|digits| digits.bytes().all(|d| matches!(d, b'0'..=b'9' | b'A'..=b'F')))
            .and_then(|digits| u8::from_str_radix(digits, 16).ok())
            .ok_or("a `%` is not followed by two capital hex digits")?;
        if is_unreserved(byte) || byte.is_ascii_control() || b"/\\%".contains(&byte) {
            return Err("it percent-encodes a plain character, a control, a slash or a `%`");
        }
    }
    match percent_decode_str(segment).decode_utf8() {
        Ok(_) => Ok(()),
        Err(_) => Err("its percent-encoding is not UTF-8"),
    }
}

/// The first segment of `path` after `/api/` or `/api/admin/`, with those: the part an app owns.
pub fn prefix(path: &str) -> &str {
    let start = if path.starts_with(ADMIN) { ADMIN.len() } else { API.len() };
    let end = path.get(start..).and_then(|rest| rest.find('/'));
    end.map_or(path, |end| &path[..start + end])
}

/// Where a tool is also reachable. A whole segment may be a `{parameter}`.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    pub method: Method,
    pub path: String,
}

impl Route {
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.path.split('/').filter_map(parameter)
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let is_word = |text: &str| check_segment(text).is_ok() && text.bytes().all(is_unreserved);
        let rest = self.path.strip_prefix(API).ok_or("its route must start with /api/")?;
        if !rest.split('/').all(|segment| is_word(parameter(segment).unwrap_or(segment))) {
            return Err("each segment of its route must be a plain word or a {parameter}");
        }
        if self.path == "/api/admin" || prefix(&self.path).contains('{') {
            return Err("its route must start with a fixed word after /api/ or /api/admin/");
        }
        Ok(())
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

fn parameter(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn canonical_paths_pass() {
        for path in
            ["/api/notes", "/api/n/7?q=a+b", "/api/p/a@b.c", "/api/p/a%40b.c", "/api/%C3%A9"]
        {
            assert!(ApiPath::parse(path).is_ok(), "{path}");
        }
    }

    #[test]
    fn every_other_spelling_is_refused() {
        let long = format!("/api/{}", "a".repeat(limits::PATH_BYTES));
        let paths = [
            "",
            "api/notes",
            "/API/notes",
            "/api",
            "/api/",
            "/api/notes/",
            "/api//notes",
            "/api/./notes",
            "/api/x/../admin",
            "/api/%2E%2E/x",
            "/api/%61dmin",
            "/api/a%2Fb",
            "/api/a%5Cb",
            "/api/a%252F",
            "/api/a%00",
            "/api/%c3%a9",
            "/api/%C3",
            "/api/a%",
            "/api/a%+1",
            "/api/a b",
            "/api/a;b",
            "/api/a\\b",
            "/api/é",
            "/api/a#b",
            "/api/a\n",
            "http://localhost/api/notes",
            &long,
        ];
        for path in paths {
            assert_eq!(ApiPath::parse(path).unwrap_err().code, Code::BadPath, "{path}");
        }
    }

    #[test]
    fn the_prefix_is_the_first_segment_that_an_app_can_own() {
        assert_eq!(prefix("/api/notes"), "/api/notes");
        assert_eq!(prefix("/api/notes/{id}"), "/api/notes");
        assert_eq!(prefix("/api/admin/crm/people/7"), "/api/admin/crm");
    }
}
