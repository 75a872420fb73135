//! History's two records: a call, and one record that it changed.

use neutron_protocol::identity::actor_key;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::Call;
use crate::{
    Caller, CallerKind, Millis,
    memory::Reserved,
    now,
    store::{
        self, Key, List, Marks, Record, Source, decode, journal::Written, migration, raw,
        tables::Data,
    },
};

/// What a record takes beside its values, with its indexes.
const OVERHEAD_BYTES: u64 = 512;
pub const BYTES: &str = "history/bytes";

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Entry {
    /// Its position: it rises with time, in the order in which calls were committed.
    pub id: u64,
    pub row: u64,
    pub at_ms: Millis,
    pub actor: String,
    /// Tells a token from a later one of the same name.
    pub origin: String,
    /// Whose share it counts towards.
    pub payer: String,
    /// Who acted, or whose token did.
    pub person: Option<u64>,
    pub tool: String,
    /// Of the app's data, as its values have it.
    pub format: u32,
    pub obstacle: Option<String>,
    pub is_protective: bool,
    pub is_undone: bool,
    /// The entry that this one took back.
    pub undoes: Option<u64>,
    /// How many records of each table.
    pub tallies: Vec<(Verb, u8, u64)>,
    /// A table, and the first and the last of the ids that were created in it and have no [`Change`].
    pub created: Vec<(u8, u64, u64)>,
    pub bytes: u64,
}

#[derive(Clone, Copy, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Verb {
    Created,
    Changed,
    Deleted,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Change {
    pub entry: u64,
    pub number: u32,
    pub table: u8,
    pub key: String,
    pub title: String,
    pub about: Vec<String>,
    pub before: Option<Box<RawValue>>,
    pub after: Option<Box<RawValue>>,
    /// It goes back if it can, and is in nothing's way.
    pub is_side_effect: bool,
}

pub fn position(id: u64) -> String {
    format!("{id:016}")
}

impl Record for Entry {
    const NOUN: &str = "entry";
    const MEMORY: u8 = Reserved::Entries as u8;
    const MOST: u64 = u64::MAX;

    fn key(&self) -> String {
        position(self.id)
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.list(Self::of_row(self.row));
        marks.list(Self::by(&self.actor));
        marks.add(BYTES.into(), self.bytes as i64);
        marks.add(Self::bytes_of(&self.payer), self.bytes as i64);
    }
}

impl Entry {
    pub fn of(call: &Call, undoes: Option<u64>) -> Self {
        Self {
            row: call.row,
            at_ms: now(),
            actor: call.caller.actor(),
            origin: call.caller.origin(),
            payer: call.caller.payer(),
            tool: call.tool.into(),
            person: call.caller.person.as_ref().map(|person| person.id),
            obstacle: call.obstacle.clone(),
            is_protective: call.is_protective,
            undoes,
            bytes: OVERHEAD_BYTES,
            ..Self::default()
        }
    }

    /// Whether `caller` may see it. A person who may can also take it back.
    pub fn is_open_to(&self, caller: &Caller) -> bool {
        match (caller.kind, &caller.person) {
            (CallerKind::Owner, _) => true,
            (CallerKind::Person, Some(person)) => self.person == Some(person.id),
            _ => self.origin == caller.origin(),
        }
    }

    pub fn get(id: u64) -> Option<Self> {
        store::get(&position(id))
    }

    pub fn of_row(row: u64) -> List<Self> {
        List::new(format!("history/row/{}", row.text()))
    }

    pub fn by(actor: &str) -> List<Self> {
        List::new(format!("history/by/{}", actor_key(actor)))
    }

    pub fn bytes_of(payer: &str) -> String {
        format!("{BYTES}/{payer}")
    }

    pub fn count(&mut self, verb: Verb, table: u8, count: u64) {
        match self.tallies.iter_mut().find(|it| (it.0, it.1) == (verb, table)) {
            Some(tally) => tally.2 += count,
            None => self.tallies.push((verb, table, count)),
        }
    }

    pub fn add_creation(&mut self, table: u8, id: u64) {
        self.count(Verb::Created, table, 1);
        match self.created.iter_mut().rfind(|it| it.0 == table).filter(|it| it.2 + 1 == id) {
            Some(ids) => ids.2 = id,
            None => self.created.push((table, id, id)),
        }
    }

    /// Up to `most`, in the order in which they were made.
    pub fn changes(&self, most: usize) -> Vec<Change> {
        let (table, prefix) = (raw::table(Change::MEMORY), position(self.id));
        table
            .values_range(prefix.clone()..raw::past(&prefix))
            .take(most)
            .map(|json| decode(&json))
            .collect()
    }

    /// As today's format has it.
    pub fn value(&self, change: &Change, json: &Option<Box<RawValue>>) -> Option<Value> {
        Some(decode(&migration::brought_up_to_date(
            change.table,
            self.format,
            json.as_ref()?.get().as_bytes(),
        )))
    }

    /// The entries of a row, an actor or neither, newest first.
    pub fn source(row: Option<u64>, actor: Option<&str>) -> Source<Self> {
        row.map(Self::of_row)
            .or(actor.map(Self::by))
            .map_or(Source::All, Source::List)
            .newest_first()
    }
}

impl Record for Change {
    const NOUN: &str = "change";
    const MEMORY: u8 = Reserved::Changes as u8;
    const MOST: u64 = u64::MAX;

    fn key(&self) -> String {
        format!("{}/{:06}", position(self.entry), self.number)
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        if !self.is_side_effect {
            marks.list(Self::to(self.table, &self.key));
        }
        self.about.iter().for_each(|subject| marks.list(Self::about(subject)));
    }
}

impl Change {
    /// Nothing if only its bookkeeping has changed.
    pub fn of(table: u8, key: &str, written: &Written, data: &Data) -> Option<Self> {
        let [before, after] = [&written.before, &written.after].map(Option::as_deref);
        let (title, mut about) = (data.describe)(after.or(before)?);
        if let Some((before, after)) = before.zip(after) {
            let [old, new] = [before, after].map(decode);
            differing(&old, &new, data).next()?;
            about.extend((data.describe)(before).1);
            about.dedup();
        }
        let [before, after] = [before, after].map(|json| json.map(decode));
        let is_side_effect = written.is_side_effect;
        Some(Self {
            table,
            key: key.into(),
            title,
            about,
            before,
            after,
            is_side_effect,
            ..Self::default()
        })
    }

    pub fn to(table: u8, key: &str) -> List<Self> {
        List::new(format!("history/to/{table}/{key}"))
    }

    pub fn about(subject: &str) -> List<Self> {
        List::new(format!("history/about/{subject}"))
    }

    pub fn verb(&self) -> Verb {
        match (&self.before, &self.after) {
            (None, _) => Verb::Created,
            (_, None) => Verb::Deleted,
            _ => Verb::Changed,
        }
    }

    pub fn bytes(&self) -> u64 {
        OVERHEAD_BYTES
            + [&self.before, &self.after]
                .into_iter()
                .flatten()
                .map(|it| it.get().len() as u64)
                .sum::<u64>()
    }
}

/// The fields in which two versions of a record differ.
pub fn differing<'a>(
    old: &'a Value,
    new: &'a Value,
    data: &'a Data,
) -> impl Iterator<Item = &'a String> {
    let names = |record: &'a Value| record.as_object().into_iter().flat_map(|fields| fields.keys());
    let all = names(new).chain(names(old).filter(|name| new.get(name).is_none()));
    all.filter(|name| old[name] != new[name] && !data.bookkeeping.contains(&name.as_str()))
}
