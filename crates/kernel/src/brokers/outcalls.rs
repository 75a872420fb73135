//! `https_outcalls` and `provider_calls`: HTTPS requests to the endpoints that a manifest declares.

use candid::Principal;
use neutron_broker::{
    capacity::Lane,
    declared::Terms,
    outcall::{self, Request},
};
use neutron_protocol::{
    Code, Refusal,
    audit::{Ending, Outcome, PROVIDER_CALL, Subject},
    broker::{Kind, Outcall, OutcallReply, ResourceName},
    identity::CallerKind,
};

use super::{Brokers, resources::Record};
use crate::{
    Result,
    base::BILLION,
    platform::{Failure, RejectCode, Service},
};

const PUBLIC: Lane = Lane { work: "HTTPS requests", per_resource: 1, per_app: 2, overall: 8 };
const TO_PROVIDERS: Lane = Lane { work: "requests to providers", ..PUBLIC };
const HIGHEST_PRICE: u128 = 50 * BILLION;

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
        let first_sent_at_ms = outcall.first_sent_at_ms;
        let mut request = Request::to(endpoint, outcall)?;
        let Some(provider) = &endpoint.provider else { return self.fetch(&record, request).await };

        let key = self.provider_key(&record.name.app, provider, first_sent_at_ms)?;
        request.headers.push(("authorization".into(), format!("Bearer {}", key.expose())));
        let OutcallReply { status, body } = self.fetch(&record, request).await?;
        if let 200..300 | 401 | 403 = status {
            self.note_verdict(&record.name.app, provider, &key, status < 300);
        }
        Ok(OutcallReply { status, body: outcall::without(&key, body.into_vec()).into() })
    }

    pub(super) async fn fetch(&self, record: &Record, request: Request) -> Result<OutcallReply> {
        let lane = if request.is_replicated { PUBLIC } else { TO_PROVIDERS };
        let is_harmless = request.is_replicated && request.only_reads();
        let subject = (record.name.kind == Kind::ProviderCalls).then(|| subject(record, &request));
        let price = self.base.price(Service::Outcall(&request));
        if price > HIGHEST_PRICE {
            return Err(Code::CyclesPerCallLimit.because(
                "this request could cost more than 50 B cycles: ask for a smaller reply",
            ));
        }
        let (permit, sent_at) = (self.permit(record, lane, price)?, self.base.now());
        let row = subject.map(|subject| self.audit.open(subject));
        let response = self.base.platform.fetch(&request).await;

        let cost = |reply_bytes| {
            let elapsed = self.base.now() - sent_at;
            self.base.price(Service::FinishedOutcall { request: &request, reply_bytes, elapsed })
        };
        let spent = match &response {
            Ok(response) => cost(response.body.len()),
            Err(failure) if has_left(failure) => cost(0),
            Err(_) => 0,
        };
        self.apps.charge(&record.name.app, spent);
        let reply =
            response.map_err(|failure| explain(&failure, is_harmless)).and_then(refuse_redirect);
        if let Some(row) = row {
            row.close(match &reply {
                Ok(OutcallReply { status: 400.., .. }) => {
                    Ending { outcome: Outcome::Failed, code: None }
                }
                reply => Ending::of(reply),
            });
        }
        permit.settle(reply, spent)
    }
}

/// Neither the path nor a hash of the body, since either could tell whom a letter went to.
fn subject(record: &Record, request: &Request) -> Subject {
    let (ResourceName { app, id, .. }, provider) = (&record.name, record.terms().provider());
    Subject {
        actor_kind: CallerKind::App,
        actor_id: app.to_string(),
        actor_name: app.to_string(),
        person: None,
        via: None,
        action: PROVIDER_CALL.into(),
        app: Some(app.clone()),
        target: format!("{} {id}", provider.unwrap_or_default()),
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

/// Whether a node may have sent the request. Even "connecting failed" can mean that it broke later.
fn has_left(failure: &Failure) -> bool {
    !matches!(failure, Failure::Unsent(_) | Failure::Rejected(RejectCode::CanisterReject, _))
}

/// Never quotes the platform, whose message may quote the request.
fn explain(failure: &Failure, is_harmless: bool) -> Refusal {
    match failure {
        _ if !has_left(failure) => {
            Code::ManagementFailure.because("the platform refused the request, and sent nothing")
        }
        Failure::Rejected(_, message) if message.contains("size limit") => {
            Code::ReplyLimit.because("the reply, with its headers, exceeds `max_response_bytes`")
        }
        _ if is_harmless => Code::ManagementFailure
            .because("the server did not answer, or gave the nodes different answers: retry later"),
        _ => Code::OutcomeUnknown
            .because("no answer came, so the server may or may not have acted on the request"),
    }
}
