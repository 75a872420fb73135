//! Word search. The index names candidates by the start of each word, and their text decides.

use std::{cell::Cell, collections::BTreeSet, ops::RangeInclusive};

use ic_stable_structures::StableBTreeMap;
use icu_normalizer::ComposingNormalizerBorrowed;
use neutron_protocol::{layout::WordEntry, stored::Memory};

use crate::memory::{self, Reserved};

/// A term with no more entries than this is read whole.
const FEW: usize = 300;
/// A term that begins more words than this is too wide to follow each.
const MOST_WORDS: usize = 16;

type Index = StableBTreeMap<WordEntry, (), Memory>;

thread_local! {
    /// While changes are only tried, which spares most of their cost.
    pub static IS_PAUSED: Cell<bool> = const { Cell::new(false) };
}

pub fn index() -> Index {
    StableBTreeMap::init(memory::numbered(Reserved::Words as u8))
}

/// macOS often gives `ü` as two code points, and most keyboards as one.
pub fn fold(text: &str) -> String {
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        // Lower case picks a sigma by its place in a word, which a prefix does not keep.
        false => {
            ComposingNormalizerBorrowed::new_nfc().normalize(text).to_lowercase().replace('ς', "σ")
        }
    }
}

/// Scripts that put no space between words. Each of their characters counts as one.
fn stands_alone(character: char) -> bool {
    matches!(character, '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..='\u{9FFF}'
        | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..)
}

fn words(folded: &str) -> impl Iterator<Item = &str> {
    let runs = folded
        .split(|it: char| !it.is_alphanumeric())
        .flat_map(|run| run.split_inclusive(stands_alone));
    let apart =
        runs.flat_map(|run| <[_; 2]>::from(run.split_at(run.find(stands_alone).unwrap_or(0))));
    apart.filter(|word| !word.is_empty())
}

fn place(table: u8, word: &str, filler: u8) -> [u8; 16] {
    let mut place = [filler; 16];
    place.iter_mut().zip([table].into_iter().chain(word.bytes())).for_each(|(it, byte)| *it = byte);
    place
}

pub fn update(table: u8, key: &str, before: &str, after: &str) {
    if IS_PAUSED.get() {
        return;
    }
    let (mut index, id) =
        (index(), key.parse().expect("a record that has words has a number as its key"));
    let [before, after] = [before, after]
        .map(|text| BTreeSet::from_iter(words(&fold(text)).map(|word| place(table, word, 0))));
    before.difference(&after).for_each(|word| _ = index.remove(&(*word, id)));
    after.difference(&before).for_each(|word| _ = index.insert((*word, id), ()));
}

/// Words that must all occur, in any letter case, each at the start of a word.
pub struct Query(String);

impl Query {
    pub fn new(text: &str) -> Self {
        Self(fold(text))
    }

    pub fn is_empty(&self) -> bool {
        self.0.trim().is_empty()
    }

    pub fn finds(&self, text: &str) -> bool {
        let text = fold(text);
        self.0.split_whitespace().all(|part| text.contains(part))
            && words(&self.0).all(|term| words(&text).any(|word| word.starts_with(term)))
    }

    /// Of those in `ids`, the ones that may match, in order. Nothing if every term is too common to help.
    pub(super) fn candidates<'a>(
        &self,
        index: &'a Index,
        table: u8,
        ids: RangeInclusive<u64>,
        backwards: bool,
    ) -> Option<Box<dyn Iterator<Item = u64> + 'a>> {
        let spans = words(&self.0)
            .map(|term| (place(table, term, 0), 0)..=(place(table, term, u8::MAX), u64::MAX));
        let spans = Vec::from_iter(spans);
        let read = |span: &RangeInclusive<WordEntry>| {
            Vec::from_iter(index.keys_range(span.clone()).take(FEW + 1).map(|(_, id)| id))
        };
        let rarest = spans.iter().map(read).min_by_key(Vec::len)?;
        if rarest.len() <= FEW {
            let found =
                BTreeSet::from_iter(rarest.into_iter().filter(|id| ids.contains(id))).into_iter();
            return Some(if backwards { Box::new(found.rev()) } else { Box::new(found) });
        }
        let run = |word| {
            let mut run = index.keys_range((word, *ids.start())..=(word, *ids.end()));
            std::iter::from_fn(move || if backwards { run.next_back() } else { run.next() })
                .map(|(_, id)| id)
                .peekable()
        };
        let mut runs = Vec::from_iter(
            spans.into_iter().find_map(|span| words_in(index, span))?.into_iter().map(run),
        );
        Some(Box::new(std::iter::from_fn(move || {
            let heads = runs.iter_mut().filter_map(|run| run.peek().copied());
            let id = if backwards { heads.max() } else { heads.min() }?;
            runs.iter_mut().for_each(|run| _ = run.next_if_eq(&id));
            Some(id)
        })))
    }
}

fn words_in(index: &Index, span: RangeInclusive<WordEntry>) -> Option<Vec<[u8; 16]>> {
    let first = |from: WordEntry| index.keys_range(from..=*span.end()).next().map(|(word, _)| word);
    let words = std::iter::successors(first(*span.start()), |word| first((*word, u64::MAX)));
    Some(Vec::from_iter(words.take(MOST_WORDS + 1))).filter(|words| words.len() <= MOST_WORDS)
}
