//! `neutron connection`.

use anyhow::{Result, bail, ensure};
use neutron_protocol::{
    AppId, Code,
    broker::Kind,
    connection::{self, NewCredential, Secret},
    time::Millis,
};
use serde::Serialize;

use crate::{
    kernel::Kernel,
    output::{Output, table, warn},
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
    Remove {
        app: AppId,
        provider: String,
        /// Which of the app's named accounts there
        #[arg(long, value_name = "NAME")]
        account: Option<String>,
    },
}

#[derive(clap::Args)]
pub struct Add {
    app: AppId,
    /// As `neutron connection list` shows it
    provider: String,
    /// Names the account, for an app that takes several at this provider
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// Of a new account, at a provider that has no address of its own
    #[arg(long, requires = "account")]
    url: Option<String>,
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
                let mut all = list(kernel).await?;
                // A provider with no address has only named accounts.
                all.retain(|it| {
                    it.account.is_some()
                        || it.provider.origins.is_some()
                        || it.most_accounts.is_none()
                });
                let all = Vec::from_iter(all.into_iter().map(Described::from));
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
            Self::Remove { app, provider, account } => {
                let removed: connection::Connection =
                    kernel.update("connection_remove", (&app, provider, account)).await?;
                let connection::Provider { name, key_url, .. } = removed.provider;
                let place = if key_url.is_empty() { &name } else { &key_url };
                output.done(format!(
                    "{app} is disconnected from {name}. The key itself works until you revoke it \
                     at {place}"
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
        ensure!(self.stray.is_empty(), "{}", secret::NOT_AN_ARGUMENT);
        let part = if self.webhook_secret { Part::WebhookSecret } else { Part::Key };
        // Checked first, so that nobody fetches and pastes a secret for nothing.
        let named = self.named(kernel).await?;
        let what = format!("the {} {}", named.provider.name, part.name());
        ensure!(part.is_needed(&named), "{} has no use for {what}", self.app);

        if let (Part::Key, Some(origins)) = (part, &named.provider.origins) {
            output.say(&format!(
                "It goes only to {}. The nodes' operators can read it.",
                origins.join(", ")
            ));
        }
        let secret = secret::read(&what)?;
        ensure!(
            self.webhook_secret || !secret.expose().starts_with("whsec_"),
            "that is a webhook's secret, and not {what}: add --webhook-secret"
        );
        let secret = Some(secret);
        let (key, webhook_secret) = if part == Part::Key { (secret, None) } else { (None, secret) };
        let Self { app, provider, account, url, .. } = self;
        let (url, new) = (url.map(Secret::new), NewCredential::of(app.clone(), &provider));
        let new = NewCredential { account: account.clone(), url, key, webhook_secret, ..new };
        let mut stored: connection::Connection = kernel.update("connection_add", (new,)).await?;
        if part == Part::Key && stored.provider.can_try == Some(true) {
            match kernel.update("connection_try", (&app, provider, account)).await {
                Ok(tried) => stored = tried,
                Err(failure) => warn(&format!("the key could not be tried: {failure:#}")),
            }
        }
        let verdict = match stored.key_accepted.filter(|_| part == Part::Key) {
            None => "untried".into(),
            Some(true) => format!("and {} accepts it", stored.provider.name),
            Some(false) => {
                bail!("{} refuses this key. It is stored, so replace it", stored.provider.name)
            }
        };
        let stored = Described::from(stored);
        output.print(&stored, || {
            format!("Stored {what} for {app}, {verdict}.{}", stored.next_steps())
        })
    }

    /// The error leaves out what was typed, which may be a secret in the wrong place.
    async fn named(&self, kernel: &Kernel) -> Result<connection::Connection> {
        let (app, mut all) = (kernel.app(&self.app).await?.id, list(kernel).await?);
        all.retain(|it| it.app == app && it.account.is_none());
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
        // A server that an owner named may want no key.
        missing.retain(|part| *part != Part::Key || connection.origin.is_none());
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
            Vec::from_iter(
                [&connection.provider.id].into_iter().chain(&connection.account).cloned(),
            )
            .join(" "),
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
