//! The principals who may do everything.

use candid::Principal;
use neutron_protocol::Code;

use super::Access;
use crate::Result;

const MOST_OWNERS: u64 = 64;

impl Access {
    pub fn is_owner(&self, principal: Principal) -> bool {
        self.owners.borrow().contains(&principal)
    }

    pub fn owners(&self) -> Vec<Principal> {
        self.owners.borrow().iter().collect()
    }

    pub fn add_owner(&self, principal: Principal) -> Result {
        if !self.is_owner(principal) && self.owners.borrow().len() >= MOST_OWNERS {
            return Err(Code::LimitReached
                .because(format!("there are already {MOST_OWNERS} owners: remove one first")));
        }
        self.restore_owner(principal)
    }

    /// Adds an owner however many there are, so that a controller can always get back in.
    pub fn restore_owner(&self, principal: Principal) -> Result {
        if !self.is_owner(principal) {
            self.check_unclaimed(principal)?;
            self.owners.borrow_mut().insert(principal);
        }
        Ok(())
    }

    pub fn replace_owners(&self, principals: &[Principal]) -> Result {
        self.owners.borrow_mut().clear();
        principals.iter().try_for_each(|principal| self.restore_owner(*principal))
    }

    pub fn remove_owner(&self, principal: Principal) -> Result {
        if !self.is_owner(principal) {
            return Err(Code::NotFound
                .because(format!("{principal} is not an owner: see `neutron owner list`")));
        }
        if self.owners.borrow().len() == 1 {
            return Err(
                Code::Conflict.because("the last owner cannot be removed: add another first")
            );
        }
        self.owners.borrow_mut().remove(&principal);
        Ok(())
    }
}
