//! `neutron connector`: the Connectors app, from a terminal.

use anyhow::{Result, bail, ensure};
use neutron_protocol::{
    connection::{Connection, NewCredential, Secret},
    text::one_line,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use similar::TextDiff;

use super::rule;
use crate::{
    kernel::Kernel,
    output::{Output, confirm, table, visible},
    secret, units,
};

const APP: &str = "connectors";
const PROVIDER: &str = "server";

#[derive(clap::Subcommand)]
pub enum Connector {
    /// Add a server by its URL, with any key from standard input, and review its tools
    #[command(after_help = "Examples:
  neutron connector add github https://api.githubcopilot.com/mcp/
  neutron connector add pay https://mcp.example.com/mcp --header X-API-Key --yes < key.txt")]
    Add(Add),
    /// List the servers, or one server's tools
    List { name: Option<String> },
    /// Ask a server for its tools, and review those that are new or have changed
    Sync {
        name: String,
        /// Take the suggested rules without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Remove a server, its tools and its key
    Remove {
        name: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub struct Add {
    /// Its tools are named NAME_tool
    name: String,
    url: String,
    /// The header that takes the key, if it is not sent as a bearer
    #[arg(long)]
    header: Option<String>,
    /// Take the suggested rules without asking
    #[arg(long, short)]
    yes: bool,
    /// Catches a key given as an argument, which clap's own error would print.
    #[arg(hide = true)]
    stray: Vec<String>,
}

#[derive(Deserialize, Serialize)]
struct Server {
    name: String,
    origin: Option<String>,
    state: String,
    failure: Option<String>,
    accepted: u64,
    to_review: u64,
    requests: u64,
    cycles: u64,
}

#[derive(Deserialize, Serialize)]
struct Details {
    server: Server,
    tools: Vec<Tool>,
    left_out: Vec<LeftOut>,
    #[serde(skip_serializing)]
    next: Option<u64>,
}

#[derive(Deserialize, Serialize)]
struct Tool {
    name: String,
    digest: String,
    #[serde(flatten)]
    now: Described,
    before: Option<Described>,
    choice: Option<String>,
    suggested: String,
    ask: Option<String>,
    off: Option<String>,
}

#[derive(Deserialize, Serialize)]
struct Described {
    description: String,
    schema: Value,
    says_it_reads: bool,
}

#[derive(Deserialize, Serialize)]
struct LeftOut {
    name: String,
    reason: String,
}

impl Connector {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        kernel.app(&APP.parse().map_err(anyhow::Error::msg)?).await?;
        match self {
            Self::Add(add) => add.run(kernel, output).await,
            Self::Sync { name, yes } => {
                review(kernel, details(kernel, &name, true).await?, yes, output).await
            }
            Self::List { name: Some(name) } => {
                let details = details(kernel, &name, false).await?;
                output.print(&details, || details.text())
            }
            Self::List { name: None } => {
                #[derive(Deserialize)]
                struct Listed {
                    servers: Vec<Server>,
                }
                let Listed { servers } = kernel.tool("connectors.list", json!({})).await?;
                let header =
                    ["NAME", "ORIGIN", "STATE", "TOOLS", "TO REVIEW", "REQUESTS", "CYCLES"];
                output.print(&servers, || match servers.is_empty() {
                    true => "No server yet. Add one with `neutron connector add NAME URL`.".into(),
                    false => table(header, servers.iter().map(Server::row)),
                })
            }
            Self::Remove { name, yes } => {
                if !yes {
                    confirm(
                        &format!("This erases the key and the reviews of {name}.\n"),
                        "Remove it?",
                    )?;
                }
                kernel.tool::<()>("connectors.remove", json!({"server": name})).await?;
                output.done(format!(
                    "Removed {name}. Its key works until you revoke it at the server."
                ))
            }
        }
    }
}

impl Add {
    async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let Self { name, url, header, yes, stray } = self;
        ensure!(stray.is_empty(), "{}", secret::NOT_AN_ARGUMENT);
        let (account, url) = (Some(name.clone()), Some(Secret::new(url)));
        let new = NewCredential {
            account,
            url,
            header,
            ..NewCredential::of(APP.parse().map_err(anyhow::Error::msg)?, PROVIDER)
        };
        // Without its key first, so that nobody pastes one for an address that is refused.
        let added: Connection = kernel.update("connection_add", (&new,)).await?;
        let tried = async {
            let key =
                secret::read_if_any(&format!("the key for {}", added.origin.unwrap_or_default()))?;
            let has_key = key.is_some();
            if has_key {
                let keyed = NewCredential { url: None, key, ..new };
                kernel.update::<Connection>("connection_add", (keyed,)).await?;
            }
            let details = details(kernel, &name, true).await?;
            match &details.server {
                // Without a key, it may want a sign-in.
                Server { state, failure: Some(failure), .. } if has_key || state == "failing" => {
                    bail!("{failure}")
                }
                _ => Ok(details),
            }
        };
        match tried.await {
            Ok(details) => review(kernel, details, yes, output).await,
            Err(failure) => {
                kernel
                    .update::<Connection>("connection_remove", (APP, PROVIDER, Some(&name)))
                    .await?;
                Err(failure.context(format!("{name} was not added")))
            }
        }
    }
}

async fn review(kernel: &Kernel, mut shown: Details, yes: bool, output: Output) -> Result<()> {
    let Server { name, state, failure, .. } = &shown.server;
    match (state.as_str(), failure.as_deref().unwrap_or_default()) {
        ("needs_owner", failure) => bail!(
            "{name} is added, but {failure}. Sign in to it in the shell's Connectors app, or give it \
             a key with `neutron connection add {APP} {PROVIDER} --account {name}`, and then run \
             `neutron connector sync {name}`"
        ),
        ("disconnected", _) => bail!("{name} has no address: give it with `neutron connector add`"),
        ("failing", failure) => bail!("{name}: {failure}"),
        _ => {}
    }
    let new = Vec::from_iter(shown.tools.iter().filter(|it| it.choice.is_none()));
    if !new.is_empty() {
        if !yes {
            let context = String::from_iter(new.iter().map(|it| it.proposal()));
            let question =
                "Take these rules? In the shell's Connectors app you can choose for each.";
            confirm(&visible(&context), question).map_err(|no| {
                no.context(format!(
                    "these tools stay off until you confirm `neutron connector sync {name}`"
                ))
            })?;
        }
        let tools = Vec::from_iter(
            new.iter().map(|it| json!({"digest": it.digest, "choice": it.suggested})),
        );
        kernel.tool::<()>("connectors.review", json!({"server": name, "tools": tools})).await?;
        shown = details(kernel, name, false).await?;
    }
    output.print(&shown, || shown.text())
}

async fn details(kernel: &Kernel, name: &str, sync: bool) -> Result<Details> {
    let mut all: Details =
        kernel.tool("connectors.get", json!({"server": name, "sync": sync})).await?;
    while let Some(from) = all.next {
        let page: Details =
            kernel.tool("connectors.get", json!({"server": name, "from": from})).await?;
        all.tools.extend(page.tools);
        all.next = page.next;
    }
    Ok(all)
}

impl Server {
    fn row(&self) -> [String; 7] {
        [
            self.name.clone(),
            self.origin.clone().unwrap_or_default(),
            self.state.replace("unasked", "not asked yet").replace('_', " "),
            self.accepted.to_string(),
            self.to_review.to_string(),
            self.requests.to_string(),
            units::cycles(self.cycles),
        ]
    }
}

impl Details {
    fn text(&self) -> String {
        let row = |tool: &Tool| {
            let rule = match tool.choice.as_deref() {
                None => "off until reviewed".into(),
                Some("off") => "off".into(),
                Some(_) => rule::words(&tool.ask, &tool.off),
            };
            [tool.name.clone(), rule, one_line(&tool.now.description, 60)]
        };
        let left_out =
            self.left_out.iter().map(|it| format!("\nLeft out: {} {}.", it.name, it.reason));
        let failure = self.server.failure.iter().map(|it| format!("\nThe last failure: {it}."));
        let tools = match self.tools.is_empty() {
            true => format!("{} lists no tools.", self.server.name),
            false => table(["TOOL", "RULE", "DESCRIPTION"], self.tools.iter().map(row)),
        };
        tools + &String::from_iter(left_out.chain(failure))
    }
}

impl Tool {
    /// All that an agent would be told of a new tool's purpose, or what has changed in an old one.
    fn proposal(&self) -> String {
        let Some(before) = &self.before else {
            return format!("{}: {}\n  {}\n", self.name, self.suggested, self.now.description);
        };
        let [before, now] = [before, &self.now].map(|it| format!("{:#}\n", json!(it)));
        let difference =
            TextDiff::from_lines(&before, &now).unified_diff().context_radius(1).to_string();
        format!("{}, which has changed: {}\n{difference}", self.name, self.suggested)
    }
}
