//! Running an app's jobs, under its `deferred_timers`.

use neutron_broker::capacity::Lane;
use neutron_protocol::{
    AppId, Code, Refusal,
    broker::{Kind, SOLE},
    dispatch::{JOBS_PER_APP, JobEnd, JobRun, request},
    time::MINUTE,
};
use serde_json::json;

use super::{
    Brokers,
    resources::{self, Record},
};
use crate::{Result, notify};

const RUNNING: Lane =
    Lane { work: "jobs", per_resource: JOBS_PER_APP, per_app: JOBS_PER_APP, overall: 32 };

impl Brokers {
    pub async fn ring_job(&self, app: &AppId, job: String) {
        let jobs = &self.apps.jobs;
        let Ok(timers) = self.timers_of(app) else { return jobs.forget(app) };
        jobs.cancel(app, |it| it == job);
        // An answer takes this back. A trap, a refusal or a lost call leaves it.
        jobs.ask_within(app, 5 * MINUTE);
        let outcome = match job.as_str() {
            request::JOBS => self.ask_for_jobs(app).await,
            _ => self.run_job(&timers, JobRun { job, is_forced: false }).await,
        };
        if let Err(Refusal { code: Code::Busy, .. }) = outcome {
            jobs.ask_within(app, MINUTE);
        }
    }

    /// Runs a task or a job now, and waits for its end.
    pub async fn run_now(&self, app: &AppId, name: String) -> Result {
        self.apps.get(app)?;
        let task = resources::name(app, Kind::ScheduledTasks, &name);
        if self.resources.get(&task).is_ok() {
            return self.call_task(&self.resources.open(&task)?).await;
        }
        let timers = self.timers_of(app).map_err(|refusal| match refusal.code {
            Code::NotDeclared => Code::NotFound.because(format!(
                "{app} has no jobs, and no such task: see `neutron app resources`"
            )),
            _ => refusal,
        });
        self.run_job(&timers?, JobRun { job: name, is_forced: true }).await
    }

    pub(super) fn timers_of(&self, app: &AppId) -> Result<Record> {
        self.resources.open(&resources::name(app, Kind::DeferredTimers, SOLE))
    }

    async fn ask_for_jobs(&self, app: &AppId) -> Result {
        let answer = self.endpoint_for_work(app)?.request(request::JOBS, "{}".into()).await?;
        if answer.jobs.is_none() {
            self.apps.jobs.forget(app);
        }
        Ok(())
    }

    async fn run_job(&self, timers: &Record, run: JobRun) -> Result {
        let endpoint = self.endpoint_for_work(&timers.name.app)?;
        let permit = self.permit(timers, RUNNING, 0)?;
        let answer = endpoint.request(request::JOB, json!(run).to_string()).await;
        let end: Option<JobEnd> = permit.settle(answer.and_then(|answer| answer.result()), 0)?;
        if end.is_some_and(|end| end.needs_attention) {
            self.apps.activity.note_alert(&timers.name.app);
            notify::look_soon(&self.base);
        }
        Ok(())
    }
}
