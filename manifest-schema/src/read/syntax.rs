//! Says why a file is not JSON, in terms of what its author typed.

use neutron_protocol::text::is_hidden;
use serde_json::Error;

use super::tree::MOST_LEVELS;
use crate::Fault;

const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];
const CURLY: (&str, &str) = ("this is a curly quote", "type a straight `\"` instead");

pub fn explain(text: &str, error: &Error) -> Fault {
    let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let end = lines_before.map(str::len).sum::<usize>() + error.column();
    let offset = text.floor_char_boundary(end.saturating_sub(1));
    let (before, rest) = text.split_at(offset);
    let fault = |offset, (message, fix)| Fault::at(text, offset, message, fix);

    // serde_json keeps its error codes private, and tells them apart only in words.
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    let Some(found) = rest.chars().next().filter(|_| !text.trim().is_empty()) else {
        let fix = r#"start with {"format": 3, "id": "my_app", "name": "My App", "version": 100}"#;
        return fault(0, ("the file is empty", fix));
    };
    if error.is_data() {
        let message = format!("the JSON nests deeper than {MOST_LEVELS} levels");
        return Fault::at(text, offset, &message, "remove the extra brackets");
    }
    if let Some(curly) = curly_quote_that_ends_a_string(before, rest, cause) {
        return fault(curly, CURLY);
    }
    if cause == "trailing comma" {
        let comma = before.rfind(',').unwrap_or(offset);
        return fault(comma, ("JSON allows no trailing comma", "remove it"));
    }
    let explanation = match found {
        _ if error.is_eof() => ("the file ends too early", "close each `\"`, `[` and `{`"),
        _ if cause.contains("surrogate") || cause.contains("hex escape") => {
            ("this escape is half of a surrogate pair", "write the character itself")
        }
        _ if cause.contains("escape") => {
            ("JSON has no such escape", "write `/` in a path, and `\\\\` for a backslash")
        }
        '\n' | '\r' if cause.starts_with("control") => {
            ("a string is still open at the end of the line", "close it with `\"`")
        }
        _ if cause.starts_with("control") => {
            ("a string holds a tab or another control character", "remove it")
        }
        '/' | '#' => ("JSON allows no comments", "remove the comment"),
        '\'' => ("JSON strings take double quotes", "replace each `'` around it with `\"`"),
        _ if CURLY_QUOTES.contains(&found) => CURLY,
        _ if !found.is_ascii_whitespace() && (found.is_whitespace() || is_hidden(found)) => {
            let message = format!("this is the invisible character U+{:04X}", u32::from(found));
            return Fault::at(text, offset, &message, "delete it, or type a plain space");
        }
        '"' | '{' if cause.starts_with("expected `,`") => {
            ("a comma is missing before this", "add it after the previous value")
        }
        '.' if before.ends_with(|last: char| last.is_ascii_digit()) => {
            ("a number has one point at most", "write version 1.2.3 as 10203")
        }
        _ if cause == "key must be a string" => ("a key needs quotes", "put it between `\"`"),
        _ if cause == "trailing characters" => ("text follows the closing `}`", "remove it"),
        _ if found.is_alphabetic() => {
            ("a word needs quotes, unless it is `true` or `false`", "put it between `\"`")
        }
        _ => (cause, "correct the JSON here"),
    };
    fault(offset, explanation)
}

/// A string that is closed by a curly quote runs on, to the next straight quote or the line's end.
fn curly_quote_that_ends_a_string(before: &str, rest: &str, cause: &str) -> Option<usize> {
    let string = match before.strip_suffix('"') {
        Some(string) if rest.starts_with(char::is_alphanumeric) => string,
        _ if cause.starts_with("control") || cause.ends_with("a string") => before,
        _ => return None,
    };
    let start = string.rfind('"')?;
    string[start..].rfind(['”', '“']).map(|at| start + at)
}
