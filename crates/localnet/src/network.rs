//! A live network, as a developer's machine runs it.

use std::path::PathBuf;

use candid::Principal;

use crate::StartError;
use crate::http::{self, Server};
use crate::node::{Node, wall_time};
use crate::replica::{Chaos, History, Meter, Replica, State};
use crate::store::Store;

#[derive(Clone, Debug, Default)]
pub struct NetworkConfig {
    /// Where state is kept across restarts. Without it, state lives in memory.
    pub dir: Option<PathBuf>,
    /// 0 picks a free one.
    pub port: u16,
    pub chaos: Option<Chaos>,
    /// Where compiled modules are kept. Its files are trusted as native code.
    pub module_cache: Option<PathBuf>,
}

/// A replica on wall time, with the agent API and the HTTP gateway on one loopback port.
pub struct Network {
    node: Node,
    server: Server,
}

impl Network {
    /// Must be called inside a Tokio runtime, which then serves the port.
    pub async fn start(config: NetworkConfig) -> Result<Self, StartError> {
        // Both refusals come before any slow compiling.
        let started = tokio::task::spawn_blocking(move || {
            let store = config.dir.as_deref().map(Store::open).transpose()?;
            Ok((http::bind(config.port)?, resume(&config, store)?))
        });
        let (listener, node) =
            started.await.map_err(|error| StartError::System(error.into()))??;
        let server = Server::spawn(listener, http::router(node.clone()))?;
        Ok(Self { node, server })
    }

    pub fn port(&self) -> u16 {
        self.server.port()
    }

    /// The key that certificates verify against, in DER.
    pub fn root_key(&self) -> Vec<u8> {
        self.node.keys.root_key.clone()
    }

    /// Running totals since this process started; zeros for a canister that does not exist.
    pub async fn meter(&self, canister: Principal) -> Meter {
        let meter =
            self.node.with(move |replica| replica.canister(canister).map(|it| it.meter).ok());
        meter.await.ok().flatten().unwrap_or_default()
    }

    /// Saves the state, and frees the directory and the port.
    pub async fn shutdown(self) {
        self.node.stop().await;
        self.server.stop().await;
    }
}

fn resume(config: &NetworkConfig, mut store: Option<Store>) -> Result<Node, StartError> {
    let unusable =
        |reason| StartError::State { dir: config.dir.clone().unwrap_or_default(), reason };
    let cache = config.module_cache.as_deref();
    let saved = store.as_ref().map_or(Ok(None), |store| store.load(cache)).map_err(unusable)?;
    let (state, history) =
        saved.unwrap_or_else(|| (State::new(rand::random(), wall_time()), History::default()));
    let replica = Replica::new(state, history, config.chaos, cache);
    if let Some(store) = &mut store {
        // The root key must be on disk before anyone can learn it.
        store.save(&replica, Default::default()).map_err(unusable)?;
    }
    Node::spawn(replica, store, true)
}
