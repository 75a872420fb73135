//! How a client that has only the URL finds its way to the consent page.

use base64::{Engine, prelude::BASE64_STANDARD};
use neutron_oauth::{OFFERED_SCOPES, USUAL_SCOPES, scope_text};
use neutron_protocol::Digest;
use serde_json::json;

use super::{AUTHORIZE, REGISTER, RESOURCE, REVOKE, TOKEN};
use crate::http::{self, Response};

pub const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];

/// The `WWW-Authenticate` of a 401. There is no issuer until the kernel has named one.
pub fn challenge(issuer: Option<&str>) -> String {
    let scope = scope_text(USUAL_SCOPES);
    let way_in =
        issuer.map(|it| format!(r#", resource_metadata="{it}{RESOURCE}", scope="{scope}""#));
    format!(r#"Bearer realm="neutron"{}"#, way_in.unwrap_or_default())
}

/// RFC 9728.
pub fn resource(issuer: &str) -> Response {
    let metadata = json!({
        "resource": format!("{issuer}/mcp"),
        "resource_name": "Neutron",
        "authorization_servers": [issuer],
        "scopes_supported": USUAL_SCOPES,
        "bearer_methods_supported": ["header"],
    });
    http::json(200, metadata.to_string())
}

/// RFC 8414.
pub fn server(issuer: &str) -> Response {
    let metadata = json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}{AUTHORIZE}"),
        "token_endpoint": format!("{issuer}{TOKEN}"),
        "registration_endpoint": format!("{issuer}{REGISTER}"),
        "revocation_endpoint": format!("{issuer}{REVOKE}"),
        "scopes_supported": OFFERED_SCOPES,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    });
    http::json(200, metadata.to_string())
}

/// Hands its own URL to the shell. A redirect would differ for each request, and so cost an update.
pub fn to_shell(shell_url: &str) -> Response {
    let start = json!(format!("{shell_url}#authorize="));
    let script = format!("location.replace({start} + encodeURIComponent(location.href))");
    let hash = BASE64_STANDARD.encode(Digest::of(&script).0);
    let policy = format!("default-src 'none'; script-src 'sha256-{hash}'; frame-ancestors 'none'");
    let page = format!(
        "<!doctype html><html lang=en><meta name=color-scheme content='light dark'>\
         <title>Sign in to Neutron</title><script>{script}</script>\
         <noscript>Signing in needs JavaScript.</noscript>"
    );
    http::html(page).with_header("content-security-policy", &policy)
}
