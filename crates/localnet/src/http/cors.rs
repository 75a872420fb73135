//! The gateway's CORS: canisters answer their own preflights, and defaults fill the gaps.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::HttpBody;
use axum::extract::Request;
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use candid::Principal;

const DISTRUST: Duration = Duration::from_secs(24 * 60 * 60);

const ON_EVERY_RESPONSE: [(HeaderName, &str); 2] = [
    (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    (
        header::ACCESS_CONTROL_EXPOSE_HEADERS,
        "accept-ranges, content-length, content-range, x-request-id, x-ic-canister-id",
    ),
];

const ON_PREFLIGHTS: [(HeaderName, &str); 3] = [
    (header::ACCESS_CONTROL_ALLOW_METHODS, "HEAD, GET, POST, PUT, DELETE, PATCH"),
    (
        header::ACCESS_CONTROL_ALLOW_HEADERS,
        "user-agent, dnt, if-none-match, if-modified-since, cache-control, content-type, range, \
         cookie, x-requested-with, x-ic-canister-id",
    ),
    (header::ACCESS_CONTROL_MAX_AGE, "7200"),
];

/// Canisters that gave an invalid answer to a preflight, and so are not asked again for a day.
#[derive(Default)]
pub struct Preflights(Mutex<HashMap<Principal, Instant>>);

impl Preflights {
    pub fn are_passed_to(&self, canister: Principal) -> bool {
        self.failures().get(&canister).is_none_or(|failed| failed.elapsed() > DISTRUST)
    }

    /// Completes a canister's answer to a preflight, or replaces it if it is invalid.
    pub fn review(&self, canister: Principal, mut response: Response) -> Response {
        let has_cors =
            response.headers().keys().any(|name| name.as_str().starts_with("access-control-"));
        if response.status().is_success()
            && response.body().size_hint().exact() == Some(0)
            && has_cors
        {
            add_missing(response.headers_mut(), ON_PREFLIGHTS);
            return response;
        }
        self.failures().insert(canister, Instant::now());
        default_preflight()
    }

    fn failures(&self) -> MutexGuard<'_, HashMap<Principal, Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn is_preflight(request: &Request) -> bool {
    request.method() == Method::OPTIONS
}

pub fn default_preflight() -> Response {
    (StatusCode::OK, ON_PREFLIGHTS).into_response()
}

pub fn fill_in(headers: &mut HeaderMap) {
    add_missing(headers, ON_EVERY_RESPONSE);
}

fn add_missing(
    headers: &mut HeaderMap,
    defaults: impl IntoIterator<Item = (HeaderName, &'static str)>,
) {
    for (name, value) in defaults {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
}
