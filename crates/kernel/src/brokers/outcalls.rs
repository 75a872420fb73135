//! `https_outcalls` and `provider_calls`: HTTPS requests to the endpoints that a manifest declares.

use candid::Principal;
use neutron_broker::{
    capacity::Lane,
    declared::Terms,
    key,
    outcall::{self, Request},
    provider::Provider,
};
use neutron_protocol::{
    Code, Refusal,
    audit::{Ending, Outcome, PROVIDER_CALL, SERVER_CALL, Subject},
    broker::{Kind, Outcall, OutcallReply, ResourceName},
    connection::Connection,
    identity::CallerKind,
    names::is_account_name,
};

use super::{
    Brokers,
    credentials::{Account, Credential},
    resources::Record,
};
use crate::{
    Result,
    base::BILLION,
    platform::{Failure, RejectCode, Service},
};

const PUBLIC: Lane = Lane { work: "HTTPS requests", per_resource: 1, per_app: 2, overall: 8 };
const TO_PROVIDERS: Lane = Lane { work: "requests to providers", ..PUBLIC };
/// Each account counts as a resource, so that a slow one holds up no other.
const TO_ACCOUNTS: Lane =
    Lane { work: "requests to this account", per_resource: 4, per_app: 24, overall: 32 };
const HIGHEST_PRICE: u128 = 50 * BILLION;
const CHALLENGE_BYTES: usize = 4096;
/// A longer path in an account's URL may be its secret.
const PLAIN_PATH_BYTES: usize = 20;

impl Brokers {
    pub async fn outcall(
        &self,
        signer: Principal,
        kind: Kind,
        outcall: Outcall,
    ) -> Result<OutcallReply> {
        let record = self.resource_of(signer, kind, &outcall.endpoint)?.selected()?;
        let Terms::Endpoint(endpoint) = record.terms() else {
            unreachable!("{kind} has endpoints")
        };
        let Some(provider) = record.declaration.provider() else {
            return self
                .fetch(&record, None, Request::to(endpoint, &endpoint.prefix, outcall)?)
                .await;
        };
        let account = Account::new(&record.name.app, &provider.id, outcall.account.clone());
        if account
            .name
            .as_deref()
            .is_some_and(|it| endpoint.accounts.is_none() || !is_account_name(it))
        {
            return Err(Code::NotDeclared.because("the endpoint has no account of that name"));
        }
        let origin = endpoint.origin.as_ref().or(provider.origins.first());
        let request = |credential: &Credential| {
            if outcall.first_sent_at_ms.is_some_and(|then| credential.since_ms() >= Some(then)) {
                return Err(
                    Code::Conflict.because(format!("the key for {account} has been replaced"))
                );
            }
            let root = credential.root(origin).ok_or_else(|| account.not_connected())?;
            Request::to(endpoint, &outcall::below(root, &endpoint.prefix), outcall)
        };
        let mut reply = self.fetch_with_key(&record, &provider, &account, request).await?;
        reply.headers.retain(|(name, _)| endpoint.response_headers.contains(name));
        Ok(reply)
    }

    /// Makes the provider's harmless request, so that the connection says what it made of the key.
    pub async fn try_key(&self, account: &Account) -> Result<Connection> {
        let declared = self.declared(&account.app, &account.provider)?;
        let (provider, record) = (&declared.provider, self.carrier(&declared)?);
        let path = provider.key.test_path.as_ref().ok_or_else(|| {
            Code::Unsupported.because(format!("{} names no way to try a key", provider.name))
        })?;
        let request = |credential: &Credential| {
            let root = credential.root(provider.origins.first());
            Ok(Request::get(outcall::below(root.ok_or_else(|| account.not_connected())?, path)))
        };
        self.fetch_with_key(&record, provider, account, request).await?;
        self.describe(account, &declared)
    }

    /// The request is built from the very credential that it is sent with.
    async fn fetch_with_key(
        &self,
        record: &Record,
        provider: &Provider,
        account: &Account,
        request: impl FnOnce(&Credential) -> Result<Request>,
    ) -> Result<OutcallReply> {
        let credential = self.fresh_credential(record, account).await?;
        // A renewal takes time, and draws on the allowance.
        let renewed =
            credential.grant.as_ref().map(|_| self.resources.open(&record.name)).transpose()?;
        if renewed.as_ref().is_some_and(|now| now.epoch != record.epoch) {
            return Err(Code::Busy.because("the app changed meanwhile: retry"));
        }
        let record = renewed.as_ref().unwrap_or(record);
        let (mut request, key) =
            (request(&credential)?, credential.key.as_ref().map(|it| &it.secret));
        key.inspect(|key| credential.placement(provider).attach(key, &mut request));
        let mut reply = self.fetch(record, Some(account), request).await?;

        let is_accepted = reply.is_success();
        let is_news = credential.key.as_ref().is_some_and(|it| it.is_accepted != Some(true));
        if matches!(reply.status, 401 | 403) || is_accepted && is_news {
            self.change_credential(account, |now| {
                if now.key.as_ref().map(|it| &it.secret) != key {
                    return;
                }
                now.key.iter_mut().for_each(|it| it.is_accepted = Some(is_accepted));
                now.grant.iter_mut().filter(|_| reply.status == 401).for_each(|it| it.expire());
                let challenge = reply.header("www-authenticate");
                now.challenge = challenge.filter(|it| it.len() <= CHALLENGE_BYTES).map(Into::into);
            });
        }
        let path = credential.address.iter().filter_map(|it| it.url.expose().splitn(4, '/').nth(3));
        let secrets = key.map(|it| it.expose()).into_iter();
        secrets
            .chain(path.filter(|it| it.len() > PLAIN_PATH_BYTES))
            .for_each(|it| key::strike(it, &mut reply));
        Ok(reply)
    }

    pub(super) async fn fetch(
        &self,
        record: &Record,
        account: Option<&Account>,
        request: Request,
    ) -> Result<OutcallReply> {
        let named = account.filter(|it| it.name.is_some());
        let lane = match named {
            Some(_) => TO_ACCOUNTS,
            None if request.is_replicated => PUBLIC,
            None => TO_PROVIDERS,
        };
        let is_harmless = request.is_replicated && request.only_reads();
        let audited = account.filter(|_| record.name.kind == Kind::ProviderCalls);
        let subject = audited.map(|account| subject(record, account, &request));
        let price = self.base.price(Service::Outcall(&request));
        if price > self.base.scaled(HIGHEST_PRICE) {
            return Err(Code::CyclesPerCallLimit.because(
                "this request could cost more than 50 B cycles: ask for a smaller reply",
            ));
        }
        let part = named.and_then(|it| it.name.as_deref());
        let (permit, sent_at) = (self.permit_for(part, record, lane, price)?, self.base.now());
        let row = subject.map(|subject| self.audit.open(subject));
        let response = self.base.platform.fetch(&request).await.map_err(|failure| match failure {
            // The same code ends a request that runs out of cycles after it has left.
            Failure::Rejected(RejectCode::CanisterReject, message)
                if self.base.platform.refund() >= price =>
            {
                Failure::Unsent(message)
            }
            failure => failure,
        });

        let cost = |reply_bytes| {
            let elapsed = self.base.now() - sent_at;
            self.base.price(Service::FinishedOutcall { request: &request, reply_bytes, elapsed })
        };
        let spent = match &response {
            Ok(response) => cost(response.body.len()),
            Err(Failure::Unsent(_)) => 0,
            Err(_) => cost(0),
        };
        self.apps.charge(&record.name.app, spent);
        let reply =
            response.map_err(|failure| explain(&failure, is_harmless)).and_then(refuse_redirect);
        let ending = match &reply {
            Ok(OutcallReply { status: 400.., .. }) => {
                Ending { outcome: Outcome::Failed, code: None }
            }
            reply => Ending::of(reply),
        };
        row.into_iter().for_each(|row| row.close(ending));
        if let Some(account) = named {
            let failure =
                (ending.outcome != Outcome::Ok).then(|| ending.code.unwrap_or(Code::Refused));
            self.change_credential(account, |it| it.usage.count(failure, spent, self.base.now()));
        }
        permit.settle(reply, spent)
    }
}

/// Neither the path nor a hash of the body, since either could tell whom a letter went to.
fn subject(record: &Record, account: &Account, request: &Request) -> Subject {
    let ResourceName { app, id, .. } = &record.name;
    let is_by_url = record.declaration.own_provider.as_ref().is_some_and(|it| it.is_named_by_url());
    Subject {
        actor_kind: CallerKind::App,
        actor_id: app.to_string(),
        actor_name: app.to_string(),
        person: None,
        via: None,
        action: if is_by_url { SERVER_CALL } else { PROVIDER_CALL }.into(),
        app: Some(app.clone()),
        target: format!("{account} {id}"),
        arguments_bytes: request.body.len() as u64,
        arguments_sha256: None,
    }
}

fn refuse_redirect(reply: OutcallReply) -> Result<OutcallReply> {
    match reply.status {
        status @ 300..400 => Err(Code::Redirected
            .because(format!("the server answered {status}, and no redirect is followed"))),
        _ => Ok(reply),
    }
}

/// Never quotes the platform, whose message may quote the request.
fn explain(failure: &Failure, is_harmless: bool) -> Refusal {
    match failure {
        Failure::Unsent(_) => {
            Code::ManagementFailure.because("the platform refused the request, and sent nothing")
        }
        Failure::Rejected(_, message) if message.contains("size limit") => {
            Code::ReplyLimit.because("the reply, with its headers, exceeds `max_response_bytes`")
        }
        _ if is_harmless => Code::ManagementFailure
            .because("the server did not answer, or gave the nodes different answers: retry later"),
        // Even "connecting failed" can mean that it broke later.
        Failure::Rejected(RejectCode::SysTransient, _) => Code::OutcomeUnknown
            .because("the server could not be reached, or the connection broke before it answered"),
        _ => Code::OutcomeUnknown.because(
            "no answer came in time, so the server may or may not have acted on the request",
        ),
    }
}
