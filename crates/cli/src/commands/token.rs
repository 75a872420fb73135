//! `neutron token`.

use anyhow::Result;
use candid::Principal;
use neutron_protocol::{
    AppId,
    admin::{MintRequest, Minted, TokenInfo},
    identity::{Bearer, Scope},
    time::Millis,
};
use serde_json::json;

use crate::{
    kernel::Kernel,
    output::{Output, joined, table, warn},
    units::{self, cycles},
};

#[derive(clap::Subcommand)]
pub enum Token {
    /// Mint a token, and show its bearer this once
    #[command(
        after_help = "Example: neutron token mint reader --scopes read --apps notes --expires-in 30d"
    )]
    Mint(Mint),
    /// List the tokens, without their bearers
    List,
    /// Revoke a token at once, calls in flight included
    Revoke { name: String },
}

#[derive(clap::Args)]
pub struct Mint {
    /// What the audit log will call it
    name: String,
    /// Any of read, write, scripts, wire, approvals [default: read,write]
    #[arg(long, value_delimiter = ',')]
    scopes: Option<Vec<Scope>>,
    /// The apps that it may use [default: all, now and later]
    #[arg(long, value_delimiter = ',')]
    apps: Option<Vec<AppId>>,
    /// Only the tools whose names match, such as 'notes_*,campaign_status' [default: all]
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    tools: Option<Vec<String>>,
    /// Such as 12h or 30d [default: never]
    #[arg(long, value_name = "SPAN", value_parser = units::parse_time_ahead)]
    expires_in: Option<Millis>,
    /// Cycles that its calls may cost each UTC day; a small call costs about 50M [default: 500B]
    #[arg(long, value_name = "CYCLES", value_parser = units::parse_cycles)]
    budget: Option<u64>,
    /// Bind it to this signer instead of making a bearer, so that no secret crosses the network
    #[arg(long)]
    principal: Option<Principal>,
}

impl Token {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        match self {
            Self::Mint(mint) => mint.run(kernel, output).await,
            Self::List => {
                let tokens = kernel.tokens().await?;
                let header = [
                    "NAME",
                    "PERSON",
                    "SCOPES",
                    "APPS",
                    "TOOLS",
                    "EXPIRES (UTC)",
                    "SPENT TODAY",
                    "HELD BY",
                ];
                output.print(&tokens, || table(header, tokens.iter().map(row)))
            }
            Self::Revoke { name } => {
                kernel.update::<()>("token_revoke", (&name,)).await?;
                output.done(format!("The token {name} is revoked."))
            }
        }
    }
}

impl Mint {
    async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let request = MintRequest {
            name: self.name,
            scopes: self.scopes.map(FromIterator::from_iter),
            apps: self.apps,
            tools: self.tools,
            expires_at_ms: self.expires_in,
            daily_budget: self.budget,
            principal: self.principal,
        };
        let Minted { token, bearer, warning } = kernel.update("token_mint", (request,)).await?;
        if let Some(warning) = warning {
            warn(&warning);
        }
        let bearer = bearer.as_ref().map(Bearer::expose);
        let mut json = json!(token);
        json["token"] = json!(bearer);
        output.print(&json, || {
            let minted = format!("Minted {} with {}.", token.name, joined(&token.scopes));
            match bearer {
                Some(bearer) => {
                    format!("{minted} This is the only time that it is shown:\n\n  {bearer}")
                }
                None => format!("{minted} Its principal uses it by signing."),
            }
        })
    }
}

fn row(token: &TokenInfo) -> [String; 8] {
    [
        token.name.clone(),
        token.person.as_ref().map(|person| person.name.clone()).unwrap_or_default(),
        joined(&token.scopes),
        token.apps.as_ref().map_or_else(|| "all".into(), joined),
        token.tools.as_ref().map_or_else(|| "all".into(), joined),
        token.expires_at_ms.map_or_else(|| "never".into(), units::time),
        format!("{} of {}", cycles(token.spent_today), cycles(token.daily_budget)),
        token.principal.map_or_else(|| "bearer".into(), |principal| principal.to_string()),
    ]
}
