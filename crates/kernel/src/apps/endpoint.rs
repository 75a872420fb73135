//! One bounded call to an app. Nothing that an app says is trusted.

use candid::{CandidType, DecoderConfig, Principal, utils::ArgumentDecoder};
use neutron_gate::{Approval, Tool};
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    dispatch::{Answer, Dispatch, Invocation, request},
    encoding::encode,
    facts,
    names::{TOOLS_QUERY, TOOLS_UPDATE},
    text::one_line,
};

use super::{App, Apps, Backend, release::ReleaseId};
use crate::{
    Result,
    platform::{Call, Failure, RejectCode},
};

const CALL_SECONDS: u32 = 25;
const DISCOVERY_SECONDS: u32 = 10;
const JOB_SECONDS: u32 = 300;

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Query,
    /// A read that awaits, and so is an update.
    Read,
    Write,
}

impl Effect {
    pub fn of(tool: &Tool) -> Self {
        match tool.only_reads() {
            _ if tool.is_query() => Self::Query,
            true => Self::Read,
            false => Self::Write,
        }
    }
}

pub struct Endpoint<'a> {
    pub(super) apps: &'a Apps,
    pub app: AppId,
    pub canister: Principal,
    /// Absent while the code that answers is still on trial.
    release: Option<ReleaseId>,
}

impl Apps {
    /// The way to the app's backend, if it can take a call now.
    pub fn endpoint(&self, app: &App) -> Result<Endpoint<'_>> {
        self.base.check_open()?;
        if app.awaited_facts().is_some() {
            return Err(Code::Busy.because(format!(
                "{} was restored, and takes no calls until it has what must outlive that: an owner \
                 runs `neutron status`, and upgrades the app if it still waits",
                app.id
            )));
        }
        self.unpaused_endpoint(app)
    }

    pub fn unpaused_endpoint(&self, app: &App) -> Result<Endpoint<'_>> {
        let id = &app.id;
        match &app.backend {
            None => Err(Code::NotFound.because(format!("{id} has no backend to call"))),
            Some(Backend { pause: Some(_), .. }) => Err(Code::Busy.because(format!(
                "{id} is being upgraded: retry in a moment, and if that lasts ask an owner to run \
                 `neutron status`"
            ))),
            Some(Backend { canister, .. }) => {
                Ok(Endpoint { release: Some(app.release), ..self.on_trial(id, *canister) })
            }
        }
    }

    pub fn on_trial(&self, id: &AppId, canister: Principal) -> Endpoint<'_> {
        Endpoint { apps: self, app: id.clone(), canister, release: None }
    }
}

impl Endpoint<'_> {
    /// Whether the app has been neither upgraded nor removed since this was taken.
    pub fn is_current(&self) -> bool {
        let now = self.apps.get(&self.app).and_then(|app| self.apps.endpoint(&app));
        now.is_ok_and(|now| now.release == self.release)
    }

    /// Takes in what the app said of its tools, unless other code has taken its place since.
    pub fn register(&self, descriptors: &str, approval: Approval) {
        // Calls in flight together all bring the same news.
        let is_known = self.apps.index.digest(&self.app) == Digest::of(descriptors);
        if (approval == Approval::Given || !is_known) && self.is_current() {
            self.apps.index.register(&self.app, descriptors, approval);
            self.apps.activity.note_apps();
        }
    }

    /// The answer has the app's descriptors if they are not the ones in the index.
    pub async fn discover(&self) -> Result<Answer> {
        let digest = self.apps.index.digest(&self.app);
        self.send(TOOLS_QUERY, Dispatch { digest, calls: Vec::new() }, DISCOVERY_SECONDS).await
    }

    /// The app's descriptors as they are now.
    pub async fn descriptors(&self) -> Result<String> {
        self.introduce().await.map(|(descriptors, _)| descriptors)
    }

    /// Its descriptors, and whether it has more of a migration to do.
    pub async fn introduce(&self) -> Result<(String, bool)> {
        let Answer { descriptors, jobs, .. } =
            self.send(TOOLS_QUERY, no_calls(), DISCOVERY_SECONDS).await?;
        let silent = || Code::BadResult.because(format!("{} did not describe its tools", self.app));
        Ok((
            descriptors.ok_or_else(silent)?,
            jobs.iter().flatten().any(|it| it.job == request::MIGRATE),
        ))
    }

    pub async fn invoke(&self, calls: Vec<Invocation>, effect: Effect) -> Result<Answer> {
        let answer = self.invoke_within(CALL_SECONDS, calls, effect).await;
        if answer.is_err() && effect == Effect::Write {
            self.apps.jobs.ask_again(&self.app);
        }
        answer
    }

    /// Makes a [`request`] on the kernel's own behalf.
    pub async fn request(&self, name: &str, arguments: String) -> Result<Answer> {
        let calls = vec![Invocation::request(name, arguments)];
        let effect = if name == request::JOBS { Effect::Query } else { Effect::Write };
        self.invoke_within(JOB_SECONDS, calls, effect).await
    }

    async fn invoke_within(
        &self,
        wait: u32,
        calls: Vec<Invocation>,
        effect: Effect,
    ) -> Result<Answer> {
        let digest = self.apps.index.digest(&self.app);
        let answer =
            self.send(export(effect == Effect::Query), Dispatch { digest, calls }, wait).await;
        let has_same_tools = answer.as_ref().is_ok_and(|it| it.descriptors.is_none());
        if !has_same_tools || digest != self.apps.index.digest(&self.app) {
            self.apps.freshness.doubt(&self.app);
        }
        if effect == Effect::Write {
            self.apps.activity.note_write(&self.app);
        }
        if let (Ok(Answer { jobs: Some(jobs), .. }), Some(_)) = (&answer, self.release) {
            self.apps.jobs.schedule(&self.app, jobs);
        }
        answer
    }

    pub async fn call_function(&self, name: &str, arguments: &[u8]) -> Result<Vec<u8>> {
        self.update(name, arguments, CALL_SECONDS).await
    }

    /// Calls an internal function on the kernel's own behalf.
    pub async fn wake(&self, name: &str, with: impl CandidType, wait: u32) -> Result<Vec<u8>> {
        self.update(name, &encode((with,)), wait).await
    }

    /// One step of carrying the app's facts. An app that has none gives no page.
    pub(super) async fn carry(&self, step: facts::Step) -> Result<Option<facts::Page>> {
        let export = export(matches!(step, facts::Step::Read { .. }));
        let reply = self.call(export, &encode((no_calls(), Some(step))), CALL_SECONDS).await?;
        self.decode::<(Answer, facts::Answer)>(&reply)?.1.transpose()
    }

    async fn send(&self, export: &str, dispatch: Dispatch, wait: u32) -> Result<Answer> {
        self.decode(&self.call(export, &encode((dispatch,)), wait).await?).map(|(answer,)| answer)
    }

    async fn update(&self, function: &str, arguments: &[u8], wait: u32) -> Result<Vec<u8>> {
        let reply = self.call(function, arguments, wait).await;
        self.apps.freshness.doubt(&self.app);
        self.apps.activity.note_write(&self.app);
        self.apps.jobs.ask_again(&self.app);
        reply
    }

    async fn call(&self, function: &str, arguments: &[u8], wait: u32) -> Result<Vec<u8>> {
        let (canister, method) = (self.canister, &self.app.physical_name(function));
        let call = Call { canister, method, arguments, cycles: 0, wait_seconds: Some(wait) };
        let reply = self.apps.base.platform.call(call).await;
        self.apps.activity.count_call(&self.app, reply.is_err());
        reply.map_err(|failure| self.explain(failure))
    }

    fn decode<T: for<'a> ArgumentDecoder<'a>>(&self, reply: &[u8]) -> Result<T> {
        let mut quota = DecoderConfig::new();
        quota
            .set_decoding_quota(4_000_000)
            .set_skipping_quota(10_000)
            .set_full_error_message(false);
        candid::utils::decode_args_with_config(reply, &quota).map_err(|_| {
            Code::BadResult
                .because(format!("{} gave an unreadable answer: tell its author", self.app))
        })
    }

    fn explain(&self, failure: Failure) -> Refusal {
        let app = &self.app;
        match failure {
            Failure::Rejected(RejectCode::SysUnknown, _) => Code::OutcomeUnknown.because(format!(
                "{app} did not answer in time, so the call may or may not have run: repeat it with \
                 the same idempotency key, or read to find out"
            )),
            Failure::Rejected(RejectCode::CanisterReject | RejectCode::CanisterError, detail) => {
                let detail = one_line(&detail, 400);
                Code::AppFailed.because(format!("{app} failed, so tell an owner: {detail}"))
            }
            _ => Code::Busy.because(format!(
                "{app} is overloaded or out of cycles, and nothing was done: retry in a moment, \
                 and if that lasts ask an owner to run `neutron status`"
            )),
        }
    }
}

fn export(is_query: bool) -> &'static str {
    if is_query { TOOLS_QUERY } else { TOOLS_UPDATE }
}

fn no_calls() -> Dispatch {
    Dispatch { digest: Digest::default(), calls: Vec::new() }
}
