//! A canister that makes management calls on a test's behalf.

use candid::{CandidType, Principal};
use ic_management_canister_types::{CanisterInfoArgs, CanisterInfoResult};
use serde::de::DeserializeOwned;

use super::{Ic, USER, number};

/// Methods that pass their argument to their namesakes in the management canister.
pub fn forwarding(methods: &[&str]) -> String {
    let forward = |method| {
        format!(
            r#"(func (export "canister_update {method}")
                 (call $call_new '' '{method}' (global.get $relay) (i32.const 0)
                   (global.get $report) (i32.const 0))
                 (call $call_data_append (call $load_arg)) (call $perform))"#
        )
    };
    methods.iter().map(forward).collect()
}

impl Ic {
    /// Calls a [`forwarding`] method. Returns the management canister's reply or reject code.
    pub fn forward<T: CandidType + DeserializeOwned>(
        &self,
        proxy: Principal,
        method: &str,
        args: impl CandidType,
    ) -> Result<T, u64> {
        let reply = self.update_call(proxy, USER, method, candid::encode_one(args).unwrap());
        match reply.unwrap() {
            reply if reply.starts_with(b"DIDL") => Ok(candid::decode_one(&reply).unwrap()),
            code => Err(number(code)),
        }
    }

    pub fn info(&self, canister_id: Principal) -> CanisterInfoResult {
        let args = CanisterInfoArgs { canister_id, num_requested_changes: Some(20) };
        self.forward(self.deploy(&forwarding(&["canister_info"])), "canister_info", args).unwrap()
    }
}
