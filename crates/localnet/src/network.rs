//! A live network, as a developer's machine runs it.

use std::path::PathBuf;
use std::sync::Arc;

use candid::Principal;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::JoinSet;

use crate::http::{self, Home, Server};
use crate::keys::MasterKey;
use crate::node::{Node, Outbox, wall_time};
use crate::outcall::{Outcall, fetch};
use crate::replica::{Chaos, History, Mainnet, Meter, Replica, State};
use crate::store::Store;
use crate::{Internet, StartError};

#[derive(Clone, Debug, Default)]
pub struct NetworkConfig {
    /// Where state is kept across restarts. Without it, state lives in memory.
    pub dir: Option<PathBuf>,
    /// 0 picks a free one.
    pub port: u16,
    pub chaos: Option<Chaos>,
    pub mainnet: Option<Mainnet>,
    /// Where compiled modules are kept. Its files are trusted as native code.
    pub module_cache: Option<PathBuf>,
    pub internet: Internet,
}

/// A replica on wall time, with the agent API and the HTTP gateway on one loopback port.
pub struct Network {
    node: Node,
    server: Server,
    home: Home,
    /// Dropping it ends the outcalls that are under way.
    _outcalls: JoinSet<()>,
}

impl Network {
    /// Must be called inside a Tokio runtime, which then serves the port.
    pub async fn start(config: NetworkConfig) -> Result<Self, StartError> {
        #[cfg(target_env = "gnu")]
        return_freed_memory();
        let (internet, (outbox, unsent)) = (Arc::new(config.internet.clone()), unbounded_channel());
        // Both refusals come before any slow compiling.
        let started = tokio::task::spawn_blocking(move || {
            let store = config.dir.as_deref().map(Store::open).transpose()?;
            Ok((http::bind(config.port)?, resume(&config, store, outbox)?))
        });
        let (listener, node) =
            started.await.map_err(|error| StartError::System(error.into()))??;
        let home = Home::default();
        let server = Server::spawn(listener, http::router(node.clone(), home.clone()))?;
        let _outcalls = JoinSet::from_iter([make_outcalls(node.clone(), internet, unsent)]);
        Ok(Self { node, server, home, _outcalls })
    }

    pub fn port(&self) -> u16 {
        self.server.port()
    }

    /// Gives `canister` the requests that name none, as a custom domain does. The first one stays.
    pub fn give_bare_host_to(&self, canister: Principal) {
        self.home.get_or_init(|| canister);
    }

    /// The key that certificates verify against, in DER.
    pub fn root_key(&self) -> Vec<u8> {
        self.node.keys.root_key.clone()
    }

    /// Running totals since this process started; zeros for a canister that does not exist.
    pub async fn meter(&self, canister: Principal) -> Meter {
        self.node.meter(canister).await
    }

    /// Saves the state, and frees the directory and the port.
    pub async fn shutdown(self) {
        self.node.stop().await;
        self.server.stop().await;
    }
}

/// Left to itself, glibc raises these limits to the largest block that it has seen, and each thread
/// then keeps twice that for good.
#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
fn return_freed_memory() {
    // SAFETY: `mallopt` takes the allocator's lock, and any sizes are valid.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 512 << 10);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
    }
}

async fn make_outcalls(
    node: Node,
    internet: Arc<Internet>,
    mut unsent: UnboundedReceiver<(u64, Outcall)>,
) {
    let mut under_way = JoinSet::new();
    while let Some((id, outcall)) = unsent.recv().await {
        while under_way.try_join_next().is_some() {}
        let (node, attempts) = (node.clone(), fetch::on_every_node(internet.clone(), outcall));
        under_way.spawn(async move {
            let attempts = attempts.await;
            node.with(move |replica| replica.end_outcall(id, attempts)).await
        });
    }
}

fn resume(
    config: &NetworkConfig,
    mut store: Option<Store>,
    outbox: Outbox,
) -> Result<Node, StartError> {
    let unusable =
        |reason| StartError::State { dir: config.dir.clone().unwrap_or_default(), reason };
    let cache = config.module_cache.as_deref();
    let saved = store.as_ref().map_or(Ok(None), |store| store.load(cache)).map_err(unusable)?;
    let (mut state, history) =
        saved.unwrap_or_else(|| (State::new(rand::random(), wall_time()), History::default()));
    state.master_keys.extend(MasterKey::ALL);
    let replica = Replica::new(state, history, config.chaos, config.mainnet, cache);
    if let Some(store) = &mut store {
        // The root key must be on disk before anyone can learn it.
        store.save(&replica, Default::default()).map_err(unusable)?;
    }
    Node::spawn(replica, store, Some(outbox), true)
}
