//! An HTTP server on loopback that stops when dropped.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use axum::Router;
use axum::serve::ListenerExt;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::StartError;

/// How long stopping waits for requests that are under way.
const GRACE: Duration = Duration::from_secs(1);

pub struct Server {
    port: u16,
    task: JoinHandle<io::Result<()>>,
    running: oneshot::Sender<()>,
}

pub fn bind(port: u16) -> Result<TcpListener, StartError> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => StartError::PortTaken(port),
        _ => StartError::System(error),
    })
}

impl Server {
    /// Serves on the current Tokio runtime.
    pub fn spawn(listener: TcpListener, router: Router) -> Result<Self, StartError> {
        let port = listener.local_addr().map_err(StartError::System)?.port();
        let listener = (listener.set_nonblocking(true))
            .and_then(|()| tokio::net::TcpListener::from_std(listener))
            .map_err(StartError::System)?
            .tap_io(|stream| drop(stream.set_nodelay(true)));
        let (running, dropped) = oneshot::channel();
        let serving =
            axum::serve(listener, router).with_graceful_shutdown(async { _ = dropped.await });
        Ok(Self { port, task: tokio::spawn(serving.into_future()), running })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub async fn stop(self) {
        drop(self.running);
        let _ = tokio::time::timeout(GRACE, self.task).await;
    }
}
