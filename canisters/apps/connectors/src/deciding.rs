//! An owner's tools: accepting what a server lists, and removing a server.

use std::collections::{BTreeMap, BTreeSet};

use neutron_sdk::{
    Code, Preview, Result,
    store::{self, Record},
    tool,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    definition::Definition,
    mcp::MOST_TOOLS,
    offering, recent,
    review::{Choice, Review},
    servers::{self, ACCOUNTS, unknown},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Chosen {
    /// Of the tool as it was shown.
    digest: String,
    choice: Choice,
}

/// Accepts a server's tools as they were shown: as reads, as writes that ask first, or not at all.
#[tool(
    write,
    name = "connectors.review",
    title = "Accept a server's tools",
    owner_only,
    same_app,
    unguarded
)]
#[tool(preview = show_review)]
pub fn review(
    server: String,
    #[schemars(length(min = 1, max = MOST_TOOLS))] tools: Vec<Chosen>,
) -> Result<()> {
    let reviews = reviews_of(&server, &tools)?;
    let listed = servers::get(&server).listing.expect("the reviews come from it");
    let slugs = BTreeSet::from_iter(listed.tools.iter().map(Definition::slug));
    for gone in
        Review::of_server(&server).iter().filter(|it| !slugs.contains(&it.definition.slug()))
    {
        store::remove::<Review>(&gone.key());
    }
    let number = store::take_numbers("reviews", 1);
    reviews.into_iter().try_for_each(|review| store::add(Review { number, ..review }).map(drop))?;
    offering::offer(&server);
    Ok(())
}

fn reviews_of(server: &str, chosen: &[Chosen]) -> Result<Vec<Review>> {
    let changed = || {
        Code::Conflict.because(format!("the tools of {server} have changed: look at them again"))
    };
    let listing = servers::get(server).listing.ok_or_else(changed)?;
    let review = |Chosen { digest, choice }: &Chosen| {
        let definition =
            listing.tools.iter().find(|it| it.digest == *digest).ok_or_else(changed)?.clone();
        Ok(Review {
            server: server.into(),
            origin: listing.origin.clone(),
            definition,
            choice: *choice,
            number: 0,
        })
    };
    chosen.iter().map(review).collect()
}

fn show_review(review { server, tools }: review) -> Result<Preview> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for Review { definition, choice, .. } in reviews_of(&server, &tools)? {
        let label = match choice {
            Choice::Allow => "Allow, as they only read",
            Choice::Ask => "Ask a person first",
            Choice::Off => "Off",
        };
        names.entry(label).or_default().push(definition.slug());
    }
    let preview = Preview::about(format!("The tools of {server}"));
    Ok(names
        .into_iter()
        .fold(preview, |preview, (label, names)| preview.line(label, names.join(", "))))
}

/// Removes a server, its tools and its key. The key works until it is revoked at the server.
#[tool(write, name = "connectors.remove", title = "Remove a server", owner_only, same_app)]
pub async fn remove(server: String) -> Result<()> {
    if servers::account(&server).await.is_err() && Review::of_server(&server).is_empty() {
        return Err(unknown(&server));
    }
    ACCOUNTS.remove(&server).await?;
    Review::of_server(&server).iter().for_each(|it| _ = store::remove::<Review>(&it.key()));
    servers::forget(&server);
    recent::forget(&server);
    offering::offer(&server);
    Ok(())
}
