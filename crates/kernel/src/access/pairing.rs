//! One-time links that make a browser's identity an owner. An upgrade of the kernel voids them.

use candid::Principal;
use neutron_protocol::{Code, Digest, admin::Pairing, time::Millis};

use super::{Access, Identity};
use crate::Result;

const LIFETIME_MS: Millis = 60 * 60 * 1000;
const MOST_OPEN: usize = 16;

pub struct Offer {
    code: Digest,
    issuer: Identity,
    expires_at_ms: Millis,
}

impl Access {
    pub async fn begin_pairing(&self, owner: &Identity) -> Result<Pairing> {
        let code = Digest(self.base.management().entropy().await?).to_string();
        let (issuer, expires_at_ms) = (self.recheck(owner)?, self.base.now() + LIFETIME_MS);
        let mut offers = self.offers.borrow_mut();
        offers.push_front(Offer { code: Digest::of(&code), issuer, expires_at_ms });
        offers.truncate(MOST_OPEN);
        Ok(Pairing { link: format!("{}#pair={code}", self.base.shell_url()), expires_at_ms })
    }

    pub fn check_pairing(&self, code: &str) -> Result {
        let (code, now) = (Digest::of(code), self.base.now());
        let is_open =
            |it: &Offer| it.code == code && now < it.expires_at_ms && self.stands(&it.issuer);
        self.offers.borrow().iter().any(is_open).then_some(()).ok_or_else(|| {
            Code::Unauthenticated.because(
                "this pairing link is used or has expired: make another with `neutron pair`",
            )
        })
    }

    pub fn claim_pairing(&self, code: &str, browser: Principal) -> Result {
        self.base.check_open()?;
        self.check_pairing(code)?;
        self.add_owner(browser)?;
        self.offers.borrow_mut().retain(|offer| offer.code != Digest::of(code));
        Ok(())
    }
}
