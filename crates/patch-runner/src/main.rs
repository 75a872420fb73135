//! `patch-runner <IN >OUT` changes, in the runner's built module, what the Lua VM offers no way to
//! change. The runner's integration tests fail without either patch.

mod floats;
mod loops;

use std::{
    convert::Infallible,
    io::{self, Read, Write},
};

use anyhow::Result;
use wasm_encoder::{Module, reencode::Reencode};
use wasmparser::Parser;

type Written = Result<(), wasm_encoder::reencode::Error>;

fn main() -> Result<()> {
    let mut module = Vec::new();
    io::stdin().read_to_end(&mut module)?;
    let module = patched(&module, floats::RoundTrips)?;
    let module = patched(&module, loops::Checks::plan(&module)?)?;
    Ok(io::stdout().write_all(&module)?)
}

fn patched(module: &[u8], mut patch: impl Reencode<Error = Infallible>) -> Result<Vec<u8>> {
    let mut patched = Module::new();
    patch.parse_core_module(&mut patched, Parser::new(0), module)?;
    Ok(patched.finish())
}
