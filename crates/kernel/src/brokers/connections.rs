//! Providers' credentials, each held for one app. Only `acquire` and a restore ever take one out.

use std::collections::BTreeSet;

use neutron_broker::{catalogue, declared::Terms};
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    broker::Kind,
    connection::{Connection, NewCredential, Secret},
    maintenance::ProviderKeys,
    time::Millis,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Brokers,
    resources::{self, Record},
};
use crate::Result;

#[derive(Default, Deserialize, Serialize)]
pub struct Credential {
    key: Option<Held>,
    webhook_secret: Option<Held>,
}

#[derive(Deserialize, Serialize)]
struct Held {
    secret: Secret,
    since_ms: Millis,
    /// What the provider last made of it.
    #[serde(default)]
    is_accepted: Option<bool>,
}

impl Brokers {
    fn credential(&self, app: &AppId, provider: &str) -> Credential {
        self.credentials.get(&place(app, provider)).unwrap_or_default()
    }

    fn erase_credential(&self, app: &AppId, provider: &str) -> bool {
        self.credentials.remove(&place(app, provider)).is_some()
    }

    /// With `held_at_ms`, only if it was already the key then.
    pub(super) fn provider_key(
        &self,
        app: &AppId,
        provider: &str,
        held_at_ms: Option<Millis>,
    ) -> Result<Secret> {
        let held =
            self.credential(app, provider).key.ok_or_else(|| not_connected(app, provider))?;
        if held_at_ms.is_some_and(|then| held.since_ms >= then) {
            return Err(Code::Conflict.because(format!("the key for {provider} has been replaced")));
        }
        Ok(held.secret)
    }

    /// Does nothing if the key has been replaced meanwhile.
    pub(super) fn note_verdict(
        &self,
        app: &AppId,
        provider: &str,
        key: &Secret,
        is_accepted: bool,
    ) {
        let mut credential = self.credential(app, provider);
        if let Some(held) = credential.key.as_mut().filter(|held| held.secret == *key)
            && held.is_accepted.replace(is_accepted) != Some(is_accepted)
        {
            self.credentials.insert(place(app, provider), credential);
        }
    }

    pub(super) fn webhook_secret(&self, app: &AppId, provider: &str) -> Option<Secret> {
        Some(self.credential(app, provider).webhook_secret?.secret)
    }

    pub(super) fn is_ready(&self, record: &Record) -> bool {
        record.terms().provider().is_none_or(|provider| {
            let Credential { key, webhook_secret } = self.credential(&record.name.app, provider);
            if record.name.kind == Kind::Webhooks { webhook_secret } else { key }.is_some()
        })
    }

    fn connection(&self, app: &AppId, provider: &str) -> Result<Connection> {
        let (installation, mut users) = (self.apps.get(app)?.installation, self.resources.of(app));
        users.retain(|record| record.terms().provider() == Some(provider));
        if users.is_empty() {
            // What was typed is not quoted, since it may be a key in the wrong place.
            return Err(Code::NotDeclared.because(format!(
                "the manifest of {app} names no such provider: see `neutron connection list`"
            )));
        }
        let Credential { key, webhook_secret } = self.credential(app, provider);
        Ok(Connection {
            app: app.clone(),
            installation,
            provider: catalogue::provider(provider)?.describe(),
            uses: BTreeSet::from_iter(users.iter().map(|it| it.name.kind)).into_iter().collect(),
            key_accepted: key.as_ref().and_then(|held| held.is_accepted),
            key_at_ms: key.map(|held| held.since_ms),
            webhook_secret_at_ms: webhook_secret.map(|held| held.since_ms),
            webhook_urls: users.iter().filter_map(|it| self.webhook_url(&it.name)).collect(),
        })
    }

    pub fn connections(&self) -> Result<Vec<Connection>> {
        let records = self.resources.all();
        let named = records.iter().filter_map(|it| Some((&it.name.app, it.terms().provider()?)));
        BTreeSet::from_iter(named)
            .into_iter()
            .map(|(app, provider)| self.connection(app, provider))
            .collect()
    }

    /// Stores what an owner has pasted.
    pub fn connect(&self, new: NewCredential) -> Result<Connection> {
        let NewCredential { app, provider, key, webhook_secret } = new;
        let uses = self.connection(&app, &provider)?.uses;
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
                return Err(Code::NotDeclared.because(format!(
                    "{app} has no webhook that {provider} signs: give only a key"
                )));
            }
            (Some(_), None, _) => {}
        }
        key.iter().try_for_each(|key| catalogue::provider(&provider)?.check_key(key))?;

        let hold = |secret| Held { secret, since_ms: self.base.now(), is_accepted: None };
        let new = Credential { key: key.map(hold), webhook_secret: webhook_secret.map(hold) };
        self.store(&app, &provider, new)
    }

    /// Stores a key that the provider itself has just given.
    pub(super) fn store_issued(
        &self,
        app: &AppId,
        provider: &str,
        key: &Secret,
    ) -> Result<Connection> {
        self.connection(app, provider)?;
        let (secret, since_ms) = (catalogue::clean(key)?, self.base.now());
        let key = Some(Held { secret, since_ms, is_accepted: Some(true) });
        self.store(app, provider, Credential { key, webhook_secret: None })
    }

    fn store(&self, app: &AppId, provider: &str, new: Credential) -> Result<Connection> {
        let old = self.credential(app, provider);
        let (key, webhook_secret) =
            (new.key.or(old.key), new.webhook_secret.or(old.webhook_secret));
        self.credentials.insert(place(app, provider), Credential { key, webhook_secret });
        self.start_tasks(app);
        self.connection(app, provider)
    }

    pub fn acquire_key(&self, app: &AppId, provider: &str) -> Result<Secret> {
        let name = self.resources.open(&resources::name(app, Kind::Connections, provider))?.name;
        let key = self.provider_key(app, provider, None)?;
        self.resources.change(&name, |record| record.usage.count(None, 0, self.base.now()));
        Ok(key)
    }

    pub fn disconnect(&self, app: &AppId, provider: &str) -> Result<Connection> {
        let connection = self.connection(app, provider)?;
        if !self.erase_credential(app, provider) {
            return Err(not_connected(app, provider));
        }
        // A sign-in that is under way must not bring it back.
        self.resources.revoke(&resources::name(app, Kind::Connections, provider));
        self.start_tasks(app);
        Ok(connection)
    }

    /// Every credential, to be given to the kernel that a restore puts in this one's place.
    pub fn carry_keys(&self) -> Result<ProviderKeys> {
        let carried = |Connection { app, provider, .. }| {
            let credential = self.credential(&app, &provider.id);
            (self.binding(&app, &provider.id), app, provider.id, credential)
        };
        Ok(Secret::new(
            json!(Vec::from_iter(self.connections()?.into_iter().map(carried))).to_string(),
        ))
    }

    /// Keeps those that were given to the same installation, on the same terms.
    pub fn take_keys(&self, keys: &ProviderKeys) {
        self.credentials.clear();
        let carried: Vec<(Digest, AppId, String, Credential)> =
            serde_json::from_str(keys.expose()).unwrap_or_default();
        for (binding, app, provider, credential) in carried {
            if binding == self.binding(&app, &provider)
                && (credential.key.is_some() || credential.webhook_secret.is_some())
            {
                self.credentials.insert(place(&app, &provider), credential);
            }
        }
    }

    fn binding(&self, app: &AppId, provider: &str) -> Digest {
        let (nonce, exposure) = (
            self.apps.get(app).ok().map(|app| app.nonce()),
            exposure(&self.resources.of(app), provider),
        );
        Digest::of(json!([nonce, exposure.is_some(), exposure]).to_string())
    }

    /// Erases a credential whose provider is dropped, or of which a background would see more or less.
    pub(super) fn update_credentials(&self, before: &[Record], after: &[Record]) {
        for record in before {
            if let Some(provider) = record.terms().provider()
                && exposure(before, provider) != exposure(after, provider)
            {
                self.erase_credential(&record.name.app, provider);
            }
        }
    }
}

/// What a background would see of the provider's key. Nothing, if no resource uses the provider.
fn exposure(records: &[Record], provider: &str) -> Option<Option<Terms>> {
    let mut users = records.iter().filter(|it| it.terms().provider() == Some(provider)).peekable();
    users.peek()?;
    Some(users.find(|it| it.name.kind == Kind::Connections).map(|it| it.terms().clone()))
}

fn place(app: &AppId, provider: &str) -> String {
    format!("{app}/{provider}")
}

fn not_connected(app: &AppId, provider: &str) -> Refusal {
    Code::NotConnected.because(format!(
        "{app} is not connected to {provider}: an owner can do that in Settings, or with `neutron \
         connection add`"
    ))
}
