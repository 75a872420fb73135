//! Signing in at a provider, and keeping the key fresh. An upgrade of the kernel voids a sign-in.

use neutron_broker::sign_in::{self, Attempt, CALLBACK_PATH, Known, Renewal, Server};
use neutron_protocol::{
    Code, Digest, Refusal,
    broker::{Kind, ResourceName},
    connection::{Client, Connection, Flow, FlowRequest},
    names::public_url,
    time::{MINUTE, Millis},
};

use super::{
    Brokers,
    connections::Declared,
    credentials::{Account, Credential, Held},
    resources::Record,
};
use crate::{Result, access::Identity, base::Work};

const LIFETIME_MS: Millis = 10 * MINUTE;
const MOST_PENDING: usize = 128;
const CLIENT_BYTES: usize = 4096;

pub struct Pending {
    pub account: Account,
    attempt: Attempt,
    signer: String,
    /// The resource that its requests count against.
    name: ResourceName,
    epoch: u64,
    expires_at_ms: Millis,
    /// It stays listed while its code is exchanged, so that a disconnect can still end it.
    is_spent: bool,
}

impl Brokers {
    fn is_live(&self, pending: &Pending) -> bool {
        self.base.now() < pending.expires_at_ms
            && self.resources.is_current(&pending.name, pending.epoch)
    }

    /// The resource that the kernel's own requests to the provider count against.
    pub(super) fn carrier(&self, Declared { users, provider }: &Declared) -> Result<Record> {
        let user = users.iter().find(|it| it.name.kind != Kind::Webhooks).ok_or_else(|| {
            Code::NotDeclared.because(format!("this app has no use for a key of {}", provider.id))
        })?;
        self.resources.open(&user.name)
    }

    pub async fn begin_sign_in(&self, person: &Identity, request: FlowRequest) -> Result<Flow> {
        let FlowRequest { app, provider, account, callback_base: callback, client } = request;
        let account = self.account_for(person, Account::new(&app, &provider, account))?;
        let declared = self.declared(&app, &provider)?;
        let record = self.carrier(&declared)?;
        if !callback.strip_suffix(CALLBACK_PATH).is_some_and(|it| self.base.is_shell_origin(it)) {
            return Err(Code::InvalidArguments
                .because(format!("the callback is {CALLBACK_PATH} on the shell's own origin")));
        }
        let client = client.map(checked).transpose()?;
        let held = self.existing_or_new(&account, &declared)?;
        let (earlier, callback) = (held.grant.as_ref(), callback.as_str());
        let url = held.address.map(|it| it.url);
        let server = match url.as_ref().and_then(|it| public_url(it.expose()).ok()) {
            Some(url) if declared.provider.oauth.is_none() => {
                let known =
                    Known { url: &url, challenge: held.challenge, earlier, client, callback };
                let fetch = async |request| {
                    self.fetch(&self.resources.open(&record.name)?, Some(&account), request).await
                };
                sign_in::discover(known, fetch).await?
            }
            _ => Server::of(&declared.provider, client, earlier, callback)?,
        };
        let attempt = Attempt::new(server, self.base.management().entropy().await?);

        let signer = self.access.recheck(person)?.caller.key();
        let Record { name, epoch, .. } = record;
        let has_moved = self.credential(&account).and_then(|it| it.address).map(|it| it.url) != url;
        if has_moved || self.resources.open(&name)?.epoch != epoch {
            return Err(gone());
        }
        let (flow_id, expires_at_ms) = (attempt.id.clone(), self.base.now() + LIFETIME_MS);
        let authorization_url = attempt.authorization_url(callback);
        let mut pending = self.sign_ins.borrow_mut();
        pending.retain(|it| {
            self.is_live(it) && (it.is_spent || (&it.signer, &it.account) != (&signer, &account))
        });
        if pending.len() >= MOST_PENDING {
            return Err(Code::LimitReached
                .because(format!("{MOST_PENDING} sign-ins are under way: retry in ten minutes")));
        }
        pending.push(Pending {
            account,
            attempt,
            signer,
            name,
            epoch,
            expires_at_ms,
            is_spent: false,
        });
        Ok(Flow { flow_id, provider, authorization_url, expires_at_ms })
    }

    pub async fn complete_sign_in(
        &self,
        person: &Identity,
        flow_id: &str,
        code: &str,
        issuer: Option<&str>,
    ) -> Result<Connection> {
        let (account, attempt, name) = self.spend_sign_in(person, flow_id)?;
        let exchange = async {
            let request = attempt.exchange(code, issuer)?;
            self.fetch(&self.resources.open(&name)?, Some(&account), request).await
        };
        let reply = exchange.await;
        let ended =
            self.sign_ins.borrow_mut().extract_if(.., |it| it.attempt.id == attempt.id).count();
        let reply = reply?;
        // Their role may have changed meanwhile.
        let asked = Account { name: account.given_name().map(Into::into), ..account.clone() };
        if self.account_for(&self.access.recheck(person)?, asked)? != account || ended == 0 {
            return Err(Code::RevokedAfterDispatch
                .because("this was disconnected during the sign-in: connect again"));
        }

        let declared = self.declared(&account.app, &account.provider)?;
        let (held, since_ms) = (self.existing_or_new(&account, &declared)?, self.base.now());
        let (secret, grant) = attempt.finish(&reply, since_ms)?;
        let key = Some(Held { secret, since_ms, is_accepted: Some(true) });
        self.store(&account, Credential { key, grant, challenge: None, ..held });
        self.describe(&account, &declared)
    }

    fn spend_sign_in(
        &self,
        person: &Identity,
        flow_id: &str,
    ) -> Result<(Account, Attempt, ResourceName)> {
        let (id, signer) = (Digest::of(flow_id), person.caller.key());
        let mut all = self.sign_ins.borrow_mut();
        let pending =
            all.iter_mut().find(|it| it.signer == signer && Digest::of(&it.attempt.id) == id);
        let pending = pending.filter(|it| !it.is_spent && self.is_live(it)).ok_or_else(gone)?;
        pending.is_spent = true;
        Ok((pending.account.clone(), pending.attempt.clone(), pending.name.clone()))
    }

    /// The account's credential, after renewing its key if that is due. A refresh token may work
    /// only once, so one renewal runs at a time.
    pub(super) async fn fresh_credential(
        &self,
        record: &Record,
        account: &Account,
    ) -> Result<Credential> {
        let held = || self.credential(account).ok_or_else(|| account.not_connected());
        let (credential, now) = (held()?, self.base.now());
        let due = credential.grant.clone().and_then(|grant| Some((grant.renewal(now)?, grant)));
        let Some((request, before)) = due else { return Ok(credential) };
        let unless_expired = |refusal| if before.has_expired(now) { Err(refusal) } else { held() };
        let Some(_lock) = self.base.lock(Work::Renewal(account.place())) else {
            return unless_expired(
                Code::Busy.because("its sign-in is being renewed: retry in a moment"),
            );
        };
        let reply = self.fetch(record, Some(account), request).await;

        let mut credential = held()?;
        // An owner may have given another key meanwhile.
        let grant = credential.grant.as_mut().filter(|grant| grant.is_renewed_as(&before));
        let (Some(grant), Some(key)) = (grant, &mut credential.key) else { return held() };
        let outcome = match reply.map(|reply| grant.renew(&reply, self.base.now())) {
            Ok(Renewal::Issued(secret)) => {
                key.secret = secret;
                Ok(())
            }
            Ok(Renewal::Ended) => {
                key.is_accepted = Some(false);
                Err(Code::NotConnected
                    .because("its sign-in has ended: an owner signs in again, in Settings"))
            }
            Ok(Renewal::Failed) | Err(_) => {
                return unless_expired(Code::ManagementFailure.because(
                    "its sign-in could not be renewed, so nothing was sent: retry later",
                ));
            }
        };
        self.credentials.insert(account.place(), credential);
        outcome.and_then(|()| held())
    }
}

fn checked(Client { id, secret }: Client) -> Result<Client> {
    let id = id.trim().to_owned();
    if !(1..=CLIENT_BYTES).contains(&id.len()) {
        return Err(Code::InvalidArguments.because("copy the client's id again, alone"));
    }
    Ok(Client { id, secret: secret.as_ref().map(neutron_broker::key::clean).transpose()? })
}

fn gone() -> Refusal {
    Code::NotFound.because("this sign-in is used, has expired or is another's: connect again")
}
