//! Archives on their way in. They live on the heap: losing one only means sending it again.

use std::{cell::RefCell, collections::VecDeque, mem, rc::Rc};

use neutron_package::{Limits, Package};
use neutron_protocol::{
    Code, Digest, Refusal,
    install::{Chunk, Offer},
    time::{HOUR, Millis},
    upload::Assembly,
};

use super::origin::Claim;
use crate::{Result, apps::Apps, base::Base};

/// A setup has at most this many packages.
pub const MOST_UPLOADS: usize = 64;
const KEPT_FOR: Millis = HOUR;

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

pub struct Uploads {
    pub(super) base: Rc<Base>,
    pub(super) apps: Rc<Apps>,
    /// Oldest first.
    held: RefCell<VecDeque<Upload>>,
}

impl Upload {
    fn digest(&self) -> Digest {
        self.claim.provenance.package_digest
    }
}

impl Uploads {
    pub(in crate::ops) fn new(base: &Rc<Base>, apps: &Rc<Apps>) -> Self {
        Self { base: base.clone(), apps: apps.clone(), held: RefCell::default() }
    }

    /// Makes room by dropping the oldest, so that an abandoned upload never stands in the way.
    pub fn begin(&self, offer: Offer) -> Result {
        let (sha256, size) = (offer.sha256, offer.size);
        let claim = self.verify(offer)?;
        claim.limits().check_archive_size(size)?;
        self.remove(&sha256);
        let mut uploads = self.held.borrow_mut();
        let held = |uploads: &VecDeque<Upload>| uploads.iter().map(|it| it.size).sum::<u64>();
        while uploads.len() >= MOST_UPLOADS || held(&uploads) + size > Limits::LOCAL.archive_bytes {
            uploads.pop_front();
        }
        let state = State::Arriving(Assembly::new(size as usize));
        uploads.push_back(Upload { claim, size, began_at_ms: self.base.now(), state });
        Ok(())
    }

    pub fn accept(&self, chunk: &Chunk) -> Result {
        self.with_upload(chunk.sha256, |upload| match &mut upload.state {
            State::Arriving(assembly) => assembly.accept(chunk),
            _ => Err(Code::Conflict.because("this upload has ended: begin it again")),
        })
    }

    /// Ends the upload, if it has not ended, and gives what came of it.
    pub(super) fn open(&self, sha256: Digest) -> Result<(Rc<Package>, Claim)> {
        self.with_upload(sha256, |upload| {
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

    pub(super) fn remove(&self, sha256: &Digest) {
        self.held.borrow_mut().retain(|upload| upload.digest() != *sha256);
    }

    pub(in crate::ops) fn drop_stale(&self) {
        self.held.borrow_mut().retain(|upload| self.base.now() < upload.began_at_ms + KEPT_FOR);
    }

    fn with_upload<T>(
        &self,
        sha256: Digest,
        act: impl FnOnce(&mut Upload) -> Result<T>,
    ) -> Result<T> {
        let mut uploads = self.held.borrow_mut();
        let upload = uploads.iter_mut().find(|upload| upload.digest() == sha256);
        act(upload.ok_or_else(|| {
            Code::NotFound.because(format!("the kernel holds no upload {sha256}: send it again"))
        })?)
    }
}
