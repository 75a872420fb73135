//! What a type says about itself to be stored.

use std::{
    collections::{BTreeMap, BTreeSet},
    marker::PhantomData,
};

use serde::{Serialize, de::DeserializeOwned};

use super::List;
use crate::{Millis, Result};

/// A row of a table. [`#[record]`](macro@crate::record) implements it for a plain struct.
pub trait Record: Clone + Serialize + DeserializeOwned + 'static {
    const NOUN: &str;
    /// The table's memory: below 200, and never changed or given to another.
    const MEMORY: u8;
    const MOST: u64;
    /// Fields such as a revision, which history does not show and undo does not take back.
    const BOOKKEEPING: &[&str] = &[];
    /// Fields that go back even if the app has changed them since, for `restored` to work out again.
    const RECOMPUTED: &[&str] = &[];
    /// When this text changes, the upgrade rebuilds every index.
    const INDEXED_BY: &str = "";

    fn key(&self) -> String;

    fn plural() -> String {
        format!("{}s", Self::NOUN)
    }

    /// What a person knows it by.
    fn title(&self) -> String {
        self.key().trim_start_matches('0').into()
    }

    /// Says what it adds to counts, lists and search. Saving it applies the difference.
    fn mark(&self, _: &mut Marks<Self>) {}

    /// Refuses in [`add`](super::add) and [`change`](super::change), if what it belongs to is not there.
    fn check_parents(&self) -> Result<()> {
        Ok(())
    }

    /// Keeps a working table in step with this one.
    fn changed(_old: Option<&Self>, _new: Option<&Self>) {}

    /// Whom it is about, for [`forget`](super::forget).
    fn about(&self) -> Vec<String> {
        Vec::new()
    }

    /// Undo wants to put `wanted` in place of `now`. This gives what to put there, or says why not.
    fn restore(_now: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        Ok(wanted)
    }

    /// Follows once all the records of a call made at `at_ms` are back. A refusal calls that undo off.
    fn restored(_old: Option<&Self>, _new: Option<&Self>, _at_ms: Millis) -> Result<()> {
        Ok(())
    }
}

pub trait Key {
    fn text(&self) -> String;
}

impl Key for u64 {
    /// Padded, so that numbers sort as numbers.
    fn text(&self) -> String {
        format!("{self:012}")
    }
}

impl Key for str {
    fn text(&self) -> String {
        self.to_owned()
    }
}

impl Key for String {
    fn text(&self) -> String {
        self.clone()
    }
}

pub struct Marks<T>(pub(super) AnyMarks, PhantomData<T>);

#[derive(Default)]
pub struct AnyMarks {
    pub counts: BTreeMap<String, i64>,
    pub lists: BTreeSet<String>,
    pub text: String,
    /// The memory and the key of each record that this one belongs to.
    pub parents: Vec<(u8, String)>,
}

impl<T: Record> Marks<T> {
    pub(super) fn of(record: Option<&T>) -> AnyMarks {
        let mut marks = Self(AnyMarks::default(), PhantomData);
        record.inspect(|record| record.mark(&mut marks));
        marks.0
    }

    pub fn count(&mut self, name: String) {
        self.add(name, 1);
    }

    pub fn add(&mut self, name: String, amount: i64) {
        *self.0.counts.entry(name).or_default() += amount;
    }

    pub fn list(&mut self, list: List<T>) {
        self.0.lists.insert(list.name);
    }

    /// Makes it findable by the words of `text`. Its key must be a number.
    pub fn words(&mut self, text: &str) {
        self.0.text.extend([text, "\n"]);
    }

    /// Puts it on [`List::belonging_to`] that record. Undo never leaves it without that one.
    pub fn belongs_to<Parent: Record>(&mut self, key: &(impl Key + ?Sized)) {
        self.list(List::belonging_to::<Parent>(key));
        self.0.parents.push((Parent::MEMORY, key.text()));
    }
}
