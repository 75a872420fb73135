//! A sign-in's code, access tokens and refresh tokens, of which only hashes are kept.

use neutron_protocol::{
    Digest,
    identity::Bearer,
    time::{DAY, HOUR, MINUTE, Millis},
};
use serde::{Deserialize, Serialize};

pub const CODE_LIFETIME: Millis = 10 * MINUTE;
pub const ACCESS_LIFETIME: Millis = HOUR;
/// Of a refresh token, and so of a sign-in that nobody uses.
pub const IDLE_LIFETIME: Millis = 90 * DAY;
/// For a refresh token after its first use. Several processes often share one.
const GRACE: Millis = DAY;
/// Access tokens, and as many unused refresh tokens: one for each of those processes.
const MOST_LIVE: usize = 16;
const MOST_IN_GRACE: usize = 24;

/// What each secret says in the clear, ahead of its 256 random bits.
#[derive(Clone, Copy)]
pub struct Stamp {
    /// Finds its record.
    pub sign_in: u64,
    /// Tells a node that lags behind that it may not have heard of it yet.
    pub made_at_ms: Millis,
}

impl Stamp {
    /// `None` for a token that was minted.
    pub fn of(secret: &Bearer) -> Option<Self> {
        let digits = secret.expose().strip_prefix(Bearer::PREFIX).filter(|it| it.len() == 92)?;
        let number = |range| u64::from_str_radix(digits.get(range)?, 16).ok();
        Some(Self { sign_in: number(0..16)?, made_at_ms: number(16..28)? })
    }

    /// Secrets with different labels say nothing of each other.
    pub fn secret(self, label: &str, entropy: [u8; 32]) -> Bearer {
        let (prefix, random) = (Bearer::PREFIX, Digest::of([label.as_bytes(), &entropy].concat()));
        Bearer::presented(&format!("{prefix}{:016x}{:012x}{random}", self.sign_in, self.made_at_ms))
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Held {
    pub digest: Digest,
    pub expires_at_ms: Millis,
}

impl Held {
    pub fn is(&self, digest: Digest, now: Millis) -> bool {
        self.digest == digest && now < self.expires_at_ms
    }
}

/// Each list is oldest first.
#[derive(Default, Deserialize, Serialize)]
pub struct Secrets {
    access: Vec<Held>,
    unused: Vec<Held>,
    in_grace: Vec<Held>,
}

impl Secrets {
    pub fn access_tokens(&self) -> &[Held] {
        &self.access
    }

    pub fn refresh_tokens(&self) -> impl Iterator<Item = &Held> {
        self.unused.iter().chain(&self.in_grace)
    }

    /// Gives an access token and a refresh token.
    pub fn issue(&mut self, stamp: Stamp, entropy: [u8; 32]) -> (Bearer, Bearer) {
        let (access, refresh) = (stamp.secret("access", entropy), stamp.secret("refresh", entropy));
        let now = stamp.made_at_ms;
        keep(&mut self.access, MOST_LIVE, access.digest(), now, ACCESS_LIFETIME);
        keep(&mut self.unused, MOST_LIVE, refresh.digest(), now, IDLE_LIFETIME);
        (access, refresh)
    }

    /// Begins a refresh token's grace, unless that has begun.
    pub fn retire(&mut self, digest: Digest, now: Millis) {
        if self.unused.extract_if(.., |it| it.digest == digest).count() > 0 {
            keep(&mut self.in_grace, MOST_IN_GRACE, digest, now, GRACE);
        }
    }
}

fn keep(list: &mut Vec<Held>, most: usize, digest: Digest, now: Millis, lifetime: Millis) {
    list.retain(|it| now < it.expires_at_ms);
    list.push(Held { digest, expires_at_ms: now + lifetime });
    list.drain(..list.len().saturating_sub(most));
}
