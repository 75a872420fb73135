//! Telling whose words each line of a reply holds.

use super::{
    lines::{lines, sentences},
    phrases::*,
    sent::{Sent, letters},
    words::{Words, is_link},
};

/// Nobody repeats this many of our letters by chance, or fewer if they open a sentence of ours.
const LONG_PASSAGE: usize = 40;
const LONG_SENTENCE: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Writer,
    /// The writer, it seems, but in a short sentence that we also wrote.
    Echo,
    Us,
    /// Quoted with marks, from a text that we do not have.
    Quoted,
    /// Below the heading of a text that we do not have, so perhaps the writer again.
    Unknown,
}

pub struct Line {
    pub text: String,
    pub author: Author,
}

/// The lines of `body` without our words, and without what introduces a quote.
pub fn without_ours(body: &str, sent: &Sent) -> Vec<Line> {
    let mut lines = recognise(body, sent);
    let has_ours = lines.iter().any(|line| line.author == Author::Us);
    let (mut kept, mut is_unknown) = (Vec::<Line>::new(), false);
    drop_headings(&mut lines);
    for Line { text, author } in lines {
        let author = match author {
            Author::Us => continue,
            // Where we know none of our letter, marks are all that tells it from their words.
            Author::Quoted if !has_ours => continue,
            Author::Quoted => Author::Unknown,
            _ if is_unknown => Author::Unknown,
            _ => author,
        };
        is_unknown |= author == Author::Unknown && text.is_empty();
        if author == Author::Writer || !Words::new(&text).mention(&OUR_FOOTER) {
            kept.push(Line { text, author });
        }
    }
    kept
}

/// A line that holds both our words and theirs becomes two.
fn recognise(body: &str, sent: &Sent) -> Vec<Line> {
    let all = lines(body);
    let (mut pieces, mut spelled) = (Vec::new(), String::new());
    for (number, line) in all.iter().enumerate() {
        for text in if line.is_empty() { vec![""] } else { sentences(line) } {
            let start = spelled.len();
            spelled += &letters(text);
            pieces.push((number, text, start..spelled.len()));
        }
    }

    let (mut authors, mut is_in_quote) = (Vec::new(), false);
    while let rest @ [(number, text, first), ..] = &pieces[authors.len()..] {
        if first.is_empty() {
            authors.push(if is_our_link(text) { Author::Us } else { Author::Writer });
            continue;
        }
        let passage = sent.passage(&spelled.as_bytes()[first.start..]);
        let within = rest.iter().take_while(|(.., at)| at.end <= first.start + passage.length);
        let (count, length) = within.fold((0, 0), |(n, sum), (.., at)| (n + 1, sum + at.len()));
        let is_marked = all[*number].starts_with('>');
        let is_ours = length >= LONG_PASSAGE
            || count > 0 && is_marked
            || count > 0 && passage.opens_a_sentence && (is_in_quote || length >= LONG_SENTENCE);
        if is_ours {
            authors.extend(std::iter::repeat_n(Author::Us, count));
        } else {
            authors.push(match count {
                _ if is_our_link(text) => Author::Us,
                _ if is_marked => Author::Quoted,
                1.. if passage.opens_a_sentence => Author::Echo,
                _ => Author::Writer,
            });
        }
        is_in_quote |= is_ours || names_a_sender(text);
    }

    let (mut lines, mut last) = (Vec::<Line>::new(), None);
    for ((number, text, _), author) in pieces.into_iter().zip(authors) {
        let author = if text.trim_matches(['>', ' ']).is_empty() && !text.is_empty() {
            Author::Quoted
        } else {
            author
        };
        let is_ours = author == Author::Us;
        match lines.last_mut() {
            Some(line) if last == Some((number, is_ours)) => line.text += text,
            _ => lines.push(Line { text: text.into(), author }),
        }
        last = Some((number, is_ours));
    }
    lines.retain(|line| line.author != Author::Writer || !Words::new(&line.text).are(&CLIPPED));
    lines
}

/// The link alone or after a few words, also as a gateway wraps it.
fn is_our_link(text: &str) -> bool {
    let words = Words::new(text);
    (text.contains("?token=") || text.to_ascii_lowercase().contains("%3ftoken%3d"))
        && text.split_whitespace().next_back().is_some_and(is_link)
        && words.count() <= 8
        && !words.mention(&REQUESTS)
}

/// Makes each heading ours. One that no known quote follows leaves a blank line of unknown author.
fn drop_headings(lines: &mut [Line]) {
    let (mut end, mut is_above_quote) = (lines.len(), false);
    while let Some(last) = lines[..end].last() {
        let is_quote = matches!(last.author, Author::Us | Author::Quoted);
        if is_quote || last.text.is_empty() || is_banner(&last.text) {
            is_above_quote |= is_quote;
            end -= 1;
            continue;
        }
        let is_plain = is_above_quote || names_a_sender(&last.text);
        let start = end - if is_plain { heading(&lines[..end]) } else { 0 };
        lines[start..end].iter_mut().for_each(|line| line.author = Author::Us);
        if start < end && !is_above_quote {
            lines[start] = Line { text: String::new(), author: Author::Unknown };
        }
        is_above_quote &= start < end && !is_attribution(&lines[end - 1].text);
        end = start.min(end - 1);
    }
}

/// How many of the last lines are a heading, which is told by its shape in any language.
fn heading(lines: &[Line]) -> usize {
    let mut upwards = lines.iter().rev().map(|line| line.text.as_str());
    let [last, above] = [(); 2].map(|()| upwards.next().unwrap_or_default());
    let words = Words::new(last);
    if words.mention(&REQUESTS) || words.begin_with(&POSTSCRIPTS) {
        return 0;
    }
    let is_in_block = lines.iter().rev().skip(1).take(2).any(|line| is_field(&line.text));
    if is_field(last) && (is_in_block || is_dated(last) || last.contains('@')) {
        return 1;
    }
    let is_open = !above.ends_with(['.', '!', '?', ':']) && !Words::new(above).mention(&HINTS);
    let wraps = is_open && is_dated(above) && !is_dated(last) && last.ends_with([':', '：', '-']);
    let is_rule = last.starts_with("--") && last.ends_with("--") || words.count() == 0;
    // A long subject is wrapped too.
    let ends_a_field = is_field(above) && above.len() > 60;
    if words.mention(&HINTS) {
        0
    } else if wraps {
        2
    } else {
        usize::from(is_rule || ends_a_field || is_attribution(last) || names_a_sender(last))
    }
}

/// The few headings that open a quote even when we cannot recognise what follows.
fn names_a_sender(line: &str) -> bool {
    let words = Words::new(line);
    let is_sender = |(name, _)| Words::new(name).are(&FROM);
    words.are(&QUOTE_HEADINGS)
        || line.split_once(':').is_some_and(is_sender)
        || line.ends_with([':', '-'])
            && (words.mention(&WROTE) || is_dated(line) && line.contains('@'))
}

fn is_attribution(line: &str) -> bool {
    let (is_dated, is_addressed) = (is_dated(line), line.contains('@'));
    let words = Words::new(line);
    let is_brief = words.count() <= 6 && !words.mention(&NEGATIONS);
    !is_field(line)
        && (line.ends_with([':', '：']) && (is_dated || is_addressed || is_brief)
            || is_dated && is_addressed && line.contains('<'))
}

/// Such as `Subject: Stock counts`.
fn is_field(line: &str) -> bool {
    !line.ends_with([':', '：'])
        && line.split_once([':', '：']).is_some_and(|(name, _)| {
            (1..=3).contains(&name.split_whitespace().count()) && !name.contains(char::is_numeric)
        })
}

/// Whether it holds a year or a time of day.
fn is_dated(line: &str) -> bool {
    line.as_bytes().windows(4).any(|four| {
        matches!(four, [b'2', b'0', b'0'..=b'9', b'0'..=b'9'])
            || matches!(four, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9'])
    })
}

pub fn is_banner(line: &str) -> bool {
    let words = Words::new(line);
    (words.mention(&BANNERS) || words.are(&BANNER_TAGS)) && !words.mention(&REQUESTS)
}
