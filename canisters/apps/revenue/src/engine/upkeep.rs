//! Work that has come due. A bounded share of it follows each write.

use neutron_sdk::{Caller, now};

use super::{letters, sequence};
use crate::{
    domain::{Wire, campaign::Campaign, letter::Letter, person::Person},
    store::{self, lists, records::Settings},
};

const FOLLOW_UPS: usize = 200;
const REVIEWS: usize = 500;

pub fn after_write(caller: &Caller) {
    make_follow_ups(caller);
    release_waiting();
    continue_review();
}

/// For a change that any open letter may depend on. Nothing leaves in the meantime unchecked,
/// since a letter is examined again when it is approved and when it leaves.
pub fn review_all_letters() {
    Settings::change(|settings| settings.recheck_from = Some(String::new()));
}

/// The caller's own right to send, where the campaign has waived review.
pub fn approver(campaign: &Campaign, caller: &Caller) -> Option<Wire> {
    Wire::of(caller, "it sends without review").ok().filter(|_| campaign.sends_without_review())
}

fn make_follow_ups(caller: &Caller) {
    for mut person in
        store::first_on_lists::<Person>(lists::due(0)..lists::due(now() + 1), FOLLOW_UPS)
    {
        let approver =
            store::get(&person.campaign).and_then(|campaign| approver(&campaign, caller));
        sequence::store_and_write(&mut person, approver.as_ref());
    }
}

/// One letter that stays held speaks for the rest of its group.
fn release_waiting() {
    let mut allowance = 0..REVIEWS;
    for group in lists::all_waiting() {
        while allowance.next().is_some()
            && let Some(letter) = store::first_on::<Letter>(&group, 1).pop()
            && letters::review(&letter) != letter
        {}
    }
}

fn continue_review() {
    let Some(first) = Settings::get().recheck_from else { return };
    let mut keys = store::keys_on(lists::OPEN, &first, REVIEWS + 1);
    let rest = if keys.len() > REVIEWS { keys.pop() } else { None };
    for letter in keys.iter().filter_map(|key| store::get(key.as_str())) {
        letters::review(&letter);
    }
    Settings::change(|settings| settings.recheck_from = rest);
}
