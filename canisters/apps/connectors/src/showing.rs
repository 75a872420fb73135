//! The tools that show servers, and what they list.

use std::collections::BTreeSet;

use neutron_sdk::{
    Millis, Result,
    brokers::Connection,
    kernel::{self, Rule},
    tool,
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{
    definition::{Definition, Unusable},
    offering,
    recent::{self, Call},
    review::{Choice, Review, tool_name},
    servers::{self, ACCOUNTS, unknown},
};

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    /// It has not been asked since its key was given, or since the app last started.
    Unasked,
    Ready,
    /// It wants a key or a sign-in.
    NeedsOwner,
    Failing,
    /// Its reviews are here, and the kernel has no address for it.
    Disconnected,
}

#[derive(JsonSchema, Serialize)]
pub struct Summary {
    name: String,
    origin: Option<String>,
    state: State,
    failure: Option<String>,
    /// How many of its tools an owner has accepted.
    accepted: usize,
    /// How many are new or have changed, and so are off.
    to_review: usize,
    listed_at_ms: Option<Millis>,
    /// To the server, with those that list its tools.
    requests: u64,
    cycles: u64,
}

#[derive(JsonSchema, Serialize)]
pub struct Servers {
    servers: Vec<Summary>,
}

/// Lists the outside MCP servers. Their tools are named SERVER_tool: find them with api_describe.
#[tool(read, name = "connectors.list", route = "GET /api/connectors")]
pub async fn list() -> Result<Servers> {
    let accounts = ACCOUNTS.list().await?;
    let named = accounts.iter().filter_map(|it| it.account.clone());
    let names = BTreeSet::from_iter(named.chain(Review::servers()));
    let summary = |name: String| {
        let account = accounts.iter().find(|it| it.account.as_ref() == Some(&name));
        summary(&name, account, &Review::of_server(&name))
    };
    Ok(Servers { servers: names.into_iter().map(summary).collect() })
}

fn summary(name: &str, account: Option<&Connection>, reviews: &[Review]) -> Summary {
    let (server, since_ms) = (servers::get(name), account.and_then(|it| it.since_ms));
    let failure =
        server.failure.filter(|(_, of)| Some(*of) == since_ms).map(|(failure, _)| failure);
    let listing = server.listing.filter(|it| Some(it.session.since_ms) == since_ms);
    let is_reviewed =
        |tool: &&Definition| reviews.iter().any(|it| it.definition.digest == tool.digest);
    let stands = |it: &&Review| listing.as_ref().is_none_or(|now| now.has(&it.definition.digest));
    let usage = account.and_then(|it| it.usage.clone()).unwrap_or_default();
    Summary {
        name: name.into(),
        origin: account
            .and_then(|it| it.origin.clone())
            .or(reviews.first().map(|it| it.origin.clone())),
        state: match (account, &failure, &listing) {
            (None, ..) => State::Disconnected,
            (_, Some(failure), _) if failure.needs_owner() => State::NeedsOwner,
            (_, Some(_), _) => State::Failing,
            (_, None, Some(_)) => State::Ready,
            (_, None, None) => State::Unasked,
        },
        failure: failure.map(|it| match account.and_then(|it| it.key_at_ms) {
            Some(_) if it.is_refused_key() => "the server refuses the key that it was given".into(),
            _ => it.to_string(),
        }),
        accepted: reviews.iter().filter(stands).filter(|it| it.choice != Choice::Off).count(),
        to_review: listing.iter().flat_map(|it| &it.tools).filter(|it| !is_reviewed(it)).count(),
        listed_at_ms: listing.map(|it| it.at_ms),
        requests: usage.calls,
        cycles: usage.cycles.try_into().unwrap_or(u64::MAX),
    }
}

#[derive(JsonSchema, Serialize)]
struct Described {
    description: String,
    schema: Value,
    says_it_reads: bool,
}

#[derive(JsonSchema, Serialize)]
struct Shown {
    /// Neutron's name for it.
    name: String,
    digest: String,
    #[serde(flatten)]
    now: Described,
    /// What the owner last reviewed, if it has changed since.
    before: Option<Described>,
    /// Absent until it is reviewed as it now stands.
    choice: Option<Choice>,
    suggested: Choice,
    /// The rule in force, in words.
    ask: Option<String>,
    off: Option<String>,
}

#[derive(JsonSchema, Serialize)]
struct LeftOut {
    name: String,
    reason: String,
}

#[derive(JsonSchema, Serialize)]
pub struct Details {
    server: Summary,
    tools: Vec<Shown>,
    left_out: Vec<LeftOut>,
    /// The latest since the app last started, newest first.
    calls: Vec<Call>,
    /// Where the next page of tools begins.
    next: Option<usize>,
}

/// A page's tools, within a result's size.
const PAGE_BYTES: usize = 300_000;

/// Shows a server and its tools. No agent sees this, since nobody has reviewed all of its words.
#[tool(read, name = "connectors.get", same_app)]
pub async fn get(
    server: String,
    /// Ask the server, even if it has been asked lately.
    #[serde(default)]
    sync: bool,
    #[serde(default)] from: usize,
) -> Result<Details> {
    let account = servers::account(&server).await.ok();
    if let Some(account) = &account
        && (sync || matches!(summary(&server, Some(account), &[]).state, State::Unasked))
    {
        // The summary tells of a failure.
        let _ = offering::sync(&server, account).await;
    }
    let rules = kernel::rules().await?;
    let account = servers::account(&server).await.ok();
    let (mut reviews, listing) = (Review::of_server(&server), servers::get(&server).listing);
    if account.is_none() && reviews.is_empty() {
        return Err(unknown(&server));
    }
    // What was reviewed at another address says nothing of this one.
    reviews.retain(|review| listing.as_ref().is_none_or(|it| it.origin == review.origin));
    let reviewed = Vec::from_iter(reviews.iter().map(|it| it.definition.clone()));
    let all = listing.as_ref().map_or(&reviewed, |it| &it.tools);
    let mut bytes = 0;
    let fits = |tool: &Shown| {
        let is_first = bytes == 0;
        bytes += serde_json::json!(tool).to_string().len();
        is_first || bytes <= PAGE_BYTES
    };
    let tools = Vec::from_iter(
        all.iter().skip(from).map(|it| show(&server, it, &reviews, &rules)).take_while(fits),
    );
    let left_out = |Unusable { name, reason }: &Unusable| LeftOut {
        name: name.clone(),
        reason: reason.clone(),
    };
    Ok(Details {
        server: summary(&server, account.as_ref(), &reviews),
        next: Some(from + tools.len()).filter(|next| *next < all.len()),
        tools,
        calls: recent::of(&server),
        left_out: listing.iter().flat_map(|it| &it.unusable).map(left_out).collect(),
    })
}

fn show(server: &str, tool: &Definition, reviews: &[Review], rules: &[Rule]) -> Shown {
    let describe = |it: &Definition| Described {
        description: it.description.clone(),
        schema: it.schema.clone(),
        says_it_reads: it.says_it_reads,
    };
    let (name, review) =
        (tool_name(server, tool), reviews.iter().find(|it| it.definition.slug() == tool.slug()));
    let (current, changed) = match review {
        Some(review) if review.definition.digest == tool.digest => (Some(review), None),
        other => (None, other),
    };
    let rule = rules.iter().find(|rule| rule.tool == name);
    let suggested = match changed.map(|it| it.choice) {
        // A server's word never loosens what an owner has chosen.
        Some(choice @ (Choice::Ask | Choice::Off)) => choice,
        _ if tool.says_it_reads => Choice::Allow,
        _ => Choice::Ask,
    };
    Shown {
        digest: tool.digest.clone(),
        now: describe(tool),
        before: changed.map(|it| describe(&it.definition)),
        choice: current.map(|it| it.choice),
        suggested,
        ask: rule.and_then(|it| it.ask.clone()),
        off: offering::fault(&name)
            .map(|it| format!("as {it}"))
            .or(rule.and_then(|it| it.off.clone())),
        name,
    }
}
