//! Checking that a webhook comes from its provider, and is fresh.

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, Mac};
use neutron_protocol::{Code, Digest, Refusal, connection::Secret, http::Request, time::Millis};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

const TOLERANCE_SECONDS: u64 = 5 * 60;
const EVENT_ID_BYTES: usize = 256;

/// An HMAC-SHA256 of the body and some headers. The manifest's schema explains each member.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Scheme {
    header: String,
    #[serde(default)]
    prefix: String,
    encoding: Encoding,
    signed: String,
    id_header: Option<String>,
    timestamp_header: Option<String>,
    #[serde(default)]
    timestamp_prefix: String,
    secret_prefix: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Encoding {
    Base64,
    Hex,
}

impl Scheme {
    pub fn check_secret(&self, secret: &Secret) -> Result<(), Refusal> {
        self.key(secret).map(drop).ok_or_else(|| {
            Code::InvalidArguments.because(format!(
                "a signing secret is `{}` and then base64: copy it from the webhook's page",
                self.secret_prefix.as_deref().unwrap_or_default()
            ))
        })
    }

    /// Whether `secret` has a form that only this scheme's secrets have.
    pub fn recognises(&self, secret: &Secret) -> bool {
        self.secret_prefix.is_some() && self.key(secret).is_some()
    }

    fn key(&self, secret: &Secret) -> Option<Vec<u8>> {
        match &self.secret_prefix {
            Some(prefix) => BASE64_STANDARD.decode(secret.expose().strip_prefix(prefix)?).ok(),
            None => Some(secret.expose().into()),
        }
    }

    /// What names the event, if the request is signed and any time in it is within five minutes of `now`.
    pub fn verify(&self, secret: &Secret, request: &Request, now: Millis) -> Option<String> {
        let (mut head, mut id) = (self.signed.strip_suffix("{body}")?.to_owned(), None);
        if let Some(header) = &self.timestamp_header {
            let timestamp = values(request.header(header)?, &self.timestamp_prefix).next()?;
            if timestamp.parse::<u64>().ok()?.abs_diff(now / 1000) > TOLERANCE_SECONDS {
                return None;
            }
            head = head.replace("{timestamp}", timestamp);
        }
        if let Some(header) = &self.id_header {
            let given = request.header(header).filter(|id| id.len() <= EVENT_ID_BYTES)?;
            (head, id) = (head.replace("{id}", given), Some(given.to_owned()));
        }
        let mac = Hmac::<Sha256>::new_from_slice(&self.key(secret)?).ok()?;
        let mac = mac.chain_update(head).chain_update(&request.body);
        let decode = |tag| match self.encoding {
            Encoding::Base64 => BASE64_STANDARD.decode(tag).ok(),
            Encoding::Hex => hex::decode(tag).ok(),
        };
        // There are several while a secret is being rotated.
        let mut tags = values(request.header(&self.header)?, &self.prefix).filter_map(decode);
        let is_signed = tags.any(|tag| mac.clone().verify_slice(&tag).is_ok());
        is_signed.then(|| id.unwrap_or_else(|| Digest::of(&request.body).to_string()))
    }
}

/// What follows `prefix` in each item of a header's list.
fn values<'a>(header: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let is_separator = |c| c == ' ' || c == ',' && !prefix.contains(',');
    header.split(is_separator).filter_map(move |item| item.strip_prefix(prefix))
}
