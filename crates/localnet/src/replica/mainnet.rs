//! Mainnet mode's settings, and its nodes that lag.

use std::collections::BTreeMap;
use std::time::Duration;

use candid::Principal;

use super::{Canister, Replica};
use crate::cost::NODES;

/// Makes a replica as slow and as unreliable as the Internet Computer.
#[derive(Clone, Copy, Debug)]
pub struct Mainnet {
    /// Prices grow with it.
    pub nodes: u32,
    pub round: Duration,
}

impl Default for Mainnet {
    fn default() -> Self {
        Self { nodes: NODES, round: Duration::from_secs(1) }
    }
}

impl Mainnet {
    pub(crate) fn round_nanos(self) -> u64 {
        self.round.as_nanos() as u64
    }
}

/// What a node knows that has not seen the last round.
pub struct Behind {
    canisters: BTreeMap<Principal, Canister>,
    /// Known once the clock has moved past the round.
    until: Option<u64>,
    is_asked_next: bool,
}

impl Replica {
    pub(super) fn leave_a_node_behind(&mut self) {
        let canisters = || self.state.canisters.clone();
        self.behind = self.mainnet.map(|_| Behind {
            canisters: canisters(),
            until: None,
            is_asked_next: true,
        });
    }

    /// It takes the node one round.
    pub(super) fn let_it_catch_up(&mut self) {
        let (now, round) = (self.time(), self.mainnet.map_or(0, Mainnet::round_nanos));
        self.behind.take_if(|behind| *behind.until.get_or_insert(now + round) <= now);
    }

    /// Runs `read` as one node would. Every other one is behind, beginning with the first.
    pub fn on_any_node<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let Some(mut behind) = self.behind.take() else { return read(self) };
        let mut swap = |this: &mut Self| {
            if behind.is_asked_next {
                std::mem::swap(&mut this.state.canisters, &mut behind.canisters);
            }
        };
        swap(self);
        let answer = read(self);
        swap(self);
        self.behind = Some(Behind { is_asked_next: !behind.is_asked_next, ..behind });
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replica::{History, State, UserCall};

    #[test]
    fn every_other_node_is_a_round_behind_for_a_round() {
        let mainnet = Mainnet::default();
        let state = State::new([0; 32], 0);
        let mut replica = Replica::new(state, History::default(), None, Some(mainnet), None);
        let create = UserCall {
            sender: Principal::anonymous(),
            canister: Principal::management_canister(),
            method: "provisional_create_canister_with_cycles".into(),
            arg: b"DIDL\x01\x6c\x00\x01\x00".into(),
        };
        replica.submit([0; 32], create, false).unwrap();
        replica.round();
        let mut seen_at = |time| {
            replica.advance_to(time);
            [(); 2].map(|()| replica.on_any_node(|node| node.state.canisters.len()))
        };
        let round = mainnet.round_nanos();
        assert_eq!([0, round - 1, round].map(&mut seen_at), [[0, 1], [0, 1], [1, 1]]);
    }
}
