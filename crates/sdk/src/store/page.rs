//! Paging. A page ends when it is full, or has looked at enough, so it may be short and have a `next`.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Key, List, Marks, Query, Record, decode, lists,
    raw::{self, past},
    words,
};

const MOST_EXAMINED: usize = 2000;
const MOST_READ_BYTES: usize = 4 << 20;
/// Within a result's 512 KiB, with room for the largest record.
const MOST_SHOWN_BYTES: usize = 350_000;

/// The `next` of the page before.
#[derive(Deserialize, JsonSchema)]
pub struct Cursor(#[schemars(length(max = 1000))] pub String);

impl From<u64> for Cursor {
    fn from(id: u64) -> Self {
        Self(id.min(999_999_999_999).text())
    }
}

/// 50 by default.
#[derive(Deserialize, JsonSchema)]
pub struct Limit(#[schemars(range(min = 1, max = 1000))] pub u16);

#[derive(JsonSchema, Serialize)]
pub struct Page<V> {
    pub items: Vec<V>,
    /// Present while there may be more: pass it as `cursor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

/// Declares a page whose list has a name of its own, and whose `next` may be a number.
#[macro_export]
macro_rules! paged {
    ($name:ident { $key:ident: $item:ty }) => {
        $crate::paged!($name { $key: $item, next: String });
    };
    ($name:ident { $key:ident: $item:ty, next: $next:ty }) => {
        #[derive(schemars::JsonSchema, serde::Serialize)]
        pub struct $name {
            $key: Vec<$item>,
            /// Present while there may be more: pass it as `cursor`.
            #[serde(skip_serializing_if = "Option::is_none")]
            next: Option<$next>,
        }

        impl From<$crate::store::Page<$item>> for $name {
            fn from(page: $crate::store::Page<$item>) -> Self {
                Self { $key: page.items, next: page.next.and_then(|key| key.parse().ok()) }
            }
        }
    };
}

/// Which records a page is of. They come in the order of their keys.
pub enum Source<T> {
    All,
    Ids(Range<u64>),
    Prefixed(String),
    List(List<T>),
    /// A few, which need no cursor.
    Keys(Vec<String>),
    /// Those that have all of these words. None gives all.
    Words(Query),
    Backwards(Box<Self>),
}

type Entries<'a> = Box<dyn Iterator<Item = (String, Vec<u8>)> + 'a>;

impl<T: Record> Source<T> {
    pub fn words(text: &str) -> Self {
        Self::Words(Query::new(text))
    }

    pub fn newest_first(self) -> Self {
        Self::Backwards(Box::new(self))
    }

    /// What `show` makes of each record that it does not leave out.
    pub fn page<V: Serialize>(
        self,
        cursor: Option<Cursor>,
        limit: Option<Limit>,
        mut show: impl FnMut(T) -> Option<V>,
    ) -> Page<V> {
        let (source, backwards) = match self {
            Self::Backwards(source) => (*source, true),
            source => (source, false),
        };
        let mut limit = limit.map_or(50, |Limit(limit)| limit.into());
        let mut walk =
            Walk { memory: T::MEMORY, keys: String::new()..past(""), backwards, ..Walk::default() };
        match source {
            Self::All | Self::Backwards(_) => {}
            Self::Ids(ids) => walk.keys = ids.start.text()..ids.end.text(),
            Self::Prefixed(prefix) => walk.keys = prefix.clone()..past(&prefix),
            Self::List(list) => walk.list = Some(list.name),
            Self::Keys(keys) => (walk.chosen, limit) = (Some(keys), usize::MAX),
            Self::Words(query) => walk.query = Some(query).filter(|query| !query.is_empty()),
        }
        let mut items = Vec::new();
        let next = walk.run(cursor, limit, &mut |bytes, query| {
            let record: T = decode(bytes);
            query.is_none_or(|query| query.finds(&Marks::of(Some(&record)).text)).then_some(())?;
            let item = items.push_mut(show(record)?);
            Some(serde_json::to_vec(item).map_or(0, |json| json.len()))
        });
        Page { items, next }
    }
}

#[derive(Default)]
struct Walk {
    memory: u8,
    keys: Range<String>,
    backwards: bool,
    list: Option<String>,
    chosen: Option<Vec<String>>,
    query: Option<Query>,
}

/// Gives the size of what it has added to the page, if anything.
type Visit<'a> = &'a mut dyn FnMut(&[u8], Option<&Query>) -> Option<usize>;

impl Walk {
    fn run(self, cursor: Option<Cursor>, limit: usize, visit: Visit) -> Option<String> {
        let Self { memory, mut keys, backwards, list, chosen, query } = self;
        if let Some(Cursor(key)) = cursor.filter(|Cursor(key)| !key.is_empty()) {
            let within = |key: String| key.clamp(keys.start.clone(), keys.end.clone());
            keys = if backwards {
                keys.start.clone()..within(key + "\0")
            } else {
                within(key)..keys.end.clone()
            };
        }
        let (table, index) = (raw::table(memory), query.as_ref().map(|_| words::index()));
        let id = |key: &str, absent| key.trim_end_matches('\0').parse().unwrap_or(absent);
        let ids = id(&keys.start, 0)..=id(&keys.end, u64::MAX - 1);
        let found = query
            .as_ref()
            .zip(index.as_ref())
            .and_then(|(query, index)| query.candidates(index, memory, ids, backwards));
        let keyed = |key: String| table.get(&key).map(|bytes| (key, bytes));
        let list = list.map(|name| (raw::lists(), name));
        let listed = list.as_ref().map(|(lists, name)| lists::keys(lists, name, keys.clone()));
        let entries: Entries = match (found, chosen, listed) {
            (Some(ids), ..) => Box::new(ids.map(|id| id.text()).filter_map(keyed)),
            (_, Some(keys), _) => Box::new(keys.into_iter().filter_map(keyed)),
            (.., Some(keys)) if backwards => Box::new(keys.rev().filter_map(keyed)),
            (.., Some(keys)) => Box::new(keys.filter_map(keyed)),
            _ if backwards => Box::new(table.range(keys).rev().map(|entry| entry.into_pair())),
            _ => Box::new(table.range(keys).map(|entry| entry.into_pair())),
        };
        let (mut shown, mut shown_bytes, mut read_bytes) = (0, 0, 0);
        for (examined, (key, bytes)) in entries.enumerate() {
            if shown == limit
                || examined == MOST_EXAMINED
                || shown_bytes > MOST_SHOWN_BYTES
                || read_bytes > MOST_READ_BYTES
            {
                return Some(key);
            }
            read_bytes += bytes.len();
            if let Some(size) = visit(&bytes, query.as_ref()) {
                (shown, shown_bytes) = (shown + 1, shown_bytes + size);
            }
        }
        None
    }
}
