//! Finding tools by their names, or by words.

use crate::{AppId, descriptor::Descriptor, text::one_line};

const LONGEST: usize = 1000;
/// They say nothing about which tool is meant.
const FILLERS: [&str; 12] =
    ["a", "an", "and", "for", "from", "in", "my", "of", "on", "the", "to", "with"];

pub struct Query {
    typed: String,
    words: Vec<String>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let typed = one_line(text, LONGEST);
        let words = parts(&typed).map(str::to_lowercase).filter(|it| !FILLERS.contains(&&**it));
        Self { words: words.map(singular).collect(), typed }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Each part as it was typed, since it may be a tool's name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        parts(&self.typed)
    }

    /// A tool that mentions fewer than half of the words is no match.
    pub fn fewest_mentions(&self) -> usize {
        self.words.len().div_ceil(2)
    }

    /// How many of the words occur in the tool's app, name, route or description.
    pub fn mentions(&self, app: &AppId, tool: &Descriptor) -> usize {
        let route = tool.annotations.route.as_ref().map(ToString::to_string).unwrap_or_default();
        let description = tool.description.as_deref().unwrap_or_default();
        self.count_in(&format!("{app} {} {route} {description}", tool.name))
    }

    /// Higher is better. A word counts most in the name, and then in what the tool says first.
    pub fn rank(&self, tool: &Descriptor) -> impl Ord + use<> {
        let description = tool.description.as_deref().unwrap_or_default();
        let opening = description.split_once(". ").map_or(description, |(first, _)| first);
        (self.count_in(&tool.name), self.count_in(opening))
    }

    fn count_in(&self, text: &str) -> usize {
        let text = text.to_lowercase();
        self.words.iter().filter(|word| text.contains(*word)).count()
    }
}

/// Written as only a tool's name is, whether or not there is such a tool.
pub fn is_name(part: &str) -> bool {
    part.contains(['.', '_'])
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',']).filter(|part| !part.is_empty())
}

/// Words are looked for within others, so the singular finds the plural too.
fn singular(word: String) -> String {
    word.strip_suffix('s').filter(|stem| stem.len() > 2).map(str::to_owned).unwrap_or(word)
}
