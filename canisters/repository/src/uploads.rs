//! Archives on their way in. They live on the heap: losing one only means sending it again.

use std::{cell::RefCell, collections::VecDeque};

use neutron_package::Limits;
use neutron_protocol::{
    Code, Digest, Refusal, install::Chunk, repository::Announcement, upload::Assembly,
};

use crate::archives;

pub const MOST_UPLOADS: usize = 4;

thread_local! {
    /// Oldest first.
    static UPLOADS: RefCell<VecDeque<(Digest, Assembly)>> = RefCell::default();
}

/// Makes room by dropping the oldest, so that an abandoned upload never stands in the way.
pub fn begin(Announcement { sha256, size }: Announcement) -> Result<(), Refusal> {
    Limits::REMOTE.check_archive_size(size)?;
    if archives::release(sha256).is_none() {
        archives::check_room(size)?;
    }
    remove(sha256);
    UPLOADS.with_borrow_mut(|uploads| {
        if uploads.len() == MOST_UPLOADS {
            uploads.pop_front();
        }
        uploads.push_back((sha256, Assembly::new(size as usize)));
    });
    Ok(())
}

pub fn accept(chunk: &Chunk) -> Result<(), Refusal> {
    UPLOADS.with_borrow_mut(|uploads| {
        let upload = uploads.iter_mut().find(|(sha256, _)| *sha256 == chunk.sha256);
        upload.ok_or_else(|| unknown(chunk.sha256))?.1.accept(chunk)
    })
}

/// Ends the upload, whatever came of it.
pub fn finish(sha256: Digest) -> Result<Vec<u8>, Refusal> {
    remove(sha256).ok_or_else(|| unknown(sha256))?.finish(sha256)
}

pub fn remove(sha256: Digest) -> Option<Assembly> {
    UPLOADS.with_borrow_mut(|uploads| {
        let at = uploads.iter().position(|(announced, _)| *announced == sha256)?;
        uploads.remove(at).map(|(_, assembly)| assembly)
    })
}

fn unknown(sha256: Digest) -> Refusal {
    Code::NotFound.because(format!("the repository holds no upload {sha256}: begin it again"))
}
