//! HTTPS requests to fixed places on the public internet.

use neutron_protocol::names::is_public_host;
use serde_json::{Value, json};
use url::Url;

use super::{
    API, ID, Kind, by_id, each,
    wording::{headers, http_methods, sizes},
};
use crate::{
    json::Json,
    patterns::{HEADER, is_url_path},
    report::Report,
    shape::{
        Member, Pattern,
        Shape::{self, Object, Ruled, Spelled, Words},
        integer, list, required, set, span,
    },
};

pub const HTTPS_OUTCALLS: Kind = Kind {
    id: "https_outcalls",
    about: "HTTPS requests from the backend, below fixed addresses.",
    shape: Object(&[API, required("endpoints", &ENDPOINTS, "The addresses.")]),
    needs_background: false,
    resources: |config| by_id(&config["endpoints"], |endpoint| json!({ "endpoint": endpoint })),
    describe: |config| each(&config["endpoints"], describe),
};

pub const REQUEST_HEADERS: Member =
    required("request_headers", &set(0..=16, &HEADER), "The headers that the app may set.");
pub const REQUEST_BYTES: Member =
    required("max_request_bytes", &integer(1..=65_536), "The largest request.");
pub const RESPONSE_BYTES: Member =
    required("max_response_bytes", &integer(1..=524_288), "The largest reply. Fees follow it.");

const ENDPOINTS: Shape = list(1..=8, &["id"], &Ruled(&ENDPOINT, check));
const ENDPOINT: Shape = Object(&[
    ID,
    required("url_prefix", &URL_PREFIX, "How every URL starts, such as https://example.com/v1/."),
    required("methods", &set(1..=3, &Words(&["get", "head", "post"])), "The HTTP methods."),
    REQUEST_HEADERS,
    REQUEST_BYTES,
    RESPONSE_BYTES,
    required("transform", &Words(&["strip_headers"]), "Always strip_headers."),
]);
const URL_PREFIX: Shape = Spelled(&Pattern {
    wants: "`https://`, a public host name in small letters, and a plain path that ends in `/`, \
            with no port, query or credentials",
    length: span(12..=4_096),
    accepts: is_url_prefix,
    regex: r"https://[a-z0-9-]+(\.[a-z0-9-]+)+/([A-Za-z0-9._~-]+/)*",
});

fn is_url_prefix(prefix: &str) -> bool {
    let Some(rest) = prefix.strip_prefix("https://").and_then(|it| it.strip_suffix('/')) else {
        return false;
    };
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    is_public_host(host)
        && (path.is_empty() || is_url_path(path, usize::MAX))
        && Url::parse(prefix).is_ok_and(|url| url.as_str() == prefix && url.domain().is_some())
}

fn check<'a>(endpoint: &'a Value, report: &mut Report<'a>) {
    let (most, prefix) = (&endpoint["max_request_bytes"], endpoint["url_prefix"].text().len());
    if most.as_u64().is_some_and(|most| most < prefix as u64) {
        let message = "a request of this size cannot hold the `url_prefix`";
        report.fault(most, message, format_args!("write {prefix} or more"));
    }
}

fn describe(endpoint: &Value) -> String {
    format!(
        "Contacts web addresses that start with {} ({}), on your cycles, with {}.{}",
        endpoint["url_prefix"].text(),
        http_methods(&endpoint["methods"]),
        sizes(endpoint),
        headers("may set", &endpoint["request_headers"]),
    )
}
