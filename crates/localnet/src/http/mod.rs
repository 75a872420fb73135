//! A node's public face: the agent API and the HTTP gateway, on one port.

pub mod api;
mod auth;
mod cors;
mod gateway;
mod read_state;
mod server;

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

pub fn router(node: Node, home: Home) -> Router {
    let gateway = Arc::new(Gateway::new(node.clone(), home));
    Router::new().fallback(route).with_state((node, gateway))
}

async fn route(State((node, gateway)): State<(Node, Arc<Gateway>)>, request: Request) -> Response {
    let mut response = match request.uri().path().split('/').take(3).collect::<Vec<_>>()[..] {
        ["", "api", "v2" | "v3" | "v4"] if cors::is_preflight(&request) => {
            cors::default_preflight()
        }
        ["", "api", "v2" | "v3" | "v4"] => api::serve(&node, "", request).await.into_response(),
        _ => gateway.serve(request).await.into_response(),
    };
    cors::fill_in(response.headers_mut());
    response
}

pub async fn read_body(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    let too_slow =
        |_| Refusal(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive".into());
    let too_large =
        |_| Refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("a body may hold {limit} bytes"));
    let body = tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, limit));
    body.await.map_err(too_slow)?.map_err(too_large)
}
