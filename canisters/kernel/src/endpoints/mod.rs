//! The Candid interface. Each method identifies its caller and delegates.

mod apps;
mod brokers;

use candid::{CandidType, Principal};
use ic_cdk::{query, update};
use neutron_gate::budget::request_fee;
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    admin::{Configuration, MintRequest, Minted, Pairing, Pulse, Status, TokenInfo},
    approval::{Approval, ApprovalDetail, ApprovalRequest, Decision},
    audit::{ArchivePage, CertifiedHead, Ending, RowPage, RowQuery, Subject},
    call::{CallRequest, CallResult, Catalog, Credential, FunctionCall, ToolsRequest},
    facts::Collection,
    http::{Request, Response},
    maintenance::{JobRequest, Member},
    run::{LeaseReply, LeaseRequest},
};
use serde_bytes::ByteBuf;

use crate::{
    approvals, audit,
    brokers::webhooks,
    budget, calls, discovery, functions,
    identity::Identity,
    install, maintenance, owners, pairing, proxy, queries,
    runs::{self, runner},
    site, tokens,
};

type Reply<T> = Result<T, Refusal>;

/// Runs what only an owner may do, and leaves a row whoever asked.
async fn owner_action<T, A: CandidType>(
    action: &str,
    target: impl ToString,
    arguments: A,
    run: impl AsyncFnOnce(&Identity, A) -> Reply<T>,
) -> Reply<T> {
    let (owner, subject) = require_owner(action, &target.to_string(), &arguments)?;
    let row = audit::open(subject);
    let result = run(&owner, arguments).await;
    row.close(Ending::of(&result));
    result
}

fn require_owner(
    action: &str,
    target: &str,
    arguments: &impl CandidType,
) -> Reply<(Identity, Subject)> {
    let identity = Identity::of_caller(None)?;
    let encoded = candid::encode_one(arguments).expect("what was decoded encodes");
    let subject = audit::subject(&identity, action, target, &encoded);
    if let Err(refusal) = identity.require_owner() {
        budget::charge(&identity, request_fee(encoded.len()));
        return Err(audit::refuse(subject, refusal));
    }
    Ok((identity, subject))
}

fn require_controller(to: &str) -> Reply<()> {
    if ic_cdk::api::is_controller(&ic_cdk::api::msg_caller()) {
        return Ok(());
    }
    Err(Code::OwnerOnly.because(format!("only a controller of the kernel may {to}")))
}

fn owner_query<T>(read: impl FnOnce() -> T) -> Reply<T> {
    Identity::of_caller(None)?.require_owner().map(|()| read())
}

#[query]
fn http_request(request: Request) -> Response {
    webhooks::answer(&request).unwrap_or_else(|| site::answer(&request))
}

#[update]
async fn call(request: CallRequest) -> Reply<CallResult> {
    calls::call(request).await
}

#[update]
async fn tools(request: ToolsRequest) -> Reply<Catalog> {
    discovery::tools(request).await
}

#[update]
async fn function_call(request: FunctionCall) -> Reply<ByteBuf> {
    functions::call(request).await
}

#[query(composite = true)]
async fn call_query(request: CallRequest) -> Reply<CallResult> {
    queries::call(request).await
}

#[query(composite = true)]
async fn function_query(request: FunctionCall) -> Reply<ByteBuf> {
    queries::function(request).await
}

#[update]
async fn approval_request(request: ApprovalRequest) -> Reply<ApprovalDetail> {
    approvals::request(request).await
}

#[query]
fn approval_list(credential: Option<Credential>) -> Reply<Vec<Approval>> {
    Ok(approvals::list(&Identity::of_caller(credential)?))
}

#[query]
fn approval_get(credential: Option<Credential>, id: u64) -> Reply<ApprovalDetail> {
    approvals::get(&Identity::of_caller(credential)?, id)
}

#[update]
async fn approval_decide(decision: Decision) -> Reply<ApprovalDetail> {
    approvals::decide(decision).await
}

#[update]
async fn lease_call(request: LeaseRequest) -> LeaseReply {
    runs::lease_call(request).await
}

/// An update only because it asks other canisters. Like any owner's query, it is not a row.
#[update]
async fn status() -> Reply<Status> {
    let (owner, _) = require_owner("status", "", &())?;
    let status = crate::status::status().await;
    owner.recheck().map(|_| status)
}

#[query]
fn pulse() -> Reply<Pulse> {
    owner_query(crate::pulse::read)
}

#[update]
async fn configure(configuration: Configuration) -> Reply<()> {
    owner_action("configure", "", configuration, async |_, new| proxy::configure(new).await).await
}

#[query]
fn runner_module() -> Reply<Option<Digest>> {
    owner_query(|| runner::get()?.module)
}

#[update]
async fn runner_install(module: ByteBuf) -> Reply<()> {
    let install = async |_: &Identity, module: ByteBuf| runner::install(module.into_vec()).await;
    owner_action("runner.install", Digest::of(&module), module, install).await
}

#[query]
fn owner_list() -> Reply<Vec<Principal>> {
    owner_query(owners::list)
}

#[update]
async fn owner_add(owner: Principal) -> Reply<()> {
    owner_action("owner.add", owner, owner, async |_, owner| owners::add(owner)).await
}

#[update]
async fn owner_remove(owner: Principal) -> Reply<()> {
    owner_action("owner.remove", owner, owner, async |_, owner| owners::remove(owner)).await
}

/// Makes the caller an owner, if it controls the kernel.
#[update]
async fn owner_restore() -> Reply<()> {
    let controller = ic_cdk::api::msg_caller();
    require_controller("restore an owner")?;
    owners::restore(controller)?;
    owner_action("owner.restore", controller, (), async |_, ()| Ok(())).await
}

#[update]
async fn maintenance_begin(request: JobRequest) -> Reply<Vec<Member>> {
    let begin = async |_: &Identity, request| {
        require_controller("back it up, upgrade it or restore it")?;
        maintenance::begin(request).await
    };
    owner_action("maintenance.begin", request.job, request, begin).await
}

#[update]
async fn maintenance_pause() -> Reply<()> {
    let pause = async |_: &Identity, ()| {
        require_controller("back it up")?;
        maintenance::pause().await
    };
    owner_action("maintenance.pause", "", (), pause).await
}

#[update]
async fn maintenance_resume() -> Reply<()> {
    let resume = async |_: &Identity, ()| {
        require_controller("back it up")?;
        maintenance::resume().await
    };
    owner_action("maintenance.resume", "", (), resume).await
}

#[update]
async fn maintenance_end() -> Reply<()> {
    let end = async |_: &Identity, ()| {
        require_controller("end a backup, an upgrade or a restore")?;
        maintenance::end().await
    };
    owner_action("maintenance.end", "", (), end).await
}

#[update]
async fn facts_collect(collection: Collection) -> Reply<Vec<AppId>> {
    let collect = async |_: &Identity, ()| {
        require_controller("restore it")?;
        maintenance::collect_facts(collection).await
    };
    owner_action("facts.collect", "", (), collect).await
}

#[update]
async fn facts_deliver() -> Reply<()> {
    let deliver = async |_: &Identity, ()| {
        require_controller("restore it")?;
        install::rewinds::deliver(&install::lock()?).await;
        Ok(())
    };
    owner_action("facts.deliver", "", (), deliver).await
}

#[update]
async fn pair_begin() -> Reply<Pairing> {
    owner_action("pair.begin", "", (), async |owner, ()| pairing::begin(owner).await).await
}

/// Makes the caller an owner, if it holds a pairing link's code.
#[update]
async fn pair_claim(code: String) -> Reply<()> {
    let browser = ic_cdk::api::msg_caller();
    maintenance::check_open()?;
    pairing::claim(&code, browser)?;
    owner_action("pair.claim", browser, (), async |_, ()| Ok(())).await
}

#[query]
fn token_list() -> Reply<Vec<TokenInfo>> {
    owner_query(tokens::list)
}

#[update]
async fn token_mint(request: MintRequest) -> Reply<Minted> {
    owner_action("token.mint", request.name.clone(), request, tokens::mint).await
}

#[update]
async fn token_revoke(name: String) -> Reply<()> {
    owner_action("token.revoke", &name, &name, async |_, name| tokens::revoke(name).await).await
}

#[query]
fn audit_rows(query: RowQuery) -> Reply<RowPage> {
    owner_query(|| audit::rows(&query))
}

#[query]
fn audit_entries(from: u64) -> Reply<Vec<ByteBuf>> {
    owner_query(|| audit::entries(from))
}

#[query]
fn audit_archive(from: u64, end: u64) -> Reply<ArchivePage> {
    owner_query(|| audit::archive(from, end))
}

#[query]
fn audit_head() -> Reply<CertifiedHead> {
    owner_query(audit::certified_head)?
}

/// Tools read the interface from the module, and check an upgrade against it.
#[allow(unsafe_code)]
#[cfg_attr(target_family = "wasm", unsafe(link_section = "icp:public candid:service"))]
#[used]
static INTERFACE: [u8; include_bytes!("../../../../candid/kernel.did").len()] =
    *include_bytes!("../../../../candid/kernel.did");

#[cfg(test)]
mod tests {
    use candid_parser::utils::{CandidSource, service_equal};

    use neutron_protocol::{
        admin::*, broker::*, call::Frame, connection::*, install::*, time::Millis, vetkeys::*,
    };

    use super::*;

    #[test]
    fn the_committed_interface_is_the_exported_one() {
        candid::export_service!();
        let committed = CandidSource::Text(str::from_utf8(&INTERFACE).unwrap());
        service_equal(CandidSource::Text(&__export_service()), committed).unwrap();
    }
}
