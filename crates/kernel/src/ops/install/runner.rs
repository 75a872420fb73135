//! The runner's canister, which the kernel creates and funds.

use neutron_protocol::{Code, Digest};

use crate::{
    Result,
    base::{Runner, Work, management::failed},
    ops::Kernel,
};

impl Kernel {
    pub fn runner_module(&self) -> Option<Digest> {
        self.base.settings(|settings| settings.runner?.module)
    }

    /// Creates the runner, or replaces its code once its runs have ended. It stores nothing.
    pub async fn install_runner(&self, module: Vec<u8>) -> Result {
        let busy = || Code::Busy.because("the runner is being installed: retry in a moment");
        let (_lock, management) =
            (self.base.lock(Work::Runner).ok_or_else(busy)?, self.base.management());
        let canister = match self.base.runner() {
            Some(canister) => canister,
            None => management.create().await?,
        };
        self.base.change_settings(|settings| {
            let ledger = settings.runner.map(|runner| runner.ledger).unwrap_or_default();
            settings.runner = Some(Runner { canister, module: None, ledger });
        });
        self.fund_runner().await;

        management.stop(canister).await?;
        let digest = Digest::of(&module);
        management.reinstall(canister, module).await.map_err(failed("the runner did not start"))?;
        management.start(canister).await?;
        self.base.change_runner(|runner| runner.module = Some(digest));
        self.note_one_off_cost();
        Ok(())
    }
}
