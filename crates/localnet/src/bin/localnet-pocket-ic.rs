//! localnet as the executable that `POCKET_IC_BIN` names.

use std::error::Error;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, thread};

use localnet::{Chaos, PocketIcConfig, PocketIcServer};

/// Clients accept only a server of their own major version.
const VERSION: &str = "pocket-ic-server 16.1.0";
const USAGE: &str = "\
Usage: localnet-pocket-ic [--port-file PATH] [--ttl SECONDS] [--hard-ttl SECONDS]

  --port-file  Write the port here. If the file exists, another server has it: exit.
  --ttl        Exit after this long without a request (default 60).
  --hard-ttl   Exit after this long in any case.

Environment:
  LOCALNET_SEED          Shuffle messages, starting from this number.
  LOCALNET_FAULT_RATE    With a seed, the chance from 0 to 1 that a call gets reject code 2 or 6.
  LOCALNET_MODULE_CACHE  Keep compiled modules in this directory.";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("localnet-pocket-ic: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<()> {
    let (mut port_file, mut ttl, mut hard_ttl) = (None, Duration::from_secs(60), Duration::MAX);
    let mut args = env::args().skip(1);
    while let Some(flag) = args.next() {
        let mut value = || args.next().ok_or_else(|| format!("{flag} needs a value"));
        match flag.as_str() {
            "--port-file" => port_file = Some(PathBuf::from(value()?)),
            "--ttl" => ttl = Duration::from_secs(value()?.parse()?),
            "--hard-ttl" => hard_ttl = Duration::from_secs(value()?.parse()?),
            "--version" | "--help" => {
                println!("{}", if flag == "--help" { USAGE } else { VERSION });
                return Ok(());
            }
            _ => return Err(format!("unknown option {flag}\n\n{USAGE}").into()),
        }
    }

    let module_cache = env::var_os("LOCALNET_MODULE_CACHE").map(PathBuf::from);
    let server =
        PocketIcServer::start(PocketIcConfig { chaos: chaos()?, mainnet: None, module_cache })?;
    match port_file.as_ref().map(File::create_new) {
        None => println!("{}", server.url()),
        // Parallel tests all launch a server with one port file, and the first to create it serves.
        Some(Err(error)) if error.kind() == ErrorKind::AlreadyExists => return Ok(()),
        Some(file) => writeln!(file?, "{}", server.port())?,
    }

    let started = Instant::now();
    while server.idle_time() < ttl && started.elapsed() < hard_ttl {
        thread::sleep(Duration::from_millis(200));
    }
    Ok(port_file.map_or(Ok(()), fs::remove_file)?)
}

fn chaos() -> Result<Option<Chaos>> {
    let Ok(seed) = env::var("LOCALNET_SEED") else { return Ok(None) };
    let seed = seed.parse().map_err(|_| "LOCALNET_SEED must be a whole number")?;
    let rate = env::var("LOCALNET_FAULT_RATE").map_or(Ok(0.0), |rate| rate.parse());
    let rate = rate.ok().filter(|rate| (0.0..=1.0).contains(rate));
    Ok(Some(Chaos { seed, fault_rate: rate.ok_or("LOCALNET_FAULT_RATE must be from 0 to 1")? }))
}
