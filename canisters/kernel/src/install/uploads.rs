//! Archives on their way in. They live on the heap: losing one only means sending it again.

use std::{cell::RefCell, collections::VecDeque, mem, rc::Rc};

use neutron_package::{Limits, Package};
use neutron_protocol::{
    Code, Digest, Refusal,
    install::{Chunk, Offer},
    time::Millis,
    upload::Assembly,
};

use super::origin::{self, Claim};
use crate::now;

/// A setup has at most this many packages.
pub const MOST_UPLOADS: usize = 64;
const KEPT_FOR: Millis = 60 * 60 * 1000;

struct Upload {
    claim: Claim,
    size: u64,
    began_at_ms: Millis,
    state: State,
}

enum State {
    Arriving(Assembly),
    Opened(Rc<Package>),
    Refused(Refusal),
}

thread_local! {
    /// Oldest first.
    static UPLOADS: RefCell<VecDeque<Upload>> = RefCell::default();
}

/// Makes room by dropping the oldest, so that an abandoned upload never stands in the way.
pub fn begin(offer: Offer) -> Result<(), Refusal> {
    let (sha256, size) = (offer.sha256, offer.size);
    let claim = origin::verify(offer)?;
    claim.limits().check_archive_size(size)?;
    remove(&sha256);
    UPLOADS.with_borrow_mut(|uploads| {
        let held = |uploads: &VecDeque<Upload>| uploads.iter().map(|it| it.size).sum::<u64>();
        while uploads.len() >= MOST_UPLOADS || held(uploads) + size > Limits::LOCAL.archive_bytes {
            uploads.pop_front();
        }
        let state = State::Arriving(Assembly::new(size as usize));
        uploads.push_back(Upload { claim, size, began_at_ms: now(), state });
    });
    Ok(())
}

pub fn accept(chunk: &Chunk) -> Result<(), Refusal> {
    with_upload(chunk.sha256, |upload| match &mut upload.state {
        State::Arriving(assembly) => assembly.accept(chunk),
        _ => Err(Code::Conflict.because("this upload has ended: begin it again")),
    })
}

/// Ends the upload, if it has not ended, and gives what came of it.
pub fn open(sha256: Digest) -> Result<(Rc<Package>, Claim), Refusal> {
    with_upload(sha256, |upload| {
        let ended = match mem::replace(&mut upload.state, State::Arriving(Assembly::new(0))) {
            State::Arriving(assembly) => assembly
                .finish(sha256)
                .and_then(|archive| Package::open(archive, upload.claim.limits()))
                .map(Rc::new),
            State::Opened(package) => Ok(package),
            State::Refused(refusal) => Err(refusal),
        };
        upload.state = ended.clone().map_or_else(State::Refused, State::Opened);
        Ok((ended?, upload.claim.clone()))
    })
}

pub fn remove(sha256: &Digest) {
    UPLOADS.with_borrow_mut(|uploads| uploads.retain(|upload| upload.digest() != *sha256));
}

pub fn drop_stale() {
    UPLOADS.with_borrow_mut(|all| all.retain(|upload| now() < upload.began_at_ms + KEPT_FOR));
}

impl Upload {
    fn digest(&self) -> Digest {
        self.claim.provenance.package_digest
    }
}

fn with_upload<T>(
    sha256: Digest,
    act: impl FnOnce(&mut Upload) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    UPLOADS.with_borrow_mut(|uploads| {
        let upload = uploads.iter_mut().find(|upload| upload.digest() == sha256);
        act(upload.ok_or_else(|| {
            Code::NotFound.because(format!("the kernel holds no upload {sha256}: send it again"))
        })?)
    })
}
