//! The `neutron` command.

mod bridge;
mod bundle;
mod commands;
mod connection;
mod demo;
mod deployment;
mod draft;
mod folder;
mod harness;
mod identity;
mod install;
mod kernel;
mod ledger;
mod mail;
mod maintenance;
mod output;
mod provision;
mod remote;
mod secret;
mod transport;
mod units;
mod watch;

use std::process::ExitCode;

use clap::Parser;

pub use crate::bundle::Bundle;
use crate::{commands::Command, connection::Location, output::Output};

/// Runs and administers a Neutron instance: apps on the Internet Computer whose tools people and
/// AI agents reach through one gate.
#[derive(Parser)]
#[command(name = "neutron", version, max_term_width = 100, after_help = "Start with: neutron dev")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON, errors included
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    location: Location,
}

#[tokio::main]
pub async fn run(bundle: &'static Bundle) -> ExitCode {
    bundle::set(bundle);
    let Arguments { command, json, location } = Arguments::parse();
    let output = Output { json };
    let outcome = command.run(&location, output).await;
    transport::settle().await;
    outcome.unwrap_or_else(|error| {
        output.error(&error);
        ExitCode::FAILURE
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_wire_guard_knows_every_command_that_acts_as_an_owner() {
        let open_to_agents = [
            "audit",
            "completions",
            "connect",
            "dev",
            "hook",
            "manifest",
            "mcp",
            "new",
            "pack",
            "status",
            "tools",
        ];
        let guarded = neutron_hooks::OWNERS_COMMANDS.iter().map(|(name, _)| *name);
        let mut classified: Vec<_> = guarded.chain(open_to_agents).collect();
        let program = Arguments::command();
        let mut commands: Vec<_> = program.get_subcommands().map(|it| it.get_name()).collect();
        classified.sort_unstable();
        commands.sort_unstable();
        assert_eq!(commands, classified);
    }

    #[test]
    fn the_wire_guard_knows_every_option_whose_value_could_pass_for_a_subcommand() {
        let program = Arguments::command();
        let with_reads = neutron_hooks::OWNERS_COMMANDS.iter().filter(|it| !it.1.is_empty());
        let commands = with_reads.map(|(name, _)| program.find_subcommand(name).unwrap());
        let options = commands.chain([&program]).flat_map(|command| command.get_arguments());
        let spellings = options.filter(|it| it.get_action().takes_values()).flat_map(|it| {
            [it.get_long().map(|it| format!("--{it}")), it.get_short().map(|it| format!("-{it}"))]
        });
        let spellings = std::collections::BTreeSet::from_iter(spellings.flatten());
        assert_eq!(Vec::from_iter(spellings), neutron_hooks::OPTIONS_WITH_VALUES);
    }
}
