//! The HTTP gateway: finds the canister that a request is for, asks it, and verifies its answer.

use std::fmt;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::{self, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use candid::Principal;
use ic_agent::agent::HttpService;
use ic_agent::{Agent, AgentError};
use ic_http_gateway_protocol::{HttpGatewayClient, HttpGatewayClientArgs, HttpGatewayRequestArgs};

use super::cors::{self, Preflights};
use super::{Home, Refusal, api, read_body};
use crate::node::Node;

const MAX_BODY_BYTES: usize = 10_000_000;
const MAX_CONCURRENT_REQUESTS: usize = 1_024;
/// The gateway's own routing headers, which a canister cannot set.
const INTERNAL_HEADERS: [&str; 6] = [
    "x-ic-subnet-id",
    "x-ic-node-id",
    "x-ic-subnet-type",
    "x-ic-request-type",
    "x-ic-sender",
    "x-ic-method-name",
];

pub struct Gateway {
    client: HttpGatewayClient,
    preflights: Preflights,
    home: Home,
}

struct Route {
    canister: Principal,
    verified: bool,
}

impl Gateway {
    pub fn new(node: Node, home: Home) -> Self {
        let root_key = node.keys.root_key.clone();
        let agent = Agent::builder()
            .with_url("http://localhost")
            .with_arc_http_middleware(Arc::new(InProcess(node)))
            .with_max_concurrent_requests(MAX_CONCURRENT_REQUESTS)
            // Response verification takes their place, as it does in the real gateway.
            .with_verify_query_signatures(false)
            .build()
            .expect("the agent's configuration is constant");
        agent.set_root_key(root_key);
        let client = HttpGatewayClient::new(HttpGatewayClientArgs { agent });
        Self { client, preflights: Preflights::default(), home }
    }

    pub async fn serve(&self, request: Request) -> Result<Response, Refusal> {
        let Route { canister, verified } = route(&request, self.home.get())?;
        let is_preflight = cors::is_preflight(&request);
        if is_preflight && !self.preflights.are_passed_to(canister) {
            return Ok(cors::default_preflight());
        }

        let (head, body) = request.into_parts();
        let canister_request =
            http::Request::from_parts(head, read_body(body, MAX_BODY_BYTES).await?);
        let mut exchange =
            self.client.request(HttpGatewayRequestArgs { canister_request, canister_id: canister });
        exchange.unsafe_set_skip_verification(!verified);
        let answer = exchange.send().await;

        let mut response = answer.canister_response.map(Body::new);
        let failed = answer.metadata.internal_error.is_some();
        let is_missing = failed && response.status() == StatusCode::NOT_FOUND;
        if failed && response.status().is_server_error() {
            *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
        }
        if is_preflight && !is_missing {
            response = self.preflights.review(canister, response);
        }
        stamp(response.headers_mut(), canister);
        Ok(response)
    }
}

fn route(request: &Request, home: Option<&Principal>) -> Result<Route, Refusal> {
    let query = request.uri().query().unwrap_or_default();
    let host =
        request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let host = host.split(':').next().unwrap_or_default().to_ascii_lowercase();
    let parameter = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "canisterId");

    // The host comes first, or a link could run one canister's page in another's origin.
    let (id, verified) = match (&host.split('.').collect::<Vec<_>>()[..], &parameter) {
        ([label, "localhost"], _) => (after_prefix(label), true),
        ([label, "raw", "localhost"], _) => (after_prefix(label), false),
        (_, Some((_, id))) => (&**id, true),
        _ => {
            return home.map(|&canister| Route { canister, verified: true }).ok_or_else(|| {
                Refusal::bad_request("name a canister with <id>.localhost or ?canisterId=<id>")
            });
        }
    };
    let canister =
        Principal::from_text(id).map_err(|_| Refusal::bad_request("that is not a canister id"))?;
    Ok(Route { canister, verified })
}

fn after_prefix(label: &str) -> &str {
    label.rsplit_once("--").map_or(label, |(_, id)| id)
}

fn stamp(headers: &mut http::HeaderMap, canister: Principal) {
    for name in INTERNAL_HEADERS {
        headers.remove(name);
    }
    let added = [
        ("x-ic-canister-id", canister.to_text()),
        ("x-request-id", hex::encode(rand::random::<[u8; 16]>())),
        ("strict-transport-security", "max-age=31536000; includeSubDomains".to_owned()),
    ];
    for (name, value) in added {
        headers.insert(name, HeaderValue::try_from(value).expect("these values are ASCII"));
    }
}

/// Carries the gateway's agent requests to the agent API without a socket.
struct InProcess(Node);

impl fmt::Debug for InProcess {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("InProcess")
    }
}

#[async_trait::async_trait]
impl HttpService for InProcess {
    async fn call<'a>(
        &'a self,
        request: &'a (dyn Fn() -> Result<http::Request<Bytes>, AgentError> + Send + Sync),
        _max_retries: usize,
        _size_limit: Option<usize>,
    ) -> Result<http::Response<Bytes>, AgentError> {
        let request = request()?.map(Body::from);
        let (head, body) = api::serve(&self.0, "", request).await.into_response().into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await;
        Ok(http::Response::from_parts(
            head,
            body.map_err(|error| AgentError::MessageError(error.to_string()))?,
        ))
    }
}
