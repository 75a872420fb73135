//! Alarms on the platform's one timer. Each rings in a call to the kernel itself, so that its trap
//! harms no other. `ic-cdk-timers` does the same, but its calls cannot be [counted].

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use ic_cdk::{
    api::{self, CanisterStatusCode},
    call::{Call, CallFailed, RejectCode},
    futures::{internals::in_executor_context, spawn},
    update,
};
use neutron_kernel::platform::Alarm;
use neutron_protocol::upgrade::counted;

use crate::kernel;

struct Setting {
    /// Tells this setting from an earlier one of the same alarm.
    id: u64,
    delay: u64,
    /// Nothing while its call is on the way.
    due: Option<u64>,
}

#[derive(Default)]
struct Alarms {
    settings: BTreeMap<Alarm, Setting>,
    last_id: u64,
}

thread_local! {
    static ALARMS: RefCell<Alarms> = RefCell::default();
}

fn change<T>(edit: impl FnOnce(&mut Alarms) -> T) -> T {
    ALARMS.with_borrow_mut(|alarms| {
        let outcome = edit(alarms);
        api::global_timer_set(alarms.settings.values().filter_map(|it| it.due).min().unwrap_or(0));
        outcome
    })
}

pub fn set(alarm: Alarm, delay: Duration) {
    let delay = delay.as_nanos().try_into().unwrap_or(u64::MAX);
    change(|alarms| {
        alarms.last_id += 1;
        let due = Some(api::time().saturating_add(delay));
        alarms.settings.insert(alarm, Setting { id: alarms.last_id, delay, due });
    });
}

pub fn clear(alarm: &Alarm) {
    change(|alarms| alarms.settings.remove(alarm));
}

/// Takes the alarm whose call is on the way, and sets it again if `again` gives a delay.
fn take(id: u64, again: impl FnOnce(&Alarm, u64) -> Option<u64>) -> Option<Alarm> {
    change(|Alarms { settings, .. }| {
        let (alarm, setting) =
            settings.iter_mut().find(|(_, it)| it.id == id && it.due.is_none())?;
        let alarm = alarm.clone();
        match again(&alarm, setting.delay) {
            Some(delay) => setting.due = Some(api::time() + delay),
            None => _ = settings.remove(&alarm),
        }
        Some(alarm)
    })
}

fn if_it_repeats(alarm: &Alarm, delay: u64) -> Option<u64> {
    alarm.repeats().then_some(delay)
}

#[allow(unsafe_code)]
#[unsafe(export_name = "canister_global_timer")]
extern "C" fn on_timer() {
    let due = change(|alarms| {
        let take_due = |it: &mut Setting| Some((it.due.take_if(|at| *at <= api::time())?, it.id));
        BTreeSet::from_iter(alarms.settings.values_mut().filter_map(take_due))
    });
    in_executor_context(|| due.into_iter().for_each(|(_, id)| spawn(send(id))));
}

async fn send(id: u64) {
    let sent = counted(Call::bounded_wait(api::canister_self(), "ring").with_arg(id)).await;
    let has_trapped = api::canister_status() == CanisterStatusCode::Running
        && matches!(sent, Err(CallFailed::CallRejected(no)) if no.reject_code() == Ok(RejectCode::CanisterError));
    take(id, |alarm, delay| if has_trapped { if_it_repeats(alarm, delay) } else { Some(0) });
}

#[update(hidden = true)]
async fn ring(id: u64) {
    if api::msg_caller() == api::canister_self()
        && let Some(alarm) = take(id, if_it_repeats)
    {
        kernel().ring(alarm).await;
    }
}
