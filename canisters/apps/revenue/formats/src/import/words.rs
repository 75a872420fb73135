//! A header or a cell as words, for finding a term however it is spaced and spelled.

use crate::text::key;

/// Terms are spelled as keys: `donotemail`.
pub type Terms = &'static [&'static str];

pub struct Words {
    key: String,
    /// Where in the key a word begins or ends.
    bounds: Vec<usize>,
}

impl Words {
    /// `HasOptedOut`, `has_opted_out` and `Has opted out` have the same words.
    pub fn new(text: &str) -> Self {
        let (mut spaced, mut before) = (String::new(), ' ');
        for c in text.chars() {
            if (before.is_lowercase() && c.is_uppercase()) || before.is_numeric() != c.is_numeric()
            {
                spaced.push(' ');
            }
            spaced.push(c);
            before = c;
        }
        let mut words = Self { key: String::new(), bounds: vec![0] };
        let parts = |c: char| !c.is_alphanumeric() && !('\u{300}'..='\u{36f}').contains(&c);
        for word in spaced.split(parts).filter(|word| !word.is_empty()) {
            words.key += &key(word);
            words.bounds.push(words.key.len());
        }
        words
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn each(&self) -> impl Iterator<Item = &str> {
        self.bounds.windows(2).map(|word| &self.key[word[0]..word[1]])
    }

    /// Whether all of it is one of `terms`.
    pub fn are(&self, terms: Terms) -> bool {
        terms.contains(&self.key())
    }

    /// Whether a word, or two together, are one of `terms`.
    pub fn have(&self, terms: Terms) -> bool {
        let mut runs = self.bounds.windows(2).chain(self.bounds.windows(3));
        runs.any(|run| terms.contains(&&self.key[run[0]..run[run.len() - 1]]))
    }

    /// The words before the first that begins one of `stems`.
    pub fn before(&self, stems: Terms) -> Option<Vec<&str>> {
        let begins = |at: &usize| stems.iter().any(|stem| self.key[*at..].starts_with(stem));
        Some(self.each().take(self.bounds.iter().position(begins)?).collect())
    }

    pub fn mention(&self, stems: Terms) -> bool {
        self.before(stems).is_some()
    }
}
