//! Offering the tools that an owner has accepted, for as long as their server describes them so.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use neutron_sdk::{Preview, Result, Tool, brokers::Connection, heap::lasting, tools};
use serde_json::{Map, Value};

use crate::{
    calling::{self, Accepted},
    mcp::Failure,
    recent,
    review::{Choice, Review, tool_name},
    servers::{self, Listing},
};

thread_local! {
    /// Why an accepted tool is not offered, by its name.
    static FAULTS: RefCell<BTreeMap<String, String>> = RefCell::default();
}

pub fn offer_all() {
    Review::servers().iter().for_each(|server| offer(server));
}

/// A server that has not been asked yet is asked before any of them is called.
pub fn offer(server: &str) {
    lasting(|| replace_tools(server));
}

fn replace_tools(server: &str) {
    let (mut reviews, listing) = (Review::of_server(server), servers::get(server).listing);
    reviews.retain(|Review { choice, definition, .. }| {
        *choice != Choice::Off && listing.as_ref().is_none_or(|it| it.has(&definition.digest))
    });
    let names = Vec::from_iter(reviews.iter().map(|it| tool_name(server, &it.definition)));
    let prefix = format!("{server}_");
    let outcomes = tools::replace(&prefix, reviews.into_iter().map(tool).collect());
    FAULTS.with_borrow_mut(|faults| {
        faults.retain(|name, _| !name.starts_with(&prefix));
        faults.extend(
            names
                .into_iter()
                .zip(outcomes)
                .filter_map(|(name, it)| Some((name, it.err()?.message))),
        );
    });
}

pub fn fault(tool: &str) -> Option<String> {
    FAULTS.with_borrow(|faults| faults.get(tool).cloned())
}

/// Asks the server for its tools, and withdraws those that have changed.
pub async fn sync(server: &str, account: &Connection) -> Result<Rc<Listing>, Failure> {
    let digests = |it: &Listing| Vec::from_iter(it.tools.iter().map(|tool| tool.digest.clone()));
    let before = servers::get(server).listing;
    let listing = servers::list(server, account).await?;
    if before.as_deref().map(digests) != Some(digests(&listing)) {
        offer(server);
    }
    Ok(listing)
}

fn tool(Review { server, origin, definition, choice, number }: Review) -> Tool {
    let (name, writes) = (tool_name(&server, &definition), choice == Choice::Ask);
    let title = format!("{} at {server}", definition.slug());
    let route = format!("POST /api/connectors/{server}/{}", definition.slug());
    let description = Some(&definition.description).filter(|it| !it.trim().is_empty());
    let (description, schema) = (description.unwrap_or(&title).clone(), definition.schema.clone());
    let place = format!("{server}, at {origin}, as reviewed (no. {number})");
    let accepted = Rc::new(Accepted { server, definition, writes });
    let run = move |caller, arguments: Map<String, Value>| {
        let tool = Rc::clone(&accepted);
        async move {
            let about = recent::summary(&arguments);
            let result = calling::call(&tool, arguments.into(), sync).await;
            recent::note(
                &tool.server,
                tool.definition.slug(),
                about,
                caller,
                result.as_ref().err(),
            );
            result
        }
    };
    let tool = match writes {
        true => Tool::write_async(&name, &description, run).asks().at_most_once(),
        false => Tool::read_async(&name, &description, run),
    };
    let tool = tool.schema(schema).title(&title).route(&route).hint("review", number);
    tool.preview(move |arguments: Map<String, Value>| Ok(preview(&place, &arguments)))
}

fn preview(place: &str, arguments: &Map<String, Value>) -> Preview {
    let subject = Some(recent::summary(arguments)).filter(|it| !it.is_empty());
    let preview = Preview { subject, ..Preview::default() }.line("Goes to", place);
    arguments.iter().fold(preview, |preview, (name, value)| {
        let text = value.as_str().map_or_else(|| format!("{value:#}"), Into::into);
        preview.line(format!("With {name}"), text)
    })
}
