//! Locks over work that spans awaits. Dropping frees one, and a trapped callback drops too.

use neutron_protocol::AppId;

use super::Base;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    /// Whatever changes which releases are installed.
    Install,
    Funding(AppId),
    FundingProxy,
    FundingRunner,
    /// Sending a message to this target.
    Notifying(u64),
    /// Changing the runner's code.
    Runner,
    /// Making an approved call.
    Approval(u64),
    /// Fetching a client's metadata for this person.
    Client(u64),
    /// Renewing the key that is stored at this place.
    Renewal(String),
}

pub struct Lock<'a>(&'a Base, Work);

impl Base {
    pub fn lock(&self, work: Work) -> Option<Lock<'_>> {
        let is_free = self.locks.borrow_mut().insert(work.clone());
        is_free.then(|| Lock(self, work))
    }

    pub fn is_locked(&self, work: &Work) -> bool {
        self.locks.borrow().contains(work)
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        self.0.locks.borrow_mut().remove(&self.1);
    }
}
