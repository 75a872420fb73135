//! HTTPS outcalls: what one may ask for and receive, what it costs, and how it reaches a server.
//!
//! Canisters tell some failures apart by their words, so those rejects keep the IC's key phrases.

pub mod fetch;
pub mod route;

use std::str::FromStr;

use axum::http::{HeaderMap, HeaderName, HeaderValue, Uri};
use candid::Principal;
use ic_management_canister_types::{HttpHeader, HttpMethod, HttpRequestArgs, HttpRequestResult};
pub use localnet_execution::outcall_price::{self as price, MAX_REJECT_BYTES, Replication};
use serde::{Deserialize, Serialize};

use crate::limits::KIB;
use crate::reject::{Reject, require};

/// For a request and for a response, headers included.
const MAX_BYTES: u64 = 2_000_000;
const MAX_URL_BYTES: usize = 8 * KIB;
const MAX_HEADERS: usize = 64;
const MAX_HEADER_PART_BYTES: usize = 8 * KIB;
const MAX_HEADER_BYTES: usize = 48 * KIB;

const SYS_FATAL: u64 = 1;
const SYS_TRANSIENT: u64 = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct Outcall {
    pub method: HttpMethod,
    pub url: String,
    pub headers: Vec<HttpHeader>,
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
    pub max_response_bytes: Option<u64>,
    pub transform: Option<Transform>,
    pub replication: Replication,
}

/// A query of the calling canister, which each node runs on its own response.
#[derive(Clone, Serialize, Deserialize)]
pub struct Transform {
    pub method: String,
    #[serde(with = "serde_bytes")]
    pub context: Vec<u8>,
}

/// What one node got from the server.
#[derive(Clone)]
pub struct Attempt {
    pub response: Result<HttpRequestResult, Reject>,
    pub milliseconds: u64,
}

impl Outcall {
    /// Applies the rules that the subnet checks before it charges anything.
    pub fn new(args: HttpRequestArgs, caller: Principal) -> Result<Self, Reject> {
        let HttpRequestArgs { url, max_response_bytes, method, headers, transform, .. } = args;
        let body = args.body.unwrap_or_default();
        let is_single = args.is_replicated == Some(false);
        require!(
            transform.as_ref().is_none_or(|it| it.function.0.principal == caller),
            CanisterRejectedMessage,
            "the transform must be a method of the caller"
        );
        require!(
            is_single || matches!(method, HttpMethod::GET | HttpMethod::HEAD | HttpMethod::POST),
            CanisterRejectedMessage,
            "{method:?} needs `is_replicated = false`"
        );
        require!(
            max_response_bytes.is_none_or(|max| max <= MAX_BYTES),
            CanisterRejectedMessage,
            "max_response_bytes may be {MAX_BYTES} at most"
        );
        require!(
            url.len() <= MAX_URL_BYTES,
            CanisterRejectedMessage,
            "a URL may hold {MAX_URL_BYTES} bytes"
        );
        check_sizes(&headers, &body)?;
        Ok(Self {
            method,
            url,
            headers,
            body,
            max_response_bytes,
            transform: transform
                .map(|it| Transform { method: it.function.0.method, context: it.context }),
            replication: if is_single { Replication::Single } else { Replication::Full },
        })
    }

    /// The size that the request is billed as.
    pub fn bytes(&self) -> u64 {
        let transform = self.transform.as_ref().map_or(0, |it| it.method.len() + it.context.len());
        message_bytes(&self.headers, &self.body) + (self.url.len() + transform) as u64
    }

    pub fn response_limit(&self) -> u64 {
        self.max_response_bytes.unwrap_or(MAX_BYTES)
    }

    /// The headers as a node sends them. Only the node finds out that they or the URL are malformed.
    pub fn head(&self) -> Result<HeaderMap, Reject> {
        let uri = Uri::from_str(&self.url).map_err(|error| fatal(format!("bad URL: {error}")))?;
        if uri.scheme_str() != Some("https") {
            return Err(fatal("the URL must use the https scheme"));
        }
        let parse = |HttpHeader { name, value }: &HttpHeader| {
            Some((HeaderName::from_str(name).ok()?, HeaderValue::from_str(value).ok()?))
        };
        let headers: Option<HeaderMap> = self.headers.iter().map(parse).collect();
        headers.ok_or_else(|| fatal("a header's name or value is malformed"))
    }

    pub fn check_response(&self, response: &HttpRequestResult) -> Result<(), Reject> {
        let limit = self.response_limit();
        if message_bytes(&response.headers, &response.body) > limit {
            return Err(fatal(format!("Http body exceeds size limit of {limit} bytes")));
        }
        check_sizes(&response.headers, &response.body).map_err(|reject| fatal(reject.message))
    }
}

pub fn message_bytes(headers: &[HttpHeader], body: &[u8]) -> u64 {
    (headers.iter().map(|it| it.name.len() + it.value.len()).sum::<usize>() + body.len()) as u64
}

fn check_sizes(headers: &[HttpHeader], body: &[u8]) -> Result<(), Reject> {
    require!(
        headers.len() <= MAX_HEADERS,
        CanisterRejectedMessage,
        "there may be {MAX_HEADERS} headers"
    );
    require!(
        headers.iter().all(|it| it.name.len().max(it.value.len()) <= MAX_HEADER_PART_BYTES),
        CanisterRejectedMessage,
        "a header's name or value may hold {MAX_HEADER_PART_BYTES} bytes"
    );
    require!(
        message_bytes(headers, &[]) <= MAX_HEADER_BYTES as u64,
        CanisterRejectedMessage,
        "the headers may hold {MAX_HEADER_BYTES} bytes"
    );
    require!(
        message_bytes(headers, body) <= MAX_BYTES,
        CanisterRejectedMessage,
        "the headers and body may hold {MAX_BYTES} bytes"
    );
    Ok(())
}

pub fn fatal(message: impl Into<String>) -> Reject {
    Reject::with_code(SYS_FATAL, message).expect("it is a reject code")
}

pub fn transient(message: impl Into<String>) -> Reject {
    Reject::with_code(SYS_TRANSIENT, message).expect("it is a reject code")
}
