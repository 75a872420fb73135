//! HTTPS requests, as the management canister takes them.

use ic_cdk::query;
use ic_cdk_management_canister::{
    HttpHeader, HttpMethod, HttpRequest, HttpRequestResult, TransformArgs,
    transform_context_from_query,
};
use neutron_broker::{dns, outcall::Request};
use neutron_protocol::{broker::Method, time::Millis};

const LONGEST_ROUND_TRIP_MS: Millis = 60_000;
/// The transform's context when the reply is a DNS answer.
const DNS: &[u8] = b"dns";

pub fn prepare(request: &Request) -> HttpRequest {
    let context = if request.asks_for_dns() { DNS } else { &[] };
    let Request { method, url, headers, body, max_response_bytes, is_replicated } = request.clone();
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
#[query(hidden = true)]
fn outcall_transform(TransformArgs { response, context }: TransformArgs) -> HttpRequestResult {
    let body = if context == DNS { dns::normalise(&response.body) } else { response.body };
    HttpRequestResult { status: response.status, headers: Vec::new(), body }
}

/// An estimate from above. The platform returns the rest to the balance, and does not say how much.
pub fn cost(request: &Request, body_bytes: usize, elapsed: Millis) -> u128 {
    prepare(request)
        .with_expected_roundtrip_time_ms(elapsed.min(LONGEST_ROUND_TRIP_MS))
        .with_expected_raw_response_bytes(body_bytes as u64 + 1024)
        .with_expected_transformed_response_bytes(body_bytes as u64 + 1024)
        .get_cost()
}
