//! The authorization server's endpoints. A query answers all but a secret that the kernel has issued.

mod documents;
mod token;

use neutron_oauth::{Client, Fault};
use neutron_protocol::origin::DOMAINS_PATH;
use serde_json::json;

pub use self::{documents::challenge, token::Errand};
use crate::{
    http::{self, Request, Response},
    screen,
};

const RESOURCE: &str = "/.well-known/oauth-protected-resource/mcp";
const SERVER: &str = "/.well-known/oauth-authorization-server";
const AUTHORIZE: &str = "/oauth/authorize";
const TOKEN: &str = "/oauth/token";
const REVOKE: &str = "/oauth/revoke";
/// Its answer repeats the request, so it cannot be certified in advance. It is not certified at all,
/// since an update would let strangers spend cycles, or use up an allowance that others need.
pub const REGISTER: &str = "/oauth/register";

/// What the kernel has to be asked, or else the answer. `None` if the request is not OAuth's.
pub fn admit(request: &Request) -> Option<Result<Errand, Response>> {
    let issuer = || screen::issuer(request);
    Some(match (request.method.as_str(), request.path()) {
        ("GET", RESOURCE) => Err(documents::resource(&issuer()?)),
        ("GET", SERVER) => Err(documents::server(&issuer()?)),
        ("GET", AUTHORIZE) => Err(documents::to_shell(&screen::addresses()?.shell_url)),
        ("GET", DOMAINS_PATH) => Err(http::text(screen::addresses()?.domain?)),
        ("POST", REGISTER) => Err(register(request)),
        ("POST", TOKEN) => token::exchange(request).map_err(token::Refused::response),
        ("POST", REVOKE) => token::revoke(request),
        _ => return None,
    })
}

/// Every answer that a query can give, by path.
pub fn fixed_answers() -> Vec<(&'static str, Vec<Response>)> {
    let refusals = token::Refused::ALL.map(token::Refused::response);
    let mut answers =
        vec![(TOKEN, refusals.to_vec()), (REVOKE, [&refusals[..], &[token::revoked()]].concat())];
    if let Some(addresses) = screen::addresses() {
        let each = |document: fn(&str) -> Response| {
            addresses.origins.iter().map(|origin| document(origin)).collect()
        };
        answers.extend([
            (RESOURCE, each(documents::resource)),
            (SERVER, each(documents::server)),
            (AUTHORIZE, vec![documents::to_shell(&addresses.shell_url)]),
        ]);
        answers.extend(addresses.domain.map(|domain| (DOMAINS_PATH, vec![http::text(domain)])));
    }
    answers
}

fn register(request: &Request) -> Response {
    match Client::register(&request.body) {
        Ok((id, Client { name, redirect_uris })) => {
            let registered = json!({
                "client_id": id,
                "client_name": name,
                "redirect_uris": redirect_uris,
                "grant_types": documents::GRANT_TYPES,
                "response_types": ["code"],
                "token_endpoint_auth_method": "none",
            });
            http::json(201, registered.to_string())
        }
        Err(fault) => error(400, fault),
    }
}

fn error(status: u16, Fault { error, description }: Fault) -> Response {
    http::json(status, json!({"error": error, "error_description": description}).to_string())
}
