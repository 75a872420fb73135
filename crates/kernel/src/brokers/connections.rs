//! Listing, making and removing an app's accounts at providers. Only `acquire_key` takes a key out.

use std::collections::BTreeSet;

use candid::Principal;
use neutron_broker::{declared::Terms, key, provider::Provider};
use neutron_gate::not_yours;
use neutron_manifest::is_free_header;
use neutron_protocol::{
    AppId, Code, Refusal,
    broker::Kind,
    connection::{Connection, NewCredential, Secret},
    names::{is_account_name, public_url},
};

use super::{
    Brokers,
    credentials::{Account, Address, Credential, Held},
    resources::{self, Record},
};
use crate::{Result, access::Identity};

/// A provider, and the resources of one app that name it.
pub(super) struct Declared {
    pub provider: Provider,
    pub users: Vec<Record>,
}

impl Declared {
    fn most_accounts(&self) -> Option<u32> {
        let most = |record: &Record| match record.terms() {
            Terms::Endpoint(endpoint) => endpoint.accounts,
            _ => None,
        };
        self.users.iter().filter_map(most).max()
    }

    fn uses(&self, kind: Kind) -> bool {
        self.users.iter().any(|it| it.name.kind == kind)
    }
}

impl Brokers {
    pub(super) fn declared(&self, app: &AppId, provider: &str) -> Result<Declared> {
        self.apps.get(app)?;
        let mut users = self.resources.of(app);
        users.retain(|record| record.terms().provider() == Some(provider));
        // What was typed is not quoted, since it may be a key in the wrong place.
        let provider = users.first().and_then(|it| it.declaration.provider()).ok_or_else(|| {
            Code::NotDeclared.because(format!(
                "the manifest of {app} names no such provider: see `neutron connection list`"
            ))
        })?;
        Ok(Declared { provider, users })
    }

    /// The account that `person` may sign in to, read and disconnect. Whoever is given a key can spend
    /// with it anywhere, so a reviewer or a member has one of their own, and never an owner's.
    pub fn account_for(&self, person: &Identity, asked: Account) -> Result<Account> {
        let given = resources::name(&asked.app, Kind::Connections, &asked.provider);
        let is_given = asked.name.is_none() && self.resources.get(&given).is_ok();
        match person.require_owner() {
            Ok(()) if asked.is_personal() => Err(asked.not_connected()),
            Err(_) if is_given && person.authority.reaches(&asked.app) => {
                Ok(asked.of_person(person.require_person()?.id))
            }
            Err(_) if !person.authority.reaches(&asked.app) => Err(not_yours(&asked.app)),
            owner => owner.map(|()| asked),
        }
    }

    /// For an audit row. It holds no word that could be a misplaced key.
    pub fn label(&self, account: &Account) -> String {
        match self.declared(&account.app, &account.provider) {
            Ok(_) => format!("{} {account}", account.app),
            Err(_) => format!("{} (unknown)", account.app),
        }
    }

    pub(super) fn is_ready(&self, record: &Record) -> bool {
        let is_held = |it: Credential| match record.name.kind {
            Kind::Webhooks => it.webhook_secret.is_some(),
            _ => it.since_ms().is_some(),
        };
        record.terms().provider().is_none_or(|provider| {
            let accounts = self.accounts_at(&record.name.app, provider);
            accounts.iter().filter_map(|it| self.credential(it)).any(is_held)
        })
    }

    pub(super) fn describe(&self, account: &Account, declared: &Declared) -> Result<Connection> {
        let (credential, users) = (self.credential(account).unwrap_or_default(), &declared.users);
        let url = credential.address.as_ref().and_then(|it| public_url(it.url.expose()).ok());
        Ok(Connection {
            app: account.app.clone(),
            installation: self.apps.get(&account.app)?.installation,
            provider: declared.provider.describe(),
            account: account.given_name().map(Into::into),
            most_accounts: declared.most_accounts(),
            origin: url.map(|url| url.origin().ascii_serialization()),
            uses: BTreeSet::from_iter(users.iter().map(|it| it.name.kind)).into_iter().collect(),
            since_ms: credential.since_ms(),
            key_accepted: credential.key.as_ref().and_then(|held| held.is_accepted),
            key_at_ms: credential.key.map(|held| held.since_ms),
            webhook_secret_at_ms: credential.webhook_secret.map(|held| held.since_ms),
            webhook_urls: users.iter().filter_map(|it| self.webhook_url(&it.name)).collect(),
            is_signed_in: Some(credential.grant.is_some()),
            usage: account.given_name().map(|_| credential.usage),
        })
    }

    pub fn connections(&self, viewer: &Identity) -> Result<Vec<Connection>> {
        let records = viewer.within_reach(self.resources.all(), |it| &it.name.app);
        let named = records.iter().filter_map(|it| Some((&it.name.app, it.terms().provider()?)));
        let mut connections = Vec::new();
        for (app, provider) in BTreeSet::from_iter(named) {
            let declared = self.declared(app, provider)?;
            for account in self.accounts_at(app, provider) {
                let account = self.account_for(viewer, account.clone()).unwrap_or(account);
                connections.push(self.describe(&account, &declared)?);
            }
        }
        Ok(connections)
    }

    /// The named accounts of the app that is calling.
    pub fn own_accounts(&self, signer: Principal, provider: &str) -> Result<Vec<Connection>> {
        let app = self.calling_app(signer)?.id;
        let declared = self.declared(&app, provider)?;
        self.accounts_at(&app, provider)[1..]
            .iter()
            .map(|it| self.describe(it, &declared))
            .collect()
    }

    /// Stores what an owner has given.
    pub fn connect(&self, new: NewCredential) -> Result<Connection> {
        let NewCredential { app, provider, account, url, header, key, webhook_secret } = new;
        let (declared, account) =
            (self.declared(&app, &provider)?, Account::new(&app, &provider, account));
        if account.is_personal() {
            return Err(bad_name());
        }
        if url.is_none() && key.is_none() && webhook_secret.is_none() {
            return Err(invalid("give a key, a webhook secret or both"));
        }
        let key = key.as_ref().map(key::clean).transpose()?;
        let webhook_secret = webhook_secret.as_ref().map(key::clean).transpose()?;
        check_secrets(&declared, &account, key.as_ref(), webhook_secret.as_ref())?;
        let mut credential = self.existing_or_new(&account, &declared)?;
        self.locate(&mut credential, &declared.provider, url, header)?;

        let hold = |secret| Held { secret, since_ms: self.base.now(), is_accepted: None };
        if let Some(key) = key {
            (credential.key, credential.grant) = (Some(hold(key)), None);
        }
        credential.webhook_secret = webhook_secret.map(hold).or(credential.webhook_secret);
        self.store(&account, credential);
        self.describe(&account, &declared)
    }

    pub(super) fn store(&self, account: &Account, credential: Credential) {
        self.credentials.insert(account.place(), credential);
        self.start_tasks(&account.app);
        // So that the app's open pages read again.
        self.apps.activity.note_write(&account.app);
    }

    /// What the account holds, or an empty record if the app may have such an account.
    pub(super) fn existing_or_new(
        &self,
        account: &Account,
        declared: &Declared,
    ) -> Result<Credential> {
        let Account { app, provider, name } = account;
        match (self.credential(account), name, declared.most_accounts()) {
            (Some(credential), ..) => Ok(credential),
            _ if account.is_personal() => Ok(Credential::default()),
            (_, None, _) if declared.provider.is_named_by_url() => {
                Err(invalid("give the account a name and a URL"))
            }
            (_, Some(_), None) => Err(Code::NotDeclared
                .because(format!("{app} has one account at {provider}: give it no name"))),
            (_, Some(name), _) if !is_account_name(name) => Err(bad_name()),
            (_, Some(_), Some(most)) if self.accounts_at(app, provider).len() > most as usize => {
                Err(Code::LimitReached.because(format!("{app} takes {most} of these: remove one")))
            }
            _ => Ok(Credential::default()),
        }
    }

    /// Gives a new account its URL. An old one keeps its own, so that its key goes nowhere else.
    fn locate(
        &self,
        credential: &mut Credential,
        provider: &Provider,
        url: Option<Secret>,
        header: Option<String>,
    ) -> Result {
        if !provider.is_named_by_url() {
            let fault = || invalid(&format!("{} has its own address: give none", provider.name));
            return (url.is_none() && header.is_none()).then_some(()).ok_or_else(fault);
        }
        let url = url.map(|url| public_url(url.expose().trim())).transpose();
        let url = url.map_err(|fault| invalid(&format!("the URL {fault}")))?.map(Secret::new);
        let header = header.map(|name| name.trim().to_ascii_lowercase());
        if header.as_deref().is_some_and(|name| !is_free_header(name)) {
            return Err(invalid(
                "no key can go in that header: give its name alone, as in X-API-Key",
            ));
        }
        match (&mut credential.address, url) {
            (None, None) => return Err(invalid("give the account a URL")),
            (address @ None, Some(url)) => {
                *address = Some(Address { url, header, since_ms: self.base.now() });
            }
            (Some(_), Some(_)) => {
                return Err(Code::Conflict
                    .because("this name is taken: choose another, or remove that one first"));
            }
            (Some(address), None) => address.header = header.or(address.header.take()),
        }
        Ok(())
    }

    pub async fn acquire_key(&self, account: &Account) -> Result<Secret> {
        let name = resources::name(&account.app, Kind::Connections, &account.provider);
        let key = self.fresh_credential(&self.resources.open(&name)?, account).await?.key;
        let key = key.ok_or_else(|| account.not_connected())?;
        self.resources.change(&name, |record| record.usage.count(None, 0, self.base.now()));
        Ok(key.secret)
    }

    pub fn disconnect(&self, account: &Account) -> Result<Connection> {
        let connection =
            self.describe(account, &self.declared(&account.app, &account.provider)?)?;
        self.erase(account).ok_or_else(|| account.not_connected())?;
        self.start_tasks(&account.app);
        self.apps.activity.note_write(&account.app);
        Ok(connection)
    }

    /// An app gives up a named account of its own.
    pub fn drop_account(&self, signer: Principal, provider: &str, name: String) -> Result {
        let account = Account::new(&self.calling_app(signer)?.id, provider, Some(name));
        account.given_name().inspect(|_| _ = self.erase(&account));
        Ok(())
    }

    pub(super) fn erase(&self, account: &Account) -> Option<Credential> {
        // A sign-in that is under way must not bring it back.
        self.sign_ins.borrow_mut().retain(|pending| pending.account != *account);
        self.credentials.remove(&account.place())
    }
}

fn check_secrets(
    declared @ Declared { provider, .. }: &Declared,
    account: &Account,
    key: Option<&Secret>,
    webhook_secret: Option<&Secret>,
) -> Result {
    match (key, webhook_secret, &provider.signature) {
        (Some(key), _, Some(scheme)) if scheme.recognises(key) => {
            return Err(invalid("what was given as the key is a webhook's signing secret"));
        }
        (_, Some(secret), Some(scheme)) if declared.uses(Kind::Webhooks) => {
            scheme.check_secret(secret)?;
        }
        (_, Some(_), _) => {
            return Err(Code::NotDeclared.because(format!(
                "{} has no webhook that {} signs: give only a key",
                account.app, provider.id
            )));
        }
        (_, None, _) => {}
    }
    key.into_iter().try_for_each(|key| provider.check_key(key))
}

fn invalid(message: &str) -> Refusal {
    Code::InvalidArguments.because(message)
}

fn bad_name() -> Refusal {
    invalid("a name has up to 24 small letters, digits and hyphens, and starts with a letter")
}
