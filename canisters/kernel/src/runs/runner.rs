//! The runner's canister, which the kernel creates, funds and alone may call.

use std::cell::Cell;

use candid::{CandidType, Principal};
use ic_cdk::call::{Call, CallErrorExt, CallFailed, RejectCode};
use ic_cdk_management_canister::{self as management, CanisterInstallMode, InstallCodeArgs};
use neutron_protocol::{
    Code, Digest, Refusal,
    run::{LEASE_SECONDS, RunReply, RunRequest, STOPPED, STOPPED_END, Source},
    text::one_line,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    audit::trail,
    funding::{self, Ledger},
    index,
    install::canister::{self, failed},
    lock::Work,
    settings,
};

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Runner {
    pub canister: Principal,
    /// Absent while its code is being changed, or if that failed.
    pub module: Option<Digest>,
    pub ledger: Ledger,
}

thread_local! {
    static DIRECTORY_IT_HAS: Cell<Digest> = Cell::default();
}

pub fn get() -> Option<Runner> {
    settings::read(|settings| settings.runner)
}

pub fn id() -> Option<Principal> {
    get().map(|runner| runner.canister)
}

pub fn change(edit: impl FnOnce(&mut Runner)) {
    settings::change(|settings| settings.runner.as_mut().map(edit));
}

/// Creates the runner, or replaces its code once its runs have ended. It stores nothing.
pub async fn install(wasm_module: Vec<u8>) -> Result<(), Refusal> {
    let busy = || Code::Busy.because("the runner is being installed: retry in a moment");
    let _lock = Work::Runner.lock().ok_or_else(busy)?;
    let canister_id = match id() {
        Some(canister) => canister,
        None => canister::create().await?,
    };
    let ledger = get().map(|runner| runner.ledger).unwrap_or_default();
    settings::change(|it| it.runner = Some(Runner { canister: canister_id, module: None, ledger }));
    funding::tend_runner().await;

    canister::stop(canister_id).await?;
    let (module, mode) = (Some(Digest::of(&wasm_module)), CanisterInstallMode::Reinstall);
    let arguments =
        InstallCodeArgs { mode, canister_id, wasm_module, arg: canister::no_arguments() };
    management::install_code(&arguments).await.map_err(failed("the runner did not start"))?;
    canister::start(canister_id).await?;
    change(|runner| runner.module = module);
    funding::excuse_runner(canister_id).await;
    Ok(())
}

pub fn check_ready() -> Result<Principal, Refusal> {
    let ready = get().filter(|runner| runner.module.is_some());
    ready.map(|runner| runner.canister).ok_or_else(|| {
        Code::Busy.because("the runner is not ready: if that lasts, an owner runs `neutron setup`")
    })
}

/// Refuses a procedure whose Lua does not compile.
pub async fn check_syntax(sources: Vec<Source>) -> Result<(), Refusal> {
    if sources.is_empty() { Ok(()) } else { call("check", &sources).await? }
}

/// Fills in the request's directory. `Err` means that the runner did not report.
pub async fn run(mut request: RunRequest) -> Result<RunReply, Refusal> {
    let (digest, directory) = index::read(|index| index.directory());
    request.directory_digest = digest;
    if DIRECTORY_IT_HAS.get() == digest {
        let reply: RunReply = call("run", &request).await?;
        let lacked_it = reply.result.as_ref().is_err_and(|no| no.code == Code::ToolsChanged);
        // A script could raise that code too, and must not get its writes made twice.
        if !lacked_it || !trail::of(request.lease).is_empty() {
            return Ok(reply);
        }
    }
    request.directory = Some(directory.to_string());
    let reply = call("run", &request).await?;
    DIRECTORY_IT_HAS.set(digest);
    Ok(reply)
}

async fn call<R: CandidType + DeserializeOwned>(
    method: &str,
    argument: &impl CandidType,
) -> Result<R, Refusal> {
    let call = Call::bounded_wait(check_ready()?, method).change_timeout(LEASE_SECONDS);
    let reply = call.with_arg(argument).await;
    funding::count_run();
    let unreadable =
        |_| Code::BadResult.because("the runner is of another release: run `neutron setup`");
    reply.map_err(explain)?.candid().map_err(unreadable)
}

/// Any other trap's text is withheld, because a panic might quote the script.
fn explain(failure: CallFailed) -> Refusal {
    match failure {
        CallFailed::CallRejected(reject) if reject.reject_code() == Ok(RejectCode::SysUnknown) => {
            Code::OutcomeUnknown.because(format!(
                "the runner did not answer within {LEASE_SECONDS} s, so the run was ended"
            ))
        }
        CallFailed::CallRejected(reject) if !reject.is_clean_reject() => {
            let marked = reject.reject_message().split_once(STOPPED);
            let why = marked.and_then(|(_, rest)| rest.split_once(STOPPED_END));
            let why =
                why.map_or("the Lua runtime failed on it: try it another way", |(why, _)| why);
            Code::ScriptFailed.because(one_line(why, 600))
        }
        _ => Code::Busy.because(
            "the runner is overloaded or out of cycles, and nothing was done: retry in a moment, \
             and if that lasts ask an owner to run `neutron status`",
        ),
    }
}
