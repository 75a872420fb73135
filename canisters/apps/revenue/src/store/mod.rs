//! Records in stable memory, with the counts and lists that are kept beside them.
//!
//! A record says what it adds to counts and which lists it is on ([`Marks`]). Saving it applies the
//! difference from its old self, so no caller can forget to, and no summary has to scan.

pub mod lists;
pub mod page;
pub mod records;
pub mod tallies;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    ops::{Bound, Range},
};

use neutron_sdk::{
    Code,
    memory::{self, Memory, StableBTreeMap, StableBTreeSet, Stored},
};
use revenue_formats::{Address, Domain};
use serde::{Serialize, de::DeserializeOwned};

use self::records::Region;
use crate::domain::{Result, text::Slug};

/// Between a list's name and a key. It sorts before anything that a name can hold.
const ON_LIST: char = '\x1f';

pub trait Record: Clone + Serialize + DeserializeOwned {
    const NOUN: &str;
    const REGION: Region;
    const MOST: u64;

    fn key(&self) -> String;

    fn mark(&self, _: &mut Marks) {}

    /// For a record from which another is derived.
    fn changed(_old: Option<&Self>, _new: Option<&Self>) {}
}

#[derive(Default)]
pub struct Marks {
    counts: BTreeMap<String, i64>,
    lists: BTreeSet<String>,
}

impl Marks {
    pub fn count(&mut self, name: String) {
        self.add(name, 1);
    }

    pub fn add(&mut self, name: String, amount: i64) {
        *self.counts.entry(name).or_default() += amount;
    }

    pub fn list(&mut self, name: String) {
        self.lists.insert(name);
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

impl Key for Slug {
    fn text(&self) -> String {
        self.to_string()
    }
}

impl Key for Address {
    fn text(&self) -> String {
        self.to_string()
    }
}

impl Key for Domain {
    fn text(&self) -> String {
        self.to_string()
    }
}

fn table<T: Record>() -> StableBTreeMap<String, Stored<T>, Memory> {
    StableBTreeMap::init(memory::open(T::REGION as u8))
}

fn count_table() -> StableBTreeMap<String, Stored<i64>, Memory> {
    StableBTreeMap::init(memory::open(Region::Counts as u8))
}

fn list_table() -> StableBTreeSet<String, Memory> {
    StableBTreeSet::init(memory::open(Region::Lists as u8))
}

pub fn open_marks() {
    count_table();
    list_table();
}

pub fn get<T: Record>(key: &(impl Key + ?Sized)) -> Option<T> {
    table().get(&key.text()).map(|Stored(record)| record)
}

pub fn has<T: Record>(key: &(impl Key + ?Sized)) -> bool {
    table::<T>().contains_key(&key.text())
}

pub fn need<T: Record>(key: &(impl Key + Display + ?Sized)) -> Result<T> {
    get(key).ok_or_else(|| Code::NotFound.because(format!("there is no {} {key}", T::NOUN)))
}

/// For tables that are small by their limit.
pub fn all<T: Record>() -> Vec<T> {
    table().values().map(|Stored(record)| record).collect()
}

/// `visit` may change the table.
pub fn each<T: Record>(mut visit: impl FnMut(T)) {
    let mut after = Bound::Unbounded;
    while let Some((key, Stored(record))) =
        table::<T>().range((after, Bound::Unbounded)).next().map(|entry| entry.into_pair())
    {
        after = Bound::Excluded(key);
        visit(record);
    }
}

pub fn len<T: Record>() -> u64 {
    table::<T>().len()
}

pub fn check_room<T: Record>(new: usize) -> Result<()> {
    if len::<T>() + new as u64 > T::MOST {
        let (noun, most) = (T::NOUN, T::MOST);
        return Err(
            Code::LimitReached.because(format!("the app keeps at most {most} {noun} records"))
        );
    }
    Ok(())
}

/// Stores a record that may be new, if there is room for it.
pub fn add<T: Record>(record: T) -> Result<T> {
    check_room::<T>((!has::<T>(record.key().as_str())).into())?;
    put(&record);
    Ok(record)
}

/// Whether a new record could be stored under this key.
pub fn check_free<T: Record>(key: &(impl Key + Display)) -> Result<()> {
    match has::<T>(key) {
        true => Err(Code::Conflict.because(format!("the {} {key} already exists", T::NOUN))),
        false => check_room::<T>(1),
    }
}

pub fn change<T: Record>(
    key: &(impl Key + Display + ?Sized),
    edit: impl FnOnce(&mut T) -> Result<()>,
) -> Result<T> {
    let mut record = need(key)?;
    edit(&mut record)?;
    put(&record);
    Ok(record)
}

pub fn put<T: Record>(record: &T) {
    let old = table().insert(record.key(), Stored(record.clone()));
    update_marks(&record.key(), old.as_ref().map(|Stored(old)| old), Some(record));
}

pub fn remove<T: Record>(key: &(impl Key + ?Sized)) -> Option<T> {
    let Stored(old) = table().remove(&key.text())?;
    update_marks(&key.text(), Some(&old), None);
    Some(old)
}

/// Deletes the counts and lists whose names start so, which no record marks any more.
pub fn drop_marks(prefix: &str) {
    for name in counts(prefix).into_keys() {
        count_table().remove(&format!("{prefix}{name}"));
    }
    let names = prefix.to_owned()..format!("{prefix}{}", char::MAX);
    for entry in Vec::from_iter(list_table().range(names)) {
        list_table().remove(&entry);
    }
}

fn update_marks<T: Record>(key: &str, old: Option<&T>, new: Option<&T>) {
    let [before, mut after] = [old, new].map(|record| {
        let mut marks = Marks::default();
        record.inspect(|record| record.mark(&mut marks));
        marks
    });
    before.counts.into_iter().for_each(|(name, amount)| after.add(name, -amount));
    for (name, change) in after.counts.into_iter().filter(|(_, change)| *change != 0) {
        add_to(name, change);
    }
    for list in before.lists.symmetric_difference(&after.lists) {
        let entry = format!("{list}{ON_LIST}{key}");
        match after.lists.contains(list) {
            true => list_table().insert(entry),
            false => list_table().remove(&entry),
        };
    }
    T::changed(old, new);
}

pub fn add_to(name: String, change: i64) -> i64 {
    let mut counts = count_table();
    let total = counts.get(&name).map_or(0, |Stored(count)| count) + change;
    if total == 0 {
        counts.remove(&name)
    } else {
        counts.insert(name, Stored(total))
    };
    total
}

/// Takes the next `amount` numbers of a series, and gives the first. None is given twice.
pub fn take_numbers(series: &str, amount: u64) -> u64 {
    add_to(format!("issued/{series}"), amount as i64) as u64 + 1 - amount
}

/// The last number that a series gave out.
pub fn last_number(series: &str) -> u64 {
    take_numbers(series, 0) - 1
}

/// Makes sure that a series never gives out a number up to `last`.
pub fn skip_numbers(series: &str, last: u64) {
    take_numbers(series, last.saturating_sub(last_number(series)));
}

/// An id for a new record, if there is room for one.
pub fn next_id<T: Record>() -> Result<u64> {
    check_room::<T>(1).map(|()| take_numbers(T::NOUN, 1))
}

fn count(name: &str) -> i64 {
    count_table().get(&name.to_owned()).map_or(0, |Stored(count)| count)
}

/// The counts whose names start with `prefix`, by the rest of their names. None is zero.
fn counts(prefix: &str) -> BTreeMap<String, i64> {
    counts_from(prefix, "")
}

fn counts_from(prefix: &str, first: &str) -> BTreeMap<String, i64> {
    let counts = count_table();
    let entries = counts.range(format!("{prefix}{first}")..);
    entries
        .map_while(|it| Some((it.key().strip_prefix(prefix)?.to_owned(), it.value().0)))
        .collect()
}

/// Up to `most` keys on a list, from `first` on.
pub fn keys_on(list: &str, first: &str, most: usize) -> Vec<String> {
    let (lists, prefix) = (list_table(), format!("{list}{ON_LIST}"));
    let entries = lists.range(format!("{prefix}{first}")..);
    entries.map_while(|entry| entry.strip_prefix(&prefix).map(str::to_owned)).take(most).collect()
}

pub fn first_on<T: Record>(list: &str, most: usize) -> Vec<T> {
    keys_on(list, "", most).iter().filter_map(|key| get(key.as_str())).collect()
}

/// For lists that are short by their limit.
pub fn listed<T: Record>(list: &str) -> Vec<T> {
    first_on(list, usize::MAX)
}

/// The first `most` records on the lists whose names lie in `names`.
pub fn first_on_lists<T: Record>(names: Range<String>, most: usize) -> Vec<T> {
    let entries: Vec<String> = list_table().range(names).take(most).collect();
    entries.iter().filter_map(|entry| get(entry.rsplit_once(ON_LIST)?.1)).collect()
}

pub fn remove_listed<T: Record>(list: &str) {
    for key in keys_on(list, "", usize::MAX) {
        remove::<T>(key.as_str());
    }
}

/// For a short list of numbered records, when only their ids are wanted.
pub fn ids_on(list: &str) -> impl Iterator<Item = u64> + use<> {
    keys_on(list, "", usize::MAX).into_iter().filter_map(|key| key.parse().ok())
}
