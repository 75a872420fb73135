//! Signing in with OAuth 2.1: the rules that the proxy and the kernel share, and what they say to
//! each other and to the shell. Nothing here stores anything, or touches the Internet Computer.

mod authorization;
mod client;
mod form;
mod redirect;
mod secrets;
pub mod wire;

use neutron_protocol::identity::Scope;
use url::Url;

pub use self::{
    authorization::{Authorization, Challenge, Reply},
    client::{Client, ClientId, DOCUMENT_BYTES},
    form::Form,
    secrets::{ACCESS_LIFETIME, CODE_LIFETIME, Held, IDLE_LIFETIME, Secrets, Stamp},
};

/// What a person can give by signing in. The others take a token that was minted on purpose.
pub const OFFERED_SCOPES: [Scope; 3] = [Scope::Read, Scope::Write, Scope::Scripts];
/// What a client is told to ask for.
pub const USUAL_SCOPES: [Scope; 2] = [Scope::Read, Scope::Write];

/// One of OAuth's standard errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub error: &'static str,
    pub description: &'static str,
}

impl Fault {
    pub const OTHER_RESOURCE: Self =
        Self { error: "invalid_target", description: "the resource is not this server's MCP URL" };
}

pub fn scope_text(scopes: impl IntoIterator<Item = Scope>) -> String {
    Vec::from_iter(scopes.into_iter().map(Scope::as_str)).join(" ")
}

/// Whether `resource` (RFC 8707) names the proxy, which is reached at `origins`.
pub fn is_own_resource(resource: &str, origins: &[String]) -> bool {
    Url::parse(resource).is_ok_and(|url| {
        origins.contains(&url.origin().ascii_serialization())
            && matches!(url.path(), "/" | "/mcp")
            && url.fragment().is_none()
    })
}
