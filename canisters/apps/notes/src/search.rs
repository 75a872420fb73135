//! What a search shows of each note that it finds.

use std::ops::Not;

use icu_normalizer::ComposingNormalizerBorrowed;
use neutron_sdk::store::{Limit, Source, fold, paged};
use schemars::JsonSchema;
use serde::Serialize;

use crate::note::Note;

pub const PAGE_MATCHES: u16 = 20;
const EXCERPT_LENGTH: usize = 160;
/// What an excerpt shows before the word: little, since a list shows only its start.
const EXCERPT_LEAD: usize = 24;

paged!(Matches { matches: Match, next: u64 });

#[derive(JsonSchema, Serialize)]
pub struct Match {
    id: u64,
    title: String,
    excerpt: String,
    #[serde(skip_serializing_if = "Not::not")]
    encrypted: bool,
}

pub fn search(query: &str, cursor: Option<u64>) -> Matches {
    let folded = fold(query);
    let words = Vec::from_iter(folded.split_whitespace());
    let show = |Note { id, title, body, ciphertext, .. }| {
        Some(Match { id, title, excerpt: excerpt(&body, &words), encrypted: ciphertext.is_some() })
    };
    let notes = Source::words(query).newest_first();
    notes.page(cursor.map(Into::into), Some(Limit(PAGE_MATCHES)), show).into()
}

/// The first line that holds one of the words, from just before it, or else the start of the body.
fn excerpt(body: &str, words: &[&str]) -> String {
    let from_a_word = |line: &str| {
        let line = ComposingNormalizerBorrowed::new_nfc().normalize(line.trim());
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
    let lower = fold(line);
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
}
