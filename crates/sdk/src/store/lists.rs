//! Indexes. A list holds the keys of the records that have put themselves on it, in order.

use std::{collections::BTreeSet, marker::PhantomData, ops::Range};

use ic_stable_structures::StableBTreeMap;
use neutron_protocol::stored::Memory;

use super::{
    Key, Record, get,
    raw::{self, ON_LIST},
};

pub struct List<T> {
    pub(super) name: String,
    of: PhantomData<T>,
}

impl<T: Record> List<T> {
    /// All tables share the names, so begin each kind with a word of its own.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into().replace(ON_LIST, "\u{FFFD}"), of: PhantomData }
    }

    pub fn belonging_to<Parent: Record>(key: &(impl Key + ?Sized)) -> Self {
        Self::new(format!("{}{}", children(Parent::MEMORY, &key.text()), T::MEMORY))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Up to `most` keys, from `first` on.
    pub fn keys(&self, first: &str, most: usize) -> Vec<String> {
        keys(&raw::lists(), &self.name, first.into()..char::MAX.into()).take(most).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.keys("", 1).is_empty()
    }

    pub fn first(&self, most: usize) -> Vec<T> {
        self.keys("", most).iter().filter_map(get).collect()
    }

    /// For a list that is short by its limit.
    pub fn all(&self) -> Vec<T> {
        self.first(usize::MAX)
    }

    /// For a short list of numbered records, when only their ids are wanted.
    pub fn ids(&self) -> impl Iterator<Item = u64> + use<T> {
        self.keys("", usize::MAX).into_iter().filter_map(|key| key.parse().ok())
    }

    pub fn remove_all(&self) {
        self.keys("", usize::MAX).iter().for_each(|key| _ = super::remove::<T>(key));
    }

    /// The first `most` records on the lists whose names lie in `lists`, such as names that are times.
    pub fn first_among(lists: Range<Self>, most: usize) -> Vec<T> {
        let entries =
            Vec::from_iter(raw::lists().keys_range(lists.start.name..lists.end.name).take(most));
        entries.iter().filter_map(|entry| get(entry.split_once(ON_LIST)?.1)).collect()
    }
}

/// The rest of each name that starts with `prefix`, of the lists that hold anything.
pub fn list_names(prefix: &str) -> BTreeSet<String> {
    let name = |entry: String| Some(entry[prefix.len()..].split_once(ON_LIST)?.0.to_owned());
    raw::lists().keys_range(prefix.to_owned()..raw::past(prefix)).filter_map(name).collect()
}

pub(super) fn keys<'a>(
    lists: &'a StableBTreeMap<String, (), Memory>,
    list: &str,
    keys: Range<String>,
) -> impl DoubleEndedIterator<Item = String> + use<'a> {
    let prefix = format!("{list}{ON_LIST}");
    let entries =
        lists.keys_range(format!("{prefix}{}", keys.start)..format!("{prefix}{}", keys.end));
    entries.map(move |entry| entry[prefix.len()..].to_owned())
}

fn children(parent: u8, key: &str) -> String {
    format!("belonging/{parent}/{key}\x1e")
}

/// The memory of one record that belongs to this one.
pub(crate) fn child_table(parent: u8, key: &str) -> Option<u8> {
    let prefix = children(parent, key);
    let entry = raw::lists().keys_range(prefix.clone()..raw::past(&prefix)).next()?;
    entry[prefix.len()..].split_once(ON_LIST)?.0.parse().ok()
}
