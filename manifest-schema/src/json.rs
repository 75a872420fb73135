//! Lenient views of JSON, so that a rule can run beside a fault that is already reported.

use serde_json::Value;

/// No shape allows a longer array or map. The cap bounds the rules that compare items pairwise.
const MOST_ITEMS: usize = 256;

pub trait Json {
    /// The items of an array; none for anything else.
    fn items(&self) -> &[Value];
    /// The members of an object; none for anything else.
    fn members(&self) -> impl Iterator<Item = (&str, &Value)>;
    /// A string; empty for anything else.
    fn text(&self) -> &str;
    /// An integer; zero for anything else.
    fn number(&self) -> u64;
    fn has(&self, member: &str) -> bool;
    /// A copy of an object with only these members.
    fn only(&self, members: &[&str]) -> Value;
    /// A copy of an object without these members.
    fn without(&self, members: &[&str]) -> Value;

    /// The strings of an array.
    fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().map(Json::text)
    }

    fn lists(&self, word: &str) -> bool {
        self.texts().any(|item| item == word)
    }
}

impl Json for Value {
    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], |items| &items[..items.len().min(MOST_ITEMS)])
    }

    fn members(&self) -> impl Iterator<Item = (&str, &Value)> {
        let members = self.as_object().into_iter().flatten().take(MOST_ITEMS);
        members.map(|(name, value)| (name.as_str(), value))
    }

    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn number(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }

    fn has(&self, member: &str) -> bool {
        self.get(member).is_some()
    }

    fn only(&self, members: &[&str]) -> Value {
        copy(self.members().filter(|(name, _)| members.contains(name)))
    }

    fn without(&self, members: &[&str]) -> Value {
        copy(self.members().filter(|(name, _)| !members.contains(name)))
    }
}

fn copy<'a>(members: impl Iterator<Item = (&'a str, &'a Value)>) -> Value {
    members.map(|(name, value)| (name, value.clone())).collect()
}

/// Each item with one that was written before it.
pub fn pairs(items: &[Value]) -> impl Iterator<Item = (&Value, &Value)> {
    let earlier = move |(at, item)| items[..at].iter().map(move |earlier| (earlier, item));
    items.iter().enumerate().flat_map(earlier)
}
