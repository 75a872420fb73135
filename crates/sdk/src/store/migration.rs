//! Bringing stored records to a new format, in steps. The kernel asks for one after another as part of
//! the upgrade, and takes the upgrade back if one fails.

use std::{cell::RefCell, ops::Bound, rc::Rc};

use ic_stable_structures::{StableBTreeMap, Storable};
use serde::de::DeserializeOwned;

use super::{Record, counts::SERIES, decode, encode, raw, record::AnyMarks, tables, words};
use crate::{is_long, memory};

/// Deals with the one item after the cursor, and gives that item's. Nothing, if none is left.
type Step = Rc<dyn Fn(Option<String>) -> Option<String>>;
type Conversion = Rc<dyn Fn(&[u8]) -> Vec<u8>>;

/// What an upgrade to `format` does to data of an earlier one.
#[derive(Clone)]
pub struct Migration {
    format: u32,
    work: Work,
}

#[derive(Clone)]
enum Work {
    Convert(u8, Conversion),
    Adopt(u8, Step),
    Reindex,
    Other(Step),
}

/// On the heap, since an upgrade that is cut short is taken back whole.
struct Progress {
    from: u32,
    must_reindex: bool,
    step: usize,
    cursor: Option<String>,
}

thread_local! {
    static DECLARED: RefCell<Vec<Migration>> = const { RefCell::new(Vec::new()) };
    static PROGRESS: RefCell<Option<Progress>> = const { RefCell::new(None) };
}

impl Migration {
    /// Turns each record of an earlier format into today's, with the same key, and rebuilds the indexes.
    /// Of several for one table, only the first that the data needs is run. History is converted too.
    pub fn convert<Old: DeserializeOwned, New: Record>(
        format: u32,
        convert: impl Fn(Old) -> New + 'static,
    ) -> Self {
        Self {
            format,
            work: Work::Convert(New::MEMORY, Rc::new(move |json| encode(&convert(decode(json))))),
        }
    }

    /// Visits each record, and may change the store.
    pub fn each<T: Record>(format: u32, visit: impl Fn(T) + 'static) -> Self {
        Self { format, work: Work::Other(each(T::MEMORY, move |_, json| visit(decode(json)))) }
    }

    /// Rebuilds every count, list and word from the records, for when their marks have changed.
    pub fn reindex(format: u32) -> Self {
        Self { format, work: Work::Reindex }
    }

    /// Empties a `StableBTreeMap` that the app kept by hand, entry by entry, for `take` to store.
    pub fn adopt<K: Storable + Ord + Clone, V: Storable>(
        format: u32,
        memory: u8,
        take: impl Fn(K, V) + 'static,
    ) -> Self {
        let step = move |_| {
            let (key, value) = StableBTreeMap::init(memory::numbered(memory)).pop_first()?;
            take(key, value);
            Some(String::new())
        };
        Self { format, work: Work::Adopt(memory, Rc::new(step)) }
    }
}

fn each(memory: u8, visit: impl Fn(&str, &[u8]) + 'static) -> Step {
    Rc::new(move |cursor| {
        let (key, json) = raw::first_after(memory, cursor)?;
        visit(&key, &json);
        Some(key)
    })
}

fn conversion(memory: u8, from: u32) -> Option<Conversion> {
    let its = |it: &Migration| match &it.work {
        Work::Convert(table, convert) if *table == memory && it.format > from => {
            Some((it.format, Rc::clone(convert)))
        }
        _ => None,
    };
    DECLARED.with_borrow(|all| {
        all.iter().filter_map(its).min_by_key(|(format, _)| *format).map(|(_, it)| it)
    })
}

/// A record that history has kept since `format`, as it would be stored today.
pub fn brought_up_to_date(memory: u8, format: u32, json: &[u8]) -> Vec<u8> {
    conversion(memory, format).map_or_else(|| json.into(), |convert| convert(json))
}

/// The memories that hold nothing but what has been moved out of them.
pub fn adopted() -> Vec<u8> {
    let memory =
        |it: &Migration| if let Work::Adopt(memory, _) = it.work { Some(memory) } else { None };
    DECLARED.with_borrow(|all| all.iter().filter_map(memory).collect())
}

/// Conversions come first, so that all else reads records of today's types, with their indexes.
fn steps(Progress { from, must_reindex, .. }: &Progress) -> Vec<Step> {
    let convert = |memory| {
        let convert = conversion(memory, *from)?;
        Some(each(memory, move |key, json| _ = raw::write(memory, key, Some(&convert(json)))))
    };
    let mut steps = Vec::from_iter(tables::all().iter().filter_map(|table| convert(table.memory)));
    let due =
        Vec::from_iter(DECLARED.with_borrow(Vec::clone).into_iter().filter(|it| it.format > *from));
    if *must_reindex || !steps.is_empty() || due.iter().any(|it| matches!(it.work, Work::Reindex)) {
        steps.push(Rc::new(clear_marks));
        steps.extend(tables::all().into_iter().map(
            |tables::Table { memory, marks_of, .. }| {
                each(memory, move |key, json| {
                    raw::update_marks(memory, key, AnyMarks::default(), marks_of(Some(json)))
                })
            },
        ));
    }
    for Migration { work, .. } in due {
        if let Work::Adopt(_, step) | Work::Other(step) = work {
            steps.push(step);
        }
    }
    steps
}

fn clear_marks(cursor: Option<String>) -> Option<String> {
    if cursor.is_none() {
        raw::lists().clear_new();
        words::index().clear_new();
    }
    let mut counts = raw::counts();
    let name = counts
        .keys_range((cursor.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded))
        .next()?;
    if !name.starts_with(SERIES) {
        counts.remove(&name);
    }
    Some(name)
}

/// `from` is the format that the data had, unless the app is new.
pub fn begin(migrations: Vec<Migration>, from: Option<u32>, must_reindex: bool) {
    DECLARED.set(migrations);
    let progress = from.map(|from| Progress { from, must_reindex, step: 0, cursor: None });
    PROGRESS.set(progress.filter(|progress| !steps(progress).is_empty()));
    advance();
}

pub fn is_unfinished() -> bool {
    PROGRESS.with_borrow(Option::is_some)
}

/// Does one message's share.
pub fn advance() {
    let Some(mut progress) = PROGRESS.take() else { return };
    let steps = steps(&progress);
    for done in 0.. {
        let Some(step) = steps.get(progress.step) else { return };
        if is_long(done) {
            return PROGRESS.set(Some(progress));
        }
        progress.cursor = step(progress.cursor);
        progress.step += usize::from(progress.cursor.is_none());
    }
}
