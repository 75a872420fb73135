//! A node's public face: the agent API and the HTTP gateway, on one port.

pub mod api;
mod auth;
mod cors;
mod gateway;
mod read_state;
mod server;

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use candid::Principal;

use self::gateway::Gateway;
pub use self::server::{Server, bind};
use crate::node::{Node, Stopped};

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// In mainnet mode, the gateway closes a connection that has been silent for so long.
const GATEWAY_TIMEOUT: Duration = Duration::from_secs(30);
/// In mainnet mode, one in so many requests to the agent API is served, and its answer lost.
const REQUESTS_PER_LOSS: u64 = 40;

/// An HTTP error status, and a sentence that explains it.
pub struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn bad_request(reason: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, reason.to_string())
    }

    pub fn forbidden(reason: impl ToString) -> Self {
        Self(StatusCode::FORBIDDEN, reason.to_string())
    }

    pub fn not_found(reason: impl ToString) -> Self {
        Self(StatusCode::NOT_FOUND, reason.to_string())
    }

    pub fn not_implemented(what: impl std::fmt::Display) -> Self {
        Self::bad_request(format_args!("{what} is not implemented"))
    }
}

impl From<Stopped> for Refusal {
    fn from(stopped: Stopped) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, stopped.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

/// The canister that gets the requests which name none.
pub type Home = Arc<OnceLock<Principal>>;

struct Front {
    node: Node,
    gateway: Gateway,
    api_requests: AtomicU64,
}

pub fn router(node: Node, home: Home) -> Router {
    let gateway = Gateway::new(node.clone(), home);
    let front = Front { node, gateway, api_requests: AtomicU64::new(1) };
    Router::new().fallback(route).with_state(Arc::new(front))
}

async fn route(State(front): State<Arc<Front>>, request: Request) -> Response {
    let is_harsh = front.node.mainnet.is_some();
    let is_api = matches!(
        request.uri().path().split('/').take(3).collect::<Vec<_>>()[..],
        ["", "api", "v2" | "v3" | "v4"]
    );
    let answer = if cors::is_preflight(&request) && (is_api || is_harsh) {
        Some(Ok(cors::default_preflight()))
    } else if is_api {
        let number = front.api_requests.fetch_add(1, Ordering::Relaxed);
        let is_lost = is_harsh && number.is_multiple_of(REQUESTS_PER_LOSS);
        Some(api::serve(&front.node, "", request).await).filter(|_| !is_lost)
    } else {
        let patience = if is_harsh { GATEWAY_TIMEOUT } else { Duration::MAX };
        tokio::time::timeout(patience, front.gateway.serve(request)).await.ok()
    };
    let mut response = answer.map_or_else(hang_up, IntoResponse::into_response);
    cors::fill_in(response.headers_mut());
    response
}

/// A body that fails makes the server close the connection.
fn hang_up() -> Response {
    let failure = Err::<Bytes, _>(io::Error::from(io::ErrorKind::ConnectionReset));
    Body::from_stream(futures::stream::iter([failure])).into_response()
}

pub async fn read_body(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    let too_slow =
        |_| Refusal(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive".into());
    let too_large =
        |_| Refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("a body may hold {limit} bytes"));
    let body = tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, limit));
    body.await.map_err(too_slow)?.map_err(too_large)
}
