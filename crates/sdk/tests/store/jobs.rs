use std::cell::{Cell, RefCell};

use neutron_protocol::time::DAY;
use neutron_sdk::{Code, Job, Millis, app, jobs, now, testing};

const HOUR: Millis = DAY / 24;
const START: Millis = 100 * DAY;

thread_local! {
    /// Each run's job, and its hour from the start.
    static RUNS: RefCell<Vec<(&'static str, u64)>> = const { RefCell::new(Vec::new()) };
    static DUE: Cell<Option<Millis>> = const { Cell::new(None) };
}

async fn note(job: &'static str) {
    RUNS.with_borrow_mut(|runs| runs.push((job, (now() - START) / HOUR)));
}

app!(
    "chores",
    tools = [],
    jobs = [
        Job::every("every", 20 * 3600, || note("every")),
        Job::daily("daily", (6, 0), || note("daily")),
        Job::once("once", START + 3 * HOUR, || note("once")),
        Job::when(
            "when",
            || DUE.get(),
            || {
                DUE.set(None);
                note("when")
            }
        ),
    ],
);

fn start() {
    testing::set_now(START);
    start_for_test();
}

fn runs_at(hours: impl IntoIterator<Item = u64>) -> Vec<(&'static str, u64)> {
    for hour in hours {
        testing::set_now(START + hour * HOUR);
        testing::run_jobs();
    }
    RUNS.take()
}

#[test]
fn each_kind_of_job_runs_at_its_time() {
    start();
    DUE.set(Some(START + 8 * HOUR));
    assert_eq!(
        runs_at(0..48),
        [("once", 3), ("daily", 6), ("when", 8), ("every", 20), ("daily", 30), ("every", 40)]
    );
}

#[test]
fn an_upgrade_neither_puts_off_nor_repeats_a_job_and_missed_runs_are_made_up_once() {
    start();
    assert_eq!(runs_at([19]), [("daily", 19), ("once", 19)]);
    testing::set_format_before(1);
    start_for_test();
    assert_eq!(runs_at([19, 20]), [("every", 20)]);
    assert_eq!(runs_at([240, 241]), [("every", 240), ("daily", 240)]);
}

#[test]
fn a_job_can_be_run_by_name() {
    start();
    assert_eq!(testing::run(jobs::run("daily")), Ok(()));
    assert_eq!(RUNS.take(), [("daily", 0)]);
    assert_eq!(testing::run(jobs::run("nightly")).unwrap_err().code, Code::NotFound);
}
