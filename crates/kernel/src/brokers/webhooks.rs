//! `webhooks`: POST routes that anyone can reach, with the provider's signature checked.
//!
//! A stranger's request is screened in the query and again before consensus, where refusing is free.

use candid::DecoderConfig;
use neutron_broker::{
    capacity::Lane,
    declared::{Route, Terms},
    provider::Provider,
};
use neutron_protocol::{
    AppId, Code, Digest,
    broker::{Delivery, Kind, Receipt, ResourceName},
    http::Request,
    late::WAIT_SECONDS,
    limits::KIB,
};

use super::{
    Brokers,
    permit::Permit,
    resources::{self, Record},
};
use crate::{Result, apps::Endpoint};

const DELIVERIES: Lane = Lane { work: "deliveries", per_resource: 8, per_app: 12, overall: 32 };
/// Apart, so that strangers cannot fill it.
const EXPECTED: Lane = Lane { work: "expected deliveries", ..DELIVERIES };
const HEAD_BYTES: usize = 16 * KIB;
const EVENTS_REMEMBERED: usize = 1024;

struct Admitted<'a> {
    route: Route,
    endpoint: Endpoint<'a>,
    /// Present if the route is signed.
    event: Option<Event>,
    permit: Permit<'a>,
}

struct Event {
    id: String,
    account: Option<String>,
}

impl Brokers {
    pub(super) fn webhook_url(&self, name: &ResourceName) -> Option<String> {
        (name.kind == Kind::Webhooks).then(|| self.base.shell_url() + &path(name))
    }

    /// Each of the app's routes, with its path.
    pub fn routes(&self, app: &AppId) -> Vec<(String, Route)> {
        let route = |Record { name, declaration, .. }| match declaration.terms {
            Terms::Route(route) => Some((format!("/{}", path(&name)), route)),
            _ => None,
        };
        self.resources.of(app).into_iter().filter_map(route).collect()
    }

    /// The route that a POST is for.
    pub fn route_of(&self, request: &Request) -> Option<ResourceName> {
        let (app, id) = request.path().strip_prefix("/hooks/")?.split_once('/')?;
        let name = resources::name(&app.parse().ok()?, Kind::Webhooks, id);
        (request.method == "POST" && self.resources.get(&name).is_ok()).then_some(name)
    }

    /// The app's spending cap does not apply, because an opt-out must always get through.
    fn admit_delivery(&self, request: &Request) -> Result<Admitted<'_>> {
        let name =
            self.route_of(request).ok_or_else(|| Code::NotFound.because("no webhook is here"))?;
        let record = self.resources.open(&name)?;
        let Terms::Route(route) = record.terms().clone() else {
            unreachable!("a webhook is a route")
        };
        let body = request.body.len();
        if body > route.max_request_bytes || request.size() - body > HEAD_BYTES {
            return Err(Code::TooLarge.because("the request is larger than the route takes"));
        }
        let verify = |provider: Provider| {
            let scheme = provider.signature?;
            self.accounts_at(&name.app, &provider.id).into_iter().find_map(|account| {
                let secret = self.credential(&account)?.webhook_secret?.secret;
                let id = scheme.verify(&secret, request, self.base.now())?;
                Some(Event { id, account: account.name })
            })
        };
        let unsigned = || Code::BadSignature.because("the signature is missing, wrong or stale");
        let signed = |_| record.declaration.provider().and_then(verify).ok_or_else(unsigned);
        let event = route.provider.as_ref().map(signed).transpose()?;
        let app = self.apps.get(&name.app)?;
        let endpoint = self.apps.endpoint(&app)?;
        let permit =
            match record.expected > 0 && self.spend_expected(app.installation, &name.id, request) {
                true => self.uncounted_permit(&record, EXPECTED)?,
                false => self.permit(&record, DELIVERIES, 0)?,
            };
        Ok(Admitted { route, endpoint, event, permit })
    }

    /// For a query or an inspection, whose changes are discarded.
    pub fn screen_delivery(&self, request: &Request) -> Result {
        self.admit_delivery(request).map(drop)
    }

    pub async fn deliver(&self, request: Request) -> Result<Receipt> {
        let Admitted { route, endpoint, event, permit } = self.admit_delivery(&request)?;
        let installation = self.apps.get(&endpoint.app)?.installation;
        let mark = event.as_ref().map(|Event { id, account }| {
            Digest::of(format!("{installation} {} {account:?} {id}", request.path()))
        });
        if mark.is_some_and(|mark| self.events.borrow().contains(&mark)) {
            return permit.settle(Ok(Receipt { status: 200, body: "Already received.".into() }), 0);
        }

        let reply =
            endpoint.wake(&route.handler, delivery(request, &route, event), WAIT_SECONDS).await;
        let receipt = permit.settle(reply.and_then(|reply| receipt(&reply, &route)), 0)?;
        if let (Some(mark), 200..300) = (mark, receipt.status) {
            let mut taken = self.events.borrow_mut();
            taken.truncate(EVENTS_REMEMBERED - 1);
            taken.push_front(mark);
        }
        Ok(receipt)
    }
}

fn path(ResourceName { app, id, .. }: &ResourceName) -> String {
    format!("hooks/{app}/{id}")
}

fn delivery(request: Request, route: &Route, event: Option<Event>) -> Delivery {
    let (event_id, account) = event.map_or((None, None), |it| (Some(it.id), it.account));
    let (path, query) = request.url.split_once('?').unwrap_or((&request.url, ""));
    let forward = |name: &String| Some((name.clone(), request.header(name)?.to_owned()));
    Delivery {
        route: path.rsplit('/').next().unwrap_or_default().to_owned(),
        event_id,
        account,
        query_params: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        headers: route.forward_headers.iter().filter_map(forward).collect(),
        body: request.body,
    }
}

fn receipt(reply: &[u8], route: &Route) -> Result<Receipt> {
    let mut quota = DecoderConfig::new();
    quota.set_decoding_quota(100_000).set_full_error_message(false);
    let fits = |Receipt { status, body }: &Receipt| {
        matches!(status, 200..300 | 400..600) && body.len() <= route.max_response_bytes
    };
    (candid::decode_one_with_config(reply, &quota).ok().filter(fits))
        .ok_or_else(|| Code::BadResult.because("the handler's receipt is not one that it may give"))
}
