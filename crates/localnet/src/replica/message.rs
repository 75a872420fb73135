//! Messages in flight, and the records that await them.

use candid::Principal;
use serde::{Deserialize, Serialize};

use super::{MANAGEMENT, RequestId};
use crate::reject::Response;
use crate::wasm::Closures;

#[derive(Serialize, Deserialize)]
pub enum Message {
    Request(Request),
    Response { canister: Principal, callback: u64, response: Response, refund: u128 },
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub origin: Origin,
    pub callee: Principal,
    pub method: String,
    #[serde(with = "serde_bytes")]
    pub arg: Vec<u8>,
    pub cycles: u128,
}

/// Who made a call, and so where its response goes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Origin {
    User { sender: Principal, request: RequestId },
    Canister { sender: Principal, version: u64, callback: u64, deadline: u64 },
}

impl Origin {
    pub fn sender(&self) -> Principal {
        let (Self::User { sender, .. } | Self::Canister { sender, .. }) = self;
        *sender
    }

    /// 0 unless the caller's wait is bounded.
    pub fn deadline(&self) -> u64 {
        match self {
            Self::User { .. } => 0,
            Self::Canister { deadline, .. } => *deadline,
        }
    }
}

/// One incoming call or system task, until it has responded and its own calls have all returned.
#[derive(Clone, Serialize, Deserialize)]
pub struct CallContext {
    pub caller: Principal,
    pub deadline: u64,
    /// Who is still owed a response.
    pub owed: Option<Origin>,
    pub cycles: u128,
    pub instructions: u64,
    pub open_calls: usize,
}

impl CallContext {
    /// A system task has no origin.
    pub fn new(origin: Option<Origin>, cycles: u128) -> Self {
        Self {
            caller: origin.map_or(MANAGEMENT, |origin| origin.sender()),
            deadline: origin.map_or(0, |origin| origin.deadline()),
            owed: origin,
            cycles,
            instructions: 0,
            open_calls: 0,
        }
    }
}

/// One outgoing call, until its response has been handled.
#[derive(Clone, Serialize, Deserialize)]
pub struct Callback {
    pub context: u64,
    pub callee: Principal,
    pub closures: Closures,
    pub deadline: u64,
    /// Its one response is on the way, and any other will be dropped.
    pub answered: bool,
}

impl Callback {
    pub fn expiry(&self) -> Option<u64> {
        (self.deadline != 0 && !self.answered).then_some(self.deadline)
    }
}
