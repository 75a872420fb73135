//! `neutron connection`.

use anyhow::{Result, ensure};
use neutron_protocol::{
    AppId, Code,
    broker::Kind,
    connection::{self, NewCredential},
    time::Millis,
};
use serde::Serialize;

use crate::{
    kernel::Kernel,
    output::{Output, table},
    secret, units,
};

#[derive(clap::Subcommand)]
pub enum Connection {
    /// Store an app's key for a provider, read from standard input; it replaces an earlier one
    #[command(after_help = "Examples:
  neutron connection add revenue resend
  neutron connection add revenue resend --webhook-secret < secret.txt")]
    Add(Add),
    /// List the providers that apps name, and what is stored for each; never a secret
    List,
    /// Erase an app's key and webhook secret for a provider
    Remove { app: AppId, provider: String },
}

#[derive(clap::Args)]
pub struct Add {
    app: AppId,
    /// As `neutron connection list` shows it
    provider: String,
    /// Store the secret that signs the provider's webhooks, and not the key
    #[arg(long)]
    webhook_secret: bool,
    /// Catches a secret given as an argument, which clap's own error would print.
    #[arg(hide = true)]
    stray: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Key,
    WebhookSecret,
}

#[derive(Serialize)]
struct Described {
    #[serde(flatten)]
    connection: connection::Connection,
    missing: Vec<Part>,
}

impl Connection {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        match self {
            Self::Add(add) => add.run(kernel, output).await,
            Self::List => {
                let all = Vec::from_iter(list(kernel).await?.into_iter().map(Described::from));
                let header = [
                    "APP",
                    "PROVIDER",
                    "KEY (UTC)",
                    "LAST USE",
                    "WEBHOOK SECRET (UTC)",
                    "WEBHOOK URL",
                ];
                output.print(&all, || table(header, all.iter().map(Described::row)))
            }
            Self::Remove { app, provider } => {
                let removed: connection::Connection =
                    kernel.update("connection_remove", (&app, provider)).await?;
                let connection::Provider { name, key_url, .. } = removed.provider;
                output.done(format!(
                    "{app} is disconnected from {name}. The key itself works until you revoke it \
                     at {key_url}"
                ))
            }
        }
    }
}

async fn list(kernel: &Kernel) -> Result<Vec<connection::Connection>> {
    kernel.query("connection_list", ()).await
}

impl Add {
    async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        ensure!(
            self.stray.is_empty(),
            "a secret comes from standard input, because your shell's history keeps arguments: \
             leave it out, and paste it when asked"
        );
        let part = if self.webhook_secret { Part::WebhookSecret } else { Part::Key };
        // Checked first, so that nobody fetches and pastes a secret for nothing.
        let named = self.named(kernel).await?;
        let what = format!("the {} {}", named.provider.name, part.name());
        ensure!(part.is_needed(&named), "{} has no use for {what}", self.app);

        let secret = secret::read(&what)?;
        ensure!(
            self.webhook_secret || !secret.expose().starts_with("whsec_"),
            "that is a webhook's secret, and not {what}: add --webhook-secret"
        );
        let secret = Some(secret);
        let (key, webhook_secret) = if part == Part::Key { (secret, None) } else { (None, secret) };
        let new = NewCredential { app: self.app, provider: self.provider, key, webhook_secret };
        let stored: connection::Connection = kernel.update("connection_add", (new,)).await?;
        let stored = Described::from(stored);
        output.print(&stored, || {
            format!("Stored {what} for {}, untried.{}", named.app, stored.next_steps())
        })
    }

    /// The error leaves out what was typed, which may be a secret in the wrong place.
    async fn named(&self, kernel: &Kernel) -> Result<connection::Connection> {
        let (app, mut all) = (kernel.app(&self.app).await?.id, list(kernel).await?);
        all.retain(|it| it.app == app);
        let advice = match &Vec::from_iter(all.iter().map(|it| it.provider.id.as_str()))[..] {
            [] => format!("{app} uses no provider"),
            known => format!("{app} does not use that provider: it uses {}", known.join(", ")),
        };
        let named = all.into_iter().find(|it| it.provider.id == self.provider);
        Ok(named.ok_or_else(|| Code::NotDeclared.because(advice))?)
    }
}

impl Part {
    fn name(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::WebhookSecret => "webhook secret",
        }
    }

    fn is_needed(self, connection: &connection::Connection) -> bool {
        connection
            .uses
            .iter()
            .any(|kind| (*kind == Kind::Webhooks) == (self == Self::WebhookSecret))
    }

    fn stored_at(self, connection: &connection::Connection) -> Option<Millis> {
        match self {
            Self::Key => connection.key_at_ms,
            Self::WebhookSecret => connection.webhook_secret_at_ms,
        }
    }
}

impl From<connection::Connection> for Described {
    fn from(connection: connection::Connection) -> Self {
        let mut missing = vec![Part::Key, Part::WebhookSecret];
        missing.retain(|part| part.is_needed(&connection) && part.stored_at(&connection).is_none());
        Self { connection, missing }
    }
}

impl Described {
    fn row(&self) -> [String; 6] {
        let Self { connection, missing } = self;
        let state = |part: Part| match part.stored_at(connection) {
            Some(time) => units::time(time),
            None if missing.contains(&part) => "missing".into(),
            None => "not needed".into(),
        };
        let verdict = match (connection.key_at_ms, connection.key_accepted) {
            (None, _) => "",
            (_, None) => "untried",
            (_, Some(true)) => "accepted",
            (_, Some(false)) => "refused",
        };
        [
            connection.app.to_string(),
            connection.provider.id.clone(),
            state(Part::Key),
            verdict.into(),
            state(Part::WebhookSecret),
            connection.webhook_urls.join("\n"),
        ]
    }

    fn next_steps(&self) -> String {
        let connection::Connection { app, provider, webhook_urls, .. } = &self.connection;
        let urls = webhook_urls.iter().map(|url| format!("\nWebhook URL: {url}"));
        let missing = self.missing.iter().map(|part| {
            let flag = if *part == Part::Key { "" } else { " --webhook-secret" };
            let (name, id) = (part.name(), &provider.id);
            format!("\nThe {name} is still missing: neutron connection add {app} {id}{flag}")
        });
        urls.chain(missing).collect()
    }
}
