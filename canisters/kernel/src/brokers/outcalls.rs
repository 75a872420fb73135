//! `https_outcalls` and `provider_calls`: HTTPS requests to the endpoints that a manifest declares.

use ic_cdk::call::{Error, RejectCode};
use ic_cdk_management_canister::{
    HttpHeader, HttpMethod, HttpRequest, HttpRequestResult, TransformArgs,
    transform_context_from_query,
};
use neutron_broker::{
    capacity::Lane,
    declared::Terms,
    dns,
    outcall::{self, Request},
};
use neutron_protocol::{
    Code, Refusal,
    audit::{Ending, Outcome, PROVIDER_CALL, Subject},
    broker::{Kind, Method, Outcall, OutcallReply, ResourceName},
    identity::CallerKind,
    time::Millis,
};

use super::{
    connections,
    permit::Permit,
    resources::{self, Record},
};
use crate::{apps, audit, cycles::BILLION, now};

const PUBLIC: Lane = Lane { work: "HTTPS requests", per_resource: 1, per_app: 2, overall: 8 };
const TO_PROVIDERS: Lane = Lane { work: "requests to providers", ..PUBLIC };
const HIGHEST_PRICE: u128 = 50 * BILLION;
const LONGEST_ROUND_TRIP_MS: Millis = 60_000;
/// The transform's context when the reply is a DNS answer.
const DNS: &[u8] = b"dns";

pub async fn request(kind: Kind, outcall: Outcall) -> Result<OutcallReply, Refusal> {
    let record = resources::of_caller(kind, &outcall.endpoint)?.selected()?;
    let Terms::Endpoint(endpoint) = record.terms() else { unreachable!("{kind} has endpoints") };
    let first_sent_at_ms = outcall.first_sent_at_ms;
    let mut request = Request::to(endpoint, outcall)?;
    let Some(provider) = &endpoint.provider else { return send(&record, request).await };

    let key = connections::key(&record.name.app, provider, first_sent_at_ms)?;
    request.headers.push(("authorization".into(), format!("Bearer {}", key.expose())));
    let OutcallReply { status, body } = send(&record, request).await?;
    Ok(OutcallReply { status, body: outcall::without(&key, body.into_vec()).into() })
}

pub(super) async fn send(record: &Record, request: Request) -> Result<OutcallReply, Refusal> {
    let lane = if request.is_replicated { PUBLIC } else { TO_PROVIDERS };
    let is_harmless = request.is_replicated && request.only_reads();
    let subject = (record.name.kind == Kind::ProviderCalls).then(|| subject(record, &request));
    let outgoing = prepare(request);
    let price = outgoing.get_cost();
    if price > HIGHEST_PRICE {
        return Err(Code::CyclesPerCallLimit
            .because("this request could cost more than 50 B cycles: ask for a smaller reply"));
    }
    let (permit, sent_at) = (Permit::take(record, lane, price)?, now());
    let row = subject.map(audit::open);
    let response = outgoing.clone().send().await;

    let spent = match &response {
        Ok(response) => cost(outgoing, response.body.len(), now() - sent_at),
        Err(failure) if has_left(failure) => cost(outgoing, 0, now() - sent_at),
        Err(_) => 0,
    };
    apps::charge(&record.name.app, spent);
    let reply = response.map_err(|failure| explain(&failure, is_harmless)).and_then(accept);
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

/// Neither the path nor a hash of the body, since either could tell whom a letter went to.
fn subject(record: &Record, request: &Request) -> Subject {
    let (ResourceName { app, id, .. }, provider) = (&record.name, record.terms().provider());
    Subject {
        actor_kind: CallerKind::App,
        actor_id: app.to_string(),
        actor_name: app.to_string(),
        via: None,
        action: PROVIDER_CALL.into(),
        app: Some(app.clone()),
        target: format!("{} {id}", provider.unwrap_or_default()),
        arguments_bytes: request.body.len() as u64,
        arguments_sha256: None,
    }
}

fn prepare(request: Request) -> HttpRequest {
    let context = if request.asks_for_dns() { DNS } else { &[] };
    let Request { method, url, headers, body, max_response_bytes, is_replicated } = request;
    let method = match method {
        Method::Delete => HttpMethod::DELETE,
        Method::Get => HttpMethod::GET,
        Method::Head => HttpMethod::HEAD,
        Method::Patch => HttpMethod::PATCH,
        Method::Post => HttpMethod::POST,
        Method::Put => HttpMethod::PUT,
    };
    let headers = headers.into_iter().map(|(name, value)| HttpHeader { name, value });
    let outgoing = (HttpRequest::new(url).with_method(method).with_headers(headers.collect()))
        .with_body(body)
        .with_max_response_bytes(max_response_bytes);
    if !is_replicated {
        // No transform, which a kernel that is stopping would fail, and so lose the answer.
        return outgoing.non_replicated();
    }
    outgoing
        .with_transform(transform_context_from_query("outcall_transform".into(), context.into()))
        .with_expected_transform_instructions(10_000_000 + 500 * max_response_bytes)
}

/// Takes out of a reply what differs from node to node.
pub fn transform(TransformArgs { response, context }: TransformArgs) -> HttpRequestResult {
    let body = if context == DNS { dns::normalise(&response.body) } else { response.body };
    HttpRequestResult { status: response.status, headers: Vec::new(), body }
}

/// An estimate from above. The platform returns the rest to the balance, and does not say how much.
fn cost(outgoing: HttpRequest, body_bytes: usize, elapsed: Millis) -> u128 {
    outgoing
        .with_expected_roundtrip_time_ms(elapsed.min(LONGEST_ROUND_TRIP_MS))
        .with_expected_raw_response_bytes(body_bytes as u64 + 1024)
        .with_expected_transformed_response_bytes(body_bytes as u64 + 1024)
        .get_cost()
}

fn accept(
    HttpRequestResult { status, body, .. }: HttpRequestResult,
) -> Result<OutcallReply, Refusal> {
    match u16::try_from(status.0).unwrap_or(u16::MAX) {
        status @ 300..400 => Err(Code::Redirected
            .because(format!("the server answered {status}, and no redirect is followed"))),
        status => Ok(OutcallReply { status, body: body.into() }),
    }
}

/// Whether a node may have sent the request. Even "connecting failed" can mean that it broke later.
fn has_left(failure: &Error) -> bool {
    match failure {
        Error::InsufficientLiquidCycleBalance(_) | Error::CallPerformFailed(_) => false,
        Error::CallRejected(reject) => reject.reject_code() != Ok(RejectCode::CanisterReject),
        Error::CandidDecodeFailed(_) => true,
    }
}

/// Never quotes the platform, whose message may quote the request.
fn explain(failure: &Error, is_harmless: bool) -> Refusal {
    match failure {
        _ if !has_left(failure) => {
            Code::ManagementFailure.because("the platform refused the request, and sent nothing")
        }
        Error::CallRejected(reject) if reject.reject_message().contains("size limit") => {
            Code::ReplyLimit.because("the reply, with its headers, exceeds `max_response_bytes`")
        }
        _ if is_harmless => Code::ManagementFailure
            .because("the server did not answer, or gave the nodes different answers: retry later"),
        _ => Code::OutcomeUnknown
            .because("no answer came, so the server may or may not have acted on the request"),
    }
}
