//! The proxy's responses, and what a request costs it.

use neutron_protocol::Refusal;
pub use neutron_protocol::http::{Request, Response};
use serde_json::json;

/// Bearers are never ambient, so any origin may read answers. The screen decides who may ask.
const COMMON_HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    // A gateway may be set to disregard that, and its cache does not tell bearers apart.
    ("vary", "authorization, x-requested-with"),
    ("x-content-type-options", "nosniff"),
    ("access-control-allow-origin", "*"),
    ("access-control-expose-headers", "*"),
];

pub fn empty(status: u16) -> Response {
    Response::new(status, &COMMON_HEADERS, [])
}

pub fn json(status: u16, json: String) -> Response {
    Response::new(status, &COMMON_HEADERS, json).with_header("content-type", "application/json")
}

pub fn text(text: String) -> Response {
    Response::new(200, &COMMON_HEADERS, text).with_header("content-type", "text/plain")
}

pub fn html(page: String) -> Response {
    Response::new(200, &COMMON_HEADERS, page)
        .with_header("content-type", "text/html; charset=utf-8")
}

/// What the platform charges for an ingress message and its execution.
pub const fn ingress_cost(bytes: usize) -> u64 {
    7_000_000 + 2_000 * bytes as u64
}

pub fn refusal(status: u16, refusal: &Refusal) -> Response {
    json(status, json!({"error": refusal.message, "code": refusal.code}).to_string())
}
