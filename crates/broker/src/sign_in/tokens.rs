//! A server's token endpoint: asking it, and renewing what it gave.

use neutron_protocol::{
    broker::OutcallReply,
    connection::{Client, Secret},
    time::{MINUTE, Millis},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{key::Placement, outcall::Request};

/// A header has at most 8 KiB.
const TOKEN_BYTES: usize = 8000;
/// So that a key does not expire on its way.
const RENEWED_EARLY: Millis = MINUTE;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum ClientAuth {
    Basic,
    Post,
}

/// The kernel as one server's client.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Registration {
    pub client: Client,
    pub auth: ClientAuth,
    pub token_url: String,
    pub callback: String,
    pub issuer: Option<String>,
}

/// What a sign-in has allowed, apart from the key itself.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Grant {
    pub registration: Registration,
    /// What the key is for (RFC 8707). It is an account's URL, which may hold a secret.
    pub resource: Option<Secret>,
    pub scope: String,
    refresh_token: Option<Secret>,
    expires_at_ms: Option<Millis>,
}

pub enum Renewal {
    Issued(Secret),
    /// The server has ended the grant, so only a new sign-in helps.
    Ended,
    Failed,
}

impl Grant {
    pub fn new(registration: Registration, resource: Option<Secret>, scope: String) -> Self {
        Self { registration, resource, scope, refresh_token: None, expires_at_ms: None }
    }

    pub fn has_expired(&self, now: Millis) -> bool {
        self.expires_at_ms.is_some_and(|at| at <= now)
    }

    /// The server has refused the key, whatever it said of its life.
    pub fn expire(&mut self) {
        self.expires_at_ms = Some(0);
    }

    /// The request that renews the key, if that is due and can be done.
    pub fn renewal(&self, now: Millis) -> Option<Request> {
        let token =
            self.refresh_token.as_ref().filter(|_| self.has_expired(now + RENEWED_EARLY))?;
        Some(self.request(&[("grant_type", "refresh_token"), ("refresh_token", token.expose())]))
    }

    pub fn is_renewed_as(&self, other: &Self) -> bool {
        self.refresh_token == other.refresh_token
    }

    pub fn renew(&mut self, reply: &OutcallReply, now: Millis) -> Renewal {
        match (self.take(reply, now), reply.status) {
            (Some(key), _) => Renewal::Issued(key),
            // GitHub and Slack refuse with a 200.
            (None, 200 | 400 | 401) if json(reply)["error"].is_string() => {
                self.refresh_token = None;
                Renewal::Ended
            }
            (None, _) => Renewal::Failed,
        }
    }

    pub(super) fn request(&self, members: &[(&str, &str)]) -> Request {
        let Registration { client: Client { id, secret }, auth, token_url, .. } =
            &self.registration;
        let (basic, posted) = match (secret, auth) {
            (Some(secret), ClientAuth::Basic) => (Some(secret), None),
            _ => (None, secret.as_ref()),
        };
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(members)
            .extend_pairs(self.resource.iter().map(|it| ("resource", it.expose())))
            .extend_pairs(basic.is_none().then_some(("client_id", id)))
            .extend_pairs(posted.map(|it| ("client_secret", it.expose())))
            .finish();
        let mut request = Request::post(token_url, "application/x-www-form-urlencoded", form);
        if let Some(secret) = basic {
            let escaped =
                |it: &str| String::from_iter(form_urlencoded::byte_serialize(it.as_bytes()));
            let pair = Secret::new(format!("{}:{}", escaped(id), escaped(secret.expose())));
            Placement::Basic.attach(&pair, &mut request);
        }
        request
    }

    /// The key in a reply. A server that sends no new refresh token keeps the old one good.
    pub(super) fn take(&mut self, reply: &OutcallReply, now: Millis) -> Option<Secret> {
        let issued = json(reply);
        let token = |name: &str| {
            let is_fit = |it: &&str| {
                (1..=TOKEN_BYTES).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_graphic())
            };
            issued[name].as_str().filter(is_fit).map(Secret::new)
        };
        let key = token("access_token").filter(|_| reply.is_success())?;
        self.refresh_token = token("refresh_token").or(self.refresh_token.take());
        let seconds = issued["expires_in"].as_u64();
        self.expires_at_ms = seconds.map(|it| now.saturating_add(it.saturating_mul(1000)));
        Some(key)
    }
}

pub(super) fn json(reply: &OutcallReply) -> Value {
    serde_json::from_slice(&reply.body).unwrap_or_default()
}
