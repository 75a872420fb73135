//! Recognising the words that we sent.
//!
//! Only letters and digits are compared, since mail programs change everything between them.

use super::{
    lines::{lines, sentences},
    words::is_link,
};
use crate::text::key;

/// Passages are told apart by this many bytes, which bounds each comparison.
const DEPTH: usize = 64;

pub struct Sent {
    letters: Vec<u8>,
    /// Where each word begins, in the order of the text that follows.
    words: Vec<usize>,
    /// Where each sentence begins, ascending.
    sentences: Vec<usize>,
}

/// A stretch of a reply that we also wrote.
#[derive(Default)]
pub struct Passage {
    pub length: usize,
    pub opens_a_sentence: bool,
}

impl Sent {
    pub fn new(texts: &[String]) -> Self {
        let mut sent = Self { letters: Vec::new(), words: Vec::new(), sentences: Vec::new() };
        for text in texts {
            for sentence in lines(text).iter().flat_map(|line| sentences(line)) {
                sent.sentences.push(sent.letters.len());
                for word in spellings(sentence) {
                    sent.words.push(sent.letters.len());
                    sent.letters.extend(word.bytes());
                }
            }
            sent.letters.push(b'\n');
        }
        sent.words.sort_unstable_by_key(|&at| head(&sent.letters[at..]));
        sent
    }

    /// The longest passage that `letters` begin with.
    pub fn passage(&self, letters: &[u8]) -> Passage {
        let place = self.words.partition_point(|&at| head(&self.letters[at..]) < head(letters));
        let passage = |&at: &usize| Passage {
            length: self.letters[at..].iter().zip(letters).take_while(|(a, b)| a == b).count(),
            opens_a_sentence: self.sentences.binary_search(&at).is_ok(),
        };
        let neighbours = self.words.iter().skip(place.saturating_sub(1)).take(2);
        neighbours
            .map(passage)
            .max_by_key(|it| (it.length, it.opens_a_sentence))
            .unwrap_or_default()
    }

    pub fn holds(&self, text: &str) -> bool {
        let letters = letters(text);
        self.passage(letters.as_bytes()).length == letters.len()
    }
}

pub fn letters(text: &str) -> String {
    spellings(text).collect()
}

/// Links are left out, because gateways rewrite them and mail programs add them.
fn spellings(text: &str) -> impl Iterator<Item = String> {
    let words = text.split([' ', '<', '[']).filter(|word| !is_link(word));
    words.map(key).filter(|word| !word.is_empty())
}

fn head(letters: &[u8]) -> &[u8] {
    &letters[..letters.len().min(DEPTH)]
}
