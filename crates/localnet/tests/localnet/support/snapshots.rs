//! The snapshot methods, as their canister's controller.

use candid::{CandidType, Principal};
use ic_management_canister_types::{Snapshot, TakeCanisterSnapshotArgs};
use pocket_ic::ErrorCode;
use pocket_ic::common::rest::RawEffectivePrincipal;

use super::{Ic, USER, code};

pub fn take_args(canister_id: Principal) -> TakeCanisterSnapshotArgs {
    TakeCanisterSnapshotArgs {
        canister_id,
        replace_snapshot: None,
        uninstall_code: None,
        sender_canister_version: None,
    }
}

impl Ic {
    pub fn take(&self, canister: Principal) -> Result<Vec<u8>, ErrorCode> {
        code(self.take_canister_snapshot(canister, None, None)).map(|snapshot| snapshot.id)
    }

    pub fn take_and_uninstall(&self, canister: Principal) -> Result<Vec<u8>, ErrorCode> {
        let args = TakeCanisterSnapshotArgs { uninstall_code: Some(true), ..take_args(canister) };
        let reply = self.manage(canister, "take_canister_snapshot", args)?;
        Ok(candid::decode_one::<Snapshot>(&reply).unwrap().id)
    }

    pub fn load(&self, canister: Principal, id: &[u8]) -> Result<(), ErrorCode> {
        code(self.load_canister_snapshot(canister, None, id.to_vec()))
    }

    pub fn snapshots(&self, canister: Principal) -> Vec<Vec<u8>> {
        let snapshots = self.list_canister_snapshots(canister, None).unwrap();
        snapshots.into_iter().map(|snapshot| snapshot.id).collect()
    }

    pub fn manage(
        &self,
        canister: Principal,
        method: &str,
        args: impl CandidType,
    ) -> Result<Vec<u8>, ErrorCode> {
        let effective = RawEffectivePrincipal::CanisterId(canister.as_slice().to_vec());
        let (callee, args) = (Principal::management_canister(), candid::encode_one(args).unwrap());
        code(self.update_call_with_effective_principal(callee, effective, USER, method, args))
    }
}
