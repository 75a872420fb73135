//! `neutron run`.

use std::{io, path::PathBuf};

use anyhow::{Context, Result};
use neutron_author::files::read_up_to;
use neutron_protocol::{
    call::{CallRequest, Target},
    run::{RUN, SOURCE_BYTES},
};
use serde_json::json;

use super::call::{Acting, print, signer_is_a_person};
use crate::{kernel::Kernel, output::Output};

#[derive(clap::Args)]
#[command(after_help = r#"Example:
  echo 'return require("_lib").client:tool("notes_search", {query = "milk"})' | neutron run -"#)]
pub struct Run {
    /// A Lua script, or - to read it from standard input
    file: PathBuf,
    /// An idempotency key: a repeat with the same key repeats none of the writes
    #[arg(long)]
    key: Option<String>,
    /// Let an owner's script do what cannot be recalled; nobody is asked in mid-run
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    acting: Acting,
}

impl Run {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let script = match self.file.to_str() {
            Some("-") => io::read_to_string(io::stdin()).context("standard input is not UTF-8")?,
            _ => String::from_utf8(read_up_to(&self.file, SOURCE_BYTES as u64)?).with_context(
                || format!("{} is not UTF-8: save it as that", self.file.display()),
            )?,
        };
        let credential = self.acting.credential();
        let withholds = !self.yes && credential.is_none() && signer_is_a_person(kernel).await?;
        let request = CallRequest {
            credential,
            idempotency_key: self.key,
            withhold_wire: Some(withholds),
            ..CallRequest::new(Target::Tool(RUN.into()), json!({"script": script}).to_string())
        };
        print(kernel.update("call", (request,)).await?, output)
    }
}
