//! A platform whose clock, balance and calls a test controls.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    time::Duration,
};

use candid::Principal;
use futures::channel::oneshot;
use neutron_broker::outcall::Request;
use neutron_kernel::platform::{Alarm, Call, Failure, Pending, Platform, Service};
use neutron_protocol::broker::OutcallReply;

pub const BILLION: u128 = 1_000_000_000;
pub const CONTROLLER: Principal = Principal::from_slice(b"owner");

/// A call that has left the kernel.
pub struct Message {
    pub to: Principal,
    pub method: String,
    pub arguments: Vec<u8>,
    /// Only a bounded wait can end without the reply.
    pub is_bounded: bool,
    pub reply: oneshot::Sender<Result<Vec<u8>, Failure>>,
}

#[derive(Default)]
pub struct Network {
    pub time: Cell<Duration>,
    pub balance: Cell<u128>,
    pub in_flight: RefCell<Vec<Message>>,
    pub outcalls: RefCell<Vec<(Request, oneshot::Sender<OutcallReply>)>>,
    /// When each is due, and its delay.
    pub alarms: RefCell<BTreeMap<Alarm, (Duration, Duration)>>,
}

impl Platform for Network {
    fn id(&self) -> Principal {
        Principal::from_slice(b"kernel")
    }

    fn is_controller(&self, principal: Principal) -> bool {
        principal == CONTROLLER
    }

    fn time(&self) -> u64 {
        self.time.get().as_nanos() as u64
    }

    fn set_alarm(&self, alarm: Alarm, delay: Duration) {
        self.alarms.borrow_mut().insert(alarm, (self.time.get() + delay, delay));
    }

    fn clear_alarm(&self, alarm: &Alarm) {
        self.alarms.borrow_mut().remove(alarm);
    }

    fn balance(&self) -> u128 {
        self.balance.get().saturating_sub(42 * BILLION * self.in_flight.borrow().len() as u128)
    }

    fn price(&self, service: Service) -> Option<u128> {
        Some(if let Service::NewCanister = service { 500 } else { 42 } * BILLION)
    }

    fn refund(&self) -> u128 {
        0
    }

    fn message_instructions(&self) -> u64 {
        0
    }

    fn request_instructions(&self) -> u64 {
        0
    }

    fn call<'a>(&'a self, call: Call<'a>) -> Pending<'a, Vec<u8>> {
        let (reply, answer) = oneshot::channel();
        self.in_flight.borrow_mut().push(Message {
            to: call.canister,
            method: call.method.into(),
            arguments: call.arguments.into(),
            is_bounded: call.wait_seconds.is_some(),
            reply,
        });
        Box::pin(async { answer.await.unwrap() })
    }

    fn fetch<'a>(&'a self, request: &'a Request) -> Pending<'a, OutcallReply> {
        let (reply, answer) = oneshot::channel();
        self.outcalls.borrow_mut().push((request.clone(), reply));
        Box::pin(async { Ok(answer.await.unwrap()) })
    }

    fn certify(&self, _: [u8; 32]) {}

    fn certificate(&self) -> Option<Vec<u8>> {
        None
    }

    fn root_key(&self) -> Vec<u8> {
        Vec::new()
    }
}
