//! Whether a reply says that the person is away, and nothing else.
//!
//! Nobody sees such a reply, so each of its clauses must be one that responders use.

use super::{
    lines::is_label,
    own_words::{OwnWords, Part, Sentence, is_courtesy},
    phrases::*,
    words::Words,
};

/// For a mail that a responder's headers or subject mark.
pub fn is_all_it_says(own: &OwnWords, subject: &Words) -> bool {
    let is_absent =
        own.say(&ABSENT) || subject.mention(&ABSENT) && own.message().all(Sentence::is_courtesy);
    let is_routine = |sentence: &Sentence| {
        let is_title = sentence.part == Part::Signature
            && sentence.text.ends_with(char::is_alphanumeric)
            && sentence.words.is_latin()
            && !sentence.words.mention(&FIRST_PERSON);
        let mut clauses = sentence.text.split([',', ';']);
        !sentence.clauses.iter().any(denies)
            && (is_title || clauses.all(|it| is_label(it) || is_routine(&Words::new(it))))
    };
    is_absent && !says_more(own, subject) && own.written().all(is_routine)
}

/// For a mail without such a mark, which a person may have typed.
pub fn is_unmistakable(own: &OwnWords, subject: &Words) -> bool {
    let is_formal = |sentence: &Sentence| {
        sentence.part == Part::Signature
            || sentence.is_courtesy()
            || !sentence.asks() && sentence.clauses.iter().all(is_routine)
    };
    own.say(&FORMULAS)
        && !own.say(&CONVERSATION)
        && is_all_it_says(own, subject)
        && own.written().all(is_formal)
}

fn is_routine(clause: &Words) -> bool {
    clause.count() <= 2 && clause.is_latin()
        || is_courtesy(clause)
        || clause.mention_any(&[&ABSENT, &FORMULAS, &ROUTINE])
}

/// A responder denies only that mail is read, or that the person is there.
fn denies(clause: &Words) -> bool {
    clause.mention(&NEGATIONS) && !clause.mention(&UNREACHABLE)
}

fn says_more(own: &OwnWords, subject: &Words) -> bool {
    let lasts = |words: &Words| words.mention_any(&[&GONE, &MACHINES]);
    let answers =
        |words: &Words| words.mention_any(&[&NOT_INTERESTED, &INTERESTED, &WARM, &OPINIONS]);
    lasts(subject)
        || own.written().any(|sentence| answers(&sentence.words))
        || own.sentences.iter().any(|it| it.part != Part::Notice && lasts(&it.words))
        || own.message().any(|it| it.asks() && !it.words.mention(&FORMULAS))
}
