//! Finding phrases in text, whatever its case, accents and punctuation.

use std::{collections::BTreeMap, ops::Range, sync::OnceLock};

use crate::text::fold;

const LONGEST_GAP: usize = 4;

/// Phrases as [`Words`] spells them, separated by commas.
///
/// `me|us` is either word, `please?` may be missing, `spam*` is a stem of three letters or more,
/// `#` is a number, and `..` is up to four words. A phrase begins with a word that must be there.
pub struct Phrases {
    source: &'static str,
    by_initials: OnceLock<BTreeMap<&'static [u8], Vec<Vec<Slot>>>>,
}

#[derive(Clone)]
enum Slot {
    Word { choices: Vec<&'static str>, is_optional: bool },
    Gap,
}

impl Phrases {
    pub const fn new(source: &'static str) -> Self {
        Self { source, by_initials: OnceLock::new() }
    }

    /// How many words the longest phrase has that `words` begin with.
    fn opening(&self, words: &[String]) -> Option<usize> {
        let index = self.by_initials.get_or_init(|| {
            let mut index = BTreeMap::<_, Vec<_>>::new();
            for phrase in self.source.split(',').map(str::trim) {
                let slots: Vec<Slot> = phrase.split_whitespace().map(Slot::new).collect();
                for first in phrase.split_whitespace().take(1).flat_map(|slot| slot.split('|')) {
                    index.entry(initials(first)).or_default().push(slots.clone());
                }
            }
            index
        });
        index.get(initials(words.first()?))?.iter().filter_map(|slots| length(slots, words)).max()
    }
}

impl Slot {
    fn new(slot: &'static str) -> Self {
        if slot == ".." {
            return Self::Gap;
        }
        let choices = slot.trim_end_matches('?').split('|').collect();
        Self::Word { choices, is_optional: slot.ends_with('?') }
    }
}

fn initials(word: &str) -> &[u8] {
    if is_number(word) { b"#" } else { &word.as_bytes()[..word.len().min(3)] }
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

fn length(slots: &[Slot], words: &[String]) -> Option<usize> {
    let Some((slot, slots)) = slots.split_first() else { return Some(0) };
    let taking = |count: usize| Some(count + length(slots, words.get(count..)?)?);
    let Slot::Word { choices, is_optional } = slot else {
        return (0..=LONGEST_GAP).find_map(taking);
    };
    let fits = words.first().is_some_and(|word| {
        choices.iter().any(|choice| match choice.strip_suffix('*') {
            Some(stem) => word.starts_with(stem),
            None => word == choice || *choice == "#" && is_number(word),
        })
    });
    fits.then(|| taking(1)).flatten().or_else(|| is_optional.then(|| taking(0))?)
}

/// Folded words without apostrophes. An address is the one word `@`, and a link is `www`.
pub struct Words(Vec<String>);

impl Words {
    pub fn new(text: &str) -> Self {
        let folded = fold(text).replace(['’', '‘', '´', '`'], "'").replace("we're", "we are");
        let folded = folded.replace('\'', "").replace("e-mail", "email");
        let mut words = Vec::new();
        for token in folded.split_whitespace() {
            if is_link(token) || token.contains('@') {
                words.push(if is_link(token) { "www" } else { "@" }.into());
            } else {
                let parts = token.split(|c: char| !c.is_alphanumeric());
                words.extend(parts.filter(|word| !word.is_empty()).map(String::from));
            }
        }
        Self(words)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether all of it is in the alphabet of the languages that we read.
    pub fn is_latin(&self) -> bool {
        self.0.iter().all(|word| word.is_ascii())
    }

    /// How many words follow the longest of `phrases` that the words begin with.
    pub fn after(&self, phrases: &Phrases) -> Option<usize> {
        Some(self.count() - phrases.opening(&self.0)?)
    }

    pub fn are(&self, phrases: &Phrases) -> bool {
        self.after(phrases) == Some(0)
    }

    pub fn begin_with(&self, phrases: &Phrases) -> bool {
        self.after(phrases).is_some()
    }

    pub fn end_with(&self, phrases: &Phrases) -> bool {
        self.mentions(phrases).any(|mention| mention.end == self.count())
    }

    pub fn mention(&self, phrases: &Phrases) -> bool {
        self.mentions(phrases).next().is_some()
    }

    pub fn mention_any(&self, lists: &[&Phrases]) -> bool {
        lists.iter().any(|phrases| self.mention(phrases))
    }

    /// Whether the words hold one of `phrases`, and otherwise nothing but `fillers`.
    pub fn only_say(&self, phrases: &Phrases, fillers: &Phrases) -> bool {
        let mut explained = 0;
        for at in 0..self.count() {
            let longest = phrases.opening(&self.0[at..]).max(fillers.opening(&self.0[at..]));
            explained = explained.max(at + longest.unwrap_or(0));
            if explained <= at {
                return false;
            }
        }
        self.mention(phrases)
    }

    /// The stretches between mentions of `phrases`.
    pub fn split(&self, phrases: &Phrases) -> Vec<Self> {
        let (mut parts, mut start) = (Vec::new(), 0);
        for mention in self.mentions(phrases).chain(std::iter::once(self.count()..self.count())) {
            if mention.start > start {
                parts.push(Self(self.0[start..mention.start].to_vec()));
            }
            start = mention.end;
        }
        parts
    }

    fn mentions(&self, phrases: &Phrases) -> impl Iterator<Item = Range<usize>> {
        (0..self.count()).filter_map(|at| Some(at..at + phrases.opening(&self.0[at..])?))
    }
}

pub fn is_link(token: &str) -> bool {
    token.contains("://") || token.contains("mailto:") || token.starts_with("www.")
}
