//! A canister that the signer controls, through the management canister.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use candid::{CandidType, Deserialize, Nat, Principal};
use ic_agent::{Agent, AgentError};
use ic_management_canister_types::{
    CanisterIdRecord, CanisterInstallMode, CanisterStatusType, InstallChunkedCodeArgs,
    ProvisionalCreateCanisterWithCyclesArgs, ProvisionalTopUpCanisterArgs, UpgradeFlags,
    UploadChunkArgs,
};
use neutron_protocol::{Digest, install::CHUNK_BYTES, maintenance::is_rate_limit, text::one_line};

/// Local cycles are free, and a canister there is filled to this.
const LOCAL_CYCLES: u128 = 20_000_000_000_000;
/// Between tries while the platform holds a canister back. Each try is paid for.
const PAUSES_IN_SECONDS: [u64; 12] = [1, 1, 2, 4, 8, 15, 30, 60, 60, 120, 120, 180];

/// What is read of `canister_status`. Older replicas lack some of the rest.
#[derive(CandidType, Deserialize)]
pub struct Status {
    pub status: CanisterStatusType,
    pub module_hash: Option<Vec<u8>>,
    cycles: Nat,
}

#[derive(Clone, Copy)]
pub struct Managed<'a> {
    pub agent: &'a Agent,
    pub id: Principal,
}

impl<'a> Managed<'a> {
    /// On a local replica only.
    pub async fn create(agent: &'a Agent) -> Result<Self> {
        let anywhere = Self { agent, id: localnet::default_effective_canister_id() };
        let amount = Some(LOCAL_CYCLES.into());
        let arguments = ProvisionalCreateCanisterWithCyclesArgs { amount, ..Default::default() };
        let reply = anywhere.manage("provisional_create_canister_with_cycles", arguments).await?;
        Ok(Self { agent, id: candid::decode_one::<CanisterIdRecord>(&reply)?.canister_id })
    }

    /// On a local replica only.
    pub async fn top_up(&self, amount: u128) -> Result<()> {
        let arguments =
            ProvisionalTopUpCanisterArgs { canister_id: self.id, amount: amount.into() };
        self.manage("provisional_top_up_canister", arguments).await.map(drop)
    }

    /// On a local replica only.
    pub async fn refill(&self) -> Result<()> {
        // A frozen canister cannot pay for its own status.
        match self.status().await {
            Ok(status) if status.cycles >= LOCAL_CYCLES / 2 => Ok(()),
            _ => self.top_up(LOCAL_CYCLES).await,
        }
    }

    pub async fn status(&self) -> Result<Status> {
        Ok(candid::decode_one(&self.manage("canister_status", self.record()).await?)?)
    }

    /// Leaves the canister running `module`, with its data.
    pub async fn deploy(&self, module: &[u8]) -> Result<()> {
        let installed = match self.status().await?.module_hash {
            Some(hash) if hash == Digest::of(module).0 => Ok(()),
            Some(_) => {
                self.stop().await?;
                self.install(CanisterInstallMode::Upgrade(None), module).await
            }
            None => self.install(CanisterInstallMode::Install, module).await,
        };
        self.start().await?;
        installed
    }

    pub async fn stop(&self) -> Result<()> {
        self.manage("stop_canister", self.record()).await.map(drop)
    }

    pub async fn start(&self) -> Result<()> {
        self.manage("start_canister", self.record()).await.map(drop)
    }

    pub async fn install(&self, mode: CanisterInstallMode, module: &[u8]) -> Result<()> {
        self.install_with(mode, module, candid::encode_args(())?).await
    }

    /// An upgrade that runs nothing on the old heap, which a backup may have left blank.
    pub async fn rebuild_heap(&self, module: &[u8], argument: Vec<u8>) -> Result<()> {
        let flags = UpgradeFlags { skip_pre_upgrade: Some(true), wasm_memory_persistence: None };
        self.install_with(CanisterInstallMode::Upgrade(Some(flags)), module, argument).await
    }

    pub async fn install_with(
        &self,
        mode: CanisterInstallMode,
        module: &[u8],
        arg: Vec<u8>,
    ) -> Result<()> {
        let mut chunk_hashes_list = Vec::new();
        for chunk in module.chunks(CHUNK_BYTES) {
            let upload = UploadChunkArgs { canister_id: self.id, chunk: chunk.to_vec() };
            chunk_hashes_list
                .push(candid::decode_one(&self.manage("upload_chunk", upload).await?)?);
        }
        let arguments = InstallChunkedCodeArgs {
            mode,
            target_canister: self.id,
            store_canister: None,
            chunk_hashes_list,
            wasm_module_hash: Digest::of(module).0.to_vec(),
            arg,
            sender_canister_version: None,
        };
        let installed = self.manage("install_chunked_code", arguments).await;
        self.manage("clear_chunk_store", self.record()).await?;
        installed.map(drop)
    }

    fn record(&self) -> CanisterIdRecord {
        CanisterIdRecord { canister_id: self.id }
    }

    pub async fn manage(&self, method: &str, argument: impl CandidType) -> Result<Vec<u8>> {
        let (argument, mut pauses) = (candid::encode_one(argument)?, PAUSES_IN_SECONDS.iter());
        loop {
            let call = self.agent.update(&Principal::management_canister(), method);
            let call = call.with_effective_canister_id(self.id).with_arg(argument.clone());
            match (call.call_and_wait().await, pauses.next()) {
                (Err(AgentError::CertifiedReject { reject, .. }), Some(&pause))
                    if is_rate_limit(&reject.reject_message) =>
                {
                    tokio::time::sleep(Duration::from_secs(pause)).await;
                }
                (reply, _) => {
                    return reply.map_err(plain).with_context(|| format!("{method} failed"));
                }
            }
        }
    }
}

/// A reject as one line, since its text is a canister's own.
pub fn plain(error: AgentError) -> anyhow::Error {
    match error {
        AgentError::CertifiedReject { reject, .. }
        | AgentError::UncertifiedReject { reject, .. } => {
            anyhow!("the call was rejected: {}", one_line(&reject.reject_message, 600))
        }
        other => other.into(),
    }
}
