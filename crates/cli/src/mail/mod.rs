//! The mail relay. It holds each mailbox's password on this machine, speaks SMTP and IMAP, and calls
//! the Revenue Engine's public tools with a token that cannot approve.
//!
//! [`run`] keeps a `worker` going for each `account` in its `home`.

mod account;
mod app;
mod bounce;
mod home;
pub mod hosts;
mod html;
mod imap;
mod login;
pub mod oauth;
mod reading;
mod relay;
mod smtp;
mod worker;

use std::time::Duration;

use anyhow::{Result, anyhow};

pub use self::{
    account::{Account, Server},
    app::App,
    home::Home,
    login::Login,
    relay::run,
};
use crate::units::now;

const PATIENCE: Duration = Duration::from_secs(120);

/// Signs in for both directions, and sends nothing.
pub async fn try_out(login: &mut Login) -> Result<()> {
    imap::Imap::open(login).await?.close().await;
    smtp::Smtp::open(login).await?.try_sender().await
}

/// Neither mail library has a timeout of its own.
async fn in_time<T, E: Into<anyhow::Error>>(work: impl Future<Output = Result<T, E>>) -> Result<T> {
    let done = tokio::time::timeout(PATIENCE, work).await;
    done.map_err(|_| anyhow!("the server did not answer"))?.map_err(Into::into)
}

/// The usual reasons for which a server cannot be reached, with their remedies.
fn explained(fault: anyhow::Error) -> anyhow::Error {
    let cause = fault.root_cause().to_string();
    match cause.split_once("invalid peer certificate: ") {
        Some((_, why)) => anyhow!(
            "its certificate is not valid ({why}): use the name on it, or --ca for your own authority"
        ),
        None if cause.contains("InvalidContentType") => {
            anyhow!(
                "that port does not begin with TLS: for STARTTLS put imap:// or smtp:// before it"
            )
        }
        None if cause.contains("Connection refused") => {
            anyhow!("nothing answers there: the server is down, or the port is wrong")
        }
        None => fault,
    }
}
