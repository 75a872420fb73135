//! A client's request for a person's consent, and the way back to it.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use neutron_protocol::{
    Code, Digest, Refusal,
    identity::{Bearer, Scopes},
    text::one_line,
};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    Client, ClientId, Fault, Form, OFFERED_SCOPES, USUAL_SCOPES, is_own_resource, redirect,
};

const URL_BYTES: usize = 8 * 1024;

/// The URL that a client opened in the browser.
pub struct Authorization {
    pub issuer: String,
    pub client: ClientId,
    form: Form,
}

/// A redirect that the client has registered, with what every response to it carries.
pub struct Reply {
    /// As the client wrote it.
    pub redirect_uri: String,
    pub url: Url,
    issuer: String,
    state: Option<String>,
}

/// The hash of a verifier that only the client has (RFC 7636).
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Challenge(Digest);

impl Authorization {
    pub fn read(url: &str) -> Result<Self, Refusal> {
        let invalid = |why| {
            Code::InvalidArguments.because(format!("the link {why}: start again from the client"))
        };
        if url.len() > URL_BYTES {
            return Err(invalid("is longer than 8 KiB"));
        }
        let url = Url::parse(url).map_err(|_| invalid("is damaged"))?;
        let form = Form::read(url.query().unwrap_or_default().as_bytes());
        let form = form.ok_or_else(|| invalid("says something twice"))?;
        let client =
            ClientId::read(form.get("client_id").ok_or_else(|| invalid("names no client"))?)?;
        Ok(Self { issuer: url.origin().ascii_serialization(), client, form })
    }

    pub fn client_id(&self) -> &str {
        self.form.get("client_id").unwrap_or_default()
    }

    /// Until this has succeeded, not even an error may be sent back.
    pub fn reply_to(&self, Client { redirect_uris, .. }: &Client) -> Result<Reply, Refusal> {
        let asked = match (self.form.get("redirect_uri"), &redirect_uris[..]) {
            (None, [only]) => only,
            (asked, _) => asked.unwrap_or("nowhere"),
        };
        let is_registered = redirect_uris.iter().any(|it| redirect::is_match(it, asked));
        let url = redirect::parse(asked).filter(|_| is_registered).ok_or_else(|| {
            Code::InvalidUrl.because(format!(
                "the link would send you to {}, which the client has not registered",
                one_line(asked, 160)
            ))
        })?;
        let state = self.form.get("state").map(str::to_owned);
        Ok(Reply { redirect_uri: asked.into(), url, issuer: self.issuer.clone(), state })
    }

    /// Checks the rest of the request. The proxy is reached at `origins`.
    pub fn challenge(&self, origins: &[String]) -> Result<Challenge, Fault> {
        if self.form.get("response_type") != Some("code") {
            return Err(Fault {
                error: "unsupported_response_type",
                description: "the only response type is code",
            });
        }
        if !self.form.get("resource").is_none_or(|it| is_own_resource(it, origins)) {
            return Err(Fault::OTHER_RESOURCE);
        }
        let is_hashed = self.form.get("code_challenge_method") == Some("S256");
        (self.form.get("code_challenge").filter(|_| is_hashed))
            .and_then(|text| BASE64_URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok())
            .map(|hash| Challenge(Digest(hash)))
            .ok_or(Fault { error: "invalid_request", description: "PKCE with S256 is required" })
    }

    /// Those that it asks for, of those that are offered. Clients add others, such as `openid`.
    pub fn scopes(&self) -> Scopes {
        let asked = || self.form.get("scope").unwrap_or_default().split(' ');
        let scopes =
            OFFERED_SCOPES.into_iter().filter(|it| asked().any(|word| word == it.as_str()));
        Some(Scopes::from_iter(scopes)).filter(|it| !it.is_empty()).unwrap_or(USUAL_SCOPES.into())
    }
}

impl Reply {
    pub fn with_code(&self, code: &Bearer) -> String {
        self.with(&[("code", code.expose())])
    }

    pub fn with_fault(&self, Fault { error, description }: Fault) -> String {
        self.with(&[("error", error), ("error_description", description)])
    }

    fn with(&self, pairs: &[(&str, &str)]) -> String {
        let mut url = self.url.clone();
        (url.query_pairs_mut().extend_pairs(pairs))
            .extend_pairs(self.state.iter().map(|state| ("state", state)))
            .append_pair("iss", &self.issuer);
        url.into()
    }
}

impl Challenge {
    pub fn is_met_by(self, verifier: &str) -> bool {
        (43..=128).contains(&verifier.len()) && Digest::of(verifier) == self.0
    }
}
