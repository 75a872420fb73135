//! Paging. A page ends when it is full, or has looked at enough, so it may be short and have a `next`.

use std::ops::Range;

use neutron_sdk::memory::Stored;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Key, Record, get, keys_on, table};

const MOST_EXAMINED: usize = 2000;
/// Within a result's 512 KiB, with room for the largest record.
const MOST_BYTES: usize = 350_000;

/// The `next` of the page before.
#[derive(Deserialize, JsonSchema)]
pub struct Cursor(#[schemars(length(max = 1000))] pub String);

/// 50 by default.
#[derive(Deserialize, JsonSchema)]
pub struct Limit(#[schemars(range(min = 1, max = 1000))] pub u16);

pub enum Source {
    All,
    Ids(Range<u64>),
    Prefixed(String),
    List(String),
    /// A few, which need no cursor.
    Keys(Vec<String>),
}

pub struct Page<V> {
    pub items: Vec<V>,
    pub next: Option<String>,
}

/// Declares a page's JSON form, whose list is under a plural key.
macro_rules! paged {
    ($name:ident { $key:ident: $item:ty }) => {
        #[derive(schemars::JsonSchema, serde::Serialize)]
        pub struct $name {
            $key: Vec<$item>,
            /// Present while there may be more: pass it as `cursor`.
            #[serde(skip_serializing_if = "Option::is_none")]
            next: Option<String>,
        }

        impl From<$crate::store::page::Page<$item>> for $name {
            fn from(page: $crate::store::page::Page<$item>) -> Self {
                Self { $key: page.items, next: page.next }
            }
        }
    };
}
pub(crate) use paged;

impl Source {
    /// What `show` makes of each record that it does not leave out.
    pub fn page<T: Record, V: Serialize>(
        self,
        cursor: Option<Cursor>,
        limit: Option<Limit>,
        show: impl FnMut(T) -> Option<V>,
    ) -> Page<V> {
        let cursor = cursor.map(|Cursor(key)| key).unwrap_or_default();
        let limit = limit.map_or(50, |Limit(limit)| limit.into());
        let keys = match self {
            Self::List(list) => {
                return fill(keyed(keys_on(&list, &cursor, MOST_EXAMINED + 1)), limit, show);
            }
            Self::Keys(keys) => return fill(keyed(keys), usize::MAX, show),
            Self::All => String::new()..char::MAX.into(),
            Self::Ids(ids) => ids.start.text()..ids.end.text(),
            Self::Prefixed(prefix) => prefix.clone()..format!("{prefix}{}", char::MAX),
        };
        let table = table::<T>();
        let records = table.values_range(cursor.clamp(keys.start, keys.end.clone())..keys.end);
        fill(records.map(|Stored(record)| record), limit, show)
    }
}

fn keyed<T: Record>(keys: impl IntoIterator<Item = String>) -> impl Iterator<Item = T> {
    keys.into_iter().filter_map(|key| get(key.as_str()))
}

fn fill<T: Record, V: Serialize>(
    records: impl Iterator<Item = T>,
    limit: usize,
    mut show: impl FnMut(T) -> Option<V>,
) -> Page<V> {
    let (mut items, mut bytes) = (Vec::new(), 0);
    for (examined, record) in records.enumerate() {
        if items.len() == limit || examined == MOST_EXAMINED || bytes > MOST_BYTES {
            return Page { items, next: Some(record.key()) };
        }
        if let Some(item) = show(record) {
            bytes += serde_json::to_vec(&item).map_or(0, |json| json.len());
            items.push(item);
        }
    }
    Page { items, next: None }
}
