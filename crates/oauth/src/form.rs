//! The parameters of a request, from its query or its body.

use std::collections::BTreeMap;

pub struct Form(BTreeMap<String, String>);

impl Form {
    /// `None` if a parameter comes twice. An empty one counts as absent (RFC 6749, 3.1).
    pub fn read(encoded: &[u8]) -> Option<Self> {
        let mut form = BTreeMap::new();
        let mut pairs = form_urlencoded::parse(encoded).into_owned().filter(|it| !it.1.is_empty());
        pairs.all(|(name, value)| form.insert(name, value).is_none()).then_some(Self(form))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }
}
