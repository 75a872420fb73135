//! Why a server did not start.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("port {0} is already in use: stop the program that has it, or choose another port")]
    PortTaken(u16),
    #[error(
        "another process is already running a network in {0}: stop it, or choose another directory"
    )]
    DirectoryInUse(PathBuf),
    #[error("cannot use the state in {dir}: {reason}")]
    State { dir: PathBuf, reason: io::Error },
    #[error("{journal} is damaged at byte {at}, and was left as it is")]
    Damaged {
        journal: PathBuf,
        at: u64,
        /// The moment that [`repair`](crate::repair) would go back to, in nanoseconds since 1970.
        whole_until: Option<u64>,
    },
    #[error("cannot start the replica: {0}")]
    System(io::Error),
}
