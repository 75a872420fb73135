//! What the kernel holds for each of an app's accounts at a provider.

use std::fmt;

use neutron_broker::{declared::Terms, key::Placement, provider::Provider, sign_in::Grant};
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    broker::{Kind, Usage},
    connection::Secret,
    maintenance::ProviderKeys,
    names::is_account_name,
    time::Millis,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Brokers, resources::Record};

/// Begins the name of a colleague's own account, before their id. No other name can begin so.
const PERSONAL: char = '@';

#[derive(Clone, PartialEq)]
pub struct Account {
    pub app: AppId,
    pub provider: String,
    pub name: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Credential {
    pub address: Option<Address>,
    pub key: Option<Held>,
    /// Of a key that came from signing in.
    pub grant: Option<Grant>,
    pub webhook_secret: Option<Held>,
    /// How the address last asked for a sign-in.
    pub challenge: Option<String>,
    /// Of a named account.
    pub usage: Usage,
}

/// Where an owner said that an account is. It never changes, so neither does where its key goes.
#[derive(Deserialize, Serialize)]
pub struct Address {
    pub url: Secret,
    /// Takes a pasted key, in place of a bearer.
    pub header: Option<String>,
    pub since_ms: Millis,
}

#[derive(Deserialize, Serialize)]
pub struct Held {
    pub secret: Secret,
    pub since_ms: Millis,
    /// What the provider last made of it.
    #[serde(default)]
    pub is_accepted: Option<bool>,
}

impl Account {
    pub fn new(app: &AppId, provider: &str, name: Option<String>) -> Self {
        Self { app: app.clone(), provider: provider.into(), name }
    }

    pub(super) fn of_person(self, id: u64) -> Self {
        Self { name: Some(format!("{PERSONAL}{id}")), ..self }
    }

    pub(super) fn is_personal(&self) -> bool {
        self.name.as_ref().is_some_and(|name| name.starts_with(PERSONAL))
    }

    /// The name that an owner gave it.
    pub(super) fn given_name(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| is_account_name(name))
    }

    pub(super) fn place(&self) -> String {
        let name = self.name.as_ref().map(|name| format!("/{name}"));
        format!("{}/{}{}", self.app, self.provider, name.unwrap_or_default())
    }

    /// From what follows the app in its place.
    fn at(app: &AppId, rest: &str) -> Self {
        match rest.split_once('/') {
            Some((provider, name)) => Self::new(app, provider, Some(name.into())),
            None => Self::new(app, rest, None),
        }
    }

    pub(super) fn not_connected(&self) -> Refusal {
        Code::NotConnected.because(format!(
            "{} is not connected to {self}: an owner can do that in Settings, or with `neutron \
             connection add`",
            self.app
        ))
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.provider)?;
        self.given_name().iter().try_for_each(|name| write!(f, " {name}"))
    }
}

impl Credential {
    pub fn since_ms(&self) -> Option<Millis> {
        self.key.as_ref().map(|it| it.since_ms).max(self.address.as_ref().map(|it| it.since_ms))
    }

    /// Where its requests go. A provider with an `origin` of its own is never asked without a key.
    pub fn root<'a>(&'a self, origin: Option<&'a String>) -> Option<&'a str> {
        let own = self.address.as_ref().map(|it| it.url.expose());
        own.or(origin.filter(|_| self.key.is_some()).map(String::as_str))
    }

    pub fn placement(&self, provider: &Provider) -> Placement {
        match self.address.as_ref().and_then(|it| it.header.clone()) {
            _ if self.grant.is_some() => Placement::Bearer,
            Some(header) => Placement::Header(header),
            None => provider.placement(),
        }
    }
}

impl Brokers {
    pub(super) fn credential(&self, account: &Account) -> Option<Credential> {
        self.credentials.get(&account.place())
    }

    /// Does nothing if the account has been removed.
    pub(super) fn change_credential(&self, account: &Account, edit: impl FnOnce(&mut Credential)) {
        if let Some(mut credential) = self.credential(account) {
            edit(&mut credential);
            self.credentials.insert(account.place(), credential);
        }
    }

    /// The one with no name, and then those that an owner has named.
    pub(super) fn accounts_at(&self, app: &AppId, provider: &str) -> Vec<Account> {
        self.all_accounts_at(app, provider).into_iter().filter(|it| !it.is_personal()).collect()
    }

    pub fn forget_person(&self, id: u64) {
        let places = self.credentials.keys(..).into_iter();
        let theirs = places.filter(|place| place.ends_with(&format!("/{PERSONAL}{id}")));
        theirs.for_each(|place| _ = self.credentials.remove(&place));
    }

    fn all_accounts_at(&self, app: &AppId, provider: &str) -> Vec<Account> {
        let first = Account::new(app, provider, None);
        // `0` is the character after `/`.
        let (from, to) = (first.place() + "/", first.place() + "0");
        let places = self.credentials.keys(from.clone()..to).into_iter();
        let named =
            places.map(|place| Account::new(app, provider, Some(place[from.len()..].into())));
        [first].into_iter().chain(named).collect()
    }

    /// Every credential, to be given to the kernel that a restore puts in this one's place.
    pub fn carry_keys(&self) -> ProviderKeys {
        let carried = |place: String| {
            let (app, rest) = place.split_once('/')?;
            let (account, credential) =
                (Account::at(&app.parse().ok()?, rest), self.credentials.get(&place));
            Some(json!([self.binding(&account), app, rest, credential]))
        };
        Secret::new(
            Value::from_iter(self.credentials.keys(..).into_iter().filter_map(carried)).to_string(),
        )
    }

    /// Keeps those that were given to the same installation, on the same terms.
    pub fn take_keys(&self, keys: &ProviderKeys) {
        self.credentials.clear();
        let carried: Vec<(Digest, AppId, String, Credential)> =
            serde_json::from_str(keys.expose()).unwrap_or_default();
        for (binding, app, rest, credential) in carried {
            let account = Account::at(&app, &rest);
            if binding == self.binding(&account) {
                self.credentials.insert(account.place(), credential);
            }
        }
    }

    fn binding(&self, Account { app, provider, .. }: &Account) -> Digest {
        let nonce = self.apps.get(app).ok().map(|app| app.nonce());
        Digest::of(json!([nonce, exposure(&self.resources.of(app), provider)]).to_string())
    }

    /// Erases the credentials that a new release would send elsewhere, or show more or less of.
    pub(super) fn update_credentials(&self, before: &[Record], after: &[Record]) {
        for record in before {
            if let Some(provider) = record.terms().provider()
                && exposure(before, provider) != exposure(after, provider)
            {
                self.all_accounts_at(&record.name.app, provider)
                    .iter()
                    .for_each(|it| _ = self.erase(it));
            }
        }
    }
}

/// Where the provider's key goes, and what a background sees of it. Nothing, if no resource uses it.
fn exposure(records: &[Record], provider: &str) -> Option<(Vec<String>, Option<Terms>)> {
    let mut users = records.iter().filter(|it| it.terms().provider() == Some(provider)).peekable();
    let places = users.peek()?.declaration.provider()?.destinations();
    Some((places, users.find(|it| it.name.kind == Kind::Connections).map(|it| it.terms().clone())))
}
