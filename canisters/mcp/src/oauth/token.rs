//! The token endpoint, and the revocation endpoint (RFC 7009).

use neutron_mcp_tools::Kernel as _;
use neutron_oauth::{
    ACCESS_LIFETIME, Fault, Form, Stamp, is_own_resource, scope_text,
    wire::{Exchange, Issued},
};
use neutron_protocol::{Code, Refusal, identity::Bearer};
use serde_json::json;

use super::error;
use crate::{
    http::{self, Request, Response},
    kernel::Kernel,
    screen::{self, Standing, Use},
};

/// The method, URL, headers and body together.
const REQUEST_BYTES: usize = 32 * 1024;

pub enum Errand {
    Exchange(Exchange),
    Revoke(Bearer),
}

#[derive(Clone, Copy)]
pub enum Refused {
    Malformed,
    GrantType,
    Resource,
    Grant,
    TooOften,
    Unavailable,
}

impl Refused {
    pub const ALL: [Self; 6] = [
        Self::Malformed,
        Self::GrantType,
        Self::Resource,
        Self::Grant,
        Self::TooOften,
        Self::Unavailable,
    ];

    pub fn response(self) -> Response {
        let (status, name, description) = match self {
            Self::Resource => return error(400, Fault::OTHER_RESOURCE),
            Self::Malformed => (
                400,
                "invalid_request",
                "send a form of at most 32 KiB, with each parameter that is required once",
            ),
            Self::GrantType => {
                (400, "unsupported_grant_type", "use authorization_code or refresh_token")
            }
            Self::Grant => (
                400,
                "invalid_grant",
                "the code or refresh token is used, expired, revoked or not for this request",
            ),
            Self::TooOften => {
                (429, "temporarily_unavailable", "too many requests today: wait for midnight UTC")
            }
            Self::Unavailable => (
                503,
                "temporarily_unavailable",
                "the instance is busy, being upgraded or low on cycles: retry in a moment",
            ),
        };
        error(status, Fault { error: name, description })
    }
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        match refusal.code {
            Code::Unauthenticated => Self::Grant,
            Code::RateLimited => Self::TooOften,
            _ => Self::Unavailable,
        }
    }
}

fn form_of(request: &Request) -> Option<Form> {
    (request.size() <= REQUEST_BYTES).then(|| Form::read(&request.body))?
}

pub fn exchange(request: &Request) -> Result<Errand, Refused> {
    let form = form_of(request).ok_or(Refused::Malformed)?;
    let required = |name| form.get(name).ok_or(Refused::Malformed);
    let (secret, verifier) = match required("grant_type")? {
        "authorization_code" => (required("code")?, Some(required("code_verifier")?.to_owned())),
        "refresh_token" => (required("refresh_token")?, None),
        _ => return Err(Refused::GrantType),
    };
    let (secret, client_id) = (Bearer::presented(secret), required("client_id")?.to_owned());
    let origins = screen::addresses().unwrap_or_default().origins;
    if !form.get("resource").is_none_or(|it| is_own_resource(it, &origins)) {
        return Err(Refused::Resource);
    }
    let redirect_uri = form.get("redirect_uri").map(str::to_owned);
    match screen::standing(&secret, Use::Redeem, request) {
        Standing::Unknown => Err(Refused::Grant),
        Standing::Paused | Standing::Spent => Err(Refused::TooOften),
        Standing::Good => {
            Ok(Errand::Exchange(Exchange { client_id, secret, verifier, redirect_uri }))
        }
    }
}

/// A token that was minted is not a client's to revoke.
pub fn revoke(request: &Request) -> Result<Errand, Response> {
    let secret = form_of(request).and_then(|form| form.get("token").map(Bearer::presented));
    let secret = secret.ok_or_else(|| Refused::Malformed.response())?;
    Stamp::of(&secret).ok_or_else(revoked)?;
    match screen::standing(&secret, Use::Revoke, request) {
        Standing::Unknown => Err(revoked()),
        Standing::Spent => Err(Refused::TooOften.response()),
        Standing::Good | Standing::Paused => Ok(Errand::Revoke(secret)),
    }
}

pub fn revoked() -> Response {
    http::empty(200)
}

impl Errand {
    pub async fn run(self, request: &Request) -> Response {
        let kernel = |secret: &Bearer| Kernel::new(secret.clone(), request.size());
        let answer = match self {
            Self::Exchange(it) => {
                kernel(&it.secret).send("oauth_exchange", (&it,), None).await.map(issued)
            }
            Self::Revoke(it) => {
                kernel(&it).send("oauth_revoke", (&it,), None).await.map(|()| revoked())
            }
        };
        answer.unwrap_or_else(|refusal| Refused::from(refusal).response())
    }
}

fn issued(Issued { access_token, refresh_token, scopes }: Issued) -> Response {
    let tokens = json!({
        "access_token": access_token.expose(),
        "token_type": "Bearer",
        "expires_in": ACCESS_LIFETIME / 1000,
        "refresh_token": refresh_token.expose(),
        "scope": scope_text(scopes),
    });
    http::json(200, tokens.to_string())
}
