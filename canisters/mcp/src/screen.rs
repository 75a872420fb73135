//! Turning strangers away before consensus, by the token hashes that the kernel pushes here.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use candid::Principal;
use ic_stable_structures::{StableCell, memory_manager::MemoryId};
use neutron_oauth::Stamp;
use neutron_protocol::{
    Digest,
    identity::Bearer,
    limits,
    path::API,
    screen::{Addresses, Pass, Screen},
    stored::{self, Memory, Stored},
    time::{self, Millis, Spending},
};
use serde::{Deserialize, Serialize};

use crate::{
    fixed::Fixed,
    http::{Request, ingress_cost},
};

/// The method, URL and headers together.
const HEAD_BYTES: usize = 32 * 1024;
/// Cycles a day for what a token costs the proxy and the kernel never sees, such as pings.
const UNBILLED_PER_DAY: u64 = 100_000_000_000;
/// How far a node may lag behind the subnet, and so not know a secret that has just been issued.
const LAG: Millis = 60_000;
/// Cycles a day for secrets that claim to be that new, and turn out to be unknown.
const DOUBTED_PER_DAY: u64 = 10_000_000_000;

/// The layout of [`State`] that this code reads and writes.
const FORMAT: u32 = 1;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
struct State {
    format: u32,
    kernel: Option<Principal>,
    passes: BTreeMap<Digest, Validity>,
    redeemable: BTreeMap<Digest, Validity>,
    allowed_origins: Vec<String>,
    addresses: Option<Addresses>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
struct Validity {
    expires_at_ms: Option<Millis>,
    paused_until_ms: Option<Millis>,
}

thread_local! {
    static STATE: RefCell<StableCell<Stored<State>, Memory>> = RefCell::new(StableCell::init(
        stored::memory_manager().get(MemoryId::new(0)),
        Stored::default(),
    ));
    static UNBILLED: RefCell<BTreeMap<Digest, Spending>> = RefCell::default();
    static DOUBTED: Cell<Spending> = Cell::default();
}

/// Reads the state onto the heap. A query that had to do this could not keep it.
pub fn load() {
    stored::check_format(read(|state| state.format), FORMAT);
}

fn read<T>(look: impl FnOnce(&State) -> T) -> T {
    STATE.with_borrow(|cell| look(&cell.get().0))
}

fn write(state: State) {
    UNBILLED.with_borrow_mut(|all| all.retain(|_, spent| spent.today(now()) > 0));
    STATE.with_borrow_mut(|cell| cell.set(Stored(State { format: FORMAT, ..state })));
}

pub fn kernel() -> Option<Principal> {
    read(|state| state.kernel)
}

/// Another kernel's tokens mean nothing to this one, and must not be sent to it.
pub fn set_kernel(new: Principal) {
    if kernel() != Some(new) {
        write(State { kernel: Some(new), ..State::default() });
    }
}

pub fn replace(Screen { passes, allowed_origins, redeemable, addresses }: Screen) {
    let entry = |Pass { digest, expires_at_ms, paused_until_ms }| {
        (digest, Validity { expires_at_ms, paused_until_ms })
    };
    write(State {
        kernel: kernel(),
        passes: passes.into_iter().map(entry).collect(),
        redeemable: redeemable.into_iter().flatten().map(entry).collect(),
        allowed_origins,
        addresses,
        ..State::default()
    });
}

pub fn addresses() -> Option<Addresses> {
    read(|state| state.addresses.clone())
}

/// The origin at which the request arrived, or else the first.
pub fn issuer(request: &Request) -> Option<String> {
    let (origins, host) = (addresses()?.origins, request.header("host"));
    let is_asked = |origin: &&String| origin.split_once("://").map(|it| it.1) == host;
    origins.iter().find(is_asked).or(origins.first()).cloned()
}

pub enum Door {
    Mcp,
    Api,
}

pub fn admit(request: &Request) -> Result<(Door, Bearer), Fixed> {
    if request.method == "OPTIONS" {
        return Err(Fixed::Preflight);
    }
    let is_allowed =
        |origin| read(|state| state.allowed_origins.iter().any(|known| known == origin));
    if !request.header("origin").is_none_or(is_allowed) {
        return Err(Fixed::BadOrigin);
    }
    let door = match request.path() {
        "/mcp" if request.method == "POST" => Door::Mcp,
        "/mcp" => return Err(Fixed::PostOnly),
        path if path.starts_with(API) => Door::Api,
        _ => return Err(Fixed::NotFound),
    };
    // A gateway that answers preflights itself lets a page send no `Authorization`.
    let presented = request.header("authorization").or(request.header("x-requested-with"));
    let bearer = match presented.and_then(|value| value.split_once(' ')) {
        Some((scheme, text)) if scheme.eq_ignore_ascii_case("bearer") => {
            Bearer::presented(text.trim())
        }
        _ => return Err(Fixed::NoToken),
    };
    match standing(&bearer, Use::Call, request) {
        Standing::Unknown => return Err(Fixed::BadToken),
        Standing::Paused | Standing::Spent => return Err(Fixed::OverBudget),
        Standing::Good => {}
    }
    let body_bytes = request.body.len();
    if body_bytes > limits::ARGUMENT_BYTES || request.size() - body_bytes > HEAD_BYTES {
        return Err(Fixed::TooLarge);
    }
    Ok((door, bearer))
}

/// What a secret is presented for.
pub enum Use {
    Call,
    Redeem,
    Revoke,
}

pub enum Standing {
    Good,
    /// By the kernel, until midnight.
    Paused,
    /// It has cost the proxy all that it may today.
    Spent,
    Unknown,
}

pub fn standing(secret: &Bearer, purpose: Use, request: &Request) -> Standing {
    let (digest, now) = (secret.digest(), now());
    let pass = read(|State { passes, redeemable, .. }| match purpose {
        Use::Call => passes.get(&digest).copied(),
        Use::Redeem => redeemable.get(&digest).copied(),
        Use::Revoke => passes.get(&digest).or(redeemable.get(&digest)).copied(),
    });
    let payer = payer(secret, digest);
    let unbilled = UNBILLED.with_borrow(|spent| spent.get(&payer).map_or(0, |s| s.today(now)));
    match pass {
        None if is_worth_an_update(secret, request) => Standing::Good,
        None => Standing::Unknown,
        Some(pass) if pass.expires_at_ms.is_some_and(|end| end <= now) => Standing::Unknown,
        Some(_) if unbilled >= UNBILLED_PER_DAY => Standing::Spent,
        Some(pass) if pass.paused_until_ms.is_some_and(|end| now < end) => Standing::Paused,
        Some(_) => Standing::Good,
    }
}

/// A client uses a secret the moment that it has it, and one node may not have heard of it by then.
/// So that node leaves the question to an update, which knows, and counts what a false claim has cost.
fn is_worth_an_update(unknown: &Bearer, request: &Request) -> bool {
    let (doubted, now) = (DOUBTED.get(), now());
    if Stamp::of(unknown).is_none_or(|it| it.made_at_ms.abs_diff(now) > LAG) {
        return false;
    }
    if ic_cdk::api::in_replicated_execution() {
        DOUBTED.set(doubted.plus(ingress_cost(request.size()), now));
        return false;
    }
    doubted.today(now) + ingress_cost(request.size()) <= DOUBTED_PER_DAY
}

/// All the secrets of a sign-in share one allowance, or each refresh would bring a new one.
fn payer(secret: &Bearer, digest: Digest) -> Digest {
    Stamp::of(secret).map_or(digest, |stamp| Digest::of(stamp.sign_in.to_be_bytes()))
}

pub fn add_unbilled(bearer: &Bearer, cycles: u64) {
    UNBILLED.with_borrow_mut(|spent| {
        let spent = spent.entry(payer(bearer, bearer.digest())).or_default();
        *spent = spent.plus(cycles, now());
    });
}

pub fn now() -> Millis {
    time::from_nanos(ic_cdk::api::time())
}
