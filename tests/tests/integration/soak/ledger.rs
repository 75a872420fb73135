//! What the callers were told. Each write makes a note with a title of its own.

use std::collections::BTreeMap;

use neutron_protocol::{Code, identity::Bearer};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Never,
    AtMostOnce,
    /// With the note's id.
    Once(u64),
}

#[derive(Default)]
pub struct Ledger {
    /// By title.
    pub fates: BTreeMap<String, Fate>,
    /// Keyed writes that got no clear answer.
    pub doubts: Vec<(Bearer, String)>,
    /// Requests to make a note, and its title.
    pub requests: Vec<(u64, String)>,
    /// A token that comes and goes, and whether it was revoked.
    pub guest: Option<(Bearer, bool)>,
    pub people: usize,
    /// The reader and the subject of each letter that the relay has sent.
    pub relayed: Vec<(String, String)>,
    /// How the calls ended.
    pub counts: BTreeMap<String, usize>,
    pub last_serial: u64,
}

/// A call that the platform itself rejected counts as [`Code::OutcomeUnknown`].
pub type Heard = Result<Value, Code>;

impl Ledger {
    pub fn new_title(&mut self) -> String {
        self.last_serial += 1;
        self.fates.insert(self.last_serial.to_string(), Fate::Never);
        self.last_serial.to_string()
    }

    pub fn count(&mut self, what: impl ToString) {
        *self.counts.entry(what.to_string()).or_default() += 1;
    }

    pub fn note_write(&mut self, title: &str, heard: &Heard) {
        use Code::*;
        let fate = self.fates.get_mut(title).unwrap();
        match (heard, *fate) {
            (Ok(note), before) => {
                *fate = Fate::Once(note["id"].as_u64().unwrap());
                assert!(!matches!(before, Fate::Once(_)) || before == *fate, "{title} has two ids");
            }
            (
                Err(OutcomeUnknown | StillRunning | ScriptFailed | RevokedAfterDispatch),
                Fate::Never,
            ) => {
                *fate = Fate::AtMostOnce;
            }
            // Any other refusal promises that nothing was done.
            (Err(_), _) => {}
        }
    }

    /// Compares the notes that exist with what was promised, and starts afresh.
    pub fn settle(&mut self, notes: Vec<(String, u64)>) {
        let mut found = BTreeMap::new();
        for (title, id) in notes {
            let fate = self.fates.get(&title).copied().unwrap_or(Fate::Never);
            assert_ne!(fate, Fate::Never, "{title} was written, though it was refused or undone");
            assert_eq!(found.insert(title.clone(), id), None, "{title} was written twice");
        }
        for (title, fate) in std::mem::take(&mut self.fates) {
            if let Fate::Once(id) = fate {
                assert_eq!(found.get(&title), Some(&id), "the answered write {title} is lost");
                self.count("notes kept");
            }
        }
        self.doubts.clear();
        self.requests.clear();
    }
}
