//! Email addresses, in the one form that duplicates and suppressions are compared in.

use std::{iter, str::FromStr};

use neutron_protocol::text::one_line;
use percent_encoding::percent_decode_str;

use crate::{
    Domain, name,
    text::{fold, plain_string, trim},
};

const LONGEST: usize = 254;
const LONGEST_LOCAL: usize = 64;

/// An address in lower-case ASCII, safe to put in a header.
#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address(String);

plain_string!(Address);

/// An address, and the name that was written before it, if any.
pub(crate) struct Mailbox<'a> {
    pub name: &'a str,
    pub address: Address,
}

impl Address {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What stands before the `@`.
    pub fn local(&self) -> &str {
        self.halves().0
    }

    /// `ann@a.example`, for `ann+news@a.example`.
    pub fn without_tag(&self) -> Option<Self> {
        format!("{}@{}", self.local().split_once('+')?.0, self.domain()).parse().ok()
    }

    pub fn domain(&self) -> Domain {
        Domain(self.halves().1.to_owned())
    }

    /// The addresses that a company usually gives a person called `name`, likeliest first.
    pub fn guesses(name: &str, domain: &Domain) -> Vec<Self> {
        let (first, last) = name::split(name);
        let [first, last] =
            [first, last].map(|name| fold(&name).replace(|c: char| !c.is_ascii_alphanumeric(), ""));
        let locals = match (first.get(..1), last.get(..1)) {
            (Some(f), Some(l)) => vec![
                format!("{first}.{last}"),
                first.clone(),
                format!("{f}{last}"),
                format!("{first}{last}"),
                format!("{f}.{last}"),
                format!("{first}_{last}"),
                format!("{first}{l}"),
                last.clone(),
                format!("{last}.{first}"),
                format!("{f}{l}"),
            ],
            _ => vec![first, last],
        };
        let mut guesses = Vec::new();
        for guess in locals.iter().flat_map(|local| Self::bare(&format!("{local}@{domain}"))) {
            if !guesses.contains(&guess) {
                guesses.push(guess);
            }
        }
        guesses
    }

    fn halves(&self) -> (&str, &str) {
        self.0.split_once('@').expect("an address has an @")
    }

    fn bare(text: &str) -> Result<Self, &'static str> {
        let (local, host) = text.split_once('@').ok_or("the address has no @")?;
        if host.contains('@') {
            return Err("the address has more than one @");
        }
        if !local.is_ascii() {
            return Err("the address is not plain ASCII before the @");
        }
        let is_atom = |atom: &str| !atom.is_empty() && atom.bytes().all(is_atom_text);
        if local.starts_with('\'') || !local.split('.').all(is_atom) {
            return Err("the address is malformed before the @");
        }
        let domain = Domain::of_host(host).ok_or("the address has no valid domain after the @")?;
        let mut address = [local, "@", domain.as_str()].concat();
        if local.len() > LONGEST_LOCAL || address.len() > LONGEST {
            return Err("the address is too long");
        }
        address.make_ascii_lowercase();
        Ok(Self(address))
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let address = Self::bare(text).or_else(|_| Mailbox::parse(text).map(|one| one.address));
        address.map_err(|fault| {
            format!("{fault}: write \"{}\" like name@example.com", one_line(text, 80))
        })
    }
}

impl<'a> Mailbox<'a> {
    /// A fault is short enough to be a skipped row's reason.
    pub fn parse(text: &'a str) -> Result<Self, &'static str> {
        let text = trim(text);
        let (name, rest) = match text.split_once('<') {
            Some((name, rest)) => (unquoted(name), rest.strip_suffix('>').unwrap_or(rest)),
            None => ("", text),
        };
        // A spreadsheet marks text with a leading apostrophe.
        let rest = unquoted(rest).trim_start_matches('\'');
        let address = match rest.split_once(':') {
            Some((scheme, link)) if scheme.eq_ignore_ascii_case("mailto") => {
                let encoded = link.split_once('?').map_or(link, |(address, _)| address);
                Address::bare(percent_decode_str(encoded).decode_utf8_lossy().trim())?
            }
            _ => Address::bare(rest)?,
        };
        match name.contains('@') {
            false => Ok(Self { name, address }),
            // Mail programs repeat the address where they know no name.
            true if Address::bare(name).as_ref() == Ok(&address) => Ok(Self { name: "", address }),
            true => Err("the address has more than one @"),
        }
    }
}

/// The entries of a cell that may list several addresses. A separator counts only after an `@`,
/// so `Doe, Ann <ann@a.example>` stays whole and `ann doe@a.example` is not taken for `doe@`.
pub(crate) fn entries(cell: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | ':' | '|' | '/');
    let mut rest = cell;
    iter::from_fn(move || {
        let list = rest.trim_start_matches(separates);
        let at = list.find('@')?;
        let end = list[at..].find(separates).map_or(list.len(), |length| at + length);
        rest = &list[end..];
        Some(&list[..end])
    })
}

fn unquoted(text: &str) -> &str {
    let text = trim(text);
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).map_or(text, trim)
}

/// RFC 5322's `atext`.
fn is_atom_text(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"!#$%&'*+-/=?^_`{|}~".contains(&byte)
}
