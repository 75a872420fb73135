//! Drives a live network through `ic-agent`.

use candid::{CandidType, Principal};
use ic_agent::identity::AnonymousIdentity;
use ic_agent::{Agent, AgentError, Identity};
use ic_management_canister_types::{
    CanisterIdRecord, CanisterInstallMode, InstallCodeArgs, ProvisionalCreateCanisterWithCyclesArgs,
};
use localnet::{Network, NetworkConfig, default_effective_canister_id};

use super::{module, number};

pub async fn network() -> Network {
    Network::start(NetworkConfig::default()).await.unwrap()
}

pub fn url(port: u16) -> String {
    format!("http://127.0.0.1:{port}")
}

pub fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

pub async fn agent(port: u16) -> Agent {
    agent_as(port, AnonymousIdentity).await
}

pub async fn agent_as(port: u16, identity: impl Identity + 'static) -> Agent {
    let builder = Agent::builder().with_url(url(port)).with_http_client(http());
    let agent = builder.with_identity(identity).build().unwrap();
    agent.fetch_root_key().await.unwrap();
    agent
}

pub async fn manage(
    agent: &Agent,
    effective: Principal,
    method: &str,
    args: impl CandidType,
) -> Result<Vec<u8>, AgentError> {
    let call = agent.update(&Principal::management_canister(), method);
    call.with_effective_canister_id(effective).with_arg(candid::encode_one(args).unwrap()).await
}

pub async fn deploy(agent: &Agent, body: &str) -> Principal {
    let args = ProvisionalCreateCanisterWithCyclesArgs::default();
    let method = "provisional_create_canister_with_cycles";
    let created = manage(agent, default_effective_canister_id(), method, args).await.unwrap();
    let CanisterIdRecord { canister_id } = candid::decode_one(&created).unwrap();
    let args = InstallCodeArgs {
        mode: CanisterInstallMode::Install,
        canister_id,
        wasm_module: module(body),
        arg: vec![],
        sender_canister_version: None,
    };
    manage(agent, canister_id, "install_code", args).await.unwrap();
    canister_id
}

pub async fn update(agent: &Agent, canister: Principal, method: &str) -> Result<u64, AgentError> {
    agent.update(&canister, method).with_arg(canister.as_slice()).await.map(number)
}

pub async fn query(agent: &Agent, canister: Principal, method: &str) -> Result<u64, AgentError> {
    agent.query(&canister, method).await.map(number)
}

/// The HTTP status with which the replica refused a request.
pub fn refusal<T: std::fmt::Debug>(result: Result<T, AgentError>) -> u16 {
    match result {
        Err(AgentError::HttpError(payload)) => payload.status,
        other => panic!("expected an HTTP error, got {other:?}"),
    }
}
