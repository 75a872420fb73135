//! Other tools' tags, told from prose that has brackets and percent signs.

/// What a tag may be about.
#[rustfmt::skip]
const SUBJECTS: &[&str] = &[
    "name", "firstname", "lastname", "fullname", "fname", "lname", "first", "surname", "company",
    "companyname", "organization", "organisation", "title", "jobtitle", "email", "sendername",
    "industry", "city", "role", "position", "prospect", "recipient", "icebreaker", "vorname",
    "nachname", "anrede", "firma", "prénom", "prenom", "nom", "entreprise", "société", "nombre",
    "apellido", "empresa", "voornaam", "achternaam", "naam", "bedrijf", "bedrijfsnaam", "fornavn",
    "efternavn", "navn", "virksomhed",
];
/// What may stand beside that.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "last", "full", "given", "job", "contact", "lead", "client", "customer", "account", "sender",
    "your", "their", "my", "our", "the", "s", "address", "here", "goes", "insert", "ihr", "votre",
    "su", "uw", "dit",
];

/// Whether what stands between two marks makes them a tag.
type Test = fn(&str) -> bool;

const FORMS: [(&str, &str, Test); 15] = [
    ("*|", "|*", |_| true),
    ("{%", "%}", |_| true),
    ("<%", "%>", |_| true),
    ("{", "}", |inside| inside.contains('|') || is_variable(inside.trim())),
    ("[[", "]]", |inside| is_variable(inside.trim())),
    // With spaces inside, these are French quotes.
    ("<<", ">>", |inside| is_field(inside) || is_variable(inside) && !inside.contains(' ')),
    ("%", "%", |inside| {
        !inside.contains(['\n', ','])
            && is_tight(inside)
            && (is_field(inside) || is_constant(inside))
    }),
    ("[", "]", |inside| {
        is_field(inside) || is_instruction(inside) || inside.contains('_') && is_constant(inside)
    }),
    ("<", ">", is_field),
    ("«", "»", |inside| is_tight(inside) && is_field(inside)),
    ("((", "))", is_field),
    ("$", "$", |inside| is_tight(inside) && is_field(inside)),
    ("#", "#", |inside| is_tight(inside) && is_field(inside)),
    ("@", "@", |inside| is_tight(inside) && is_field(inside)),
    ("__", "__", is_field),
];

/// A tag in `text`, if there is one.
pub fn tag(text: &str) -> Option<&str> {
    FORMS.into_iter().find_map(|(open, close, is_tag)| {
        text.match_indices(open).find_map(|(start, _)| {
            let from = start + open.len();
            // Stopping at the next opening keeps the search linear.
            let next = text[from..].find(open).map_or(text.len(), |at| from + at + open.len());
            let to = from + text[from..next].find(close)?;
            let (inside, end) = (&text[from..to], to + close.len());
            let is_link = text[end..].starts_with("(http");
            (!is_link && is_tag(inside)).then(|| &text[start..end])
        })
    })
}

/// `First Name`, `FIRST_NAME` or `contact.company`, with or without a fallback.
fn is_field(inside: &str) -> bool {
    let name = inside.split(['|', ';']).next().unwrap_or(inside).to_lowercase();
    let name = name.split(",fallback").next().unwrap_or(&name);
    let words = || name.split([' ', '_', '-', '.', ':', '\'', '’']).filter(|word| !word.is_empty());
    words().all(|word| SUBJECTS.contains(&word) || QUALIFIERS.contains(&word))
        && words().any(|word| SUBJECTS.contains(&word) && word != "first")
}

/// A name of a few words, as in `{pain point}` or `{!Contact.FirstName}`.
fn is_variable(inside: &str) -> bool {
    let name = inside.trim_start_matches(['!', '$', '#', '/']);
    let name = name.split([':', '|', '/']).next().unwrap_or(name);
    name.starts_with(char::is_alphanumeric)
        && name.split(' ').count() <= 4
        && name.chars().all(|c| c.is_alphanumeric() || " _.-=".contains(c))
}

/// `DEAL_VALUE`, but not what a link has between two of its escapes.
fn is_constant(inside: &str) -> bool {
    let is_escape = inside.bytes().take(2).all(|byte| byte.is_ascii_hexdigit());
    inside.starts_with(char::is_alphabetic)
        && inside.chars().all(|c| c.is_alphanumeric() || c == '_')
        && (!is_escape
            || (inside.len() > 3
                && inside.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')))
}

fn is_instruction(inside: &str) -> bool {
    inside.to_lowercase().starts_with("insert ")
}

fn is_tight(inside: &str) -> bool {
    inside == inside.trim()
}
