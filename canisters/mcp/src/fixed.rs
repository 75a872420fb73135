//! The answers that never vary. They are certified in advance, so a query can give them for free.

use std::cell::RefCell;

use neutron_certified::FixedAnswers;
use neutron_protocol::{Code, limits};

use crate::{
    http::{self, Request, Response},
    mcp, oauth, screen,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixed {
    Preflight,
    Accepted,
    NotJson,
    NoToken,
    BadToken,
    BadOrigin,
    NotFound,
    PostOnly,
    TooLarge,
    OverBudget,
}

thread_local! {
    static CERTIFIED: RefCell<FixedAnswers> = RefCell::new(FixedAnswers::new(&[]));
}

impl Fixed {
    const ALL: [Self; 10] = [
        Self::Preflight,
        Self::Accepted,
        Self::NotJson,
        Self::NoToken,
        Self::BadToken,
        Self::BadOrigin,
        Self::NotFound,
        Self::PostOnly,
        Self::TooLarge,
        Self::OverBudget,
    ];

    pub fn answer_to(self, request: &Request) -> Response {
        self.response(screen::issuer(request).as_deref())
    }

    fn response(self, issuer: Option<&str>) -> Response {
        let challenge = |error| oauth::challenge(issuer) + error;
        let refusal = |status, code: Code, why: &str| http::refusal(status, &code.because(why));
        match self {
            // A wildcard does not cover `Authorization`.
            Self::Preflight => http::empty(204)
                .with_header("access-control-allow-methods", "GET, POST, PUT, PATCH, DELETE")
                .with_header("access-control-allow-headers", "authorization, *")
                .with_header("access-control-max-age", "7200"),
            Self::Accepted => http::empty(202),
            Self::NotJson => mcp::not_json(),
            Self::NoToken => {
                refusal(401, Code::Unauthenticated, "sign in, or send a token as `Authorization: Bearer nck_…`")
                    .with_header("www-authenticate", &challenge(""))
            }
            Self::BadToken => refusal(
                401,
                Code::Unauthenticated,
                "this token is unknown, expired or revoked: sign in again, or ask an owner for a new one",
            )
            .with_header("www-authenticate", &challenge(r#", error="invalid_token""#)),
            Self::BadOrigin => refusal(
                403,
                Code::NotGranted,
                "this origin is not allowed: an owner allows it with `neutron setup --allow-origin`",
            ),
            Self::NotFound => refusal(
                404,
                Code::UnknownRoute,
                "nothing is here: use POST /mcp, or a path under /api/",
            ),
            Self::PostOnly => {
                refusal(405, Code::UnknownRoute, "/mcp takes only POST, and has no stream")
                    .with_header("allow", "POST")
            }
            Self::TooLarge => refusal(
                413,
                Code::TooLarge,
                &format!(
                    "the request is larger than {} bytes: send less at a time",
                    limits::ARGUMENT_BYTES
                ),
            ),
            Self::OverBudget => refusal(
                429,
                Code::OverBudget,
                "today's budget is spent: wait for midnight UTC, or ask an owner for more",
            ),
        }
    }
}

/// The response with its proof. Only a query has a certificate to attach.
pub fn prove(request: &Request, response: Response) -> Response {
    match ic_cdk::api::data_certificate() {
        Some(signed) => CERTIFIED.with_borrow(|all| all.prove(&request.url, response, &signed)),
        None => response,
    }
}

/// The answers name the proxy's addresses, so this follows any change of those.
pub fn certify_all() {
    let origins = screen::addresses().unwrap_or_default().origins;
    let challenges = origins.iter().flat_map(|origin| {
        [Fixed::NoToken, Fixed::BadToken].map(|fixed| fixed.response(Some(origin)))
    });
    let anywhere = Fixed::ALL.into_iter().map(|fixed| fixed.response(None)).chain(challenges);
    let mut all = FixedAnswers::new(&Vec::from_iter(anywhere));
    oauth::fixed_answers().iter().for_each(|(path, answers)| all.insert(path, answers));
    all.waive(oauth::REGISTER);
    ic_cdk::api::certified_data_set(all.certified_data());
    CERTIFIED.set(all);
}
