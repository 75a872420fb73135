//! Providers' credentials, each held for one app. Only `acquire` ever gives one out.

pub mod sign_in;

use std::{cell::RefCell, collections::BTreeSet};

use neutron_broker::catalogue;
use neutron_protocol::{
    AppId, Code, Refusal,
    broker::Kind,
    connection::{Connection, NewCredential, Secret},
    time::Millis,
};
use serde::{Deserialize, Serialize};

use super::{
    clock,
    resources::{self, Record},
    webhooks,
};
use crate::{
    apps,
    memory::{Region, Stored, Table},
    now,
};

#[derive(Default, Deserialize, Serialize)]
struct Credential {
    key: Option<Held>,
    webhook_secret: Option<Held>,
}

#[derive(Deserialize, Serialize)]
struct Held {
    secret: Secret,
    since_ms: Millis,
}

thread_local! {
    static CREDENTIALS: RefCell<Table<String, Credential>> =
        RefCell::new(Table::init(Region::Credentials.open()));
}

fn place(app: &AppId, provider: &str) -> String {
    format!("{app}/{provider}")
}

fn credential(app: &AppId, provider: &str) -> Credential {
    CREDENTIALS.with_borrow(|table| table.get(&place(app, provider))).unwrap_or_default().0
}

fn erase(app: &AppId, provider: &str) -> bool {
    CREDENTIALS.with_borrow_mut(|table| table.remove(&place(app, provider))).is_some()
}

fn not_connected(app: &AppId, provider: &str) -> Refusal {
    Code::NotConnected.because(format!(
        "{app} is not connected to {provider}: an owner can do that in Settings, or with \
         `neutron connection add`"
    ))
}

/// With `held_at_ms`, only if it was already the key then.
pub(super) fn key(
    app: &AppId,
    provider: &str,
    held_at_ms: Option<Millis>,
) -> Result<Secret, Refusal> {
    let held = credential(app, provider).key.ok_or_else(|| not_connected(app, provider))?;
    if held_at_ms.is_some_and(|then| held.since_ms >= then) {
        return Err(Code::Conflict.because(format!("the key for {provider} has been replaced")));
    }
    Ok(held.secret)
}

pub(super) fn webhook_secret(app: &AppId, provider: &str) -> Option<Secret> {
    Some(credential(app, provider).webhook_secret?.secret)
}

pub(super) fn is_ready(record: &Record) -> bool {
    record.terms().provider().is_none_or(|provider| {
        let Credential { key, webhook_secret } = credential(&record.name.app, provider);
        if record.name.kind == Kind::Webhooks { webhook_secret } else { key }.is_some()
    })
}

fn describe(app: &AppId, provider: &str) -> Result<Connection, Refusal> {
    let (installation, mut users) = (apps::get(app)?.installation, resources::of(app));
    users.retain(|record| record.terms().provider() == Some(provider));
    if users.is_empty() {
        // What was typed is not quoted, since it may be a key in the wrong place.
        return Err(Code::NotDeclared.because(format!(
            "the manifest of {app} names no such provider: see `neutron connection list`"
        )));
    }
    let Credential { key, webhook_secret } = credential(app, provider);
    Ok(Connection {
        app: app.clone(),
        installation,
        provider: catalogue::provider(provider)?.describe(),
        uses: BTreeSet::from_iter(users.iter().map(|it| it.name.kind)).into_iter().collect(),
        key_at_ms: key.map(|held| held.since_ms),
        webhook_secret_at_ms: webhook_secret.map(|held| held.since_ms),
        webhook_urls: users.iter().filter_map(|it| webhooks::url(&it.name)).collect(),
    })
}

pub fn list() -> Result<Vec<Connection>, Refusal> {
    let records = resources::all();
    let named = records.iter().filter_map(|it| Some((&it.name.app, it.terms().provider()?)));
    BTreeSet::from_iter(named).into_iter().map(|(app, provider)| describe(app, provider)).collect()
}

pub fn add(new: NewCredential) -> Result<Connection, Refusal> {
    let NewCredential { app, provider, key, webhook_secret } = new;
    let uses = describe(&app, &provider)?.uses;
    let key = key.as_ref().map(catalogue::clean).transpose()?;
    let webhook_secret = webhook_secret.as_ref().map(catalogue::clean).transpose()?;
    match (&key, &webhook_secret, catalogue::provider(&provider)?.signature) {
        (None, None, _) => {
            return Err(Code::InvalidArguments.because("give a key, a webhook secret or both"));
        }
        (Some(key), _, Some(scheme)) if scheme.check_secret(key).is_ok() => {
            return Err(Code::InvalidArguments
                .because("what was given as the key is a webhook's signing secret"));
        }
        (_, Some(secret), Some(scheme)) if uses.contains(&Kind::Webhooks) => {
            scheme.check_secret(secret)?;
        }
        (_, Some(_), _) => {
            return Err(Code::NotDeclared
                .because(format!("{app} has no webhook that {provider} signs: give only a key")));
        }
        (Some(_), None, _) => {}
    }

    let (old, hold) = (credential(&app, &provider), |secret| Held { secret, since_ms: now() });
    let key = key.map(hold).or(old.key);
    let new = Credential { key, webhook_secret: webhook_secret.map(hold).or(old.webhook_secret) };
    CREDENTIALS.with_borrow_mut(|table| table.insert(place(&app, &provider), Stored(new)));
    clock::tasks::start_all(&app);
    describe(&app, &provider)
}

pub fn acquire(app: &AppId, provider: &str) -> Result<Secret, Refusal> {
    let name = resources::open(&resources::name(app, Kind::Connections, provider))?.name;
    let key = key(app, provider, None)?;
    resources::change(&name, |record| record.usage.count(None, 0, now()));
    Ok(key)
}

pub fn remove(app: &AppId, provider: &str) -> Result<Connection, Refusal> {
    let connection = describe(app, provider)?;
    if !erase(app, provider) {
        return Err(not_connected(app, provider));
    }
    // A sign-in that is under way must not bring it back.
    resources::revoke(&resources::name(app, Kind::Connections, provider));
    clock::tasks::start_all(app);
    Ok(connection)
}

/// Erases a credential whose provider is dropped, or of which a background would see more or less.
pub(super) fn follow(before: &[Record], after: &[Record]) {
    let exposure = |records: &[Record], provider: &str| {
        let mut users =
            records.iter().filter(|it| it.terms().provider() == Some(provider)).peekable();
        users.peek()?;
        Some(users.find(|it| it.name.kind == Kind::Connections).map(|it| it.terms().clone()))
    };
    for record in before {
        if let Some(provider) = record.terms().provider()
            && exposure(before, provider) != exposure(after, provider)
        {
            erase(&record.name.app, provider);
        }
    }
}
