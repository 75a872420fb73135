//! Keeping a signal from ending the process while canisters are stopped.

use anyhow::{Result, anyhow};
use futures::future::select_all;
use libc::{
    SIGBUS, SIGCHLD, SIGCONT, SIGFPE, SIGHUP, SIGILL, SIGKILL, SIGPIPE, SIGSEGV, SIGSTOP, SIGTTIN,
    SIGTTOU, SIGURG, SIGWINCH, c_int,
};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// These cannot be caught, or report a fault of the process's own.
const FATAL: [c_int; 6] = [SIGKILL, SIGSTOP, SIGILL, SIGFPE, SIGSEGV, SIGBUS];
/// These ask for no end to the work.
const NOTICES: [c_int; 8] = [SIGHUP, SIGPIPE, SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGTTIN, SIGTTOU];

pub struct Interrupt {
    signals: Vec<Signal>,
    has_come: bool,
}

impl Interrupt {
    /// For a job on the instance. It outlasts a closed terminal, as `nohup` would have it.
    pub fn by_any_signal() -> Result<Self> {
        drop(signal(SignalKind::hangup())?);
        Self::by((1..32).filter(|it| !FATAL.contains(it) && !NOTICES.contains(it)))
    }

    /// The signals stay caught for as long as the process runs.
    pub fn by(signals: impl IntoIterator<Item = c_int>) -> Result<Self> {
        let signals = signals.into_iter().map(|number| signal(SignalKind::from_raw(number)));
        Ok(Self { signals: signals.collect::<Result<_, _>>()?, has_come: false })
    }

    /// Returns once a signal has come, which may be at once.
    async fn wait(&mut self) {
        if !self.has_come {
            select_all(self.signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
            self.has_come = true;
        }
    }

    /// Fails `work` if a signal comes, or has come.
    pub async fn ends<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.wait() => Err(anyhow!("interrupted")),
            outcome = work => outcome,
        }
    }

    pub fn has_come(&self) -> bool {
        self.has_come
    }
}
