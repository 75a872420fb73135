//! Published archives, end to end in stable memory. None is ever removed.

use std::{cell::RefCell, ops::Range};

use ic_stable_structures::{Memory as _, StableBTreeMap, StableCell, writer::Writer};
use neutron_certified::site::Outline;
use neutron_protocol::{AppId, Code, Digest, Refusal, Version, repository::Release};
use serde::{Deserialize, Serialize};

use crate::{
    memory::{Memory, Region, Stored},
    served,
};

/// One upgrade certifies them all again.
const MOST_ARCHIVES: u64 = 4096;
const MOST_GIB: u64 = 16;

#[derive(Deserialize, Serialize)]
struct Archive {
    app: AppId,
    version: Version,
    offset: u64,
    /// Kept so that an upgrade need not read the archive.
    outline: Outline,
}

thread_local! {
    static ARCHIVES: RefCell<StableBTreeMap<[u8; 32], Stored<Archive>, Memory>> =
        RefCell::new(StableBTreeMap::init(Region::Archives.open()));
    static USED: RefCell<StableCell<u64, Memory>> =
        RefCell::new(StableCell::init(Region::ArchiveBytesUsed.open(), 0));
}

/// The release that the archive `sha256` was published as.
pub fn release(sha256: Digest) -> Option<Release> {
    let Stored(archive) = ARCHIVES.with_borrow(|archives| archives.get(&sha256.0))?;
    Some(Release { id: archive.app, version: archive.version, sha256, size: archive.outline.size })
}

pub fn check_room(size: u64) -> Result<(), Refusal> {
    if ARCHIVES.with_borrow(StableBTreeMap::len) >= MOST_ARCHIVES || used() + size > MOST_GIB << 30
    {
        return Err(Code::LimitReached.because(format!(
            "a repository holds {MOST_ARCHIVES} packages and {MOST_GIB} GiB: publish in another"
        )));
    }
    Ok(())
}

pub fn add(release: &Release, bytes: &[u8]) -> Result<(), Refusal> {
    check_room(release.size)?;
    let offset = used();
    Writer::new(&mut Region::ArchiveBytes.open(), offset).write(bytes).map_err(|_| {
        Code::LimitReached.because("the repository's memory cannot grow: check its memory settings")
    })?;
    USED.with_borrow_mut(|used| used.set(offset + release.size));
    let outline = Outline::of(bytes);
    served::add_package(release.sha256, offset, outline.clone());
    let archive = Archive { app: release.id.clone(), version: release.version, offset, outline };
    ARCHIVES.with_borrow_mut(|archives| archives.insert(release.sha256.0, Stored(archive)));
    Ok(())
}

pub fn read(extent: Range<u64>) -> Vec<u8> {
    let mut bytes = vec![0; (extent.end - extent.start) as usize];
    Region::ArchiveBytes.open().read(extent.start, &mut bytes);
    bytes
}

pub fn serve_all() {
    ARCHIVES.with_borrow(|archives| {
        for (sha256, Stored(archive)) in archives.iter().map(|entry| entry.into_pair()) {
            served::add_package(Digest(sha256), archive.offset, archive.outline);
        }
    });
}

fn used() -> u64 {
    USED.with_borrow(|used| *used.get())
}
