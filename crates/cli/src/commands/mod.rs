//! One module for each command.

mod activity;
mod app;
mod approvals;
mod audit;
mod author;
mod backup;
mod call;
mod connect;
mod connection;
mod connector;
mod deploy;
mod dev;
mod doctor;
mod export;
mod hook;
mod import;
mod mail;
mod mcp;
mod notify;
mod owner;
mod people;
mod repo;
mod restore;
mod rule;
mod run;
mod setup;
mod status;
mod token;
mod tools;
mod undo;
mod upgrade;

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Arguments, connection::Location, output::Output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a local instance, and print how to connect an agent to it
    Dev(dev::Dev),
    /// Put an instance on the Internet Computer, and print a link to its shell; safe to repeat
    Deploy(deploy::Deploy),
    /// Check an instance from outside, through its gateway, and say how to mend what fails
    Doctor,
    /// Introduce deployed canisters to each other and install the bundled apps; safe to repeat
    Setup(setup::Setup),
    /// Take an instance to this program's version, and go back if that fails
    Upgrade,
    /// Download all of an instance's code and data
    Backup(backup::Backup),
    /// Put a backup back, with every token revoked and sending paused
    Restore(restore::Restore),
    /// Show the canisters, their cycles, and anything that needs an owner
    Status,
    /// Give a local canister or account cycles
    TopUp(status::TopUp),
    /// Invite, list, change and remove people
    #[command(subcommand)]
    People(people::People),
    /// List, add and remove owners by their principals
    #[command(subcommand)]
    Owner(owner::Owner),
    /// Print a one-time link that opens the shell, and signs that browser in
    Pair(people::Pair),
    /// Mint, list and revoke the tokens that agents call with
    #[command(subcommand)]
    Token(token::Token),
    /// Register an instance with Claude Code, Codex, Cursor, VS Code or Gemini CLI
    Connect(connect::Connect),
    /// Serve an instance's tools to an agent over MCP, on standard input and output
    Mcp(mcp::Mcp),
    /// Run one of the harness's hooks on the event on standard input, or install them
    #[command(subcommand)]
    Hook(hook::Hook),
    /// Install apps, and decide what they may offer, call and spend
    #[command(subcommand)]
    App(app::App),
    /// Store, list and erase the keys that apps use at outside providers
    #[command(subcommand)]
    Connection(connection::Connection),
    /// Add outside MCP servers, and review their tools
    #[command(subcommand)]
    Connector(connector::Connector),
    /// Say which calls of a tool are allowed, wait for a person, or are refused
    #[command(subcommand)]
    Rule(rule::Rule),
    /// List the apps' tools, or show one
    Tools(tools::Tools),
    /// Call a tool, a procedure or a route
    Call(call::Call),
    /// Run a Lua script in the instance
    Run(run::Run),
    /// Preview a CSV or Excel file of people, and import it into a campaign
    Import(import::Import),
    /// Send approved letters from your own mailboxes, and bring in their replies
    #[command(subcommand)]
    Mail(mail::Mail),
    /// List, approve and reject the calls that agents and apps have asked for
    Approvals(approvals::Approvals),
    /// Say where to hear of waiting requests and low cycles
    #[command(subcommand)]
    Notify(notify::Notify),
    /// Show who changed what, with the values before and after
    Activity(activity::Activity),
    /// Take back one call, or all that one actor did since a time
    Undo(undo::Undo),
    /// Write every app's records as JSON Lines, with their schemas
    Export(export::Export),
    /// Read the audit log, or verify it
    Audit(audit::Audit),
    /// Write a new app, with three tools, a tile, a manifest and a test
    New(author::New),
    /// Check a manifest
    #[command(subcommand)]
    Manifest(author::Manifest),
    /// Build an app's folder into a package
    Pack(author::Pack),
    /// Publish packages in a repository, and make setup links
    Repo(repo::Repo),
    /// Print the script that completes these commands in a shell
    Completions { shell: Shell },
}

impl Command {
    pub async fn run(self, location: &Location, output: Output) -> Result<ExitCode> {
        let kernel = location.connect();
        let done = match self {
            Self::Hook(command) => return command.run(output),
            Self::Connect(command) => command.run(location, output).await,
            Self::Mcp(command) => command.run(location).await,
            Self::Dev(command) => command.run(location, output).await,
            Self::Deploy(command) => command.run(location, output).await,
            Self::Doctor => doctor::run(location, &kernel.await?, output).await,
            Self::Setup(command) => command.run(location, &kernel.await?, output).await,
            Self::Upgrade => upgrade::run(&kernel.await?, output).await,
            Self::Backup(command) => command.run(&kernel.await?, output).await,
            Self::Restore(command) => command.run(&kernel.await?, output).await,
            Self::Status => status::run(location, &kernel.await?, output).await,
            Self::TopUp(command) => command.run(location, output).await,
            Self::Owner(command) => command.run(&kernel.await?, output).await,
            Self::People(command) => command.run(&kernel.await?, output).await,
            Self::Pair(command) => command.run(&kernel.await?, output).await,
            Self::Approvals(command) => command.run(&kernel.await?, output).await,
            Self::Notify(command) => command.run(&kernel.await?, output).await,
            Self::Token(command) => command.run(&kernel.await?, output).await,
            Self::App(command) => command.run(&kernel.await?, output).await,
            Self::Connection(command) => command.run(&kernel.await?, output).await,
            Self::Connector(command) => command.run(&kernel.await?, output).await,
            Self::Rule(command) => command.run(&kernel.await?, output).await,
            Self::Tools(command) => command.run(&kernel.await?, output).await,
            Self::Call(command) => command.run(&kernel.await?, output).await,
            Self::Run(command) => command.run(&kernel.await?, output).await,
            Self::Import(command) => command.run(&kernel.await?, output).await,
            Self::Mail(command) => command.run(location, output).await,
            Self::Activity(command) => command.run(&kernel.await?, output).await,
            Self::Undo(command) => command.run(&kernel.await?, output).await,
            Self::Export(command) => command.run(&kernel.await?, output).await,
            Self::Audit(command) => command.run(&kernel.await?, output).await,
            Self::New(command) => command.run(output),
            Self::Manifest(command) => command.run(output),
            Self::Pack(command) => command.run(output).await,
            Self::Repo(command) => command.run(location, output).await,
            Self::Completions { shell } => completions(shell, output),
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}

fn completions(shell: Shell, output: Output) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "neutron", &mut script);
    let script = String::from_utf8(script)?;
    output.print(&serde_json::json!({"script": script}), || script.clone())
}
