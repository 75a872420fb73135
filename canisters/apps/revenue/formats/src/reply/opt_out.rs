//! Whether a person asks to hear no more, or might be asking.

use super::{
    own_words::{OwnWords, Part, Sentence, is_courtesy},
    phrases::*,
    sent::Sent,
    words::Words,
};

/// What a subject says about opting out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Silent,
    Hints,
    Requests,
    /// As a mail program's unsubscribe button writes it, which may mark the mail as automatic.
    Button,
}

impl Subject {
    pub fn new(subject: &str, sent: &Sent) -> Self {
        let ours = subject.rsplit(':').next().unwrap_or_default();
        let words = Words::new(subject);
        if words.are(&OUR_KEYWORD) && !subject.contains('?') {
            return Self::Button;
        }
        let is_reply = words.begin_with(&REPLY_PREFIXES);
        let requests = |part: &str| {
            Words::new(part).split(&REPLY_PREFIXES).iter().any(|it| {
                // What follows `Re:` is mostly ours, so there only the word that we ask for counts.
                let keywords = if is_reply { &OUR_KEYWORD } else { &KEYWORDS };
                it.only_say(&REQUESTS, &REQUEST_FILLERS) || it.only_say(keywords, &REQUEST_FILLERS)
            })
        };
        let is_doubtful = subject.contains('?')
            || words.mention(&RETRACTIONS)
            || words.begin_with(&FORWARD_PREFIXES);
        if !is_doubtful
            && subject.replace(" - ", ":").split([':', '–', '[', ']', '(']).any(requests)
        {
            return Self::Requests;
        }
        let is_ours = Words::new(ours).count() > 1 && sent.holds(ours);
        let theirs =
            if is_ours { Words::new(&subject[..subject.len() - ours.len()]) } else { words };
        if hints(&theirs) { Self::Hints } else { Self::Silent }
    }
}

/// Whether anything in the mail may be an opt-out or a complaint.
pub fn is_hinted(own: &OwnWords) -> bool {
    own.sentences.iter().any(|sentence| match sentence.part {
        // Notices speak of deleting and of data protection in every mail.
        Part::Notice => sentence.words.mention_any(&[&REQUESTS, &KEYWORDS]),
        _ => hints(&sentence.words),
    })
}

/// Whether a remark about someone, as in a lead file, speaks of their opting out.
pub fn is_noted_in(remark: &str) -> bool {
    let words = Words::new(remark);
    words.mention(&REQUESTS) || is_keyword(&words)
}

fn hints(words: &Words) -> bool {
    words.mention_any(&[&HINTS, &REQUESTS, &KEYWORDS])
}

/// Whether a clause has the shape of an opt-out, in words that we may not know: it denies something
/// about our writing, or asks or wishes something that no reading explains.
pub fn is_implied(own: &OwnWords) -> bool {
    let is_explained = |clause: &Words| {
        let cues =
            [&NOT_INTERESTED, &NOT_NOW, &LATER, &REFERRAL, &INTERESTED, &WARM, &MEETING, &ERRANDS];
        is_courtesy(clause) || clause.mention_any(&cues)
    };
    let denies = |clause: &Words| {
        let rest = [&NOT_INTERESTED, &REFERRAL].map(|cue| clause.split(cue));
        rest.iter().all(|parts| parts.iter().any(|it| it.mention(&NEGATIONS)))
            && clause.mention(&CONTACT)
    };
    let demands = |it: &Words| (it.mention(&PLEASE) || it.mention(&ME)) && !is_explained(it);
    let wishes = |it: &Words| it.mention(&WISHES) && !is_explained(it) && !it.mention(&TOPICS);
    own.written().flat_map(|sentence| &sentence.clauses).any(|it| denies(it) || demands(it))
        || own.message().flat_map(|sentence| &sentence.clauses).any(wishes)
}

pub fn is_requested(own: &OwnWords) -> bool {
    let has_footer =
        own.written().any(|it| it.part == Part::Signature && it.words.mention(&FOOTERS));
    // A bare keyword is also how a footer's link reads, so only a refusal may come before it.
    let (mut is_opening, mut follows_offer) = (true, false);
    for sentence in own.written() {
        let words = &sentence.words;
        let is_own = match sentence.part {
            Part::Message => !follows_offer && !words.mention(&FOOTERS),
            _ => !has_footer && words.mention(&PLEASE),
        };
        is_opening |= words.begin_with(&POSTSCRIPTS);
        let is_plain = is_own && is_plain(sentence);
        for clause in &sentence.clauses {
            let may_be_bare = is_opening && !sentence.asks() || clause.mention(&PERSONAL);
            if is_plain && (is_request(clause) || may_be_bare && is_keyword(clause)) {
                return true;
            }
            let objects = clause.mention_any(&[&NOT_INTERESTED, &NEGATIONS, &HINTS]);
            is_opening &= is_courtesy(clause) || objects && !sentence.asks();
        }
        let offers = sentence.asks() && words.mention(&OFFERS) && !words.mention(&FIRST_PERSON);
        follows_offer = offers || words.mention(&FOOTERS) || sentence.text.ends_with(':');
    }
    false
}

/// Whether the message also says something that an opt-out does not.
pub fn is_contradicted(own: &OwnWords) -> bool {
    own.message().flat_map(|sentence| &sentence.clauses).any(|clause| {
        let invites = clause.mention_any(&[&INTERESTED, &WARM, &LATER, &INVITATIONS]);
        clause.mention(&RETRACTIONS) || invites && !clause.mention(&NEGATIONS)
    })
}

fn is_request(clause: &Words) -> bool {
    clause.only_say(&REQUESTS, &REQUEST_FILLERS)
}

fn is_keyword(clause: &Words) -> bool {
    clause.only_say(&KEYWORDS, &REQUEST_FILLERS)
}

/// Not a question, a condition, a negation in another clause or somebody else's words.
fn is_plain(sentence: &Sentence) -> bool {
    let mut others = sentence.clauses.iter().filter(|it| !is_request(it) && !is_keyword(it));
    let cites = sentence.text.contains(['"', '“', '„', '«'])
        && !sentence.words.only_say(&OUR_KEYWORD, &PLEASE);
    let qualifies =
        |it: &Words| it.mention(&CONDITIONS) || it.mention(&REPORTED) || it.end_with(&CUT_OFF);
    !cites && !others.any(qualifies) && (!sentence.asks() || sentence.words.mention(&PLEASE))
}
