//! One subnet as a deterministic state machine. It has no threads, no clock and no sockets.

mod builtin;
mod canister;
mod certified;
mod changes;
mod chaos;
mod execute;
mod ingress;
mod ledger;
mod logs;
mod mainnet;
mod management;
mod message;
mod outcalls;
mod query;
mod round;
mod snapshot;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candid::Principal;
use serde::{Deserialize, Serialize};

pub use self::builtin::{CYCLES_LEDGER, MINTER};
pub use self::canister::{Canister, Meter};
use self::certified::StateTree;
pub use self::chaos::Chaos;
use self::chaos::Dice;
pub use self::ingress::{History, Progress, Record, RequestId, UserCall};
use self::ledger::Ledger;
use self::mainnet::Behind;
pub use self::mainnet::Mainnet;
use self::management::Debits;
use self::message::Message;
use self::outcalls::Outcalls;
pub use self::snapshot::{Snapshot, SnapshotId, Upload};
use crate::cost::Prices;
use crate::encoding::{Hash, sha256};
use crate::keys::{Keys, MasterKey};
use crate::limits::SECOND;
use crate::reject::{Reject, reject, require};

pub const MANAGEMENT: Principal = Principal::management_canister();
/// The subnet hosts every canister id.
pub const CANISTER_RANGE: (Principal, Principal) = (canister_id(0), canister_id(u64::MAX));
/// Clear of the ids of the governance canisters, which tests may want to take.
const FIRST_CANISTER: u64 = 0x10_0000;

/// The effective canister id for management calls that address no canister yet.
pub const fn default_effective_canister_id() -> Principal {
    canister_id(FIRST_CANISTER)
}

const fn canister_id(index: u64) -> Principal {
    let [a, b, c, d, e, f, g, h] = index.to_be_bytes();
    Principal::from_slice(&[a, b, c, d, e, f, g, h, 1, 1])
}

/// What must survive a restart, apart from the [`History`].
///
/// Journals depend on the fields, so the store keeps those that serde skips as entries of their own.
#[derive(Serialize, Deserialize)]
pub struct State {
    /// The source of the keys and of `raw_rand`.
    seed: [u8; 32],
    /// Nanoseconds since 1970.
    pub time: u64,
    /// Seconds since 1970.
    rent_paid_until: u64,
    next_canister: u64,
    next_serial: u64,
    pub canisters: BTreeMap<Principal, Canister>,
    deleted: BTreeSet<Principal>,
    queue: VecDeque<Message>,
    #[serde(skip)]
    pub outcalls: Outcalls,
    #[serde(skip)]
    pub master_keys: BTreeSet<MasterKey>,
    #[serde(skip)]
    pub ledger: Ledger,
}

impl State {
    pub fn new(seed: [u8; 32], time: u64) -> Self {
        Self {
            seed,
            time,
            rent_paid_until: time / SECOND,
            next_canister: FIRST_CANISTER,
            next_serial: 0,
            canisters: BTreeMap::new(),
            deleted: BTreeSet::new(),
            queue: VecDeque::new(),
            outcalls: Outcalls::default(),
            master_keys: BTreeSet::new(),
            ledger: Ledger::default(),
        }
    }
}

pub struct Replica {
    pub state: State,
    pub history: History,
    keys: Arc<Keys>,
    tree: StateTree,
    dice: Option<Dice>,
    pub mainnet: Option<Mainnet>,
    behind: Option<Behind>,
    debits: Debits,
    /// Instructions, since this part of the round began.
    spent_in_round: u64,
    module_cache: Option<PathBuf>,
}

/// The part of the subnet that an execution can see.
struct World {
    keys: Arc<Keys>,
    time: u64,
}

impl Replica {
    pub fn new(
        mut state: State,
        history: History,
        chaos: Option<Chaos>,
        mainnet: Option<Mainnet>,
        module_cache: Option<&Path>,
    ) -> Self {
        let keys = Arc::new(Keys::new(&state.seed, state.master_keys.clone()));
        let nodes = mainnet.unwrap_or_default().nodes;
        state.canisters.values_mut().for_each(|canister| canister.prices = Prices { nodes });
        Self {
            tree: StateTree::new(&keys, mainnet.map_or(1, |it| it.nodes), &history),
            mainnet,
            behind: None,
            debits: Debits::default(),
            spent_in_round: 0,
            dice: chaos.map(Dice::new),
            module_cache: module_cache.map(Path::to_owned),
            state,
            history,
            keys,
        }
    }

    pub fn keys(&self) -> &Arc<Keys> {
        &self.keys
    }

    pub fn time(&self) -> u64 {
        self.state.time
    }

    /// Moves the clock forward, never back, and collects the rent for the time between.
    pub fn advance_to(&mut self, time: u64) {
        self.state.time = self.state.time.max(time);
        self.collect_rent();
        self.let_it_catch_up();
    }

    fn prices(&self) -> Prices {
        Prices { nodes: self.mainnet.unwrap_or_default().nodes }
    }

    /// A number that this subnet has never handed out before.
    pub fn serial(&mut self) -> u64 {
        self.state.next_serial += 1;
        self.state.next_serial
    }

    fn entropy(&mut self) -> Hash {
        let serial = self.serial().to_be_bytes();
        sha256(&[&self.state.seed[..], &serial].concat())
    }

    /// Takes the fee for an outcall or a derivation out of the cycles attached to the call.
    fn charge_for_service(
        &mut self,
        caller: Principal,
        fee: u128,
        cycles: &mut u128,
    ) -> Result<(), Reject> {
        require!(
            *cycles >= fee,
            CanisterRejectedMessage,
            "the request was sent with {cycles} cycles, but {fee} cycles are required"
        );
        self.canister_mut(caller)?.meter.service_fees += fee;
        *cycles -= fee;
        Ok(())
    }

    pub fn canister(&self, id: Principal) -> Result<&Canister, Reject> {
        self.state.canisters.get(&id).ok_or_else(|| not_found(id))
    }

    pub fn canister_mut(&mut self, id: Principal) -> Result<&mut Canister, Reject> {
        self.state.canisters.get_mut(&id).ok_or_else(|| not_found(id))
    }

    fn canister_ids(&self) -> Vec<Principal> {
        self.state.canisters.keys().copied().collect()
    }

    fn world(&self) -> World {
        World { keys: self.keys.clone(), time: self.state.time }
    }
}

fn not_found(id: Principal) -> Reject {
    reject!(CanisterNotFound, "canister {id} does not exist")
}
