//! `neutron call`.

use std::io;

use anyhow::{Context, Result};
use candid::Reserved;
use neutron_mcp_tools::{APPROVAL_REQUEST, APPROVALS_INBOX, call_approvals};
use neutron_protocol::{
    Code,
    call::{CallRequest, CallResult, Credential, Target},
    identity::Bearer,
};
use serde_json::Value;

use crate::{
    bridge::Signer,
    kernel::{Kernel, refusal},
    output::{Output, confirm, visible},
};

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  neutron call notes_create '{"title": "Milk"}'
  neutron call 'GET /api/notes?query=milk' --as dev"#)]
pub struct Call {
    /// A tool's name, or a method and a path
    tool: String,
    /// A JSON object, or - to read it from standard input
    #[arg(default_value = "{}", value_name = "JSON")]
    arguments: String,
    /// An idempotency key: a repeat with the same key returns the first result
    #[arg(long)]
    key: Option<String>,
    /// Do not ask before an act that cannot be recalled
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    acting: Acting,
}

#[derive(clap::Args, Clone)]
pub struct Acting {
    /// Act as a token, given by its name or its bearer
    #[arg(long = "as", value_name = "TOKEN", global = true)]
    token: Option<String>,
}

impl Acting {
    pub fn credential(self) -> Option<Credential> {
        self.token.map(|token| match token.starts_with(Bearer::PREFIX) {
            true => Credential::Bearer(Bearer::presented(&token)),
            false => Credential::TokenName(token),
        })
    }
}

impl Call {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let arguments = match self.arguments.as_str() {
            "-" => io::read_to_string(io::stdin()).context("standard input is not UTF-8 text")?,
            _ => self.arguments,
        };
        let credential = self.acting.credential();
        // No app has these, but refusals and answers name them.
        if [APPROVAL_REQUEST, APPROVALS_INBOX].contains(&self.tool.as_str()) {
            let call =
                serde_json::from_str(&arguments).context("give the call as a JSON object")?;
            let signer = Signer::acting(kernel, credential);
            return print(call_approvals(&signer, &self.tool, call).await?, output);
        }
        let target = match self.tool.split_once(' ') {
            Some((method, path)) => Target::Route { method: method.into(), path: path.into() },
            None => Target::Tool(self.tool),
        };
        // A token's `wire` was decided when it was minted. An owner or a reviewer holds it always, so is asked.
        let asks = !self.yes && credential.is_none() && signer_is_a_person(kernel).await?;
        let mut request = CallRequest {
            credential,
            idempotency_key: self.key,
            withhold_wire: Some(asks),
            ..CallRequest::new(target, arguments)
        };
        let mut reply = kernel.update::<CallResult>("call", (&request,)).await;
        if asks
            && let Err(error) = &reply
            && let Some(refusal) = refusal(error, Code::NeedsWire)
        {
            confirm(&format!("{}\n", refusal.message), "Go ahead?")?;
            request.withhold_wire = None;
            reply = kernel.update("call", (&request,)).await;
        }
        print(reply?, output)
    }
}

/// What a run printed goes to standard error, so that the result stays plain JSON.
pub fn print(CallResult { json, printed, .. }: CallResult, output: Output) -> Result<()> {
    if let Some(printed) = printed {
        eprintln!("{}", visible(printed.trim_end()));
    }
    let result: Value = serde_json::from_str(&json)?;
    output.print(&result, || format!("{result:#}"))
}

pub async fn signer_is_a_person(kernel: &Kernel) -> Result<bool> {
    match kernel.query::<Reserved>("app_list", ()).await {
        Err(error) if refusal(&error, Code::OwnerOnly).is_some() => Ok(false),
        apps => apps.map(|_| true),
    }
}
