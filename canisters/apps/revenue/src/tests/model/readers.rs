//! The people who get the letters. What they know is kept outside the app, so no rewind touches it.

use std::collections::BTreeMap;

use neutron_sdk::Millis;

use super::*;

#[derive(Default)]
pub struct Readers {
    /// When each address got each text.
    got: BTreeMap<(String, String), Millis>,
    /// Who has opted out, and whether the app was told at once.
    pub opted_out: BTreeMap<String, Webhook>,
    /// How many of the provider's letters they have read.
    read: usize,
    /// Whether the app has lost some of this, and nobody has told it.
    pub is_unconfirmed: bool,
}

impl Readers {
    pub fn opt_out(&mut self, address: &str, webhook: Webhook) {
        self.opted_out.entry(address.into()).or_insert(webhook);
    }

    fn get(&mut self, to: &str, words: &str) {
        assert!(!self.is_unconfirmed, "{to} got a letter before the opt-outs were confirmed");
        let earlier = self.got.insert((to.into(), words.lines().next().unwrap().into()), now());
        assert_eq!(earlier, None, "{to} got this twice: {words}");
    }

    /// A download asks nobody, so it cannot know of mail whose event was lost.
    pub fn get_by_hand(&mut self, letter: &Value) {
        let to = text(&letter["to"]);
        assert_ne!(self.opted_out.get(to), Some(&Webhook::Heard), "after opting out: {letter}");
        self.get(to, text(&letter["body_text"]));
    }

    pub fn read_the_providers(&mut self) {
        for letter in &sent()[self.read..] {
            let request = &letter.request;
            assert!(!self.opted_out.contains_key(letter.to()), "after opting out: {request}");
            self.get(letter.to(), text(&request["text"]));
            self.read += 1;
        }
    }

    pub fn has_had(&self, letter: &Value) -> bool {
        self.got.contains_key(&(text(&letter["to"]).into(), text(&letter["body_text"]).into()))
    }

    /// After a restore that knew nothing later, a reviewer alone can keep these from leaving again.
    pub fn forget_since(&mut self, time: Millis) {
        self.got.retain(|_, at| *at <= time);
        self.is_unconfirmed = true;
    }
}
