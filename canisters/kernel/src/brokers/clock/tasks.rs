//! `scheduled_tasks`: functions that run at an interval, each run with a budget of calls.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use neutron_broker::{capacity::Lane, declared::Terms};
use neutron_protocol::{
    AppId, Code, Refusal,
    broker::{ResourceName, TaskRun},
    time::Millis,
};

use super::Key;
use crate::{
    brokers::resources::{self, Record},
    now,
};

const RUNS: Lane = Lane { work: "task runs", per_resource: 1, per_app: 2, overall: 32 };

struct Budget {
    task: ResourceName,
    epoch: u64,
    calls_left: usize,
}

thread_local! {
    static BUDGETS: RefCell<BTreeMap<u64, Budget>> = RefCell::default();
    static LAST_RUN: Cell<u64> = const { Cell::new(0) };
}

/// Its budget ends when it is dropped.
struct Run(u64);

impl Run {
    fn begin(budget: Budget) -> Self {
        LAST_RUN.set(LAST_RUN.get() + 1);
        BUDGETS.with_borrow_mut(|budgets| budgets.insert(LAST_RUN.get(), budget));
        Self(LAST_RUN.get())
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        BUDGETS.with_borrow_mut(|budgets| budgets.remove(&self.0));
    }
}

pub fn spend(run: u64, app: &AppId, calls: usize) -> Result<(), Refusal> {
    BUDGETS.with_borrow_mut(|budgets| {
        let budget = (budgets.get_mut(&run))
            .filter(|it| it.task.app == *app && resources::is_current(&it.task, it.epoch))
            .ok_or_else(|| Code::Disabled.because("this run of the task has ended"))?;
        budget.calls_left = budget.calls_left.checked_sub(calls).ok_or_else(|| {
            Code::LimitReached.because("this run has had the task's `max_backend_calls`")
        })?;
        Ok(())
    })
}

pub(in crate::brokers) fn start(record: &Record) {
    if let (Terms::Task(task), true) = (record.terms(), record.enabled) {
        let next = record.due_ms.unwrap_or(now() + task.interval_seconds * 1000);
        schedule(&record.name, if task.run_on_start { now() } else { next });
    }
}

/// Lets an app learn that what it may do has changed, without waiting for the next interval.
pub fn start_all(app: &AppId) {
    resources::of(app).iter().for_each(start);
}

fn key(name: &ResourceName) -> Key {
    (name.clone(), String::new())
}

/// The time is stored, or frequent upgrades would put a task off for ever.
fn schedule(name: &ResourceName, at_ms: Millis) {
    resources::change(name, |record| record.due_ms = Some(at_ms));
    super::set(&key(name), at_ms, run(name.clone()));
}

async fn run(name: ResourceName) {
    let Ok(record) = resources::open(&name) else { return };
    let Terms::Task(task) = record.terms() else { return };
    // First, so that no failure below can end the series.
    schedule(&name, now() + task.interval_seconds * 1000);

    let calls_left = task.max_backend_calls;
    let run = Run::begin(Budget { task: name.clone(), epoch: record.epoch, calls_left });
    if let Some(again) = super::wake(&record, RUNS, &task.method, TaskRun { id: run.0 }).await
        && super::due(&key(&name)).is_some_and(|next| again < next)
    {
        schedule(&name, again);
    }
}
