//! Providers that a package describes for itself.

use neutron_protocol::names::public_url;
use serde_json::Value;

use super::{
    API, Kind, each, no_resources,
    wording::{listed, permission},
};
use crate::{
    json::Json,
    patterns::{HEADER, PROVIDER, is_free_header, is_plain, is_url_path},
    report::Report,
    shape::{
        Pattern,
        Shape::{self, Object, Ruled, Spelled, Text, Words},
        list, optional, required, sequence, set, span,
    },
};

pub const PROVIDERS: Kind = Kind {
    id: "providers",
    about: "Outside services that the kernel does not know, for the capabilities that name one.",
    shape: Object(&[API, required("providers", &list(1..=8, &["id"], &OWN), "The services.")]),
    needs_background: false,
    resources: no_resources,
    describe: |config| each(&config["providers"], describe),
};

const OWN: Shape = Object(&[
    required("id", &PROVIDER, "Names it within the app."),
    required("name", &Text(40), "What its users call it."),
    optional("description", &Text(160), "What it is."),
    optional(
        "origins",
        &sequence(1..=4, &ORIGIN),
        "Where its key may go. Absent, the owner gives each account a URL.",
    ),
    optional("key", &Ruled(&KEY, check_key), "How a key is sent. Absent, it is a bearer."),
    optional("oauth", &OAUTH, "Signing in with OAuth 2."),
    optional("signature", &Ruled(&SIGNATURE, check_signature), "How it signs webhooks."),
]);

const KEY: Shape = Object(&[
    optional("as", &Words(&["basic", "bearer", "header", "query"]), "Where the key goes."),
    optional("name", &NAME, "Of the header, or of the query's parameter."),
    optional("prefix", &MARK, "How each of its keys starts."),
    optional("url", &URL, "Where an owner makes one."),
    optional("test_path", &API_PATH, "A GET that changes nothing, by which a key is tried."),
]);

const OAUTH: Shape = Object(&[
    required("authorize_url", &URL, "Where the owner signs in."),
    required("token_url", &URL, "Where a code or a refresh token is exchanged."),
    optional("scopes", &set(1..=32, &SCOPE), "The permissions to ask for."),
    optional("client_id", &Text(256), "Of a public client. Absent, the owner registers one."),
    optional("client_auth", &Words(&["basic", "post"]), "How a client's secret is sent."),
]);

const SIGNATURE: Shape = Object(&[
    required("header", &HEADER, "The header that has the HMAC-SHA256."),
    optional("prefix", &MARK, "What stands before it there, such as v1=."),
    required("encoding", &Words(&["base64", "hex"]), "How it is written."),
    required("signed", &MARK, "What is signed, of {id}, {timestamp} and last {body}."),
    optional("id_header", &HEADER, "The header that has the event's id."),
    optional("timestamp_header", &HEADER, "The header that has the time, in seconds."),
    optional("timestamp_prefix", &MARK, "What stands before the time there, such as t=."),
    optional("secret_prefix", &MARK, "If the secret is this and then base64."),
]);

pub const SCOPE: Shape = Spelled(&Pattern {
    wants: "letters, digits, `.`, `_`, `:`, `/` and `-`",
    length: span(1..=80),
    accepts: |scope| is_plain(scope, "._:/-"),
    regex: "[A-Za-z0-9._:/-]+",
});
pub const API_PATH: Shape = Spelled(&Pattern {
    wants: "`/`, or a plain path such as `/v1/emails`, with no final `/`",
    length: span(1..=256),
    accepts: |path| path == "/" || is_url_path(path, 64),
    regex: "(/|(/[A-Za-z0-9._~-]+)+)",
});
pub const ORIGIN: Shape = Spelled(&Pattern {
    wants: "`https://` and a public host name in small letters, with no final `/`",
    length: span(12..=261),
    accepts: |origin| {
        public_url(origin).is_ok_and(|it| it.origin().ascii_serialization() == origin)
    },
    regex: r"https://[a-z0-9-]+(\.[a-z0-9-]+)+(:[0-9]+)?",
});
const URL: Shape = Spelled(&Pattern {
    wants: "`https://`, a public host name in small letters, and a path",
    length: span(13..=512),
    accepts: |url| public_url(url).is_ok_and(|it| it.as_str() == url),
    regex: "https://[!-~]+",
});
const NAME: Shape = Spelled(&Pattern {
    wants: "letters, digits, `_` and `-`",
    length: span(1..=64),
    accepts: |name| is_plain(name, "_-"),
    regex: "[A-Za-z0-9_-]+",
});
const MARK: Shape = Spelled(&Pattern {
    wants: "ASCII characters, with no space",
    length: span(1..=64),
    accepts: |mark| mark.bytes().all(|byte| byte.is_ascii_graphic()),
    regex: "[!-~]+",
});

fn check_key<'a>(key: &'a Value, report: &mut Report<'a>) {
    let (place, name) = (key["as"].text(), &key["name"]);
    report.only_for(
        key,
        "name",
        matches!(place, "header" | "query"),
        "a key in a header or a query",
    );
    if place == "header" && name.as_str().is_some_and(|it| !is_free_header(&it.to_lowercase())) {
        report.fault(name, "no key can go in this header", "name another");
    }
}

fn check_signature<'a>(signature: &'a Value, report: &mut Report<'a>) {
    let signed = &signature["signed"];
    if signed.as_str().is_some_and(|it| !it.ends_with("{body}")) {
        report.fault(signed, "the body must be signed", "end this with {body}");
    }
    for (part, header) in [("{id}", "id_header"), ("{timestamp}", "timestamp_header")] {
        match (signed.text().contains(part), signature.has(header)) {
            (true, false) => {
                report.fault(signed, format!("nothing gives {part}"), format!("add `{header}`"));
            }
            (false, true) => {
                report.forbid(signature, header, "is not signed, so anyone could set it")
            }
            _ => {}
        }
    }
}

fn describe(provider: &Value) -> String {
    let id = provider["id"].text();
    let place = match provider["origins"].items() {
        [] => "the address that you give each account".into(),
        _ => listed(provider["origins"].texts()),
    };
    let sign_in = provider.get("oauth").map(|oauth| {
        let (page, tokens) = (oauth["authorize_url"].text(), oauth["token_url"].text());
        let scopes = permission(&oauth["scopes"]);
        format!(" You can sign in at {page}{scopes}, and {tokens} then gives the key.")
    });
    format!(
        "Names a provider of its own, {id}, whose key goes only to {place}.{}",
        sign_in.unwrap_or_default()
    )
}
