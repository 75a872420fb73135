//! The Candid interface.

use candid::{Nat, Principal};
use ic_cdk::{
    api::{certified_data_set, data_certificate, is_controller, msg_caller},
    query, trap, update,
};
use neutron_protocol::{
    Code, Digest, Refusal,
    http::{Request, Response},
    install::Chunk,
    repository::{
        Announcement, INDEX_PATH, INFO_PATH, IndexRequest, ManifestRequest, PackageRequest, Reply,
        manifest_path, package_path, parse_digest,
    },
};
use serde_bytes::ByteBuf;

use crate::{documents, releases, served, setups, uploads};

#[query]
fn repo_info(request: IndexRequest) -> Reply {
    read(INFO_PATH, request.index)
}

#[query]
fn repo_manifests(request: IndexRequest) -> Reply {
    read(INDEX_PATH, request.index)
}

#[query]
fn repo_manifest(request: ManifestRequest) -> Reply {
    read(&manifest_path(&or_trap(request.id.parse())), request.index)
}

#[query]
fn repo_package(request: PackageRequest) -> Reply {
    read(&package_path(&or_trap(parse_digest(&request.sha256))), request.index)
}

#[query]
fn http_request(request: Request) -> Response {
    served::http(&request, &certificate())
}

#[update]
fn publish_begin(announcement: Announcement) -> Result<(), Refusal> {
    require_publisher()?;
    uploads::begin(announcement)
}

#[update]
fn publish_chunk(chunk: Chunk) -> Result<(), Refusal> {
    require_publisher()?;
    uploads::accept(&chunk)
}

#[update]
fn publish_commit(sha256: Digest) -> Result<ByteBuf, Refusal> {
    change(|| releases::commit(sha256).map(ByteBuf::from))
}

#[update]
fn info_set(document: ByteBuf) -> Result<(), Refusal> {
    change(|| documents::set_info(document.into_vec()))
}

#[update]
fn manifest_set(document: ByteBuf) -> Result<Digest, Refusal> {
    change(|| setups::set(document.into_vec()))
}

#[update]
fn manifest_withdraw(id: String) -> Result<(), Refusal> {
    change(|| setups::withdraw(&id.parse()?))
}

/// The anonymous principal is everyone, even when it is a controller.
pub fn require_publisher() -> Result<(), Refusal> {
    let caller = msg_caller();
    if caller == Principal::anonymous() || !is_controller(&caller) {
        return Err(Code::OwnerOnly.because(format!(
            "{caller} may not publish here: sign as one of the repository's controllers"
        )));
    }
    Ok(())
}

/// Lets a publisher change what is served, and certifies the outcome.
fn change<T>(run: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    require_publisher()?;
    let outcome = run();
    certified_data_set(served::certified_data());
    outcome
}

fn read(path: &str, index: Nat) -> Reply {
    or_trap(served::chunk(path, index, certificate()))
}

fn certificate() -> Vec<u8> {
    data_certificate().unwrap_or_else(|| trap("only a query has a certificate: call this as one"))
}

/// The protocol's replies have no room for a refusal.
fn or_trap<T>(outcome: Result<T, Refusal>) -> T {
    outcome.unwrap_or_else(|refusal| trap(refusal.to_string()))
}

/// Tools read the interface from the module, and check an upgrade against it.
#[allow(unsafe_code)]
#[cfg_attr(target_family = "wasm", unsafe(link_section = "icp:public candid:service"))]
#[used]
static INTERFACE: [u8; include_bytes!("../../../candid/repository.did").len()] =
    *include_bytes!("../../../candid/repository.did");

#[cfg(test)]
mod tests {
    use candid_parser::utils::{CandidSource, service_equal};

    use super::*;

    #[test]
    fn the_committed_interface_is_the_exported_one() {
        candid::export_service!();
        let committed = CandidSource::Text(str::from_utf8(&INTERFACE).unwrap());
        service_equal(CandidSource::Text(&__export_service()), committed).unwrap();
    }
}
