//! The management canister's steps, each failure as a refusal that says which step it was.

use candid::{CandidType, Principal};
use ic_management_canister_types::{
    CanisterIdRecord, CanisterInstallMode, CanisterSettings, ChunkHash, CreateCanisterArgs,
    DeleteCanisterSnapshotArgs, InstallChunkedCodeArgs, InstallCodeArgs, LoadCanisterSnapshotArgs,
    Snapshot, TakeCanisterSnapshotArgs, UninstallCodeArgs, UpdateSettingsArgs, UploadChunkArgs,
};
use neutron_protocol::{
    Code, Digest, Refusal,
    admin::{CanisterStatus, Funds},
    encoding::{Arguments, encode},
    install::CHUNK_BYTES,
    maintenance::is_rate_limit,
    text::one_line,
};
use serde::de::DeserializeOwned;

use super::{BILLION, Base, decode};
use crate::{
    Result,
    platform::{Call, Failure, RejectCode, Service},
};

/// What a new app's canister starts with.
const ENDOWMENT: u128 = 400 * BILLION;
const STOP_SECONDS: u32 = 60;
const READ_SECONDS: u32 = 300;
/// Each takes two rounds, in which the platform forgives 150 MiB.
const TRIES_WHILE_LIMITED: usize = 150;

pub type SnapshotId = Vec<u8>;

/// A module in the kernel's own chunk store, where it costs the app no downtime and no snapshot room.
pub struct Staged {
    chunks: Vec<ChunkHash>,
    digest: Digest,
}

#[derive(Clone, Copy)]
pub struct Management<'a>(&'a Base);

impl Base {
    pub fn management(&self) -> Management<'_> {
        Management(self)
    }
}

impl Management<'_> {
    pub async fn entropy(self) -> Result<[u8; 32]> {
        let bytes = self.read::<Vec<u8>>("raw_rand", ()).await.ok();
        bytes
            .and_then(|bytes| bytes.try_into().ok())
            .ok_or_else(|| Code::Busy.because("the platform gave no randomness: retry in a moment"))
    }

    /// The only way to wait within a call is to make another.
    pub async fn pass_two_rounds(self) {
        let _ = self.entropy().await;
    }

    pub fn price_of_creating(self) -> u128 {
        self.0.price(Service::NewCanister) + self.0.scaled(ENDOWMENT)
    }

    /// An empty canister that only the kernel controls.
    pub async fn create(self) -> Result<Principal> {
        let price = self.price_of_creating();
        self.0.afford(price)?;
        let arguments = CreateCanisterArgs { settings: None, sender_canister_version: None };
        let created = self.pay::<CanisterIdRecord>("create_canister", arguments, price).await;
        let created = created.map_err(failed("no canister could be created"))?;
        self.note_gift(price);
        Ok(created.canister_id)
    }

    pub async fn stage(self, module: &[u8]) -> Result<Staged> {
        self.unstage().await;
        let mut chunks = Vec::new();
        for chunk in module.chunks(CHUNK_BYTES) {
            let upload =
                UploadChunkArgs { canister_id: self.0.platform.id(), chunk: chunk.to_vec() };
            let hash = self.change("upload_chunk", upload).await;
            chunks.push(hash.map_err(failed("the module could not be stored"))?);
        }
        Ok(Staged { chunks, digest: Digest::of(module) })
    }

    /// Should this fail, the chunks cost a little rent until the next install.
    pub async fn unstage(self) {
        let _ = self.change::<()>("clear_chunk_store", named(self.0.platform.id())).await;
    }

    pub async fn install_staged(
        self,
        target_canister: Principal,
        mode: CanisterInstallMode,
        module: Staged,
    ) -> Result {
        let arguments = InstallChunkedCodeArgs {
            mode,
            target_canister,
            store_canister: Some(self.0.platform.id()),
            chunk_hashes_list: module.chunks,
            wasm_module_hash: module.digest.0.to_vec(),
            arg: encode(()),
            sender_canister_version: None,
        };
        let installed = self.change("install_chunked_code", arguments).await;
        installed.map_err(failed("the module did not start, and nothing changed"))
    }

    /// Replaces the canister's code and data with a small module.
    pub async fn reinstall(
        self,
        canister_id: Principal,
        wasm_module: Vec<u8>,
    ) -> Result<(), Failure> {
        let arguments = InstallCodeArgs {
            mode: CanisterInstallMode::Reinstall,
            canister_id,
            wasm_module,
            arg: encode(()),
            sender_canister_version: None,
        };
        self.change("install_code", arguments).await
    }

    pub async fn uninstall(self, canister_id: Principal) -> Result<(), Failure> {
        let arguments = UninstallCodeArgs { canister_id, sender_canister_version: None };
        self.change("uninstall_code", arguments).await
    }

    pub async fn delete(self, canister: Principal) -> Result<(), Failure> {
        self.change("delete_canister", named(canister)).await
    }

    pub async fn stop(self, canister: Principal) -> Result {
        let (management, arguments) = (Principal::management_canister(), (named(canister),));
        let stopped = self.0.call(management, "stop_canister", arguments, Some(STOP_SECONDS)).await;
        stopped.map_err(failed("the app would not stop, so it is unchanged"))
    }

    pub async fn start(self, canister: Principal) -> Result {
        let started = self.change("start_canister", named(canister)).await;
        started.map_err(failed("the app could not be started"))
    }

    pub async fn update_settings(
        self,
        canister_id: Principal,
        settings: CanisterSettings,
    ) -> Result {
        let arguments = UpdateSettingsArgs { canister_id, settings, sender_canister_version: None };
        let updated = self.change("update_settings", arguments).await;
        updated.map_err(failed("the canister's settings could not be changed"))
    }

    pub async fn take_snapshot(self, canister_id: Principal) -> Result<SnapshotId> {
        let arguments = TakeCanisterSnapshotArgs {
            canister_id,
            replace_snapshot: None,
            uninstall_code: None,
            sender_canister_version: None,
        };
        let snapshot = self.change::<Snapshot>("take_canister_snapshot", arguments).await;
        Ok(snapshot.map_err(failed("no snapshot could be taken, so the app is unchanged"))?.id)
    }

    pub async fn load_snapshot(self, canister_id: Principal, snapshot_id: SnapshotId) -> Result {
        let arguments =
            LoadCanisterSnapshotArgs { canister_id, snapshot_id, sender_canister_version: None };
        let loaded = self.change("load_canister_snapshot", arguments).await;
        loaded.map_err(failed("the app's snapshot could not be loaded"))
    }

    /// Any that stays is deleted the next time.
    pub async fn keep_only_snapshot(self, canister_id: Principal, kept: Option<SnapshotId>) {
        let all =
            self.read::<Vec<Snapshot>>("list_canister_snapshots", (named(canister_id),)).await;
        for spare in all.into_iter().flatten().filter(|it| Some(&it.id) != kept.as_ref()) {
            let arguments = DeleteCanisterSnapshotArgs { canister_id, snapshot_id: spare.id };
            let _ = self.change::<()>("delete_canister_snapshot", arguments).await;
        }
    }

    pub async fn funds(self, canister: Principal) -> Result<Funds> {
        self.status(canister).await.map(Funds::from).map_err(unreached)
    }

    pub async fn is_deleted(self, canister: Principal) -> bool {
        self.status(canister).await.is_err_and(|failure| is_deleted(&failure))
    }

    async fn status(self, canister: Principal) -> Result<CanisterStatus, Failure> {
        self.read("canister_status", (named(canister),)).await
    }

    /// Even from below the kernel's reserve.
    pub async fn deposit(self, canister: Principal, amount: u128) -> Result {
        if amount > 0 {
            self.pay::<()>("deposit_cycles", named(canister), amount).await.map_err(unreached)?;
            self.note_gift(amount);
        }
        Ok(())
    }

    /// Cycles that the kernel gave away are the receiver's to burn.
    fn note_gift(self, amount: u128) {
        self.0.change_settings(|settings| {
            let ledger = &mut settings.kernel_ledger;
            ledger.rebase(ledger.funds.balance.saturating_sub(amount));
        });
    }

    pub async fn read<R: CandidType + DeserializeOwned>(
        self,
        method: &str,
        arguments: impl Arguments,
    ) -> Result<R, Failure> {
        self.0.call(Principal::management_canister(), method, arguments, Some(READ_SECONDS)).await
    }

    async fn change<R: CandidType + DeserializeOwned>(
        self,
        method: &str,
        argument: impl CandidType,
    ) -> Result<R, Failure> {
        for _ in 1..TRIES_WHILE_LIMITED {
            match self.pay(method, &argument, 0).await {
                Err(Failure::Rejected(_, why)) if is_rate_limit(&why) => {}
                outcome => return outcome,
            }
        }
        self.pay(method, argument, 0).await
    }

    pub async fn pay<R: CandidType + DeserializeOwned>(
        self,
        method: &str,
        argument: impl CandidType,
        cycles: u128,
    ) -> Result<R, Failure> {
        let (canister, arguments) = (Principal::management_canister(), &encode((argument,)));
        let call = Call { canister, method, arguments, cycles, wait_seconds: None };
        decode(self.0.platform.call(call).await)
    }
}

fn named(canister_id: Principal) -> CanisterIdRecord {
    CanisterIdRecord { canister_id }
}

pub fn is_deleted(failure: &Failure) -> bool {
    matches!(failure, Failure::Rejected(RejectCode::DestinationInvalid, _))
}

pub fn failed(what: &str) -> impl FnOnce(Failure) -> Refusal {
    move |failure| {
        Code::AppFailed.because(format!("{what}: {}", one_line(&failure.to_string(), 600)))
    }
}

fn unreached(_: Failure) -> Refusal {
    Code::Busy.because("the platform did not answer: retry in a moment")
}
