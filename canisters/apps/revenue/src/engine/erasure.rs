//! Erasing someone: from the tables, from history, and from the kernel's requests for approval.

use std::collections::BTreeSet;

use neutron_sdk::{Digest, store};
use revenue_formats::Address;

use super::{ledger, letters, people};
use crate::{
    domain::{
        person::Person,
        suppression::{Subject, Suppression, hash_of},
        touch::Touch,
    },
    mailer::links,
    storage::lists,
};

/// What history knows a record by, so that it can forget it.
pub enum Topic {
    Address(Digest),
    Person(u64),
    /// Unmatched mail, which may become the touch of the same id.
    Mail(u64),
}

impl From<Topic> for String {
    fn from(topic: Topic) -> Self {
        match topic {
            Topic::Address(hash) => hash.to_string(),
            Topic::Person(id) => format!("person/{id}"),
            Topic::Mail(id) => format!("mail/{id}"),
        }
    }
}

/// Removes all that names the address, and gives the ids of its records, deleted ones too. Their links
/// go on working.
pub fn erase(address: &Address) -> BTreeSet<u64> {
    let mut ids = BTreeSet::from_iter(lists::people_at(address).ids());
    for &id in &ids {
        forget_person(id);
        letters::all_to(id).iter().for_each(links::keep_format_1);
        people::remove(id);
    }
    lists::touches_from(address).all().into_iter().for_each(ledger::blank);
    lists::unmatched_from(address).remove_all();
    store::remove::<Suppression>(&Subject::address(address));
    ids.extend(forget(hash_of(address)));
    store::announce_erasure(address.as_str());
    ids
}

/// History alone, which also knows the records of theirs that have been deleted.
pub fn forget(address: Digest) -> BTreeSet<u64> {
    let ids = BTreeSet::from_iter(forgotten::<Person>(Topic::Address(address)));
    ids.iter().copied().for_each(forget_person);
    ids
}

fn forget_person(id: u64) {
    for touch_id in forgotten::<Touch>(Topic::Person(id)).chain(lists::touches_of(id).ids()) {
        store::forget::<Touch>(&String::from(Topic::Mail(touch_id)));
    }
}

/// Forgets a topic, and gives the ids of the records of one table that were about it.
fn forgotten<T: store::Record>(topic: Topic) -> impl Iterator<Item = u64> {
    store::forget::<T>(&String::from(topic)).into_iter().filter_map(|key| key.parse().ok())
}
