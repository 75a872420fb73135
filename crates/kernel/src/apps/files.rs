//! Packages' files in stable memory. Each release has one stretch of it, found by first fit.

use std::{collections::BTreeMap, ops::Range};

use ic_stable_structures::{Memory as _, writer::Writer};
use neutron_certified::site::Outline;
use neutron_package::Package;
use neutron_protocol::Code;
use serde::{Deserialize, Serialize};

use super::Apps;
use crate::{Result, base::Region};

const ALL_FILES_BYTES: u64 = 4 << 30;

#[derive(Deserialize, Serialize)]
pub struct StoredFile {
    /// Where it is served.
    pub path: String,
    pub offset: u64,
    pub outline: Outline,
}

/// Their room counts as free until a release records `extent`.
pub struct StoredFiles {
    pub extent: Range<u64>,
    pub files: Vec<StoredFile>,
    /// Where each lies, by its path in the archive.
    pub extents: BTreeMap<String, Range<u64>>,
}

impl Apps {
    /// Unpacks every file, only to see that it can be.
    pub async fn check_files(&self, package: &Package) -> Result {
        for path in package.paths() {
            package.check_file(path)?;
            self.base.yield_if_long().await?;
        }
        Ok(())
    }

    pub async fn store_files(
        &self,
        package: &Package,
        taken: &[Range<u64>],
    ) -> Result<StoredFiles> {
        let full =
            || Code::LimitReached.because("there is no room for these files: remove an app first");
        let extent =
            first_fit(taken, package.served().map(|file| file.size).sum()).ok_or_else(full)?;
        let (mut offset, mut files, mut extents) = (extent.start, Vec::new(), BTreeMap::new());
        for path in package.paths() {
            match package.served_at(path) {
                Some(served_at) => {
                    let bytes = package.read(path)?;
                    Writer::new(&mut self.base.memory.open(Region::Files), offset)
                        .write(&bytes)
                        .map_err(|_| full())?;
                    files.push(StoredFile {
                        path: served_at,
                        offset,
                        outline: Outline::of(&bytes),
                    });
                    extents.insert(path.to_owned(), offset..offset + bytes.len() as u64);
                    offset += bytes.len() as u64;
                }
                None => package.check_file(path)?,
            }
            self.base.yield_if_long().await?;
        }
        Ok(StoredFiles { extent, files, extents })
    }

    pub fn read_file(&self, range: Range<u64>) -> Vec<u8> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        if !bytes.is_empty() {
            self.base.memory.open(Region::Files).read(range.start, &mut bytes);
        }
        bytes
    }
}

fn first_fit(taken: &[Range<u64>], size: u64) -> Option<Range<u64>> {
    let mut taken = taken.to_vec();
    taken.sort_by_key(|extent| extent.start);
    let mut start = 0;
    for extent in taken {
        if start + size <= extent.start {
            break;
        }
        start = start.max(extent.end);
    }
    Some(start..start + size).filter(|extent| extent.end <= ALL_FILES_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_gap_that_is_large_enough_is_used_again() {
        let taken = [50..60, 0..10, 15..30];
        let fits = [5, 6, 20, 21].map(|size| first_fit(&taken, size).unwrap().start);
        assert_eq!(fits, [10, 30, 30, 60]);
        let fits = |bytes: u64| first_fit(&taken, bytes - 60).is_some();
        assert_eq!([4 << 30, (4 << 30) + 1].map(fits), [true, false]);
    }
}
