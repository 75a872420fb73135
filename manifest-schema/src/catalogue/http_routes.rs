//! Public handlers of HTTP POST requests.

use serde_json::Value;

use super::{
    API, ID, Kind, by_id, each,
    wording::{count, headers, sizes},
};
use crate::{
    json::{Json, pairs},
    patterns::{HEADER, SYMBOL, is_url_path},
    report::{Report, quoted},
    shape::{
        Member, Pattern,
        Shape::{self, Object, Ruled, Spelled, Words},
        integer, list, optional, required, set, span,
    },
};

pub const HTTP_ROUTES: Kind = Kind {
    id: "http_routes",
    about: "Public handlers of HTTP POST requests.",
    shape: Object(&[API, required("mounts", &MOUNTS, "The handlers, and where they are.")]),
    needs_background: false,
    resources: |config| by_id(&config["mounts"], Value::clone),
    describe: |config| each(&config["mounts"], describe),
};

pub const HANDLER: Member = required("handler", &SYMBOL, "The internal function that answers.");
pub const FORWARD_HEADERS: Member =
    required("forward_headers", &set(0..=8, &HEADER), "The request headers that the app sees.");

const MOUNTS: Shape = Ruled(&list(1..=16, &["id"], &MOUNT), check);
const MOUNT: Shape = Object(&[
    ID,
    required("surface", &Words(&["app_host", "shared_app_path"]), "Where it is served."),
    optional("prefix", &PREFIX, "Its path on the app's host, for the surface app_host."),
    required("methods", &set(1..=1, &Words(&["POST"])), "Only POST."),
    required("mode", &Words(&["http_post_update_handler"]), "The only mode."),
    HANDLER,
    required("max_request_bytes", &integer(1..=65_536), "The largest request."),
    required("max_response_bytes", &integer(1..=65_536), "The largest reply."),
    required("max_calls_per_hour", &integer(1..=240), "The most requests; 240 over all mounts."),
    FORWARD_HEADERS,
]);
const PREFIX: Shape = Spelled(&Pattern {
    wants: "a plain path such as `/hooks/in`, with no final `/`, outside `/app`, `/system`, \
            `/pkg`, `/mo` and `/.well-known`",
    length: span(2..=256),
    accepts: |prefix| {
        let reserved = ["/app", "/system", "/pkg", "/mo", "/.well-known"];
        is_url_path(prefix, 64) && !reserved.iter().any(|root| is_within(prefix, root))
    },
    regex: "(/[A-Za-z0-9._~-]+)+",
});

fn is_within(path: &str, root: &str) -> bool {
    path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn check<'a>(mounts: &'a Value, report: &mut Report<'a>) {
    report.sum_at_most(mounts, &["max_calls_per_hour"], 240);
    report.sum_at_most(mounts, &["max_calls_per_hour", "max_response_bytes"], 8 << 20);
    for mount in mounts.items() {
        if let surface @ ("app_host" | "shared_app_path") = mount["surface"].text() {
            report.only_for(mount, "prefix", surface == "app_host", "the surface `app_host`");
        }
    }
    for (earlier, mount) in pairs(mounts.items()) {
        if let (Some(taken), Some(prefix)) = (earlier["prefix"].as_str(), mount["prefix"].as_str())
            && (is_within(prefix, taken) || is_within(taken, prefix))
        {
            let message = format!("this overlaps the prefix {}", quoted(taken));
            report.fault(&mount["prefix"], message, "move one of them");
        }
    }
}

fn describe(mount: &Value) -> String {
    format!(
        "Receives messages from anyone on the internet at its address {}, on your cycles: up to {} \
         an hour, with {}.{}",
        mount.get("prefix").unwrap_or(&mount["id"]).text(),
        count(&mount["max_calls_per_hour"], "message"),
        sizes(mount),
        headers("sees", &mount["forward_headers"]),
    )
}
