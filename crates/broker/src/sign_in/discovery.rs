//! Finding where a URL's users sign in (RFC 9728, RFC 8414, OpenID), and registering there (RFC 7591).

use std::collections::BTreeSet;

use neutron_protocol::{
    Code, Refusal,
    broker::OutcallReply,
    connection::{Client, Secret},
    names::public_url,
};
use serde_json::{Value, json};
use url::Url;

use super::{ClientAuth, Grant, Registration, Server, needs_client, tokens::json};
use crate::outcall::Request;

const SCOPE_BYTES: usize = 2048;
const CLIENT_BYTES: usize = 4096;

/// What the kernel has before it asks.
pub struct Known<'a> {
    pub url: &'a Url,
    /// The `WWW-Authenticate` with which the URL last refused a request.
    pub challenge: Option<String>,
    pub earlier: Option<&'a Grant>,
    pub client: Option<Client>,
    pub callback: &'a str,
}

pub async fn discover(
    Known { url, mut challenge, earlier, client, callback }: Known<'_>,
    fetch: impl AsyncFn(Request) -> Result<OutcallReply, Refusal>,
) -> Result<Server, Refusal> {
    if challenge.is_none() {
        let probe = fetch(Request::post(url.as_str(), "application/json", "{}".into())).await?;
        challenge = probe.header("www-authenticate").map(str::to_owned);
    }
    let challenge = challenge.unwrap_or_default();

    let mut places = Vec::from_iter(parameter(&challenge, "resource_metadata").map(str::to_owned));
    places.push(well_known(url, "oauth-protected-resource"));
    places.push(format!("{}/.well-known/oauth-protected-resource", origin(url)));
    let about = first_document(places, "resource", &fetch).await?.unwrap_or_default();
    let resource = about["resource"].as_str();
    if resource.is_some_and(|resource| !covers(resource, url)) {
        return Err(odd("describes another address than its own"));
    }

    // Before these documents, a server signed its users in itself.
    let issuer = about["authorization_servers"][0].as_str().map_or_else(|| origin(url), Into::into);
    let metadata = match metadata_of(&issuer, &fetch).await? {
        Some(metadata) => metadata,
        None if resource.is_none() && !challenge.is_empty() => json!({
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "registration_endpoint": format!("{issuer}/register"),
        }),
        None => return Err(odd("names no place to sign in")),
    };
    let token_url = endpoint(&metadata, "token_endpoint")?;
    let authorize_url = endpoint(&metadata, "authorization_endpoint")?;
    let issuer = Some(metadata["issuer"].as_str().map_or(issuer, Into::into));

    // A client belongs to the server that registered it, and is shown to no other.
    let earlier = earlier.filter(|it| it.registration.issuer == issuer);
    let asked = parameter(&challenge, "scope");
    let scope = scope(asked, &about, &metadata, earlier)?;
    let kept = earlier.map(|it| &it.registration).filter(|it| it.callback == callback);
    let (client, auth) = match (client, kept) {
        (Some(client), _) => (client, client_auth(&metadata)),
        (None, Some(kept)) => (kept.client.clone(), kept.auth),
        (None, None) => register(&metadata, callback, &scope, &fetch).await?,
    };
    let registration = Registration {
        client,
        auth,
        token_url: token_url.clone(),
        callback: callback.into(),
        issuer,
    };
    let resource = Secret::new(resource.unwrap_or(url.as_str()));
    Ok(Server {
        authorize_url,
        token_url,
        grant: Some(Grant::new(registration, Some(resource), scope)),
        sends_issuer: metadata["authorization_response_iss_parameter_supported"] == true,
    })
}

async fn metadata_of(
    issuer: &str,
    fetch: &impl AsyncFn(Request) -> Result<OutcallReply, Refusal>,
) -> Result<Option<Value>, Refusal> {
    let url = public_url(issuer).map_err(|_| odd("sends its users to no public address"))?;
    let places = vec![
        well_known(&url, "oauth-authorization-server"),
        well_known(&url, "openid-configuration"),
        format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/')),
    ];
    let Some(metadata) = first_document(places, "issuer", fetch).await? else { return Ok(None) };
    if metadata["issuer"].as_str().and_then(|it| Url::parse(it).ok()) != Some(url) {
        return Err(odd("sends its users to a place that goes by another name"));
    }
    if !texts(&metadata["code_challenge_methods_supported"]).any(|it| it == "S256") {
        return Err(odd("has a sign-in without PKCE"));
    }
    Ok(Some(metadata))
}

/// The first JSON object that has `member`.
async fn first_document(
    mut places: Vec<String>,
    member: &str,
    fetch: &impl AsyncFn(Request) -> Result<OutcallReply, Refusal>,
) -> Result<Option<Value>, Refusal> {
    places.dedup();
    for place in places.into_iter().filter(|place| public_url(place).is_ok()) {
        match fetch(Request::get(place)).await {
            Ok(reply) if reply.is_success() && json(&reply)[member].is_string() => {
                return Ok(Some(json(&reply)));
            }
            // A site may answer an unknown path with a redirect, or with a large page.
            Ok(_) | Err(Refusal { code: Code::Redirected | Code::ReplyLimit, .. }) => {}
            Err(refusal) => return Err(refusal),
        }
    }
    Ok(None)
}

async fn register(
    metadata: &Value,
    callback: &str,
    scope: &str,
    fetch: &impl AsyncFn(Request) -> Result<OutcallReply, Refusal>,
) -> Result<(Client, ClientAuth), Refusal> {
    let place = endpoint(metadata, "registration_endpoint");
    let place = place.map_err(|_| needs_client("this server", callback))?;
    let method = match client_auth(metadata) {
        _ if auth_methods(metadata).any(|it| it == "none") => "none",
        ClientAuth::Basic => "client_secret_basic",
        ClientAuth::Post => "client_secret_post",
    };
    let mut description = json!({
        "client_name": "Neutron",
        "application_type": "web",
        "redirect_uris": [callback],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": method,
    });
    if !scope.is_empty() {
        description["scope"] = scope.into();
    }
    let reply = fetch(Request::post(place, "application/json", description.to_string())).await?;
    let given = json(&reply);
    let text = |name: &str| given[name].as_str().filter(|it| it.len() <= CLIENT_BYTES);
    let id = text("client_id").filter(|_| reply.is_success());
    let id = id.ok_or_else(|| needs_client("this server", callback))?.to_owned();
    let secret = text("client_secret").map(Secret::new);
    Ok(match text("token_endpoint_auth_method").unwrap_or(method) {
        "none" => (Client { id, secret: None }, ClientAuth::Post),
        "client_secret_post" => (Client { id, secret }, ClientAuth::Post),
        _ => (Client { id, secret }, ClientAuth::Basic),
    })
}

fn auth_methods(metadata: &Value) -> impl Iterator<Item = &str> {
    texts(&metadata["token_endpoint_auth_methods_supported"])
}

fn client_auth(metadata: &Value) -> ClientAuth {
    let has = |method| auth_methods(metadata).any(|it| it == method);
    let only_posts = has("client_secret_post") && !has("client_secret_basic");
    if only_posts { ClientAuth::Post } else { ClientAuth::Basic }
}

/// What the URL asks for, or else all that it knows, together with what was allowed before.
fn scope(
    asked: Option<&str>,
    about: &Value,
    metadata: &Value,
    earlier: Option<&Grant>,
) -> Result<String, Refusal> {
    let mut scopes: BTreeSet<&str> = match asked {
        Some(asked) => asked.split_whitespace().collect(),
        None => texts(&about["scopes_supported"]).collect(),
    };
    scopes.extend(earlier.iter().flat_map(|it| it.scope.split_whitespace()));
    // Alone, it would take the place of the server's default.
    if !scopes.is_empty() {
        scopes.extend(texts(&metadata["scopes_supported"]).find(|it| *it == "offline_access"));
    }
    let scope = Vec::from_iter(scopes).join(" ");
    (scope.len() <= SCOPE_BYTES)
        .then_some(scope)
        .ok_or_else(|| odd("asks for too many permissions"))
}

/// Whether a key for `resource` is one for `url`.
fn covers(resource: &str, url: &Url) -> bool {
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    Url::parse(resource)
        .is_ok_and(|it| it.origin() == url.origin() && folder(url).starts_with(&folder(&it)))
}

fn parameter<'a>(challenge: &'a str, name: &str) -> Option<&'a str> {
    let starts = challenge.match_indices(name).map(|(at, _)| challenge.split_at(at));
    let mut values = starts
        .filter(|(before, _)| before.ends_with([' ', ',']))
        .filter_map(|(_, rest)| rest[name.len()..].strip_prefix('='));
    let value = values.next()?;
    match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => value.split([' ', ',']).next(),
    }
}

fn well_known(url: &Url, name: &str) -> String {
    format!("{}/.well-known/{name}{}", origin(url), url.path().trim_end_matches('/'))
}

fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

fn endpoint(metadata: &Value, name: &str) -> Result<String, Refusal> {
    let url = public_url(metadata[name].as_str().unwrap_or_default());
    url.map(Into::into).map_err(|_| odd("sends its users to no public address"))
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn odd(fault: &str) -> Refusal {
    Code::ExchangeFailed.because(format!("the server {fault}: paste a key, if it gives one"))
}
