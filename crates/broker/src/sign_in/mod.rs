//! Getting a provider's key by signing in there: OAuth 2 with PKCE, and the kernel as the client.
//! The verifier never leaves the kernel but for the provider.

mod discovery;
mod tokens;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use neutron_protocol::{
    Code, Digest, Refusal,
    broker::OutcallReply,
    connection::{Client, Secret},
    time::Millis,
};
use serde::Deserialize;
use serde_json::json;

pub use self::{
    discovery::{Known, discover},
    tokens::{ClientAuth, Grant, Registration, Renewal},
};
use crate::{key, outcall::Request, provider::Provider};

pub const CALLBACK_PATH: &str = "/connections/callback.html";
const CODE_BYTES: usize = 4096;
const KEY_REPLY_BYTES: u64 = 16_384;

/// Where an owner signs in, and what the code is then exchanged for.
#[derive(Clone)]
pub struct Server {
    authorize_url: String,
    token_url: String,
    /// Absent where the code buys an ordinary key.
    grant: Option<Grant>,
    /// Whether it has promised to name itself in its answer (RFC 9207).
    sends_issuer: bool,
}

impl Server {
    /// One that a provider's data names. `earlier` is the account's grant, if it has one.
    pub fn of(
        provider: &Provider,
        client: Option<Client>,
        earlier: Option<&Grant>,
        callback: &str,
    ) -> Result<Self, Refusal> {
        let oauth = provider.oauth.as_ref().ok_or_else(|| {
            Code::Unsupported.because(format!("{} has no sign-in: paste its key", provider.id))
        })?;
        let public = oauth.client_id.clone().map(|id| Client { id, secret: None });
        let client = client.or(earlier.map(|it| it.registration.client.clone())).or(public);
        let grant = match client {
            _ if oauth.gives_key => None,
            None => return Err(needs_client(&provider.name, callback)),
            Some(client) => {
                let auth = match oauth.client_auth.as_deref() {
                    Some("basic") => ClientAuth::Basic,
                    _ => ClientAuth::Post,
                };
                let (token_url, callback) = (oauth.token_url.clone(), callback.to_owned());
                let registration = Registration { client, auth, token_url, callback, issuer: None };
                Some(Grant::new(registration, None, oauth.scopes.join(" ")))
            }
        };
        let (authorize_url, token_url) = (oauth.authorize_url.clone(), oauth.token_url.clone());
        Ok(Self { authorize_url, token_url, grant, sends_issuer: false })
    }
}

fn needs_client(server: &str, callback: &str) -> Refusal {
    Code::NotConnected.because(format!(
        "{server} signs in only clients that are registered there: register one with the redirect \
         {callback}, and give its id"
    ))
}

#[derive(Clone)]
pub struct Attempt {
    server: Server,
    pub id: String,
    verifier: String,
}

impl Attempt {
    pub fn new(server: Server, entropy: [u8; 32]) -> Self {
        // Neither value says anything of the other.
        let draw =
            |label: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(Digest::of([label, &entropy].concat()).0);
        Self { server, id: draw(b"flow"), verifier: draw(b"verifier") }
    }

    pub fn authorization_url(&self, callback: &str) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        match &self.server.grant {
            None => query.append_pair("callback_url", &format!("{callback}?flow={}", self.id)),
            Some(Grant { registration, resource, scope, .. }) => query
                .append_pair("response_type", "code")
                .append_pair("client_id", &registration.client.id)
                .append_pair("redirect_uri", callback)
                .append_pair("state", &self.id)
                .extend_pairs(resource.iter().map(|it| ("resource", it.expose())))
                .extend_pairs((!scope.is_empty()).then_some(("scope", scope)))
                // OpenID Connect gives no refresh token without it.
                .extend_pairs(scope.contains("offline_access").then_some(("prompt", "consent"))),
        };
        query.append_pair("code_challenge", &challenge(&self.verifier));
        query.append_pair("code_challenge_method", "S256");
        let page = &self.server.authorize_url;
        format!("{page}{}{}", if page.contains('?') { '&' } else { '?' }, query.finish())
    }

    /// Made by one node, because a code works once. `issuer` is the callback's `iss`.
    pub fn exchange(&self, code: &str, issuer: Option<&str>) -> Result<Request, Refusal> {
        if !(1..=CODE_BYTES).contains(&code.len()) {
            return Err(Code::InvalidArguments
                .because(format!("a code has 1 to {CODE_BYTES} characters: connect again")));
        }
        let Some(grant) = &self.server.grant else {
            let body = json!({"code": code, "code_verifier": self.verifier, "code_challenge_method": "S256"});
            let request =
                Request::post(&self.server.token_url, "application/json", body.to_string());
            return Ok(Request { max_response_bytes: KEY_REPLY_BYTES, ..request });
        };
        let is_mixed_up = match (issuer, &grant.registration.issuer) {
            (Some(given), Some(expected)) => given != expected,
            (given, _) => given.is_none() && self.server.sends_issuer,
        };
        if is_mixed_up {
            return Err(Code::ExchangeFailed
                .because("the answer did not come from where you were sent: connect again"));
        }
        Ok(grant.request(&[
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", &self.verifier),
            ("redirect_uri", &grant.registration.callback),
        ]))
    }

    /// The key, and what renews it. The refusal quotes nothing of the reply, which may hold a key.
    pub fn finish(
        self,
        reply: &OutcallReply,
        now: Millis,
    ) -> Result<(Secret, Option<Grant>), Refusal> {
        let issued = match self.server.grant {
            Some(mut grant) => grant.take(reply, now).map(|key| (key, Some(grant))),
            None => key_in(reply).map(|key| (key, None)),
        };
        issued.ok_or_else(|| {
            let status = reply.status;
            Code::ExchangeFailed
                .because(format!("the provider answered {status}, and gave no key: connect again"))
        })
    }
}

fn challenge(verifier: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Digest::of(verifier).0)
}

fn key_in(reply: &OutcallReply) -> Option<Secret> {
    #[derive(Deserialize)]
    struct Exchanged {
        key: Secret,
    }
    let Exchanged { key } =
        serde_json::from_slice(&reply.body).ok().filter(|_| reply.is_success())?;
    key::clean(&key).ok().filter(|key| key.expose().len() >= 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_challenge_is_that_of_rfc_7636() {
        assert_eq!(
            challenge("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"),
            "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
        );
    }

    #[test]
    fn only_a_good_reply_with_a_long_enough_key_gives_one() {
        let key = |status, body: &str| key_in(&OutcallReply::new(status, body));
        let good = r#"{"key": "sk-or-v1-0123456789", "user_id": null}"#;
        assert_eq!(key(200, good).unwrap().expose(), "sk-or-v1-0123456789");
        for (status, body) in [(403, good), (200, r#"{"key": "sk-or-v1-0"}"#), (200, "<html>")] {
            assert_eq!(key(status, body), None);
        }
    }
}
