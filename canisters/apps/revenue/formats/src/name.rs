//! Telling a first name from a last. A letter opens with the first, so in doubt there is none.

use crate::text::key;

/// Words that end the name of a firm or a part of one.
#[rustfmt::skip]
const BODIES: &[&str] = &[
    "team", "department", "dept", "office", "desk", "group", "gmbh", "ltd", "limited", "inc", "llc",
    "llp", "plc", "corp", "sarl", "srl", "aps", "bv",
];
#[rustfmt::skip]
const TITLES: &[&str] = &[
    "mr", "mrs", "ms", "miss", "mx", "dr", "prof", "professor", "doctor", "sir", "dame", "rev",
    "hon", "capt", "herr", "herrn", "frau", "hr", "fr", "fru", "dipl", "dipling", "diplkfm", "ing",
    "mag", "med", "rer", "nat", "phil", "jur", "dent", "habil", "drmed", "dring", "mme", "mlle",
    "monsieur", "madame", "docteur", "sr", "sra", "srta", "senor", "senora", "dra", "lic", "dhr",
    "mevr", "mw", "mevrouw", "meneer", "heer", "drs", "ir", "sig", "sigra", "dott", "dottssa",
    "avv", "and", "und",
];
/// What may follow a name. `MA` and `DO` are not here, since they are names too.
#[rustfmt::skip]
const SUFFIXES: &[&str] = &[
    "jr", "sr", "ii", "iii", "iv", "esq", "phd", "mba", "emba", "md", "jd", "dds", "dvm", "cpa",
    "cfa", "cfp", "pmp", "csm", "cissp", "shrmcp", "sphr", "acca", "rn", "msc", "bsc", "llm", "llb",
    "mph", "obe", "mbe",
];
/// Words that show what follows a comma to be a job or a firm.
#[rustfmt::skip]
const ROLES: &[&str] = &[
    "ceo", "cto", "cfo", "coo", "cmo", "cio", "vp", "head", "chief", "director", "manager",
    "founder", "cofounder", "owner", "president", "partner", "sales", "marketing", "engineer",
    "consultant", "geschaftsfuhrer", "geschaftsfuhrerin", "directeur", "directrice", "direktor",
    "inc", "llc", "ltd", "gmbh",
];
#[rustfmt::skip]
const PARTICLES: &[&str] = &[
    "van", "von", "vom", "de", "der", "den", "del", "della", "di", "da", "dos", "du", "la", "le",
    "ter", "ten", "zu", "zur", "t",
];

/// The first and the last name in `Ann van Doe`, `Doe, Ann` or `Dr. Ann Doe, PhD`. Either may be
/// empty, and neither is respelled.
pub fn split(name: &str) -> (String, String) {
    let (first, last) = halves(name);
    let is_junk = first.contains(|c: char| c.is_numeric() || "<>{}=*_/\\:;#%".contains(c));
    let is_body = last.split(' ').any(|word| is(BODIES, word));
    // In Chinese, Japanese and Korean script the family name usually comes first.
    let may_be_family =
        !last.is_empty() && first.starts_with(|c| ('\u{3040}'..='\u{d7af}').contains(&c));
    if is_junk || is_body || may_be_family { (String::new(), name.into()) } else { (first, last) }
}

fn halves(name: &str) -> (String, String) {
    let name = without_asides(name);
    let mut clauses = name.split(',').map(Clause::new).filter(|clause| !clause.is_empty());
    let Some(clause) = clauses.next() else { return Default::default() };
    let (first, last): (&[&str], &[&str]) = match clauses.find(|next| next.goes_with(&clause)) {
        Some(given) => return (without_initials(&given.words).join(" "), clause.words.join(" ")),
        None => match &clause.words[..] {
            all @ [_] if clause.is_formal || name.contains(',') => (&[], all),
            all @ [first, _, ..] if is(PARTICLES, first) => (&[], all),
            [first, rest @ ..] if is_initial(first) => (&[], rest),
            // The French way: `DUPONT Marie`.
            [last @ .., first] if is_capitals(&last.concat(), 4) && is_name_case(first) => {
                (std::slice::from_ref(first), last)
            }
            [first, rest @ ..] => {
                let middle = rest.iter().rev().skip(1).rev().take_while(|word| is_initial(word));
                (std::slice::from_ref(first), &rest[middle.count()..])
            }
            [] => (&[], &[]),
        },
    };
    (first.join(" "), last.join(" "))
}

/// What stands between two commas, without its titles.
struct Clause<'a> {
    words: Vec<&'a str>,
    /// Whether it had a title before it or a suffix after.
    is_formal: bool,
}

impl<'a> Clause<'a> {
    fn new(text: &'a str) -> Self {
        let all = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
        let all: Vec<&str> = all.collect();
        let titles = all.iter().take_while(|word| is(TITLES, word)).count();
        let mut words = all[titles..].to_vec();
        while words.pop_if(|word| is(SUFFIXES, word)).is_some() {}
        let mut is_formal = words.len() < all.len();
        // `Dr.Vogt`
        if let Some(word) = words.first_mut()
            && let Some((title, name)) = word.rsplit_once('.')
            && is(TITLES, title)
        {
            (*word, is_formal) = (name, true);
        }
        Self { words, is_formal }
    }

    fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether these are the given names of `family`, and not a job or a degree after a whole name.
    fn goes_with(&self, family: &Self) -> bool {
        let is_whole = family.words.iter().filter(|word| !is(PARTICLES, word)).count() > 1;
        let is_degree = is_whole
            && !is_capitals(&family.words.concat(), 1)
            && self.words[0].chars().filter(|c| c.is_uppercase()).count() * 2
                > self.words[0].chars().filter(|c| c.is_alphabetic()).count();
        !is_degree && !self.words.iter().any(|word| is(ROLES, word))
    }
}

/// Without an address, a nickname, pronouns in brackets, or a headline after a bar or a dash.
fn without_asides(name: &str) -> String {
    let name = ["|", " - ", " – ", " @ ", " at "]
        .iter()
        .fold(name, |name, mark| name.split_once(mark).map_or(name, |(before, _)| before));
    let outside = name.split(['(', ')', '[', ']', '"', '“', '”']).step_by(2);
    let words = outside.flat_map(str::split_whitespace).filter(|word| !word.contains('@'));
    words.collect::<Vec<_>>().join(" ")
}

fn without_initials<'a>(words: &[&'a str]) -> Vec<&'a str> {
    words.iter().copied().filter(|word| !is_initial(word)).collect()
}

fn is(list: &[&str], word: &str) -> bool {
    list.contains(&key(word).as_str())
}

/// `J`, `J.` or `J.-P.`
fn is_initial(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && word.split(['.', '-']).all(|letter| letter.chars().count() <= 1)
}

fn is_capitals(text: &str, fewest: usize) -> bool {
    !text.contains(char::is_lowercase) && text.matches(char::is_uppercase).count() >= fewest
}

fn is_name_case(word: &str) -> bool {
    word.contains(char::is_lowercase)
}
