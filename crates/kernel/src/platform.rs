//! All that the kernel needs from the machine that it runs on.

use std::time::Duration;

use candid::Principal;
use futures::future::LocalBoxFuture;
pub use ic_error_types::RejectCode;
use ic_management_canister_types::VetKDKeyId;
use neutron_broker::outcall::Request;
use neutron_protocol::{
    AppId,
    broker::{OutcallReply, ResourceName},
    time::Millis,
};

pub trait Platform {
    /// The kernel's own.
    fn id(&self) -> Principal;
    fn is_controller(&self, principal: Principal) -> bool;

    /// In nanoseconds. It stands still during a message.
    fn time(&self) -> u64;
    /// Replaces an equal alarm. [`Kernel::ring`](crate::Kernel::ring) is given it when it is due.
    fn set_alarm(&self, alarm: Alarm, delay: Duration);
    fn clear_alarm(&self, alarm: &Alarm);

    /// The cycles that the kernel could spend now.
    fn balance(&self) -> u128;
    /// `None` for what the platform does not offer.
    fn price(&self, service: Service) -> Option<u128>;
    /// Of the cycles on the call that has just returned.
    fn refund(&self) -> u128;
    fn message_instructions(&self) -> u64;
    /// Of every message since the request arrived.
    fn request_instructions(&self) -> u64;

    fn call<'a>(&'a self, call: Call<'a>) -> Pending<'a, Vec<u8>>;
    fn fetch<'a>(&'a self, request: &'a Request) -> Pending<'a, OutcallReply>;

    fn certify(&self, data: [u8; 32]);
    /// Only a query has one.
    fn certificate(&self) -> Option<Vec<u8>>;
    fn root_key(&self) -> Vec<u8>;
}

/// Work for later. An upgrade loses every alarm.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Alarm {
    HourlyRound,
    RecoverInstall,
    EndBackupPause,
    UpdateProxy,
    FundApp(AppId),
    FundRunner,
    /// A look, at this time, at what people should be told.
    Notify(Millis),
    /// An app's task, or its timer of this key.
    Wake(ResourceName, String),
    /// An app's job of this name.
    Job(AppId, String),
}

impl Alarm {
    /// Whether it rings again after each delay, even if it traps, until it is cleared.
    pub fn repeats(&self) -> bool {
        matches!(self, Self::HourlyRound | Self::EndBackupPause)
    }
}

pub enum Service<'a> {
    /// What is set aside until the reply.
    Call {
        method_bytes: usize,
        argument_bytes: usize,
    },
    NewCanister,
    DerivedKey(&'a VetKDKeyId),
    /// The most that it can cost.
    Outcall(&'a Request),
    /// An estimate from above, once it is over.
    FinishedOutcall {
        request: &'a Request,
        reply_bytes: usize,
        elapsed: Millis,
    },
}

pub struct Call<'a> {
    pub canister: Principal,
    pub method: &'a str,
    pub arguments: &'a [u8],
    pub cycles: u128,
    /// `None` waits for ever, which only the platform and our own code are trusted with.
    pub wait_seconds: Option<u32>,
}

pub type Pending<'a, T> = LocalBoxFuture<'a, Result<T, Failure>>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Unsent(String),
    #[error("call rejected: {} - {}", *.0 as u8, .1)]
    Rejected(RejectCode, String),
    #[error("its reply is unreadable")]
    Unreadable,
}
