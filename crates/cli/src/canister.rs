//! Deploying the kernel and the proxy on the local replica, as `icp deploy` does elsewhere.

use anyhow::{Context, Result};
use candid::{CandidType, Nat, Principal};
use ic_agent::Agent;
use ic_management_canister_types::{
    CanisterIdRecord, CanisterInstallMode, CanisterStatusResult, InstallCodeArgs,
    ProvisionalCreateCanisterWithCyclesArgs, ProvisionalTopUpCanisterArgs,
};
use neutron_protocol::Digest;

/// Local cycles are free. Each start fills a canister to this.
const LOCAL_CYCLES: u128 = 20_000_000_000_000;

pub struct LocalCanister<'a> {
    pub agent: &'a Agent,
    pub id: Principal,
}

impl<'a> LocalCanister<'a> {
    pub async fn create(agent: &'a Agent) -> Result<Self> {
        let anywhere = Self { agent, id: localnet::default_effective_canister_id() };
        let amount = Some(LOCAL_CYCLES.into());
        let arguments = ProvisionalCreateCanisterWithCyclesArgs { amount, ..Default::default() };
        let reply = anywhere.manage("provisional_create_canister_with_cycles", arguments).await?;
        Ok(Self { agent, id: candid::decode_one::<CanisterIdRecord>(&reply)?.canister_id })
    }

    /// Leaves the canister funded and running `module`, with its data.
    pub async fn deploy(&self, module: &[u8]) -> Result<()> {
        let record = CanisterIdRecord { canister_id: self.id };
        // A frozen canister cannot pay for its own status.
        let status = match self.manage("canister_status", &record).await {
            Ok(status) => status,
            Err(_) => {
                self.top_up(LOCAL_CYCLES.into()).await?;
                self.manage("canister_status", &record).await?
            }
        };
        let status: CanisterStatusResult = candid::decode_one(&status)?;
        if status.cycles < LOCAL_CYCLES / 2 {
            self.top_up(Nat::from(LOCAL_CYCLES) - status.cycles).await?;
        }
        let installed = match status.module_hash {
            Some(hash) if hash == Digest::of(module).0 => Ok(()),
            Some(_) => {
                self.manage("stop_canister", &record).await?;
                self.install(CanisterInstallMode::Upgrade(None), module).await
            }
            None => self.install(CanisterInstallMode::Install, module).await,
        };
        self.manage("start_canister", &record).await?;
        installed
    }

    async fn install(&self, mode: CanisterInstallMode, module: &[u8]) -> Result<()> {
        let arguments = InstallCodeArgs {
            mode,
            canister_id: self.id,
            wasm_module: module.to_vec(),
            arg: candid::encode_args(())?,
            sender_canister_version: None,
        };
        self.manage("install_code", arguments).await.map(drop)
    }

    async fn top_up(&self, amount: Nat) -> Result<()> {
        let arguments = ProvisionalTopUpCanisterArgs { canister_id: self.id, amount };
        self.manage("provisional_top_up_canister", arguments).await.map(drop)
    }

    async fn manage(&self, method: &str, argument: impl CandidType) -> Result<Vec<u8>> {
        let call = self.agent.update(&Principal::management_canister(), method);
        let call = call.with_effective_canister_id(self.id).with_arg(candid::encode_one(argument)?);
        call.call_and_wait().await.with_context(|| format!("{method} failed"))
    }
}
