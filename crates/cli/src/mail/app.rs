//! The Revenue Engine, as the relay's token reaches it.

use std::collections::BTreeSet;

use anyhow::Result;
use candid::Principal;
use neutron_protocol::{
    Code,
    admin::{MintRequest, Minted},
    identity::Scope,
};
use revenue_formats::{
    Address,
    relay::{
        Attempt, Finding, Found, Health, Orders, PREFIX_LENGTH, PREFIXES_IN_A_CALL, Parcel, Synced,
        Taking, fingerprint,
    },
};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::Home;
use crate::{
    connection::Gateway,
    folder::replace,
    identity,
    kernel::{Kernel, refusal},
};

pub struct App(Kernel);

impl App {
    pub const ID: &str = "revenue";

    pub async fn connect(home: &Home, url: Url, kernel: Principal) -> Result<Self> {
        let gateway = Gateway::connect(url, identity::from_file(&home.key())?).await?;
        Ok(Self(Kernel::new(gateway, kernel)))
    }

    /// Has a person mint the relay's token, unless it has one that works.
    pub async fn grant(home: &Home, person: &Kernel) -> Result<()> {
        if !home.key().exists() {
            replace(&home.key(), &identity::generate_pem(), None)?;
        }
        let (principal, name) = token_of(home)?;
        let tokens = person.tokens().await?;
        match tokens.iter().find(|it| it.principal == Some(principal)) {
            // A token loses an app that is removed, and never gains it again.
            Some(old) if old.apps.as_ref().is_some_and(Vec::is_empty) => {
                Self::revoke(home, person).await?
            }
            Some(_) => return Ok(()),
            None => {}
        }
        let request = MintRequest {
            name,
            scopes: Some([Scope::Read, Scope::Write, Scope::Wire].into()),
            apps: Some(vec![Self::ID.parse().map_err(anyhow::Error::msg)?]),
            tools: Some(vec!["crm.relay.*".into()]),
            principal: Some(principal),
            ..MintRequest::default()
        };
        person.update::<Minted>("token_mint", (request,)).await.map(drop)
    }

    pub async fn revoke(home: &Home, person: &Kernel) -> Result<()> {
        match person.update("token_revoke", (token_of(home)?.1,)).await {
            Err(error) if refusal(&error, Code::NotFound).is_some() => Ok(()),
            revoked => revoked,
        }
    }

    pub async fn orders(&self) -> Result<Orders> {
        self.0.read_tool("crm.relay.orders", json!({})).await
    }

    /// Those of `keys` that the app knows. It is told twelve bits of each one's hash.
    pub async fn known(&self, keys: Vec<String>) -> Result<BTreeSet<String>> {
        #[derive(Deserialize)]
        struct Known {
            fingerprints: Vec<String>,
        }
        let prefixes =
            BTreeSet::from_iter(keys.iter().map(|it| fingerprint(it)[..PREFIX_LENGTH].to_owned()));
        let mut known = BTreeSet::new();
        for prefixes in Vec::from_iter(prefixes).chunks(PREFIXES_IN_A_CALL) {
            let some: Known =
                self.0.read_tool("crm.relay.known", json!({"prefixes": prefixes})).await?;
            known.extend(some.fingerprints);
        }
        Ok(keys.into_iter().filter(|it| known.contains(&fingerprint(it))).collect())
    }

    pub async fn heard(&self, mailboxes: &[Health]) -> Result<()> {
        self.0.tool("crm.relay.heard", json!({"mailboxes": mailboxes})).await
    }

    /// One mail that the app cannot read must not hold up the rest, so it goes again without its text.
    pub async fn bring(&self, address: &Address, mut found: Found) -> Result<()> {
        let bring = async |found: &Found| {
            self.0
                .tool::<Synced>("crm.relay.sync", json!({"address": address, "found": found}))
                .await
        };
        match (bring(&found).await, &mut found.what) {
            (Err(error), Finding::Reply { text, .. })
                if refusal(&error, Code::AppFailed).is_some() =>
            {
                *text = None
            }
            (brought, _) => return brought.map(drop),
        }
        bring(&found).await.map(drop)
    }

    pub async fn report(
        &self,
        address: &Address,
        attempts: &[Attempt],
        take: Option<Taking>,
    ) -> Result<Option<Parcel>> {
        let arguments = json!({"address": address, "attempts": attempts, "take": take});
        Ok(self.0.tool::<Synced>("crm.relay.sync", arguments).await?.letter)
    }
}

/// The principal of the relay's key, and its token's name.
fn token_of(home: &Home) -> Result<(Principal, String)> {
    let principal = identity::from_file(&home.key())?.sender().map_err(anyhow::Error::msg)?;
    Ok((principal, format!("mail-relay-{:.5}", principal.to_text())))
}
