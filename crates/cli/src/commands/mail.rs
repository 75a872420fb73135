//! `neutron mail`.

use std::{
    fs,
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::FalseyValueParser;
use neutron_protocol::time::Millis;
use revenue_formats::Address;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::{
    bridge::Store,
    connection::Location,
    kernel::Kernel,
    mail::{
        self, Account, App, Home, Login, Server,
        hosts::{self, Endpoints, Host},
        oauth::Provider,
    },
    output::{Output, Reported, confirm, table, visible},
    secret,
    transport::is_loopback,
    units,
};

#[derive(clap::Subcommand)]
pub enum Mail {
    /// Try a mailbox in both directions, and connect it. Its password stays on this machine
    #[command(after_help = "Examples:
  neutron mail add sales@firm.com --name 'Firm Sales'                  asks for an app password
  neutron mail add sales@firm.com --host microsoft --client-id ID      signs in, in a browser
  neutron mail add sales@firm.com --imap mail.firm.com --smtp mail.firm.com:587 < password.txt")]
    Add(Box<Add>),
    /// List this machine's mailboxes, and how each stands
    List,
    /// Try each mailbox again, and mend its connection to the app, as after a restore
    Check { address: Option<Address> },
    /// Disconnect a mailbox, and erase its password
    Remove {
        address: Address,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Send and read until it is stopped. `neutron dev` does this by itself
    Run,
}

#[derive(clap::Args)]
pub struct Add {
    address: Address,
    /// The name that its letters go out as, unless the address has an identity
    #[arg(long)]
    name: Option<String>,
    /// Such as google or microsoft [default: by the address, or by its domain's MX record]
    #[arg(long, value_parser = hosts::named)]
    host: Option<&'static Host>,
    /// HOST[:PORT]. Port 143, or imap:// before it, means STARTTLS
    #[arg(long, value_name = "SERVER", value_parser = Server::imap)]
    imap: Option<Server>,
    /// HOST[:PORT]. Port 587, or smtp:// before it, means STARTTLS
    #[arg(long, value_name = "SERVER", value_parser = Server::smtp)]
    smtp: Option<Server>,
    /// The name to sign in with [default: the address]
    #[arg(long)]
    user: Option<String>,
    /// Trust this certificate authority too, for a server of your own
    #[arg(long, value_name = "PEM")]
    ca: Option<PathBuf>,
    /// The host puts a copy under Sent by itself, so the relay should not
    #[arg(long)]
    host_files_sent: bool,
    /// Sign in by OAuth, as this client that you have registered with the host
    #[arg(long, value_name = "ID", help_heading = "OAuth")]
    client_id: Option<String>,
    /// The client's secret, which Google asks for
    #[arg(long, value_name = "SECRET", requires = "client_id", help_heading = "OAuth")]
    client_secret: Option<String>,
    /// For one tenant, or another host
    #[arg(long, value_name = "URL", requires_all = ["client_id", "token_url"], help_heading = "OAuth")]
    authorize_url: Option<Url>,
    #[arg(long, value_name = "URL", requires = "authorize_url", help_heading = "OAuth")]
    token_url: Option<Url>,
    #[arg(long, requires = "client_id", help_heading = "OAuth")]
    scope: Option<String>,
    /// Keep the password with this shell command, which gets it on standard input
    #[arg(long, value_name = "COMMAND", requires = "read_command")]
    store_command: Option<String>,
    /// The shell command that prints it again
    #[arg(long, value_name = "COMMAND", requires = "store_command")]
    read_command: Option<String>,
    /// Do not look the domain's MX record up
    #[arg(long, env = "NEUTRON_OFFLINE", value_parser = FalseyValueParser::new())]
    offline: bool,
    /// Catches a password given as an argument, which clap's own error would print.
    #[arg(hide = true)]
    stray: Vec<String>,
}

#[derive(Deserialize, Serialize)]
struct Mailbox {
    address: Address,
    state: String,
    sent_today: u64,
    cap_today: u64,
    daily_cap: u64,
    gap_seconds: u64,
    heard_at_ms: Option<Millis>,
    trouble: Option<String>,
}

impl Mail {
    pub async fn run(self, location: &Location, output: Output) -> Result<()> {
        let (home, kernel) = (Home::of(location)?, location.connect());
        match self {
            Self::Add(add) => add.run(location, &home, &kernel.await?, output).await,
            Self::List => list(&home, &kernel.await?, output).await,
            Self::Check { address } => check(address, &home, &kernel.await?, output).await,
            Self::Remove { address, yes } => {
                remove(&address, yes, &home, &kernel.await?, output).await
            }
            Self::Run => {
                ensure!(!home.addresses().is_empty(), "{NONE_YET}");
                output.say("The relay is running. Ctrl-C stops it.");
                match mail::run(home, location.url()?, location.kernel()?, output).await {}
            }
        }
    }
}

const NONE_YET: &str =
    "this machine has no mailbox for the instance: add one with `neutron mail add ADDRESS`";

impl Add {
    async fn run(
        self,
        location: &Location,
        home: &Home,
        kernel: &Kernel,
        output: Output,
    ) -> Result<()> {
        ensure!(self.stray.is_empty(), "{}", secret::NOT_AN_ARGUMENT);
        let account = self.account(home).await?;
        let (address, name) = (&self.address, self.display_name(kernel).await?);
        let mut login = Login::new(account.clone())?;
        let secret = match &account.oauth {
            Some(provider) => {
                let tokens = provider.sign_in(&account.user).await?;
                login.use_tokens(&tokens);
                tokens.refresh.context(
                    "the host gave no lasting sign-in: its scope may lack offline_access",
                )?
            }
            None => {
                let password =
                    secret::read_password(&format!("the app password of {}", account.user))?;
                login.use_password(password.clone());
                password
            }
        };
        let trying = format!("Trying {} and {}", account.imap, account.smtp);
        output.progress(&trying, mail::try_out(&mut login)).await.context("nothing was stored")?;

        App::grant(home, kernel).await?;
        let arguments = json!({"address": address, "display_name": name});
        let mailbox: Mailbox = kernel.tool("crm.fleet.mailbox_connect", arguments).await?;
        account.secret.put(&secret)?;
        home.save_account(&account)?;
        if matches!(account.secret, Store::Commands { .. }) {
            fs::remove_file(home.secret(address)).ok();
        }
        let Mailbox { cap_today, daily_cap, gap_seconds, .. } = mailbox;
        let runner = match location.network {
            None => "`neutron dev` runs the relay.",
            Some(_) => "Keep `neutron mail run` going on this machine, with the same --network.",
        };
        output.print(&mailbox, || {
            format!(
                "{address} is connected, and its secret is kept in {}.\n\
                 It sends up to {cap_today} approved letters today and {daily_cap} a day at most, at \
                 least {gap_seconds} seconds apart. Fleet → Mailboxes changes that.\n\
                 Choose it among a campaign's senders. {runner}",
                account.secret
            )
        })
    }

    /// What is not given stays as it was, so a new password needs no options.
    async fn account(&self, home: &Home) -> Result<Account> {
        let address = self.address.clone();
        let old = home.account(&address).ok().flatten();
        let kept = old.as_ref().filter(|_| self.host.is_none());
        let imap = self.imap.clone().or(kept.map(|it| it.imap.clone()));
        let smtp = self.smtp.clone().or(kept.map(|it| it.smtp.clone()));
        let host = match (self.host, &smtp) {
            (Some(host), _) => Some(host),
            (_, Some(smtp)) => {
                hosts::HOSTS.iter().find(|it| it.smtp.split(':').next() == Some(&smtp.host))
            }
            _ => hosts::find(&address.domain(), !self.offline).await,
        };
        let imap = imap.or_else(|| Server::imap(host?.imap).ok());
        let Some((imap, smtp)) = imap.zip(smtp.or_else(|| Server::smtp(host?.smtp).ok())) else {
            let names = hosts::names();
            bail!(
                "the mail host of {} is not known: give --imap and --smtp, or --host with one of {names}",
                address.domain()
            );
        };
        let oauth = self
            .provider(host.and_then(|it| it.oauth.as_ref()))?
            .or(kept.and_then(|it| it.oauth.clone()));
        if let Some(Host { name, .. }) = host.filter(|it| oauth.is_none() && !it.takes_passwords) {
            bail!(
                "{name} takes no password: register an app with it as docs/reference/mail.md says, and give its --client-id"
            );
        }
        let read = |path: &PathBuf| {
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let commands = self.store_command.clone().zip(self.read_command.clone());
        let secret = commands
            .map(|(store, read)| Store::Commands { store, read })
            .or(old.as_ref().map(|it| it.secret.clone()));
        Ok(Account {
            user: self
                .user
                .clone()
                .or(kept.map(|it| it.user.clone()))
                .unwrap_or_else(|| address.to_string()),
            host_files_sent: self.host_files_sent
                || kept.is_some_and(|it| it.host_files_sent)
                || host.is_some_and(|it| it.files_sent),
            authority: self
                .ca
                .as_ref()
                .map(read)
                .transpose()?
                .or(kept.and_then(|it| it.authority.clone())),
            secret: secret.unwrap_or_else(|| Store::File(home.secret(&address))),
            added_at_ms: units::now(),
            address,
            imap,
            smtp,
            oauth,
        })
    }

    fn provider(&self, usual: Option<&Endpoints>) -> Result<Option<Provider>> {
        let Some(client_id) = self.client_id.clone() else { return Ok(None) };
        let url = |given: &Option<Url>, usual: Option<&str>| {
            let url = given.clone().or_else(|| usual?.parse().ok());
            let url = url.context(
                "this host's sign-in is not known: give --authorize-url and --token-url",
            )?;
            ensure!(url.scheme() == "https" || is_loopback(&url), "{url} is not HTTPS");
            Ok(url)
        };
        Ok(Some(Provider {
            authorize_url: url(&self.authorize_url, usual.map(|it| it.authorize))?,
            token_url: url(&self.token_url, usual.map(|it| it.token))?,
            scope: self
                .scope
                .clone()
                .unwrap_or_else(|| usual.map_or("offline_access", |it| it.scope).into()),
            client_secret: self.client_secret.clone(),
            client_id,
        }))
    }

    /// It is settled before anyone pastes a password.
    async fn display_name(&self, kernel: &Kernel) -> Result<Option<String>> {
        let address = &self.address;
        let page: Value =
            kernel.read_tool("crm.identities.list", json!({"cursor": address, "limit": 1})).await?;
        let known = Some(&page["identities"][0]).filter(|it| it["address"] == address.as_str());
        match (known.map(|it| &it["display_name"]), &self.name) {
            (Some(own), Some(name)) if own != name.trim() => {
                bail!(
                    "{address} sends as {own} already: leave out --name, and change that under Fleet"
                )
            }
            (None, None) => {
                ensure!(
                    io::stdin().is_terminal(),
                    "say whom the letters of {address} are from, with --name"
                );
                eprint!("The name that letters from {address} go out as: ");
                let name =
                    io::stdin().lines().next().transpose()?.filter(|it| !it.trim().is_empty());
                name.map(Some).context("nothing was done")
            }
            (_, name) => Ok(name.clone()),
        }
    }
}

async fn list(home: &Home, kernel: &Kernel, output: Output) -> Result<()> {
    let mut mailboxes = Vec::new();
    for address in home.addresses() {
        let mut page: Value =
            kernel.read_tool("crm.fleet.mailboxes", json!({"cursor": address, "limit": 1})).await?;
        let known = serde_json::from_value(page["mailboxes"][0].take()).ok();
        mailboxes.push(known.filter(|it: &Mailbox| it.address == address).unwrap_or_else(|| {
            Mailbox {
                trouble: Some(format!("{address} is not connected: run `neutron mail check`.")),
                state: "not_connected".into(),
                heard_at_ms: None,
                sent_today: 0,
                cap_today: 0,
                daily_cap: 0,
                gap_seconds: 0,
                address,
            }
        }));
    }
    let row = |it: &Mailbox| {
        let heard = it.heard_at_ms.map(units::time).unwrap_or_default();
        [
            it.address.to_string(),
            it.state.replace('_', " "),
            format!("{} of {}", it.sent_today, it.cap_today),
            heard,
        ]
    };
    let troubles =
        String::from_iter(mailboxes.iter().flat_map(|it| &it.trouble).map(|it| format!("\n{it}")));
    output.print(&mailboxes, || match mailboxes.is_empty() {
        true => "No mailbox yet. Add one with `neutron mail add ADDRESS`.".into(),
        false => {
            table(["MAILBOX", "STATE", "SENT TODAY", "LAST HEARD (UTC)"], mailboxes.iter().map(row))
                + &visible(&troubles)
        }
    })
}

fn account(home: &Home, address: &Address) -> Result<Account> {
    home.account(address)?
        .with_context(|| format!("this machine has no mailbox {address}: see `neutron mail list`"))
}

async fn check(only: Option<Address>, home: &Home, kernel: &Kernel, output: Output) -> Result<()> {
    let addresses = only.map_or_else(|| home.addresses(), |it| vec![it]);
    ensure!(!addresses.is_empty(), "{NONE_YET}");
    App::grant(home, kernel).await?;
    let mut results = Vec::new();
    for address in addresses {
        let checked = async {
            let account = account(home, &address)?;
            mail::try_out(&mut Login::new(account.clone())?).await?;
            kernel.tool::<Value>("crm.fleet.mailbox_connect", json!({"address": address})).await?;
            // A running relay then tries again at once.
            home.save_account(&Account { added_at_ms: units::now(), ..account })
        };
        results.push((address.clone(), checked.await.err().map(|it| format!("{it:#}"))));
    }
    let line = |(address, problem): &(Address, Option<String>)| {
        visible(&format!("{address}: {}", problem.as_deref().unwrap_or("it can read and send")))
    };
    let json = Value::from_iter(
        results.iter().map(|(address, problem)| json!({"address": address, "problem": problem})),
    );
    output.print(&json, || Vec::from_iter(results.iter().map(line)).join("\n"))?;
    ensure!(results.iter().all(|(_, problem)| problem.is_none()), Reported);
    Ok(())
}

async fn remove(
    address: &Address,
    yes: bool,
    home: &Home,
    kernel: &Kernel,
    output: Output,
) -> Result<()> {
    // One whose file is damaged can still be removed.
    let account = if home.addresses().contains(address) {
        home.account(address).ok().flatten()
    } else {
        Some(account(home, address)?)
    };
    if !yes {
        let effect = format!(
            "The replies to {address} will not be read, and its approved letters will wait.\n"
        );
        confirm(&effect, "Remove it?")?;
    }
    kernel.tool::<Value>("crm.fleet.mailbox_disconnect", json!({"address": address})).await?;
    home.remove(address)?;
    if home.addresses().is_empty() {
        App::revoke(home, kernel).await?;
        fs::remove_file(home.key())?;
    }
    let kept = match account.map(|it| it.secret) {
        Some(Store::Commands { .. }) => "Its secret is still in your secret store, and works",
        _ => "Its secret is erased here, and works",
    };
    output.done(format!(
        "Removed {address}. {kept} until you revoke it at the mail host.\n\
         Its identity, mailbox and domain stay under Fleet, where you can delete them."
    ))
}
