//! What the person wrote, without the quoted letter and the signature.

use super::phrases::{CLOSINGS, GREETINGS, QUOTE_HEADINGS, SENT_FROM, WROTE, Words};
use crate::text::trim;

/// A reply is read no further, which bounds the work.
const MOST_LINES: usize = 400;

/// The lines that are not blank, trimmed.
pub fn lines(body: &str) -> Vec<&str> {
    let all = body.split(['\r', '\n']).map(trim).filter(|line| !line.is_empty());
    let all: Vec<&str> = all.take(MOST_LINES).collect();
    let (mut own, mut rest) = (Vec::new(), all.as_slice());
    while let [line, below @ ..] = rest {
        let words = Words::new(line);
        rest = below;
        if is_quoted(line) || words.mention("reply unsubscribe") {
            continue;
        }
        if let Some(quote) = after_attribution(line, &words, below) {
            // Where the quote is marked, answers may stand between its lines and below it.
            if !quote.first().is_some_and(|line| is_quoted(line)) {
                break;
            }
            rest = quote;
            continue;
        }
        let has_spoken = own.iter().any(|line: &&str| !is_greeting(line));
        let signs = has_spoken && words.are(CLOSINGS) && below.first().is_none_or(|it| is_name(it));
        if signs || ends_own_words(line, &words) {
            own.extend(postscript(below));
            break;
        }
        own.push(*line);
    }
    own
}

/// `Hi Ann,` is one; `Hi, tell me more` and `Hi please unsubscribe` are not.
pub fn is_greeting(line: &str) -> bool {
    let line = line.trim_end_matches([',', '!', '.', ':']);
    let words = Words::new(line);
    let names = line.split_whitespace().rev().take_while(|word| is_capitalised(word)).count();
    words.after(GREETINGS).is_some_and(|rest| {
        rest.split_whitespace().count() <= names.min(3) || matches!(rest, "there" | "all" | "team")
    }) && !line.contains([',', '?', '!'])
}

fn is_quoted(line: &str) -> bool {
    line.starts_with('>')
}

/// The lines below `On Monday at 9:00, Ann <ann@a.example> wrote:`, which may be wrapped once.
fn after_attribution<'a, 'b>(
    line: &str,
    words: &Words,
    below: &'b [&'a str],
) -> Option<&'b [&'a str]> {
    let is_dated = line.contains(|c: char| c.is_ascii_digit());
    if line.ends_with(':') && (words.mention(WROTE) || is_dated && line.contains('@')) {
        return Some(below);
    }
    let (next, quote) = below.split_first()?;
    let opens = |words: &Words| words.begin_with("on, am, le, el, op, den, il, em");
    let wraps = is_dated && opens(words) && next.ends_with(':') && {
        let next = Words::new(next);
        !opens(&next) && (words.mention(WROTE) || next.mention(WROTE))
    };
    wraps.then_some(quote)
}

fn ends_own_words(line: &str, words: &Words) -> bool {
    let is_rule = line.len() > 1 && line.chars().all(|c| matches!(c, '-' | '_'));
    let is_sender = |(name, _)| Words::new(name).are("from, von, de, fra, fran, van, da");
    is_rule
        || words.are(QUOTE_HEADINGS)
        || words.begin_with(SENT_FROM)
        || line.split_once(':').is_some_and(is_sender)
}

/// A postscript below the signature can take back what stands above it.
fn postscript<'a>(below: &[&'a str]) -> Option<&'a str> {
    let is_ours = |line: &str| is_quoted(line) || line.contains(':') && line.contains('@');
    let mut signature = below.iter().take_while(|line| !is_ours(line));
    signature.find(|line| Words::new(line).begin_with("ps, p s")).copied()
}

fn is_name(line: &str) -> bool {
    line.split_whitespace().count() <= 4 && line.split_whitespace().all(is_capitalised)
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}
