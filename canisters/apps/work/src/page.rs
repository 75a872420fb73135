//! Paging. A page also ends when it has read or holds enough, so a short one may have a `next`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Keeps a search far below the platform's instruction limit, however many items there are.
const MOST_READ_BYTES: usize = 1024 * 1024;
/// What fetching a record costs beside its text, counted as bytes.
const RECORD_OVERHEAD: usize = 512;
/// Within a result's 512 KiB, with room for one more record and for the item above its comments.
const MOST_SHOWN_BYTES: usize = 300_000;

/// The `next` of the page before.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Cursor(pub u64);

/// The most that a page holds: 50 by default.
#[derive(Deserialize, JsonSchema)]
pub struct Limit(#[schemars(range(min = 1, max = 200))] pub usize);

/// Where a page starts, and how long it may be.
#[derive(Clone, Copy)]
pub struct Window {
    pub first: u64,
    pub limit: usize,
}

/// A record in a list, which is in the order of these positions.
pub trait Listed {
    fn position(&self) -> u64;

    /// How much text a search goes through, even if it then leaves the record out.
    fn searched_bytes(&self) -> usize {
        0
    }
}

pub struct Page<V> {
    pub shown: Vec<V>,
    pub next: Option<u64>,
}

/// Declares a page's JSON form, whose list is under a plural key.
macro_rules! paged {
    ($name:ident { $key:ident: $shown:ty }) => {
        #[derive(schemars::JsonSchema, serde::Serialize)]
        pub struct $name {
            $key: Vec<$shown>,
            /// Present while there may be more: pass it as `cursor`.
            #[serde(skip_serializing_if = "Option::is_none")]
            next: Option<u64>,
        }

        impl From<$crate::page::Page<$shown>> for $name {
            fn from(page: $crate::page::Page<$shown>) -> Self {
                Self { $key: page.shown, next: page.next }
            }
        }
    };
}
pub(crate) use paged;

impl Window {
    pub fn new(cursor: Option<Cursor>, limit: Option<Limit>) -> Self {
        Self { first: cursor.unwrap_or_default().0, limit: limit.map_or(50, |Limit(limit)| limit) }
    }

    /// What `show` makes of each record that it does not leave out.
    pub fn fill<T: Listed, V: Serialize>(
        self,
        records: impl Iterator<Item = T>,
        show: impl Fn(T) -> Option<V>,
    ) -> Page<V> {
        let (mut shown, mut read_bytes, mut shown_bytes) = (Vec::new(), 0, 0);
        for record in records {
            if shown.len() == self.limit
                || read_bytes > MOST_READ_BYTES
                || shown_bytes > MOST_SHOWN_BYTES
            {
                return Page { shown, next: Some(record.position()) };
            }
            read_bytes += RECORD_OVERHEAD + record.searched_bytes();
            if let Some(view) = show(record) {
                shown_bytes += serde_json::to_vec(&view).expect("a view is JSON").len();
                shown.push(view);
            }
        }
        Page { shown, next: None }
    }
}
