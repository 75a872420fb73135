//! Which letter a reply or a win is put down to.

use neutron_sdk::store;

use crate::{
    domain::{
        deal::{Deal, Stage},
        letter::Letter,
        results::Credit,
        touch::{Direction, Touch},
    },
    storage::lists,
};

pub fn recount(person_id: u64) {
    count(person_id, &lists::touches_of(person_id).all());
}

/// `touches` are all of theirs.
pub fn count(person_id: u64, touches: &[Touch]) {
    let reply = touches.iter().find(|it| it.is_reply());
    let is_won = store::get(&person_id).is_some_and(|it: Deal| it.state() == Stage::Won);
    let is_before = |it: &&Touch| {
        it.direction == Direction::Outbound && reply.is_none_or(|reply| it.id < reply.id)
    };
    let last = touches.iter().rev().filter(is_before).find_map(|it| it.letter_id);
    let last = last.filter(|_| reply.is_some() || is_won);
    match last.and_then(|id| store::get::<Letter>(&id)?.origin()) {
        Some(origin) => {
            store::put(&Credit { person_id, origin, has_replied: reply.is_some(), is_won })
        }
        None if store::has::<Credit>(&person_id) => _ = store::remove::<Credit>(&person_id),
        None => {}
    }
}
