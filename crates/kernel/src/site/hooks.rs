//! What a webhook's address answers: the page for a GET, the refusals, and its app's receipt.

use neutron_broker::declared::Route;
use neutron_protocol::{
    Code,
    http::{Request, Response},
};

use super::{Headers, Site, file_of};

const PAGE: &str = include_str!("confirm.html");

const PAGE_HEADERS: Headers = &[
    // It shares the shell's host, and so must not share its origin.
    (
        "content-security-policy",
        "sandbox allow-forms; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

/// Fixed, since each is certified beforehand. The first stands for any other code.
const REFUSALS: [(Code, u16, &str); 7] = [
    (Code::Busy, 503, "This cannot be taken just now. Please try again in a few minutes."),
    (Code::BadSignature, 401, "The signature is missing, wrong or stale."),
    (Code::NotFound, 404, "Nothing is here."),
    (Code::TooLarge, 413, "The request is too large."),
    (Code::RateLimited, 429, "Too many requests have come this hour. Please try again later."),
    (Code::AppFailed, 502, "The app failed. Please try again later."),
    (Code::BadResult, 502, "The app's answer was unreadable. Please try again later."),
];

impl Site {
    /// Mail scanners fetch every link, so a GET does nothing but offer the POST.
    pub(super) fn publish_webhook(&self, path: &str, route: &Route) {
        let (name, body) = match route.provider {
            Some(_) => ("signed.txt", "This address takes signed POST requests.\n".to_owned()),
            None => (
                "confirm.html",
                PAGE.replace("{purpose}", &html_escape::encode_text(&route.purpose)),
            ),
        };
        let file = file_of(name, PAGE_HEADERS, body.into_bytes().into());
        let refusals = REFUSALS.map(|(code, ..)| refusal(code));
        self.tree.borrow_mut().insert_refusing(path, file, &refusals);
    }

    /// The query's answer to a POST.
    pub(super) fn screen_webhook(&self, request: &Request) -> Response {
        let Err(no) = self.brokers.screen_delivery(request) else { return Response::upgrade() };
        let certificate = self.base.platform.certificate().unwrap_or_default();
        self.tree.borrow().refuse(
            request.path(),
            refusal(no.code),
            &certificate,
            self.base.roots().audit,
        )
    }

    pub async fn deliver(&self, request: Request) -> Response {
        match self.brokers.deliver(request).await {
            Ok(receipt) => text(receipt.status, &receipt.body),
            Err(no) => refusal(no.code),
        }
    }
}

fn text(status: u16, body: &str) -> Response {
    Response::new(status, PAGE_HEADERS, body)
        .with_header("content-type", "text/plain; charset=utf-8")
}

fn refusal(code: Code) -> Response {
    let (code, status, message) = REFUSALS.iter().find(|it| it.0 == code).unwrap_or(&REFUSALS[0]);
    text(*status, message).with_header("neutron-refusal", code.as_str())
}
