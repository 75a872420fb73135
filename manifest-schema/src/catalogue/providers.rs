//! Outside services. Whether the kernel knows a provider is checked on install, not here.

use serde_json::Value;

use super::{
    API, ID, Kind, PURPOSE, by_id, each,
    http_routes::{FORWARD_HEADERS, HANDLER},
    outcalls::{REQUEST_BYTES, REQUEST_HEADERS, RESPONSE_BYTES},
    own_providers::{API_PATH, ORIGIN, SCOPE},
    wording::{claim, count, headers, http_methods, permission, sizes},
};
use crate::{
    json::Json,
    patterns::{HEADER, PROVIDER},
    report::Report,
    shape::{
        Member, Presence,
        Shape::{self, Object, Ruled, Words},
        integer, list, optional, required, set,
    },
};

const PROVIDER_NAME: Member =
    required("provider", &PROVIDER, "One that the kernel knows, or one of `providers`.");

pub const CONNECTIONS: Kind = Kind {
    id: "connections",
    about: "Credentials for outside services, handed to the background.",
    shape: Object(&[API, required("providers", &PROVIDERS, "The services.")]),
    needs_background: true,
    resources: |config| each(&config["providers"], |it| (it["provider"].text().into(), it.clone())),
    describe: |config| each(&config["providers"], describe_connection),
};

const PROVIDERS: Shape = list(1..=8, &["provider"], &Object(&[PROVIDER_NAME, SCOPES]));
const SCOPES: Member = Member {
    presence: Presence::EmptyIfAbsent,
    ..optional("scopes", &set(0..=32, &SCOPE), "The provider's permissions that it asks for.")
};

/// What a kernel offers to `connections`.
pub const SUPPORT: Shape = Object(&[
    required("schema", &Words(&["neutron.connection-provider-support.v1"]), ""),
    required("providers", &list(0..=256, &["provider"], &SUPPORTED), ""),
]);
const SUPPORTED: Shape = Object(&[PROVIDER_NAME, required("scopes", &set(0..=256, &SCOPE), "")]);

fn describe_connection(connection: &Value) -> String {
    let (provider, scopes) = (connection["provider"].text(), permission(&connection["scopes"]));
    format!("May ask you to connect your {provider} account{scopes}, and then sees its key.")
}

pub const PROVIDER_CALLS: Kind = Kind {
    id: "provider_calls",
    about: "HTTPS requests to a provider, to which the kernel adds the owner's credential.",
    shape: Object(&[API, required("endpoints", &ENDPOINTS, "The parts of providers' APIs.")]),
    needs_background: false,
    resources: |config| by_id(&config["endpoints"], |endpoint| endpoint.without(&["purpose"])),
    describe: |config| each(&config["endpoints"], describe_endpoint),
};

const ENDPOINTS: Shape = list(1..=8, &["id"], &Ruled(&ENDPOINT, check_endpoint));
const ENDPOINT: Shape = Object(&[
    ID,
    PROVIDER_NAME,
    PURPOSE,
    required("path", &API_PATH, "The path in the provider's API, and all below it: /emails."),
    required("methods", &set(1..=6, &METHOD), "The HTTP methods."),
    REQUEST_HEADERS,
    REQUEST_BYTES,
    RESPONSE_BYTES,
    required("max_calls_per_day", &integer(1..=100_000), "The most requests in a day."),
    optional("origin", &ORIGIN, "Which of the provider's origins, if not its first."),
    optional("accounts", &integer(1..=64), "The most named accounts that it can use."),
    optional("request_header_prefix", &HEADER, "The app may set any header that starts so."),
    optional("response_headers", &set(1..=16, &HEADER), "The headers that the app is given."),
]);
const METHOD: Shape = Words(&["delete", "get", "head", "patch", "post", "put"]);

fn check_endpoint<'a>(endpoint: &'a Value, report: &mut Report<'a>) {
    for header in endpoint["request_headers"].items().iter().filter(|it| *it == "authorization") {
        report.fault(header, "the kernel sets `authorization` for the app", "remove it");
    }
}

fn describe_endpoint(endpoint: &Value) -> String {
    let origin = endpoint["origin"].text();
    let more = [
        endpoint["request_header_prefix"]
            .as_str()
            .map(|prefix| format!(" It may set any header that starts with {prefix}.")),
        Some(headers("sees", &endpoint["response_headers"])),
        (endpoint.get("accounts"))
            .map(|most| format!(" You can give it up to {}.", count(most, "named account"))),
    ];
    format!(
        "Uses your {} account without seeing its key, at {origin}{} and below ({}): up to {} a \
         day, with {}.{}{} {}",
        endpoint["provider"].text(),
        endpoint["path"].text(),
        http_methods(&endpoint["methods"]),
        count(&endpoint["max_calls_per_day"], "call"),
        sizes(endpoint),
        headers("may set", &endpoint["request_headers"]),
        String::from_iter(more.into_iter().flatten()),
        claim(&endpoint["purpose"]),
    )
}

pub const WEBHOOKS: Kind = Kind {
    id: "webhooks",
    about: "Public POST routes, on which the kernel can check a provider's signature.",
    shape: Object(&[API, required("routes", &ROUTES, "The routes.")]),
    needs_background: false,
    resources: |config| by_id(&config["routes"], |route| route.without(&["purpose"])),
    describe: |config| each(&config["routes"], describe_route),
};

const ROUTES: Shape = Ruled(&list(1..=8, &["id"], &ROUTE), check_routes);
const ROUTE: Shape = Object(&[
    ID,
    PURPOSE,
    HANDLER,
    optional(
        "provider",
        &PROVIDER,
        "Whose signature a request must carry. Absent, anyone may post.",
    ),
    required("max_request_bytes", &integer(1..=262_144), "The largest request."),
    required("max_response_bytes", &integer(1..=16_384), "The largest reply."),
    required(
        "max_calls_per_hour",
        &integer(1..=3_600),
        "The most requests; 3,600 over all routes.",
    ),
    FORWARD_HEADERS,
]);

fn check_routes<'a>(routes: &'a Value, report: &mut Report<'a>) {
    report.sum_at_most(routes, &["max_calls_per_hour"], 3_600);
}

fn describe_route(route: &Value) -> String {
    let sender = match route["provider"].as_str() {
        Some(provider) => format!("that {provider} has signed"),
        None => "from anyone on the internet".into(),
    };
    format!(
        "Receives messages {sender} at its address {}, on your cycles: up to {} an hour, with \
         {}.{} {}",
        route["id"].text(),
        count(&route["max_calls_per_hour"], "message"),
        sizes(route),
        headers("sees", &route["forward_headers"]),
        claim(&route["purpose"]),
    )
}
