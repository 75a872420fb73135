//! Doing what has come due. The task is the owner's switch, and the kernel runs it when a credential
//! changes. Between its runs the job is woken for whatever falls due.

use std::cell::Cell;

use neutron_sdk::{
    Digest, Job, MINUTE, Millis,
    brokers::{self, Randomness, TaskRun},
    jobs, now,
};

use super::{
    arrivals, catch_up,
    outbox::{self, Turns},
    submission,
};
use crate::{
    dns,
    domain::transit::Way,
    engine::upkeep,
    mailer::{
        links,
        provider::Folder,
        state::{Access, MailerState},
    },
    storage::Group,
};

const JOB: &str = "sending";
/// An upgrade of the app waits for a run to end.
const LONGEST_RUN: Millis = MINUTE;
const LETTERS_IN_A_RUN: usize = 50;

thread_local! {
    /// Whether a run has left work that no record shows, or may have begun on old news of the kernel.
    static MUST_RUN_AGAIN: Cell<bool> = const { Cell::new(false) };
}

/// With one run at a time, no submission is ever in two requests.
pub fn job() -> Job {
    Job::when(JOB, next_due, run)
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
    dns::resume();
    MUST_RUN_AGAIN.set(true);
    jobs::run(JOB).await.expect("the app declares the job");
}

async fn run() {
    MUST_RUN_AGAIN.set(false);
    match brokers::resources().await {
        Ok(resources) => work(Access::of(&resources)).await,
        Err(_) => MUST_RUN_AGAIN.set(true),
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
        return Group::all(Way::Provider).first().map(|_| now()).or(submission::next_due(state));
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
    MUST_RUN_AGAIN.get().then(now).or(due)
}
