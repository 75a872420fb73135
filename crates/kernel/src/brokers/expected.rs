//! The tokens that an app has handed out for an unsigned route, such as those of unsubscribe links.
//!
//! Strangers can use up a route's hour. A request with one of these has an allowance of its own, and
//! the kernel tells the two apart before consensus, where refusing is free.

use candid::Principal;
use neutron_protocol::{Code, Digest, broker::Kind, http::Request, time::HOUR};

use super::Brokers;
use crate::Result;

const IN_A_CALL: usize = 1000;
const ON_A_ROUTE: u64 = 4_000_000;
const USES_IN_AN_HOUR: u8 = 5;
const PARAMETERS_TRIED: usize = 8;

/// An installation, and half the hash of a route and a token.
pub type Key = (u64, [u8; 16]);

impl Brokers {
    pub fn expect_tokens(&self, signer: Principal, route: &str, tokens: &[String]) -> Result {
        let (record, app) =
            (self.resource_of(signer, Kind::Webhooks, route)?, self.calling_app(signer)?);
        if tokens.len() > IN_A_CALL {
            return Err(
                Code::TooLarge.because(format!("name at most {IN_A_CALL} tokens in a call"))
            );
        }
        if record.expected + tokens.len() as u64 > ON_A_ROUTE {
            return Err(
                Code::LimitReached.because(format!("a route expects {ON_A_ROUTE} tokens at most"))
            );
        }
        let keys = tokens.iter().map(|token| key(app.installation, route, token));
        let mut known = self.expected.borrow_mut();
        let new = keys
            .filter(|key| !known.contains_key(key) && known.insert(*key, (0, 0)).is_none())
            .count();
        self.resources.change(&record.name, |record| record.expected += new as u64);
        Ok(())
    }

    /// Whether the request's query has an expected token, and that token has a use left.
    pub(super) fn spend_expected(&self, installation: u64, route: &str, request: &Request) -> bool {
        let query = request.url.split_once('?').unwrap_or_default().1;
        let hour = (self.base.now() / HOUR) as u32;
        let mut known = self.expected.borrow_mut();
        form_urlencoded::parse(query.as_bytes()).take(PARAMETERS_TRIED).any(|(_, value)| {
            let key = key(installation, route, &value);
            let used = known.get(&key).map(|(then, used)| if then == hour { used } else { 0 });
            let used = used.filter(|used| *used < USES_IN_AN_HOUR);
            used.is_some_and(|used| known.insert(key, (hour, used + 1)).is_some())
        })
    }

    pub async fn forget_expected(&self, installation: u64) {
        let own = (installation, [0; 16])..=(installation, [u8::MAX; 16]);
        let first = || self.expected.borrow().keys_range(own.clone()).next();
        while let Some(key) = first()
            && self.base.yield_if_long().await.is_ok()
        {
            self.expected.borrow_mut().remove(&key);
        }
    }
}

fn key(installation: u64, route: &str, token: &str) -> Key {
    let Digest(hash) = Digest::of(format!("{route} {token}"));
    (installation, *hash.first_chunk().expect("a hash has 32 bytes"))
}
