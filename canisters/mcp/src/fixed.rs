//! The answers that never vary. They are certified in advance, so a query can give them for free.

use neutron_certified::FixedAnswers;
use neutron_protocol::{Code, limits};

use crate::{
    http::{self, Response},
    mcp,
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
    static CERTIFIED: FixedAnswers = FixedAnswers::new(&Fixed::ALL.map(Fixed::response));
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

    pub fn response(self) -> Response {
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
                refusal(401, Code::Unauthenticated, "send a token as `Authorization: Bearer nck_…`")
                    .with_header("www-authenticate", r#"Bearer realm="neutron""#)
            }
            Self::BadToken => refusal(
                401,
                Code::Unauthenticated,
                "this token is unknown, expired or revoked: ask an owner for a new one",
            )
            .with_header("www-authenticate", r#"Bearer realm="neutron", error="invalid_token""#),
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

    /// The response with its proof. Only a query has a certificate to attach.
    pub fn certified(self) -> Response {
        match ic_cdk::api::data_certificate() {
            Some(certificate) => CERTIFIED.with(|all| all.prove(self.response(), &certificate)),
            None => self.response(),
        }
    }
}

pub fn certify_all() {
    ic_cdk::api::certified_data_set(CERTIFIED.with(FixedAnswers::certified_data));
}
