//! How each mailbox stands.

use neutron_sdk::{now, store};
use revenue_formats::Address;

use crate::{
    domain::mailbox::{Mailbox, Relayed, Standing},
    storage::tallies,
};

pub fn is_connected(address: &Address) -> bool {
    store::has::<Relayed>(address.as_str())
}

pub fn takes_new_people(address: &Address) -> bool {
    let mailbox: Option<Mailbox> = store::get(address.as_str());
    mailbox.is_none_or(|it| it.paused_because.is_none() && !it.is_removed)
}

pub fn is_removed(address: &Address) -> bool {
    store::get(address.as_str()).is_some_and(|it: Mailbox| it.is_removed)
}

pub fn standing(mailbox: Mailbox) -> Standing {
    Standing {
        relayed: store::get(mailbox.address.as_str()),
        sent_today: tallies::sent_today(&mailbox.address, now()),
        mailbox,
        now: now(),
    }
}

/// Letters may wait for one whose record has been deleted.
pub fn record_of(address: Address) -> Mailbox {
    store::get(address.as_str()).unwrap_or_else(|| Mailbox::new(address, None, None))
}

pub fn standing_of(address: Address) -> Standing {
    standing(record_of(address))
}

pub fn connected() -> impl Iterator<Item = Standing> {
    store::all().into_iter().map(|it: Relayed| standing_of(it.address))
}
