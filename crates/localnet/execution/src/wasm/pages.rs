//! Memory at rest: a sparse map of shared pages.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub const PAGE_BYTES: usize = 64 * 1024;

/// A heap or a stable memory. Clones share their pages until one of them writes, so keeping the
/// old value is all that a rollback takes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pages {
    /// The size, in pages.
    pub count: u64,
    /// Pages missing from the map hold zeros.
    #[serde(skip)]
    written: Arc<BTreeMap<u64, Arc<[u8]>>>,
}

impl Pages {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut pages = Self { count: bytes.len().div_ceil(PAGE_BYTES) as u64, ..Self::default() };
        pages.write(0, bytes);
        pages
    }

    pub fn bytes(&self) -> u64 {
        self.count * PAGE_BYTES as u64
    }

    pub fn contains(&self, offset: u64, size: u64) -> bool {
        offset.checked_add(size).is_some_and(|end| end <= self.bytes())
    }

    pub fn get(&self, index: u64) -> Option<&[u8]> {
        self.written.get(&index).map(|page| &**page)
    }

    pub fn insert(&mut self, index: u64, page: Arc<[u8]>) {
        assert_eq!(page.len(), PAGE_BYTES, "the pager copies whole pages");
        Arc::make_mut(&mut self.written).insert(index, page);
    }

    /// Makes this page the very one that `other` has. A shared page never changes, so the same
    /// address means the same bytes.
    pub(super) fn share(&mut self, index: u64, other: &Self) {
        let written = Arc::make_mut(&mut self.written);
        match other.written.get(&index) {
            Some(page) => written.insert(index, page.clone()),
            None => written.remove(&index),
        };
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &Arc<[u8]>)> {
        self.written.iter().map(|(index, page)| (*index, page))
    }

    pub fn read(&self, offset: u64, buffer: &mut [u8]) {
        for (index, in_page, in_buffer) in spans(offset, buffer.len()) {
            match self.get(index) {
                Some(page) => buffer[in_buffer].copy_from_slice(&page[in_page]),
                None => buffer[in_buffer].fill(0),
            }
        }
    }

    pub fn write(&mut self, offset: u64, bytes: &[u8]) {
        let written = Arc::make_mut(&mut self.written);
        for (index, in_page, in_bytes) in spans(offset, bytes.len()) {
            let page = written.entry(index).or_insert_with(|| vec![0; PAGE_BYTES].into());
            Arc::make_mut(page)[in_page].copy_from_slice(&bytes[in_bytes]);
        }
    }
}

/// The indices of the pages that hold `size` bytes at `offset`.
pub fn indices(offset: u64, size: usize) -> Range<u64> {
    let first = offset / PAGE_BYTES as u64;
    if size == 0 { first..first } else { first..(offset + size as u64).div_ceil(PAGE_BYTES as u64) }
}

/// Cuts an access at page boundaries: each page's index, its part, and the buffer's part.
fn spans(offset: u64, size: usize) -> impl Iterator<Item = (u64, Range<usize>, Range<usize>)> {
    let mut done = 0;
    indices(offset, size).map(move |index| {
        let start = ((offset + done as u64) % PAGE_BYTES as u64) as usize;
        let length = (PAGE_BYTES - start).min(size - done);
        done += length;
        (index, start..start + length, done - length..done)
    })
}
