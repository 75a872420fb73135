//! What the person wrote, as sentences, each in its part of the mail.

use std::ops::RangeInclusive;

use super::{
    lines::{is_label, sentences},
    phrases::*,
    quote::{Author, Line, is_banner},
    words::{Phrases, Words},
};

/// The lengths at which mail programs wrap a line.
const WRAPPED: RangeInclusive<usize> = 60..=80;
/// A line this long was wrapped too, if lower case follows.
const HALF_LINE: usize = 30;
/// A paragraph this long that holds a legal formula is a notice throughout.
const LONG_NOTICE: usize = 150;

/// A reading rests on the message. The other parts can only cast doubt on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// With its postscript.
    Message,
    Signature,
    /// A gateway's banner or a legal notice.
    Notice,
    /// Text that may be somebody else's.
    Unknown,
}

pub struct Sentence {
    pub text: String,
    pub words: Words,
    pub clauses: Vec<Words>,
    pub part: Part,
    /// We wrote the same.
    pub echoes: bool,
}

impl Sentence {
    pub fn new(text: &str, part: Part) -> Self {
        let dashless = text.replace(" - ", ",");
        let clauses = dashless.split([',', ';', '–', '—', '(', '…']).map(Words::new);
        let clauses = clauses.flat_map(|clause| clause.split(&CONJUNCTIONS)).collect();
        Self { text: text.trim().into(), words: Words::new(text), clauses, part, echoes: false }
    }

    pub fn asks(&self) -> bool {
        self.text.trim_end_matches(['!', '"', ')']).ends_with('?')
    }

    /// Whether it is a greeting, thanks, a farewell or a name, and says nothing else.
    pub fn is_courtesy(&self) -> bool {
        is_greeting(&self.text) || is_name(&self.text) || self.clauses.iter().all(is_courtesy)
    }
}

pub fn is_courtesy(clause: &Words) -> bool {
    clause.only_say(&COURTESIES, &COURTESY_FILLERS)
        || clause.after(&GREETINGS).is_some_and(|names| names <= 1)
        || clause.after(&CLOSINGS).is_some_and(|names| names <= 1)
}

pub struct OwnWords {
    pub sentences: Vec<Sentence>,
    pub first_line: String,
}

impl OwnWords {
    pub fn new(lines: Vec<Line>) -> Self {
        let lines = unwrap(lines);
        let (mut all, mut spoken) = (Vec::new(), Vec::<String>::new());
        let (mut part, mut has_spoken) = (Part::Message, false);
        for (at, Line { text, author }) in lines.iter().enumerate() {
            let words = Words::new(text);
            let is_named = lines.get(at + 1).is_none_or(|below| is_label(&below.text));
            if words.begin_with(&POSTSCRIPTS) {
                part = Part::Message;
            } else if text == "--"
                || words.begin_with(&SENT_FROM) && words.count() <= 8
                || has_spoken && (is_name(text) || words.are(&CLOSINGS) && is_named)
                || has_spoken && (words.count() == 0 || words.mention(&DISCLAIMERS))
            {
                part = Part::Signature;
            }
            let (mut said, is_banner) = (String::new(), is_banner(text));
            let is_legal =
                part == Part::Signature && text.len() >= LONG_NOTICE && words.mention(&DISCLAIMERS);
            for text in sentences(text) {
                let mut sentence = Sentence::new(text, part);
                sentence.echoes = *author == Author::Echo;
                if *author == Author::Unknown {
                    sentence.part = Part::Unknown;
                } else if (is_legal || is_notice(&sentence.words, is_banner))
                    && !sentence.words.mention(&FIRST_PERSON)
                {
                    sentence.part = Part::Notice;
                } else if part == Part::Message && sentence.words.count() > 0 {
                    said += text;
                }
                all.extend((sentence.words.count() > 0).then_some(sentence));
            }
            has_spoken |= !said.is_empty() && !is_greeting(&said);
            spoken.extend((!said.is_empty()).then_some(said));
        }
        let first = spoken.iter().find(|line| !is_greeting(line)).or(spoken.first());
        Self { sentences: all, first_line: first.cloned().unwrap_or_default() }
    }

    pub fn message(&self) -> impl Iterator<Item = &Sentence> {
        self.sentences.iter().filter(|sentence| sentence.part == Part::Message)
    }

    /// The message and the signature.
    pub fn written(&self) -> impl Iterator<Item = &Sentence> {
        self.sentences.iter().filter(|it| matches!(it.part, Part::Message | Part::Signature))
    }

    /// Whether the message mentions one of `phrases`.
    pub fn say(&self, phrases: &Phrases) -> bool {
        self.message().any(|sentence| sentence.words.mention(phrases))
    }
}

/// Joins what a mail program wrapped, and drops blank lines.
fn unwrap(lines: Vec<Line>) -> Vec<Line> {
    let (mut joined, mut above) = (Vec::<Line>::new(), String::new());
    for line in lines {
        let is_open =
            !above.is_empty() && !above.ends_with(['.', '!', '?']) && !is_greeting(&above);
        let is_lower = !line.text.starts_with(char::is_uppercase);
        let continues = is_open
            && line.text.contains(char::is_alphanumeric)
            && (is_lower && above.len() >= HALF_LINE
                || WRAPPED.contains(&above.len()) && !is_banner(&above)
                || above.ends_with(':')
                || Words::new(&above).end_with(&DANGLING));
        above.clone_from(&line.text);
        match joined.last_mut() {
            Some(last)
                if continues
                    && (last.author == Author::Unknown) == (line.author == Author::Unknown) =>
            {
                last.text.extend([" ", &line.text]);
            }
            _ if line.text.is_empty() => {}
            _ => joined.push(line),
        }
    }
    joined
}

fn is_notice(words: &Words, is_in_banner: bool) -> bool {
    let is_advice = is_in_banner && (words.mention(&BANNER_ADVICE) || words.are(&BANNER_TAGS));
    is_advice || words.mention(&BANNERS) || words.mention(&DISCLAIMERS)
}

/// `Hi Ann,` is one; `Hi, tell me more` and `Hi please unsubscribe` are not.
fn is_greeting(line: &str) -> bool {
    let line = line.trim_end_matches([',', '!', '.', ':', ' ']);
    let words = Words::new(line);
    let names = line.split([' ', '-']).rev().take_while(|word| is_capitalised(word)).count();
    match words.after(&GREETINGS) {
        Some(rest) => rest <= names.clamp(1, 3) && !line.contains('?') && !says_something(&words),
        None => false,
    }
}

fn is_name(line: &str) -> bool {
    let line = line.trim_start_matches(['-', '/', '–', '—', ' ']);
    line.split(' ').count() <= 3
        && line.split(' ').all(is_capitalised)
        && !line.ends_with(['.', '!', '?'])
        && !says_something(&Words::new(line))
}

fn says_something(words: &Words) -> bool {
    let cues =
        [&HINTS, &REQUESTS, &KEYWORDS, &NEGATIONS, &INTERESTED, &WARM, &NOT_INTERESTED, &NOT_NOW];
    words.mention_any(&cues)
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}
