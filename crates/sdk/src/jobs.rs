//! Work that the app does by itself. It needs `deferred_timers` among its `backend.capabilities`.
//!
//! Each answer tells the kernel when a job is next due, and the kernel asks again whenever it may have
//! missed one. So a job outlasts upgrades and lost calls. One that traps is tried again.

use std::{
    cell::{Cell, RefCell},
    pin::Pin,
    rc::Rc,
};

use neutron_protocol::{
    dispatch::{Due, JOBS_PER_APP, JobEnd, SOONEST_JOB},
    time::{DAY, MINUTE},
};

use crate::{Code, Millis, Result, now, store};

pub struct Job {
    name: &'static str,
    schedule: Schedule,
    run: Box<dyn Fn() -> Pin<Box<dyn Future<Output = ()>>>>,
    is_running: Cell<bool>,
    /// What the kernel was last told. While that is soon, working it out again could bring nothing forward.
    told: Cell<Option<Millis>>,
}

enum Schedule {
    Every(Millis),
    /// After midnight in UTC.
    Daily(Millis),
    Once(Millis),
    When(fn() -> Option<Millis>),
}

thread_local! {
    static JOBS: RefCell<Vec<Rc<Job>>> = const { RefCell::new(Vec::new()) };
    static NEEDS_ATTENTION: Cell<bool> = const { Cell::new(false) };
}

impl Job {
    /// So long after it last ended.
    pub fn every<F: Future<Output = ()> + 'static>(
        name: &'static str,
        seconds: u64,
        run: fn() -> F,
    ) -> Self {
        Self::new(name, Schedule::Every(seconds * 1000), run)
    }

    /// At this hour and minute, in UTC. One that was missed is made up once.
    pub fn daily<F: Future<Output = ()> + 'static>(
        name: &'static str,
        (hour, minute): (u8, u8),
        run: fn() -> F,
    ) -> Self {
        assert!(hour < 24 && minute < 60, "the job {name} has no such time of day");
        Self::new(name, Schedule::Daily((u64::from(hour) * 60 + u64::from(minute)) * MINUTE), run)
    }

    pub fn once<F: Future<Output = ()> + 'static>(
        name: &'static str,
        at_ms: Millis,
        run: fn() -> F,
    ) -> Self {
        Self::new(name, Schedule::Once(at_ms), run)
    }

    /// Whenever the moment that `due` reads from the app's data has come. It is asked after each write.
    pub fn when<F: Future<Output = ()> + 'static>(
        name: &'static str,
        due: fn() -> Option<Millis>,
        run: fn() -> F,
    ) -> Self {
        Self::new(name, Schedule::When(due), run)
    }

    fn new<F: Future<Output = ()> + 'static>(
        name: &'static str,
        schedule: Schedule,
        run: fn() -> F,
    ) -> Self {
        let (is_running, told) = Default::default();
        Self { name, schedule, run: Box::new(move || Box::pin(run())), is_running, told }
    }

    /// Its last number is when the job last ended, or was first seen.
    fn series(&self) -> String {
        format!("job/{}", self.name)
    }

    fn due(&self) -> Option<Millis> {
        let last = || store::last_number(&self.series());
        match self.schedule {
            Schedule::Every(interval) => Some(last() + interval),
            Schedule::Daily(time) => Some((last() + DAY - time) / DAY * DAY + time),
            Schedule::Once(at) => (last() < at).then_some(at),
            Schedule::When(due) => due(),
        }
    }

    async fn run(&self) {
        struct Running<'a>(&'a Cell<bool>);
        impl Drop for Running<'_> {
            fn drop(&mut self) {
                self.0.set(false);
            }
        }
        if !self.is_running.replace(true) {
            let _running = Running(&self.is_running);
            (self.run)().await;
            self.told.set(None);
            if !matches!(self.schedule, Schedule::When(_)) {
                store::skip_numbers(&self.series(), now());
            }
        }
    }
}

pub(crate) fn declare(jobs: Vec<Job>) {
    assert!(jobs.len() <= JOBS_PER_APP, "an app has at most {JOBS_PER_APP} jobs");
    for job in
        jobs.iter().filter(|job| matches!(job.schedule, Schedule::Every(_) | Schedule::Daily(_)))
    {
        if store::last_number(&job.series()) == 0 {
            store::skip_numbers(&job.series(), now());
        }
    }
    JOBS.set(jobs.into_iter().map(Rc::new).collect());
}

pub(crate) fn names() -> Vec<&'static str> {
    JOBS.with_borrow(|jobs| jobs.iter().map(|job| job.name).collect())
}

/// Nothing for an app that has no jobs.
pub(crate) fn times() -> Option<Vec<Due>> {
    let jobs = Some(JOBS.with_borrow(Vec::clone)).filter(|jobs| !jobs.is_empty())?;
    let time = |job: &Rc<Job>| {
        // Its own answer will say more, unless that is lost.
        let while_running = job.is_running.get().then(|| now() + 5 * MINUTE);
        let soon = job.told.get().filter(|at| (now()..=now() + SOONEST_JOB).contains(at));
        let due = while_running.or(soon).or_else(|| job.due());
        job.told.set(due.map(|at| at.max(now() + SOONEST_JOB)));
        Some(Due { job: job.name.into(), at_ms: due? })
    };
    Some(jobs.iter().filter_map(time).collect())
}

/// In a job: notifies the people who use the app that it needs a look, at most once in six hours.
pub fn ask_for_attention() {
    NEEDS_ATTENTION.set(true);
}

pub(crate) fn end() -> JobEnd {
    JobEnd { needs_attention: NEEDS_ATTENTION.take() }
}

/// Runs a job now, unless it is running.
pub async fn run(name: &str) -> Result<()> {
    run_if(name, |_| true).await
}

pub(crate) async fn run_if_due(name: &str) -> Result<()> {
    run_if(name, |job| job.due().is_some_and(|due| due <= now())).await
}

async fn run_if(name: &str, is_wanted: impl FnOnce(&Job) -> bool) -> Result<()> {
    let job = JOBS.with_borrow(|jobs| jobs.iter().find(|job| job.name == name).cloned());
    let job = job.ok_or_else(|| {
        Code::NotFound.because(format!(
            "the app has no such job or task. Its jobs are: {}",
            names().join(", ")
        ))
    })?;
    job.told.set(None);
    if is_wanted(&job) {
        job.run().await;
    }
    Ok(())
}
