//! Searching by reading the notes, a bounded page at a time.

use std::{borrow::Cow, ops::Not};

use icu_normalizer::ComposingNormalizerBorrowed;
use schemars::JsonSchema;
use serde::Serialize;

use crate::store::Note;

pub const PAGE_MATCHES: usize = 20;
/// Keeps one call far below the platform's instruction limit, however many notes there are.
const PAGE_BYTES: usize = 4 * 1024 * 1024;
/// What fetching a note costs beside its text, counted as bytes.
const NOTE_OVERHEAD: usize = 512;
const EXCERPT_LENGTH: usize = 160;
/// What an excerpt shows before the word: little, since a list shows only its start.
const EXCERPT_LEAD: usize = 24;

#[derive(JsonSchema, Serialize)]
pub struct Matches {
    matches: Vec<Match>,
    /// Present while notes remain unsearched: pass it as `cursor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<u64>,
}

#[derive(JsonSchema, Serialize)]
struct Match {
    id: u64,
    title: String,
    excerpt: String,
    #[serde(skip_serializing_if = "Not::not")]
    encrypted: bool,
}

pub fn search(notes: impl Iterator<Item = Note>, query: &str) -> Matches {
    let query = fold(query);
    let words: Vec<&str> = query.split_whitespace().collect();
    let (mut matches, mut bytes) = (Vec::new(), 0);
    for Note { id, title, body, encrypted, .. } in notes {
        if matches.len() == PAGE_MATCHES || bytes >= PAGE_BYTES {
            return Matches { matches, next: Some(id) };
        }
        let text = fold(&format!("{title}\n{body}"));
        bytes += NOTE_OVERHEAD + text.len() * words.len().max(1);
        // A stand-in's words are not the note's.
        if words.iter().all(|word| !encrypted && text.contains(word)) {
            matches.push(Match { id, title, excerpt: excerpt(&body, &words), encrypted });
        }
    }
    Matches { matches, next: None }
}

/// macOS often gives `ü` as two code points, and most keyboards as one.
fn compose(text: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

fn fold(text: &str) -> String {
    compose(text).to_lowercase()
}

/// The first line that holds one of the words, from just before it, or else the start of the body.
fn excerpt(body: &str, words: &[&str]) -> String {
    let from_a_word = |line: &str| {
        let line = compose(line.trim());
        let at = position(&line, words)?;
        let skipped = if at > 2 * EXCERPT_LEAD { at - EXCERPT_LEAD } else { 0 };
        let cut = (skipped > 0).then_some('…');
        Some(cut.into_iter().chain(line.chars().skip(skipped)).take(EXCERPT_LENGTH).collect())
    };
    let start = || body.trim().chars().take(EXCERPT_LENGTH).collect();
    body.lines().find_map(from_a_word).unwrap_or_else(start)
}

/// How many characters come before the first of the words. Lower case can differ in length.
fn position(line: &str, words: &[&str]) -> Option<usize> {
    let lower = line.to_lowercase();
    let found = words.iter().filter_map(|word| lower.find(word)).min()?;
    let mut bytes = 0;
    line.chars().position(|character| {
        bytes += character.to_lowercase().map(char::len_utf8).sum::<usize>();
        bytes > found
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note(id: u64, title: &str, body: &str) -> Note {
        Note { id, title: title.into(), body: body.into(), ..Note::default() }
    }

    #[test]
    fn an_excerpt_holds_the_word_however_far_along_its_line() {
        for filler in ["word ", "語", "İ", "u\u{308}", "ẞ"] {
            for count in [0, 48, 49, 159, 1_000] {
                let filler = filler.repeat(count);
                let shown = excerpt(&format!("first\n{filler}Milk{filler}"), &["absent", "milk"]);
                let (before, _) = shown.split_once("Milk").expect(&shown);
                assert!(before.chars().count() <= 2 * EXCERPT_LEAD, "{shown}");
            }
        }
    }

    #[test]
    fn every_word_must_occur_in_any_case_and_composition() {
        let notes = [note(2, "Ärhus", "first\nBuy MILK\nlast"), note(1, "Oslo", "buy milk")];
        let found = search(notes.into_iter(), " milk  a\u{308}RHUS ").matches;
        assert_eq!(
            found.iter().map(|m| (m.id, &*m.excerpt)).collect::<Vec<_>>(),
            [(2, "Buy MILK")]
        );
    }

    #[test]
    fn a_page_ends_at_enough_matches_or_enough_text() {
        let small = (1..=25).rev().map(|id| note(id, "a", ""));
        let page = search(small, "");
        assert_eq!((page.matches.len(), page.next), (PAGE_MATCHES, Some(5)));

        let large = (1..=3).rev().map(|id| note(id, "a", &"x".repeat(PAGE_BYTES / 2)));
        let page = search(large, "absent");
        assert_eq!((page.matches.len(), page.next), (0, Some(1)));
    }
}
