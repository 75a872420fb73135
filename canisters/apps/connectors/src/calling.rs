//! One call of a server's tool. It is sent again only after an answer that says it was not taken.

use std::rc::Rc;

use neutron_sdk::{Code, Refusal, Result, brokers::Connection};
use serde_json::{Value, json};

use crate::{
    definition::Definition,
    mcp::{Failure, quoted},
    servers::{self, Listing},
};

const INVALID_PARAMS: i64 = -32602;
/// A tool's result has at most 512 KiB.
const RESULT_BYTES: usize = 500_000;
/// How often a read goes back with the state that its server asked to have again.
const MOST_ROUNDS: usize = 3;

pub struct Accepted {
    pub server: String,
    pub definition: Definition,
    pub writes: bool,
}

/// `sync` lists the server's tools again.
pub async fn call(
    tool: &Accepted,
    arguments: Value,
    sync: impl AsyncFn(&str, &Connection) -> Result<Rc<Listing>, Failure>,
) -> Result<Value> {
    let (server, mut may_repeat) = (&tool.server, true);
    loop {
        let listing = match servers::get(server).fresh_listing() {
            Some(listing) => Ok(listing),
            None => async { sync(server, &servers::account(server).await?).await }.await,
        };
        let listing = listing.map_err(|failure| tool.refusal(&failure, false))?;
        if !listing.has(&tool.definition.digest) {
            return Err(Code::Conflict.because(format!(
                "{server} has changed or dropped this tool, so nothing was sent: an owner reviews it in Connectors"
            )));
        }
        let outcome = tool.send(&listing, &arguments).await;
        let is_stale = match &outcome {
            Err(Failure::SessionLost | Failure::Broker(Refusal { code: Code::Conflict, .. })) => {
                true
            }
            Err(failure) => listing.is_signed_in && failure.is_refused_key(),
            Ok(_) => false,
        };
        servers::change(server, |it| {
            // A server says this of a tool that it no longer has, too.
            it.is_lost |=
                is_stale || matches!(outcome, Err(Failure::Error { code: INVALID_PARAMS, .. }));
            let trouble = outcome.as_ref().err().filter(|no| !matches!(no, Failure::Error { .. }));
            it.failure = trouble.map(|no| (no.clone(), listing.session.since_ms));
        });
        if !(is_stale && std::mem::take(&mut may_repeat)) {
            return tool.result(outcome.map_err(|failure| tool.refusal(&failure, true))?);
        }
    }
}

impl Accepted {
    async fn send(
        &self,
        Listing { session, .. }: &Listing,
        arguments: &Value,
    ) -> Result<Value, Failure> {
        let mirrors = self.definition.mirrors.iter().filter(|_| session.is_modern());
        let headers = Vec::from_iter(mirrors.filter_map(|it| it.header(arguments)));
        let mut params = json!({"name": self.definition.name, "arguments": arguments});
        for _ in 0..MOST_ROUNDS {
            let result = session.request("tools/call", params.clone(), &headers).await?;
            if result["resultType"] != "input_required" {
                return Ok(result);
            }
            let asks = result["inputRequests"].as_object().is_some_and(|it| !it.is_empty());
            if asks || self.writes {
                break;
            }
            params["requestState"] = result["requestState"].clone();
        }
        Err(Failure::Odd("asked for more input, which Neutron cannot give it"))
    }

    /// All that the server said stands under names of ours.
    fn result(&self, mut result: Value) -> Result<Value> {
        let (data, content) = (result["structuredContent"].take(), result["content"].take());
        let blocks = content.as_array().into_iter().flatten();
        let (texts, others): (Vec<_>, Vec<_>) = blocks.partition(|it| it["type"] == "text");
        let text = Vec::from_iter(texts.iter().filter_map(|it| it["text"].as_str())).join("\n");
        if result["isError"] == true {
            let server = &self.server;
            return Err(Code::Refused
                .because(format!("{server} answered with an error: {}", quoted(&text))));
        }
        let says_no_more =
            text.is_empty() || serde_json::from_str(&text).is_ok_and(|it: Value| it == data);
        let members = [
            ("server", Some(json!(self.server))),
            ("text", (data.is_null() || !says_no_more).then(|| text.into())),
            ("data", (!data.is_null()).then_some(data)),
            ("content", (!others.is_empty()).then(|| json!(others))),
        ];
        let result =
            Value::from_iter(members.into_iter().filter_map(|(name, it)| Some((name, it?))));
        Ok(match result.to_string().len() {
            ..=RESULT_BYTES => result,
            _ => {
                json!({"server": self.server, "note": "The call was made. Its answer is too large to pass on."})
            }
        })
    }

    fn refusal(&self, failure: &Failure, was_sent: bool) -> Refusal {
        let server = &self.server;
        match failure {
            _ if self.writes && was_sent && failure.is_unclear() => Code::OutcomeUnknown.because(
                format!("{server} may have acted, and this call is not repeated: {failure}"),
            ),
            Failure::Broker(Refusal { code: code @ (Code::Busy | Code::TooLarge), .. }) => {
                code.because(format!("nothing was sent to {server}: {failure}"))
            }
            _ if failure.needs_owner() => {
                Code::Refused.because(format!("{server} needs an owner, in Connectors: {failure}"))
            }
            _ => Code::Refused.because(format!("the call to {server} failed: {failure}")),
        }
    }
}
