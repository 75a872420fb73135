//! `webhooks`: POST routes that anyone can reach, with the provider's signature checked.
//!
//! A stranger's request is screened in the query and again before consensus, where refusing is free.

use std::{cell::RefCell, collections::VecDeque};

use candid::DecoderConfig;
use neutron_broker::{
    capacity::Lane,
    catalogue,
    declared::{Route, Terms},
};
use neutron_protocol::{
    Code, Digest, Refusal,
    broker::{Delivery, Kind, Receipt, ResourceName},
    http::{Request, Response},
    limits::KIB,
};

use super::{
    connections, expected,
    permit::Permit,
    resources::{self, Record},
};
use crate::{
    apps,
    dispatch::Endpoint,
    now, pulse,
    site::{self, hooks},
};

const DELIVERIES: Lane = Lane { work: "deliveries", per_resource: 8, per_app: 12, overall: 32 };
/// Apart, so that strangers cannot fill it.
const EXPECTED: Lane = Lane { work: "expected deliveries", ..DELIVERIES };
const HEAD_BYTES: usize = 16 * KIB;
const WAIT_SECONDS: u32 = 25;
const EVENTS_REMEMBERED: usize = 1024;

thread_local! {
    static TAKEN: RefCell<VecDeque<Digest>> = RefCell::default();
}

fn path(ResourceName { app, id, .. }: &ResourceName) -> String {
    format!("hooks/{app}/{id}")
}

pub(super) fn url(name: &ResourceName) -> Option<String> {
    (name.kind == Kind::Webhooks).then(|| site::shell_url() + &path(name))
}

pub(super) fn publish(record: &Record) {
    if let Terms::Route(route) = record.terms() {
        hooks::publish(&format!("/{}", path(&record.name)), route);
    }
}

pub(super) fn withdraw(record: &Record) {
    if record.name.kind == Kind::Webhooks {
        hooks::withdraw(&format!("/{}", path(&record.name)));
    }
}

/// The route that a POST is for.
fn route_of(request: &Request) -> Option<ResourceName> {
    let (app, id) = request.path().strip_prefix("/hooks/")?.split_once('/')?;
    let name = resources::name(&app.parse().ok()?, Kind::Webhooks, id);
    (request.method == "POST" && resources::get(&name).is_ok()).then_some(name)
}

struct Admitted {
    route: Route,
    endpoint: Endpoint,
    /// Present if the route is signed.
    event_id: Option<String>,
    permit: Permit,
}

/// The app's spending cap does not apply, because an opt-out must always get through.
fn admit(request: &Request) -> Result<Admitted, Refusal> {
    let name = route_of(request).ok_or_else(|| Code::NotFound.because("no webhook is here"))?;
    let record = resources::open(&name)?;
    let Terms::Route(route) = record.terms().clone() else { unreachable!("a webhook is a route") };
    let body = request.body.len();
    if body > route.max_request_bytes || request.size() - body > HEAD_BYTES {
        return Err(Code::TooLarge.because("the request is larger than the route takes"));
    }
    let verify = |provider: &String| {
        let scheme = catalogue::provider(provider).ok()?.signature?;
        let secret = connections::webhook_secret(&name.app, provider)?;
        scheme.verify(&secret, request, now()).map(str::to_owned)
    };
    let unsigned = || Code::BadSignature.because("the signature is missing, wrong or stale");
    let event_id = route.provider.as_ref().map(|it| verify(it).ok_or_else(unsigned)).transpose()?;
    let app = apps::get(&name.app)?;
    let endpoint = app.endpoint()?;
    let permit = match record.expected > 0 && expected::spend(app.installation, &name.id, request) {
        true => Permit::take_uncounted(&record, EXPECTED)?,
        false => Permit::take(&record, DELIVERIES, 0)?,
    };
    Ok(Admitted { route, endpoint, event_id, permit })
}

/// For a query or an inspection, whose changes are discarded.
pub fn screen(request: &Request) -> Result<(), Refusal> {
    admit(request).map(drop)
}

/// The query's answer, if the request is for a webhook.
pub fn answer(request: &Request) -> Option<Response> {
    route_of(request)?;
    Some(match screen(request) {
        Ok(()) => Response::upgrade(),
        Err(refusal) => hooks::certified_refusal(request.path(), refusal.code),
    })
}

pub async fn deliver(request: Request) -> Response {
    match receive(request).await {
        Ok(Receipt { status, body }) => hooks::text(status, &body),
        Err(refusal) => hooks::refusal(refusal.code),
    }
}

async fn receive(request: Request) -> Result<Receipt, Refusal> {
    let Admitted { route, endpoint, event_id, permit } = admit(&request)?;
    let installation = apps::get(&endpoint.app)?.installation;
    let event =
        event_id.as_ref().map(|id| Digest::of(format!("{installation} {} {id}", request.path())));
    if event.is_some_and(|event| TAKEN.with_borrow(|taken| taken.contains(&event))) {
        return permit.settle(Ok(Receipt { status: 200, body: "Already received.".into() }), 0);
    }

    let reply =
        endpoint.wake(&route.handler, delivery(request, &route, event_id), WAIT_SECONDS).await;
    pulse::note_write(&endpoint.app);
    let receipt = permit.settle(reply.and_then(|reply| receipt(&reply, &route)), 0)?;
    if let (Some(event), 200..300) = (event, receipt.status) {
        TAKEN.with_borrow_mut(|taken| {
            taken.truncate(EVENTS_REMEMBERED - 1);
            taken.push_front(event);
        });
    }
    Ok(receipt)
}

fn delivery(request: Request, route: &Route, event_id: Option<String>) -> Delivery {
    let (path, query) = request.url.split_once('?').unwrap_or((&request.url, ""));
    let forward = |name: &String| Some((name.clone(), request.header(name)?.to_owned()));
    Delivery {
        route: path.rsplit('/').next().unwrap_or_default().to_owned(),
        event_id,
        query_params: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        headers: route.forward_headers.iter().filter_map(forward).collect(),
        body: request.body,
    }
}

fn receipt(reply: &[u8], route: &Route) -> Result<Receipt, Refusal> {
    let mut quota = DecoderConfig::new();
    quota.set_decoding_quota(100_000).set_full_error_message(false);
    let fits = |Receipt { status, body }: &Receipt| {
        matches!(status, 200..300 | 400..600) && body.len() <= route.max_response_bytes
    };
    (candid::decode_one_with_config(reply, &quota).ok().filter(fits))
        .ok_or_else(|| Code::BadResult.because("the handler's receipt is not one that it may give"))
}
