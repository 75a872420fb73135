//! omnilua's compiler keeps only the low bits of some constant indexes, so that `t[(1 << 32) + 1]`
//! would be `t[1]`. It is right about a computed one, so each index that might fold to such a
//! constant is made to look computed.

use std::iter;

/// Gives any value back unchanged, and the compiler does not fold a comparison.
const BEFORE: &str = "0==0 and(";
const AFTER: &str = ")";
/// No numeral of this length reaches 2^32, even in hexadecimal.
const SMALL_NUMERAL: usize = 9;
/// The reserved words that an expression can hold and still be a constant.
const CONSTANT_WORDS: [&str; 6] = ["and", "false", "nil", "not", "or", "true"];

/// `code`, which has compiled, with its lines where they were. Nothing if it needs no change.
pub fn unfolded(code: &str) -> Option<String> {
    let mut constants = Vec::from(CONSTANT_WORDS);
    let (mut open, mut insertions) = (Vec::<Index>::new(), Vec::new());
    let mut last_two = ["", ""];
    for (at, token) in tokens(code) {
        if let ([name, "<"], "const") = (last_two, token) {
            constants.push(name);
        }
        last_two = [last_two[1], token];
        match (token, open.last_mut()) {
            ("[", _) => open.push(Index { start: at + 1, tokens: 0, has_variable: false }),
            ("]", Some(index)) => {
                let is_plain = index.tokens == 1 && is_plain(last_two[0]);
                if !index.has_variable && !is_plain {
                    insertions.extend([(index.start, BEFORE), (at, AFTER)]);
                }
                open.pop();
            }
            (_, Some(index)) => {
                index.tokens += 1;
                index.has_variable |= is_name(token) && !constants.contains(&token);
            }
            (_, None) => {}
        }
    }
    insertions.sort_unstable();
    (!insertions.is_empty()).then(|| {
        let (mut text, mut copied) = (String::new(), 0);
        for (at, insertion) in insertions {
            text.extend([&code[copied..at], insertion]);
            copied = at;
        }
        text + &code[copied..]
    })
}

/// What has come since a `[`.
struct Index {
    start: usize,
    tokens: usize,
    has_variable: bool,
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// A string, or a small number.
fn is_plain(token: &str) -> bool {
    token.starts_with(['"', '\'', '[']) || !is_name(token) && token.len() <= SMALL_NUMERAL
}

/// Words, strings and single marks, each with its offset.
fn tokens(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    let pieces = iter::from_fn(move || {
        let start = end;
        end += piece_length(code.as_bytes().get(start..)?)?;
        Some((start, code.get(start..end)?))
    });
    pieces.filter(|(_, it)| !it.starts_with("--") && !it.starts_with(char::is_whitespace))
}

fn piece_length(rest: &[u8]) -> Option<usize> {
    let until = |is_end: fn(&u8) -> bool| rest.iter().position(is_end).unwrap_or(rest.len());
    Some(match rest {
        [] => return None,
        [b'-', b'-', comment @ ..] => long_bracket_length(comment)
            .map_or_else(|| until(|byte| matches!(byte, b'\n' | b'\r')), |length| 2 + length),
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = 1;
            while rest.get(at)? != quote {
                at += if rest[at] == b'\\' { 2 } else { 1 };
            }
            at + 1
        }
        [b'[', ..] => long_bracket_length(rest).unwrap_or(1),
        // The dot keeps the `e3` of `1.e3` from passing as a name.
        [b'0'..=b'9', ..] => until(|byte| !byte.is_ascii_alphanumeric() && *byte != b'.'),
        _ => until(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').max(1),
    })
}

/// The length of the `[==[ … ]==]` that `rest` starts with.
fn long_bracket_length(rest: &[u8]) -> Option<usize> {
    let level = rest.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    let opening = rest.get(..level + 2).filter(|opening| opening.ends_with(b"["))?;
    let closing = [b"]", &opening[1..level + 1], b"]"].concat();
    Some(memchr::memmem::find(rest, &closing)? + closing.len())
}
