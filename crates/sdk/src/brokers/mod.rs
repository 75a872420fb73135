//! Handles on what the kernel does for an app: the network, other canisters, time, chance and keys.
//!
//! A handle is only a name. The manifest gives the authority, and the kernel checks it on every use.

mod calls;
mod outcalls;
mod timers;

use neutron_protocol::vetkeys::KeyName;
pub use neutron_protocol::{
    broker::{
        CanisterCall, Delivery, Kind, Method, Outcall, OutcallReply, Receipt, Resource, TaskRun,
    },
    connection::Connection,
    vetkeys::{KeySlot, PublicKey},
};
use serde_bytes::ByteArray;

pub use self::{
    calls::Calls,
    outcalls::{Endpoint, Request, may_have_left},
    timers::Timer,
};
use crate::{Code, Refusal, kernel::ask};

/// The app's resources: which are switched on, which lack a credential, and its webhooks' URLs.
pub async fn resources() -> Result<Vec<Resource>, Refusal> {
    ask("resource_list", (), "the read").await
}

/// The named accounts that an owner has given the app at one provider.
#[derive(Clone, Copy)]
pub struct Accounts(pub &'static str);

impl Accounts {
    pub async fn list(self) -> Result<Vec<Connection>, Refusal> {
        ask("broker_accounts", (self.0,), "the read").await
    }

    /// Has the kernel erase the account's address and key.
    pub async fn remove(self, name: &str) -> Result<(), Refusal> {
        ask("broker_account_drop", (self.0, name), "the removal").await
    }
}

/// One of the manifest's unsigned webhook routes.
#[derive(Clone, Copy)]
pub struct Webhook(pub &'static str);

impl Webhook {
    /// Names up to 1,000 tokens that the app has handed out. A request that has one as a value in its
    /// query gets through, however many strangers have called.
    pub async fn expect(self, tokens: &[String]) -> Result<(), Refusal> {
        ask("broker_webhook_expect", (self.0, tokens), "naming the tokens").await
    }
}

/// The `randomness` capability.
pub struct Randomness;

impl Randomness {
    pub async fn fresh_bytes(&self) -> Result<[u8; 32], Refusal> {
        ask("broker_random", (), "the draw").await.map(ByteArray::into_array)
    }
}

/// The public side of one of the manifest's `vetkeys` slots. A backend can never derive its key.
#[derive(Clone, Copy)]
pub struct Slot(pub &'static str);

impl Slot {
    /// The canister to which the network binds the slot's keys.
    pub fn canister_principal(self) -> candid::Principal {
        crate::kernel::id()
    }

    pub async fn summary(self) -> Result<KeySlot, Refusal> {
        let slots: Vec<KeySlot> = ask("vetkey_list", (), "the read").await?;
        slots.into_iter().find(|it| it.slot == self.0).ok_or_else(|| {
            Code::NotReserved.because(format!("no owner has reserved the key slot {}", self.0))
        })
    }

    pub async fn public_key(self, generation: u64) -> Result<PublicKey, Refusal> {
        let KeySlot { app, slot, .. } = self.summary().await?;
        ask("vetkey_public", (KeyName { app, slot, generation },), "the read").await
    }
}
