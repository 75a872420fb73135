//! Doing what has come due. The task runs seldom, since each run costs cycles, and arms a timer for
//! whatever falls due before the next.

use std::cell::Cell;

use neutron_sdk::{
    Caller, Digest, Millis,
    brokers::{self, Randomness, TaskRun, Timer},
    now,
};

use super::{
    arrivals, catch_up,
    outbox::{self, Turns},
    submission,
};
use crate::{
    dns,
    domain::calendar::{HOUR, MINUTE},
    engine::upkeep,
    mailer::{
        links,
        provider::Folder,
        state::{Access, MailerState},
    },
    store::lists,
};

const SOON: Timer = Timer { key: "sending", function: "on_timer" };
/// An armed key keeps its deadline, so a distant one must not hold the key that new work needs.
const LATER: Timer = Timer { key: "sending_later", ..SOON };
/// The kernel rings once, and that call can be lost. Without this the outbox would wait for the task.
const BACKSTOP: Timer = Timer { key: "sending_backstop", ..SOON };
const BACKSTOP_SECONDS: u64 = 300;
const SHORTEST_DELAY: Millis = 10_000;
/// Past the task's `interval_seconds`: what is due later, its next run will see.
const HORIZON: Millis = 7 * HOUR;
/// An upgrade of the app waits for a run to end.
const LONGEST_RUN: Millis = MINUTE;
const LETTERS_IN_A_RUN: usize = 50;
const ARMING_ATTEMPTS: usize = 3;

thread_local! {
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
    /// Whether what the kernel said at the start of a run may be out of date.
    static MUST_RUN_AGAIN: Cell<bool> = const { Cell::new(false) };
    static EXPECTED_AT: Cell<Option<Millis>> = const { Cell::new(None) };
}

/// With one run at a time, no submission is ever in two requests.
struct Running;

impl Running {
    fn start() -> Option<Self> {
        let was_running = IS_RUNNING.replace(true);
        MUST_RUN_AGAIN.set(was_running);
        (!was_running).then(|| Self)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        IS_RUNNING.set(false);
    }
}

/// The kernel also runs it after an upgrade or a new credential, which may have mended any fault.
pub async fn on_schedule(_: TaskRun) {
    MailerState::change(|state| {
        state.backoff = None;
        state.domain_backoffs.clear();
        state.sweeps.iter_mut().for_each(|sweep| (sweep.backoff, sweep.is_barred) = (None, false));
    });
    // Long before the first letter, so that every backup can check its link.
    draw_secret().await.ok();
    dns::resume().await;
    on_timer().await;
}

pub async fn on_timer() {
    let Some(running) = Running::start() else { return };
    EXPECTED_AT.set(None);
    match brokers::resources().await {
        Ok(resources) => work(Access::of(&resources)).await,
        Err(_) => MUST_RUN_AGAIN.set(true),
    }
    drop(running);
    plan().await;
}

pub fn after_write(_: &Caller) {
    upkeep::run();
    wake();
}

/// For code that cannot await, and may have brought some work forward.
pub fn wake() {
    let soon = now() + SHORTEST_DELAY;
    // A timer that is long overdue was lost.
    let expected = EXPECTED_AT.get().filter(|at| now() < at + MINUTE).unwrap_or(Millis::MAX);
    if !IS_RUNNING.get() && expected > soon && next_due().is_some_and(|due| due < expected) {
        EXPECTED_AT.set(Some(soon));
        SOON.arm_unheard(SHORTEST_DELAY / 1000);
        BACKSTOP.arm_unheard(BACKSTOP_SECONDS);
    }
}

async fn work(mut access: Access) {
    if !(access.has_key && MailerState::get().access.has_key) {
        access.has_key &= outbox::leave_to_hand();
    }
    MailerState::change(|state| state.access = access.clone());
    if access.is_task_off {
        return;
    }
    upkeep::run();
    submission::give_up_late(&MailerState::get());
    let ends = now() + LONGEST_RUN;
    let is_due =
        || access.has_key && next_letter_due(&MailerState::get()).is_some_and(|due| due <= now());
    catch_up::run(is_due(), ends).await;
    arrivals::read_due(ends).await;
    if is_due() {
        match prepare(&access).await {
            Ok(()) => send_due(ends).await,
            Err(cause) => MailerState::back_off(cause),
        }
    }
    if links::announce().await {
        MUST_RUN_AGAIN.set(true);
    }
}

async fn prepare(access: &Access) -> Result<(), String> {
    if access.unsubscribe_url.is_none() {
        return Err("an owner has switched the unsubscribe webhook off".into());
    }
    draw_secret().await
}

async fn draw_secret() -> Result<(), String> {
    if MailerState::get().secret.is_none() {
        let drawn = Randomness.fresh_bytes().await.map_err(|refusal| refusal.message)?;
        MailerState::change(|state| state.accept_secret(Digest(drawn)));
    }
    Ok(())
}

/// Each letter is checked, frozen and stored in the same message as its request.
async fn send_due(ends: Millis) {
    let mut turns = Turns::new();
    for _ in 0..LETTERS_IN_A_RUN {
        let state = MailerState::get();
        let has_heard_all = catch_up::is_fresh(&state) && !arrivals::are_unread(&state);
        if now() >= ends || now() < state.resumes_at() || !has_heard_all {
            return;
        }
        let new =
            || submission::has_room().then(|| submission::prepare(turns.next(&state)?, &state))?;
        let Some(submission) = submission::next_repeat().or_else(new) else { return };
        submission::send(submission).await;
    }
}

fn next_letter_due(state: &MailerState) -> Option<Millis> {
    if !state.access.has_key {
        return lists::all_outgoing().first().map(|_| now()).or(submission::next_due(state));
    }
    let new = outbox::next_due(state).filter(|_| submission::has_room());
    let replies = state.sweep(Folder::Received);
    let heard_at = if replies.is_barred { 0 } else { replies.resumes_at() };
    Some(new.into_iter().chain(submission::next_due(state)).min()?.max(heard_at))
}

fn next_due() -> Option<Millis> {
    let state = MailerState::get();
    let dues = [
        upkeep::next_due(),
        arrivals::next_due(&state),
        catch_up::next_due(&state),
        next_letter_due(&state),
    ];
    let due = dues.into_iter().flatten().min().filter(|_| !state.access.is_task_off);
    due.filter(|due| *due < now() + HORIZON)
}

/// If the kernel refuses each attempt, the work waits for the next write or scheduled run.
async fn plan() {
    for _ in 0..ARMING_ATTEMPTS {
        let Some(due) = MUST_RUN_AGAIN.get().then(now).or_else(next_due) else { return };
        let delay = due.saturating_sub(now()).max(SHORTEST_DELAY);
        EXPECTED_AT.set(Some(now() + delay));
        if delay < BACKSTOP_SECONDS * 1000 {
            BACKSTOP.arm_unheard(BACKSTOP_SECONDS);
        }
        let armed = match delay {
            SHORTEST_DELAY => SOON.arm(delay / 1000).await,
            _ if LATER.cancel().await.is_ok() => LATER.arm(delay.div_ceil(1000)).await,
            _ => SOON.arm(SHORTEST_DELAY / 1000).await,
        };
        if armed.is_ok() {
            return;
        }
        EXPECTED_AT.set(None);
    }
}
