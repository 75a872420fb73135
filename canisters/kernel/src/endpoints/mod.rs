//! The Candid interface. Each method names its signer, and delegates.

mod apps;
mod brokers;
mod notify;
mod oauth;
mod people;

use std::marker::PhantomData;

use candid::CandidType;
use ic_cdk::{
    api::{msg_caller, msg_reply},
    query, update,
};
use neutron_kernel::{Audience, Identity, Kernel, Result as Reply};
use neutron_protocol::{
    AppId, Digest,
    admin::{Configuration, Probes, Pulse, Status},
    approval::{Approval, ApprovalDetail, ApprovalRequest, Decision},
    audit::{ArchivePage, CertifiedHead, RowPage, RowQuery},
    call::{CallRequest, CallResult, Catalog, Credential, FunctionCall, ToolsRequest},
    encoding::encode,
    facts::Collection,
    history::{Activity, ActivityRequest, UndoRequest},
    http::{Request, Response},
    maintenance::{JobRequest, Member, ProviderKeys},
    run::{LeaseReply, LeaseRequest},
};
use serde_bytes::ByteBuf;

use crate::kernel;

async fn owner_action<T, A: CandidType>(
    action: &str,
    target: impl ToString,
    arguments: A,
    run: impl AsyncFnOnce(&Identity, A) -> Reply<T>,
) -> Reply<T> {
    let target = target.to_string();
    kernel().access.act(Audience::Owners, msg_caller(), action, &target, arguments, run).await
}

async fn person_action<T, A: CandidType>(
    action: &str,
    target: impl ToString,
    arguments: A,
    run: impl AsyncFnOnce(&Identity, A) -> Reply<T>,
) -> Reply<T> {
    let target = target.to_string();
    kernel().access.act(Audience::People, msg_caller(), action, &target, arguments, run).await
}

/// An owner's action that also takes a controller of the kernel, `to` do it.
async fn controller_action<T, A: CandidType>(
    action: &str,
    target: impl ToString,
    to: &str,
    arguments: A,
    run: impl AsyncFnOnce(A) -> Reply<T>,
) -> Reply<T> {
    owner_action(action, target, arguments, async |owner, arguments| {
        kernel().access.require_controller(owner.signer, to)?;
        run(arguments).await
    })
    .await
}

fn require_owner(action: &str, target: &str, arguments: impl CandidType) -> Reply<Identity> {
    let arguments = encode((arguments,));
    Ok(kernel().access.admit(Audience::Owners, msg_caller(), action, target, &arguments)?.0)
}

fn owner_query<T>(read: impl FnOnce(&Kernel) -> T) -> Reply<T> {
    caller(None)?.require_owner().map(|()| read(kernel()))
}

fn person_query<T>(read: impl FnOnce(&Kernel, &Identity) -> T) -> Reply<T> {
    let viewer = caller(None)?;
    viewer.require_person().map(|_| read(kernel(), &viewer))
}

fn caller(credential: Option<Credential>) -> Reply<Identity> {
    kernel().access.identify(msg_caller(), credential)
}

/// For the methods that agents call, whose cost matters most.
fn reply<T: CandidType>(value: T) -> PhantomData<T> {
    msg_reply(encode((value,)));
    PhantomData
}

#[query]
fn http_request(request: Request) -> Response {
    kernel().site.answer(&request)
}

#[update(manual_reply = true)]
async fn call(request: CallRequest) -> PhantomData<Reply<CallResult>> {
    reply(kernel().calls.call(msg_caller(), request).await)
}

#[update(manual_reply = true)]
async fn tools(request: ToolsRequest) -> PhantomData<Reply<Catalog>> {
    reply(kernel().calls.tools(msg_caller(), request).await)
}

#[update]
async fn function_call(request: FunctionCall) -> Reply<ByteBuf> {
    kernel().calls.call_function(msg_caller(), request).await
}

#[query(composite = true)]
async fn call_query(request: CallRequest) -> Reply<CallResult> {
    kernel().calls.query(msg_caller(), request).await
}

#[query(composite = true)]
async fn function_query(request: FunctionCall) -> Reply<ByteBuf> {
    kernel().calls.query_function(msg_caller(), request).await
}

#[update]
async fn approval_request(request: ApprovalRequest) -> Reply<ApprovalDetail> {
    kernel().calls.request_approval(msg_caller(), request).await
}

#[query]
fn approval_list(credential: Option<Credential>) -> Reply<Vec<Approval>> {
    Ok(kernel().calls.approvals.list(&caller(credential)?))
}

#[query]
fn approval_get(credential: Option<Credential>, id: u64) -> Reply<ApprovalDetail> {
    kernel().calls.approvals.get(&caller(credential)?, id)
}

#[update]
async fn approval_decide(decision: Decision) -> Reply<ApprovalDetail> {
    kernel().calls.decide(msg_caller(), decision).await
}

/// An update only because it asks the apps. It is not a row.
#[update]
async fn activity(request: ActivityRequest) -> Reply<Activity> {
    kernel().calls.activity(msg_caller(), request).await
}

#[update]
async fn undo(request: UndoRequest) -> Reply<Activity> {
    kernel().calls.undo(msg_caller(), request).await
}

#[update(manual_reply = true)]
async fn lease_call(request: LeaseRequest) -> PhantomData<LeaseReply> {
    reply(kernel().calls.call_on_lease(msg_caller(), request).await)
}

/// An update only because it asks other canisters. Like any owner's query, it is not a row.
#[update]
async fn status() -> Reply<Status> {
    let owner = require_owner("status", "", ())?;
    let status = kernel().status().await;
    kernel().access.recheck(&owner).map(|_| status)
}

#[update]
async fn probe() -> Reply<Probes> {
    owner_action("probe", "", (), async |_, ()| Ok(kernel().probe().await)).await
}

#[query]
fn pulse() -> Reply<Pulse> {
    person_query(Kernel::pulse)?
}

#[update]
async fn configure(configuration: Configuration) -> Reply<()> {
    owner_action("configure", "", configuration, async |_, new| kernel().configure(new).await).await
}

#[query]
fn runner_module() -> Reply<Option<Digest>> {
    owner_query(Kernel::runner_module)
}

#[update]
async fn runner_install(module: ByteBuf) -> Reply<()> {
    let install =
        async |_: &Identity, module: ByteBuf| kernel().install_runner(module.into_vec()).await;
    owner_action("runner.install", Digest::of(&module), module, install).await
}

#[update]
async fn maintenance_begin(request: JobRequest) -> Reply<Vec<Member>> {
    let (to, controller) = ("back it up, upgrade it or restore it", msg_caller());
    let begin = |request| kernel().begin_job(controller, request);
    controller_action("maintenance.begin", request.job, to, request, begin).await
}

#[update]
async fn maintenance_pause() -> Reply<()> {
    controller_action("maintenance.pause", "", "back it up", (), |()| kernel().pause_for_backup())
        .await
}

#[update]
async fn maintenance_resume() -> Reply<()> {
    controller_action("maintenance.resume", "", "back it up", (), |()| {
        kernel().resume_after_backup()
    })
    .await
}

#[update]
async fn maintenance_end() -> Reply<()> {
    let to = "end a backup, an upgrade or a restore";
    controller_action("maintenance.end", "", to, (), |()| kernel().end_job()).await
}

/// A controller could read these from a snapshot anyway.
#[update]
async fn maintenance_keys() -> Reply<ProviderKeys> {
    controller_action("maintenance.keys", "", "restore it", (), async |()| {
        Ok(kernel().carry_secrets())
    })
    .await
}

#[update]
async fn facts_collect(collection: Collection) -> Reply<Vec<AppId>> {
    controller_action("facts.collect", "", "restore it", (), |()| {
        kernel().collect_facts(collection)
    })
    .await
}

#[update]
async fn facts_deliver() -> Reply<()> {
    controller_action("facts.deliver", "", "restore it", (), |()| kernel().deliver_facts()).await
}

#[query]
fn audit_rows(query: RowQuery) -> Reply<RowPage> {
    owner_query(|it| it.audit.rows(&query))
}

#[query]
fn audit_entries(from: u64) -> Reply<Vec<ByteBuf>> {
    owner_query(|it| it.audit.entries(from))
}

#[query]
fn audit_archive(from: u64, end: u64) -> Reply<ArchivePage> {
    owner_query(|it| it.audit.archive(from, end))
}

#[query]
fn audit_head() -> Reply<CertifiedHead> {
    owner_query(|it| it.audit.certified_head())?
}

/// Tools read the interface from the module, and check an upgrade against it.
#[allow(unsafe_code)]
#[cfg_attr(target_family = "wasm", unsafe(link_section = "icp:public candid:service"))]
#[used]
static INTERFACE: [u8; include_bytes!("../../../../candid/kernel.did").len()] =
    *include_bytes!("../../../../candid/kernel.did");

#[cfg(test)]
mod tests {
    use candid::Principal;
    use candid_parser::utils::{CandidSource, service_equal};

    use neutron_oauth::wire::*;
    use neutron_protocol::identity::Bearer;
    use neutron_protocol::{
        admin::*, broker::*, call::Frame, connection::*, history::*, install::*, notify::*,
        people::*, rule::*, time::Millis, vetkeys::*,
    };

    use super::*;

    #[test]
    fn the_committed_interface_is_the_exported_one() {
        candid::export_service!();
        let committed = CandidSource::Text(str::from_utf8(&INTERFACE).unwrap());
        service_equal(CandidSource::Text(&__export_service()), committed).unwrap();
    }
}
