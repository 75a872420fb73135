//! The PocketIC protocol, which lets tests make instances and control their time and rounds.

mod instance;
mod outcalls;
mod registry;
mod topology;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use candid::Principal;
use tokio::runtime::{self, Runtime};

use self::registry::Registry;
use crate::http::{self, Server};
use crate::{Chaos, Mainnet, Meter, StartError};

#[derive(Clone, Debug, Default)]
pub struct PocketIcConfig {
    /// Applies to every instance, each starting from the same seed.
    pub chaos: Option<Chaos>,
    /// A tick then moves the clock by one round.
    pub mainnet: Option<Mainnet>,
    /// Where compiled modules are kept. Its files are trusted as native code.
    pub module_cache: Option<PathBuf>,
}

/// A PocketIC server on its own background runtime. It stops when dropped.
pub struct PocketIcServer {
    server: Server,
    registry: Arc<Registry>,
    runtime: Option<Runtime>,
}

impl PocketIcServer {
    pub fn start(config: PocketIcConfig) -> Result<Self, StartError> {
        let listener = http::bind(0)?;
        let runtime = runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let runtime = runtime.map_err(StartError::System)?;
        let registry = Arc::new(Registry::new(config));
        let server = {
            let _inside = runtime.enter();
            Server::spawn(listener, registry.router())?
        };
        Ok(Self { server, registry, runtime: Some(runtime) })
    }

    /// What `PocketIcBuilder::with_server_url` takes.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port())
    }

    pub fn port(&self) -> u16 {
        self.server.port()
    }

    /// As [`Network::meter`](crate::Network::meter), of the instance with this id.
    pub fn meter(&self, instance: usize, canister: Principal) -> Option<Meter> {
        let instance = self.registry.instance(instance).ok()?;
        Some(self.runtime.as_ref()?.block_on(instance.node.meter(canister)))
    }

    /// How long the server has had neither a request nor a gateway to serve.
    pub fn idle_time(&self) -> Duration {
        self.registry.idle_time()
    }
}

impl Drop for PocketIcServer {
    fn drop(&mut self) {
        // A plain drop would block, which panics inside another runtime.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
