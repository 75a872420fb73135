//! Canisters that hold no app. Deleting one destroys its cycles, so it sends them back first.

use candid::{Nat, Principal};
use ic_management_canister_types::{CanisterIdRecord, CanisterSettings};
use neutron_protocol::encoding::encode;

use crate::{
    Result,
    base::management::{failed, is_deleted},
    ops::Kernel,
    platform::Call,
};

static SWEEPER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sweeper.wasm"));

impl Kernel {
    pub(super) async fn delete_discarded(&self) {
        let discarded = Vec::from_iter(self.apps.discarded.borrow().iter());
        for canister in discarded {
            if self.dispose(canister).await.is_ok() {
                self.apps.discarded.borrow_mut().remove(&canister);
            }
        }
    }

    /// Safe to repeat from the start, wherever it was cut short.
    async fn dispose(&self, canister: Principal) -> Result {
        let (management, undone) = (self.base.management(), "the canister could not be emptied");
        match management.uninstall(canister).await {
            Err(failure) if is_deleted(&failure) => return Ok(()),
            uninstalled => uninstalled.map_err(failed(undone))?,
        }
        // Nothing is left to protect, and the reserve can come back too.
        let settings =
            CanisterSettings { freezing_threshold: Some(Nat::default()), ..Default::default() };
        management.update_settings(canister, settings).await?;

        // Even from below its own reserve, since that is when the kernel most needs the cycles.
        self.fill_from_reserve(canister).await?;
        management.reinstall(canister, SWEEPER.to_vec()).await.map_err(failed(undone))?;
        management.start(canister).await?;
        // Its reply is empty, and so not Candid.
        let arguments = &encode((CanisterIdRecord { canister_id: self.base.platform.id() },));
        let sweep = Call { canister, method: "sweep", arguments, cycles: 0, wait_seconds: None };
        self.base.platform.call(sweep).await.map_err(failed(undone))?;

        management.stop(canister).await?;
        management.delete(canister).await.map_err(failed(undone))
    }
}
