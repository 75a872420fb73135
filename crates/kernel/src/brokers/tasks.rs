//! `scheduled_tasks`: functions that run at an interval, each run with a budget of calls.

use std::{cell::RefCell, collections::BTreeMap};

use neutron_broker::{capacity::Lane, declared::Terms};
use neutron_protocol::{
    AppId, Code,
    broker::{ResourceName, TaskRun},
    time::Millis,
};

use super::{Brokers, clock::Key, resources::Record};
use crate::Result;

const RUNS: Lane = Lane { work: "task runs", per_resource: 1, per_app: 2, overall: 32 };

#[derive(Default)]
pub struct Runs {
    budgets: BTreeMap<u64, Budget>,
    last_id: u64,
}

struct Budget {
    task: ResourceName,
    epoch: u64,
    calls_left: usize,
}

/// Its budget ends when it is dropped.
struct Run<'a>(&'a RefCell<Runs>, u64);

impl<'a> Run<'a> {
    fn begin(all: &'a RefCell<Runs>, budget: Budget) -> Self {
        let Runs { budgets, last_id } = &mut *all.borrow_mut();
        *last_id += 1;
        budgets.insert(*last_id, budget);
        Self(all, *last_id)
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.0.borrow_mut().budgets.remove(&self.1);
    }
}

impl Brokers {
    /// Also lets an app learn that what it may do has changed, without waiting for the next interval.
    pub fn start_tasks(&self, app: &AppId) {
        let now = self.base.now();
        if self.timers_of(app).is_ok() {
            self.apps.jobs.ask_within(app, 0);
        }
        for record in self.resources.of(app).iter().filter(|record| record.enabled) {
            if let Terms::Task(task) = record.terms() {
                let next = record.due_ms.unwrap_or(now + task.interval_seconds * 1000);
                self.schedule(&record.name, if task.run_on_start { now } else { next });
            }
        }
    }

    pub(super) async fn run_task(&self, record: &Record) {
        let (name, Terms::Task(task)) = (&record.name, record.terms()) else { return };
        // First, so that no failure below can end the series.
        self.schedule(name, self.base.now() + task.interval_seconds * 1000);
        if let Some(again) = self.retry_time(self.call_task(record).await)
            && self.due(&key(name)).is_some_and(|next| again < next)
        {
            self.schedule(name, again);
        }
    }

    pub(super) async fn call_task(&self, record: &Record) -> Result {
        let Terms::Task(task) = record.terms() else {
            unreachable!("its name says that it is a task")
        };
        let budget = Budget {
            task: record.name.clone(),
            epoch: record.epoch,
            calls_left: task.max_backend_calls,
        };
        let run = Run::begin(&self.task_runs, budget);
        self.wake(record, RUNS, &task.method, TaskRun { id: run.1 }).await
    }

    pub(super) fn spend_task_calls(&self, run: u64, app: &AppId, calls: usize) -> Result {
        let budgets = &mut self.task_runs.borrow_mut().budgets;
        let budget = (budgets.get_mut(&run))
            .filter(|it| it.task.app == *app && self.resources.is_current(&it.task, it.epoch))
            .ok_or_else(|| Code::Disabled.because("this run of the task has ended"))?;
        budget.calls_left = budget.calls_left.checked_sub(calls).ok_or_else(|| {
            Code::LimitReached.because("this run has had the task's `max_backend_calls`")
        })?;
        Ok(())
    }

    /// The time is stored, or frequent upgrades would put a task off for ever.
    fn schedule(&self, name: &ResourceName, at_ms: Millis) {
        self.resources.change(name, |record| record.due_ms = Some(at_ms));
        self.set_alarm(&key(name), at_ms, "");
    }
}

fn key(name: &ResourceName) -> Key {
    (name.clone(), String::new())
}
