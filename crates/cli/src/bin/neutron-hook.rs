//! `neutron hook`, without the rest of `neutron`: a harness starts it for every call, and a small
//! program starts several times faster.

use std::{env, process::ExitCode};

use neutron_hooks::Hook;

const MARKS: &str = include_str!("../../../../dist/marks.jsonl");

fn main() -> ExitCode {
    match env::args_os().nth(1).as_ref().and_then(|name| name.to_str()) {
        Some("wire") => Hook::Wire.run(MARKS),
        Some("import") => Hook::Import.run(MARKS),
        Some("ledger") => Hook::Ledger.run(MARKS),
        _ => {
            eprintln!("usage: neutron-hook wire|import|ledger < EVENT");
            ExitCode::from(2)
        }
    }
}
