//! Candid calls from parties other than the owner.

use serde_json::Value;

use super::{
    API, Kind,
    calls::MOST_CYCLES_PER_CALL,
    each,
    wording::{count, cycles, sizes},
};
use crate::{
    json::Json,
    patterns::{SYMBOL, small_word},
    report::Report,
    shape::{
        Shape::{self, Object, Ruled, Spelled, Words},
        integer, list, optional, required,
    },
};

const MOST_CALLS_PER_HOUR: u64 = 3_600;
const LONGEST_NAME: usize = 63;

pub const PUBLIC_INGRESS: Kind = Kind {
    id: "public_ingress",
    about: "Candid calls from parties other than the owner.",
    shape: Object(&[API, required("routes", &ROUTES, "The routes.")]),
    needs_background: false,
    resources: |config| each(&config["routes"], |route| (name(route), route.clone())),
    describe: |config| each(&config["routes"], describe),
};

const WORD: Shape = Spelled(&small_word(1, LONGEST_NAME as u64));
const CALLS: Shape = integer(1..=MOST_CALLS_PER_HOUR);
const ROUTES: Shape = Ruled(&list(1..=32, &["protocol", "id"], &ROUTE), check);
const ROUTE: Shape = Object(&[
    required("protocol", &WORD, "Groups routes behind one Candid method."),
    required("id", &WORD, "Names the route within its protocol."),
    required("handler", &SYMBOL, "The function that answers. Its type equals the mode."),
    required("mode", &Words(&["query", "update"]), "Whether it can change anything."),
    required("caller", &Words(&["any", "authenticated", "canister"]), "Who may call."),
    required("max_request_bytes", &integer(1..=1 << 20), "The largest request."),
    required("max_response_bytes", &integer(1..=1 << 20), "The largest reply."),
    optional("max_calls_per_hour", &CALLS, "Required for an update; 3,600 over all routes."),
    optional("max_calls_per_caller_per_hour", &CALLS, "One caller's share of an update's calls."),
    optional(
        "required_cycles",
        &integer(1..=MOST_CYCLES_PER_CALL),
        "What a canister pays to update.",
    ),
]);

fn name(route: &Value) -> String {
    format!("{}:{}", route["protocol"].text(), route["id"].text())
}

fn check<'a>(routes: &'a Value, report: &mut Report<'a>) {
    report.sum_at_most(routes, &["max_calls_per_hour"], MOST_CALLS_PER_HOUR);
    for route in routes.items() {
        if route["protocol"].text().len() + route["id"].text().len() > LONGEST_NAME {
            let message = format_args!("`protocol` and `id` have over {LONGEST_NAME} characters");
            report.fault(route, message, "shorten them");
        }
        let mode @ ("query" | "update") = route["mode"].text() else { continue };
        let (is_update, caller) = (mode == "update", &route["caller"]);
        if is_update && caller == "any" {
            let fix = "write `authenticated` or `canister`";
            report.fault(caller, "an update cannot be open to `any` caller", fix);
        }
        report.only_for(route, "max_calls_per_hour", is_update, "an update route");
        if is_update {
            report.in_order(route, "max_calls_per_caller_per_hour", "max_calls_per_hour");
        } else {
            report.forbid(route, "max_calls_per_caller_per_hour", "is only for an update route");
        }
        let is_paid = is_update && caller == "canister";
        report.only_for(route, "required_cycles", is_paid, "an update route for canisters");
    }
}

fn describe(route: &Value) -> String {
    let who = match route["caller"].text() {
        "any" => "anyone",
        "authenticated" => "anyone with an identity",
        _ => "any canister",
    };
    let verb = if route["mode"] == "query" { "read" } else { "change" };
    let mut sentence =
        format!("Lets {who} {verb} its data through {}, with {}", name(route), sizes(route));
    if let Some(calls) = route.get("max_calls_per_hour") {
        sentence += &format!(", for up to {} an hour", count(calls, "call"));
    }
    if let Some(calls) = route.get("max_calls_per_caller_per_hour") {
        sentence += &format!(" and {} from one caller", count(calls, "call"));
    }
    if let Some(price) = route.get("required_cycles") {
        sentence += &format!(", if it pays {} a call", cycles(price));
    }
    sentence + "."
}
