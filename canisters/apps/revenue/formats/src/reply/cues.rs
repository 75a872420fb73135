//! Weighing an answer that is neither an opt-out nor an absence.

use super::{
    Reading::{self, *},
    own_words::{OwnWords, Part, Sentence, is_courtesy},
    phrases::*,
    words::Words,
};

/// A longer message says more than phrases can weigh.
const MOST_WORDS: usize = 200;

pub fn reading(own: &OwnWords) -> Option<Reading> {
    let length: usize = own.message().map(|sentence| sentence.words.count()).sum();
    if length > MOST_WORDS || [&GONE, &MACHINES, &ABSENT, &DOUBTS].iter().any(|it| own.say(it)) {
        return None;
    }
    let mut clauses = own.message().flat_map(|sentence| &sentence.clauses);
    let is_warm = clauses.any(|clause| is_keen(clause) || is_warm(clause));
    let asks = own.message().any(Sentence::asks);
    let defers = own.say(&NOT_NOW) || own.say(&LATER);
    match (own.say(&NOT_INTERESTED), defers, own.say(&REFERRAL)) {
        (false, false, false) if is_warm && is_interested(own) => Some(Interested),
        (false, false, false) => own.message().any(is_question).then_some(Question),
        (true, false, false) => (!is_warm && !asks && only_refuses(own)).then_some(NotInterested),
        (true, true, false) if !own.say(&LATER) => only_refuses(own).then_some(NotInterested),
        (_, true, false) => Some(NotNow),
        (false, false, true) if !is_warm => Some(Referral),
        _ => None,
    }
}

fn is_keen(clause: &Words) -> bool {
    let is_plain = |words: &Words| words.only_say(&INTERESTED, &INTEREST_FILLERS);
    is_plain(clause)
        || matches!(&clause.split(&ABOUT)[..], [wish, thing] if is_plain(wish) && thing.count() <= 2)
}

fn is_warm(clause: &Words) -> bool {
    clause.only_say(&WARM, &INTEREST_FILLERS)
}

fn is_question(sentence: &Sentence) -> bool {
    sentence.asks()
        && sentence.words.count() > 1
        && sentence.clauses.iter().any(|clause| clause.begin_with(&QUESTION_WORDS))
}

/// A deal cannot be undone, so nothing may qualify the interest. Mere warmth may be politeness or
/// sarcasm, and counts only where all the rest leads to a meeting.
fn is_interested(own: &OwnWords) -> bool {
    let hedges =
        |words: &Words| words.mention_any(&[&NEGATIONS, &CONDITIONS, &RESERVATIONS, &REPORTED]);
    let takes_back = |it: &Sentence| match it.part {
        Part::Message => {
            it.words.split(&POLITE_CONDITIONS).iter().any(hedges)
                || it.text.contains(['"', '“', '„', '«', '🙄'])
        }
        _ => it.words.mention_any(&[&NOT_INTERESTED, &DOUBTS, &NOT_NOW]),
    };
    let states = |it: &Sentence, test: fn(&Words) -> bool| {
        (!it.asks() || it.clauses.len() > 1 || it.words.mention(&PLEASE))
            && it.clauses.iter().any(test)
    };
    let is_keen_alone = own.message().any(|it| !it.echoes && states(it, is_keen));
    let goes_along = |it: &Sentence| {
        let agrees =
            |it: &Words| is_keen(it) || is_warm(it) || is_courtesy(it) || it.are(&INTEREST_FILLERS);
        it.is_courtesy() || it.words.mention(&MEETING) || it.clauses.iter().all(agrees)
    };
    let is_stated = own.message().any(|it| states(it, is_keen) || states(it, is_warm));
    !own.written().any(takes_back) && (is_keen_alone || is_stated && own.message().all(goes_along))
}

/// An opt-out in unusual words most often follows a refusal, so the rest must be thanks or a reason.
fn only_refuses(own: &OwnWords) -> bool {
    let is_mild = |clause: &Words| {
        let explains = clause.mention_any(&[&NOT_INTERESTED, &NOT_NOW, &REASONS]);
        // One word is a name, or a no.
        let is_slight = clause.count() == 1 && clause.is_latin() || explains;
        is_courtesy(clause) || is_slight && !clause.mention(&CONTACT)
    };
    own.message().all(|it| it.is_courtesy() || it.clauses.iter().all(is_mild))
}
