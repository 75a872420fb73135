//! The answers that never vary. They are certified in advance, so a query can give them for free.

use std::cell::RefCell;

use ic_http_certification::{HttpResponse, StatusCode};
use neutron_certified::CertifiedTree;
use neutron_protocol::{Code, limits};

use crate::{http::Response, mcp};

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
    static TREE: RefCell<CertifiedTree> = RefCell::default();
    static CERTIFIED: RefCell<Vec<(Fixed, HttpResponse<'static>)>> = RefCell::default();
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
        let refusal = |status, code: Code, why: &str| Response::refusal(status, &code.because(why));
        match self {
            // A wildcard does not cover `Authorization`.
            Self::Preflight => Response::empty(204)
                .with_header("access-control-allow-methods", "GET, POST, PUT, PATCH, DELETE")
                .with_header("access-control-allow-headers", "authorization, *")
                .with_header("access-control-max-age", "7200"),
            Self::Accepted => Response::empty(202),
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
        let found =
            CERTIFIED.with_borrow(|all| all.iter().find(|(fixed, _)| *fixed == self).cloned());
        let (Some((_, mut response)), Some(certificate)) = (found, ic_cdk::api::data_certificate())
        else {
            return self.response();
        };
        TREE.with_borrow(|tree| tree.prove(&certificate, &mut response));
        Response { headers: response.headers().to_vec(), ..self.response() }
    }
}

pub fn certify_all() {
    TREE.with_borrow_mut(|tree| {
        let certify = |fixed: Fixed| {
            let Response { status_code, headers, body, .. } = fixed.response();
            let response = HttpResponse::builder()
                .with_status_code(StatusCode::from_u16(status_code).expect("a valid status"))
                .with_headers(headers)
                .with_body(body.into_vec())
                .build();
            (fixed, tree.certify_for_any_request(response))
        };
        CERTIFIED.set(Fixed::ALL.map(certify).into());
        ic_cdk::api::certified_data_set(tree.root_hash());
    });
}
