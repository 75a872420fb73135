//! Cutting text into lines and sentences.

use super::{
    phrases::{ABBREVIATIONS, LINE_OPENERS},
    words::{Words, is_link},
};
use crate::text::tidy;

const RULES: [&str; 2] = ["----", "____"];

/// Tidy lines, blank ones too. Text that was HTML gets back the breaks that it lost between blocks.
pub fn lines(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for line in text.replace("\r\n", "\n").split(['\r', '\n', '\u{2028}']).map(tidy) {
        let (mut start, mut offset) = (0, 0);
        for token in line.split_inclusive(' ') {
            for seam in seams(token) {
                lines.push(line[start..offset + seam].to_owned());
                start = offset + seam;
            }
            offset += token.len();
        }
        lines.push(line[start..].to_owned());
    }
    lines
}

/// Where two blocks meet in `set.On`, `meThanks` or `no----`, but not in `HubSpot`, an address or a link.
fn seams(token: &str) -> Vec<usize> {
    let (mut seams, mut word) = (Vec::new(), 0);
    let link = token.find("http").unwrap_or(token.len());
    let is_address = token.contains('@') || is_link(token) && link == token.len();
    for (at, c) in token[..link].char_indices() {
        let (before, rest) = (&token[word..at], &token[at + c.len_utf8()..]);
        let (left, right) = token.split_at(at);
        let meets_rule = RULES.iter().any(|rule| {
            right.starts_with(rule) && !left.is_empty() && !left.ends_with(c)
                || left.ends_with(rule) && c.is_alphanumeric()
        });
        if meets_rule {
            seams.push(at);
            word = at;
        } else if c.is_uppercase()
            && at > 0
            && rest.starts_with(|c: char| c.is_lowercase() || c == ' ')
        {
            let end = rest.find(|c: char| !c.is_lowercase()).unwrap_or(rest.len());
            let opens = Words::new(&token[at..token.len() - rest.len() + end]).are(&LINE_OPENERS);
            let is_word =
                before.len() > 7 || before.len() > 1 && !before.contains(char::is_uppercase);
            let is_seam = match left.chars().next_back() {
                Some('.' | ',' | '!' | '?' | ':') => opens || !is_address,
                Some(last) if last.is_alphanumeric() => opens || is_word && !is_address,
                _ => false,
            };
            if is_seam {
                seams.push(at);
                word = at;
            }
        } else if !c.is_alphanumeric() {
            word = at + c.len_utf8();
        }
    }
    seams
}

/// Together these are the whole of `line`.
pub fn sentences(line: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut end) = (Vec::new(), 0, 0);
    for token in line.split_inclusive(' ') {
        end += token.len();
        let token = token.trim_end_matches([' ', '"', '”', ')']);
        let is_short_form = token.strip_suffix('.').is_some_and(|word| {
            let is_day = word.rsplit('.').next().is_some_and(|it| it.parse::<u8>().is_ok());
            is_day || Words::new(word).are(&ABBREVIATIONS)
        });
        if token.ends_with(['.', '!', '?', '。', '…']) && !is_short_form || end == line.len() {
            sentences.push(&line[start..end]);
            start = end;
        }
    }
    sentences
}

/// Whether `text` is a name, a title or contact details rather than prose.
pub fn is_label(text: &str) -> bool {
    let is_prose = |word: &&str| {
        word.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
            && !word.contains('@')
            && !is_link(word)
    };
    let all = text.split_whitespace().count();
    let prose = text.split_whitespace().filter(is_prose).count();
    let shouts = !text.contains(|c: char| c.is_lowercase() || c.is_ascii_digit());
    prose * 3 <= all && !(shouts && all > 3)
}
