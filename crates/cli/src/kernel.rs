//! Signed calls to the kernel. Its refusals become errors that keep their code.

use anyhow::{Result, anyhow};
use candid::{CandidType, Principal, utils::ArgumentEncoder};
use ic_agent::AgentError;
use neutron_protocol::{Refusal, text::one_line};
use serde::de::DeserializeOwned;

use crate::connection::Gateway;

pub struct Kernel {
    pub gateway: Gateway,
    pub id: Principal,
}

impl Kernel {
    pub fn new(gateway: Gateway, id: Principal) -> Self {
        Self { gateway, id }
    }

    pub async fn update<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Result<T> {
        self.update_on(self.id, method, arguments).await
    }

    /// For the proxy, which answers in the same form.
    pub async fn update_on<T: CandidType + DeserializeOwned>(
        &self,
        canister: Principal,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Result<T> {
        let call = self.gateway.agent.update(&canister, method);
        read(call.with_arg(candid::encode_args(arguments)?).call_and_wait().await)
    }

    pub async fn query<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Result<T> {
        let call = self.gateway.agent.query(&self.id, method);
        read(call.with_arg(candid::encode_args(arguments)?).call().await)
    }
}

fn read<T: CandidType + DeserializeOwned>(reply: Result<Vec<u8>, AgentError>) -> Result<T> {
    let reply = reply.map_err(|error| match error {
        AgentError::CertifiedReject { reject, .. }
        | AgentError::UncertifiedReject { reject, .. } => {
            anyhow!("the call was rejected: {}", one_line(&reject.reject_message, 600))
        }
        other => other.into(),
    })?;
    Ok(candid::decode_one::<Result<T, Refusal>>(&reply)??)
}
