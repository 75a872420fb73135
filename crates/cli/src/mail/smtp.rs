//! Sending one letter, and knowing exactly how far it got.

use anyhow::{Context, Result};
use lettre::transport::smtp::{
    self,
    authentication::{Credentials, Mechanism},
    client::AsyncSmtpConnection,
    commands::{Data, Mail, Rcpt},
    extension::ClientId,
};
use revenue_formats::relay::{Outcome, Parcel};

use super::{Login, bounce, explained, in_time};

pub struct Smtp {
    connection: AsyncSmtpConnection,
    from: lettre::Address,
}

impl Smtp {
    pub async fn open(login: &mut Login) -> Result<Self> {
        let server = login.account.smtp.clone();
        Self::sign_in(login)
            .await
            .map_err(explained)
            .with_context(|| format!("cannot send through {server}"))
    }

    async fn sign_in(login: &mut Login) -> Result<Self> {
        let secret = login.credential().await?;
        let (account, tls) = (&login.account, login.smtp_tls.clone());
        let (server, hello) = (&account.smtp, ClientId::default());
        let at_once = (!server.starttls).then(|| tls.clone());
        let address = (server.host.as_str(), server.port);
        let mut connection =
            in_time(AsyncSmtpConnection::connect_tokio1(address, None, &hello, at_once, None))
                .await?;
        if server.starttls {
            in_time(connection.starttls(tls, &hello)).await?;
        }
        let mechanisms: &[Mechanism] = match account.oauth {
            Some(_) => &[Mechanism::Xoauth2],
            None => &[Mechanism::Plain, Mechanism::Login],
        };
        let credentials = Credentials::new(account.user.clone(), secret.expose().into());
        match in_time(connection.auth(mechanisms, &credentials)).await {
            Ok(_) => Ok(Self { connection, from: account.address.as_str().parse()? }),
            Err(fault) if is_permanent(&fault) => Err(login.refused(&fault.to_string())),
            Err(fault) => Err(fault),
        }
    }

    pub async fn try_sender(mut self) -> Result<()> {
        let named =
            in_time(self.connection.command(Mail::new(Some(self.from.clone()), Vec::new()))).await;
        named.with_context(|| format!("the server takes no mail from {}", self.from))?;
        self.close().await;
        Ok(())
    }

    /// All that comes before the text. Whatever goes wrong here, nothing has left.
    pub async fn announce(&mut self, parcel: &Parcel) -> Result<(), Outcome> {
        let sender = Mail::new(Some(self.from.clone()), Vec::new());
        in_time(self.connection.command(sender))
            .await
            .map_err(|it| Outcome::Postponed(it.to_string()))?;
        let to = parcel.to.as_str().parse();
        let to =
            to.map_err(|fault| Outcome::Refused(bounce::failure(&format!("{fault}"), None)))?;
        in_time(self.connection.command(Rcpt::new(to, Vec::new())))
            .await
            .map_err(|it| refused(&it, &["5.4.5"]))?;
        in_time(self.connection.command(Data)).await.map_err(|it| refused(&it, SENDERS_LIMITS))?;
        Ok(())
    }

    /// Silence now may have sent it. So may a server that passes mail on, and has lost its own connection.
    pub async fn deliver(&mut self, parcel: &Parcel) -> Outcome {
        let Err(fault) = in_time(self.connection.message(parcel.message.as_bytes())).await else {
            return Outcome::Sent(parcel.message_id.clone());
        };
        let code = fault.downcast_ref().and_then(smtp::Error::status).map(u16::from);
        let cause = fault.to_string();
        match code {
            None => Outcome::InDoubt("the connection was lost before the server answered".into()),
            Some(421) => Outcome::InDoubt(format!("the server did not confirm it: {cause}")),
            _ if bounce::status_in(&cause).is_some_and(|it| it.starts_with("4.4.")) => {
                Outcome::InDoubt(cause)
            }
            _ => refused(&fault, SENDERS_LIMITS),
        }
    }

    pub async fn close(mut self) {
        _ = in_time(self.connection.quit()).await;
    }
}

/// Though permanent in form, these say that the sender has sent too much, or has a full mailbox.
const SENDERS_LIMITS: &[&str] = &["5.4.5", "5.2.0", "5.2.2"];

fn is_permanent(fault: &anyhow::Error) -> bool {
    fault.downcast_ref().is_some_and(smtp::Error::is_permanent)
}

fn refused(fault: &anyhow::Error, passing: &[&str]) -> Outcome {
    let cause = fault.to_string();
    let status = bounce::status_in(&cause);
    match is_permanent(fault) && !status.is_some_and(|it| passing.contains(&it)) {
        true => Outcome::Refused(bounce::failure(&cause, status)),
        false => Outcome::Postponed(cause),
    }
}
