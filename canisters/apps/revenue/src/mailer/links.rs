//! Unsubscribe links (RFC 8058). One works for ever: its token names the address by a hash, and
//! proves itself, so it needs no letter.

use hmac::{Hmac, Mac};
use neutron_sdk::{
    Digest, Millis,
    brokers::Webhook,
    now,
    store::{self, Cursor, Limit, List, Marks, Record, Source},
};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::state::{self, MailerState, Purpose};
use crate::{
    domain::{letter::Letter, suppression::hash_of},
    storage::table,
};

const ROUTE: Webhook = Webhook("unsubscribe");
const AT_ONCE: u16 = 1000;

/// A link that is out. The kernel is told of each, so that junk requests cannot crowd it out.
#[derive(Clone, Deserialize, Serialize)]
pub struct Link {
    token: String,
    address: Digest,
    pub at_ms: Millis,
    is_expected: bool,
}

impl Record for Link {
    table!("link" in Links, at most 2 * Letter::MOST, |it| it.token.clone());

    fn mark(&self, marks: &mut Marks<Self>) {
        if !self.is_expected {
            marks.list(unexpected());
        }
    }
}

fn unexpected() -> List<Link> {
    List::new("unexpected-links")
}

impl Link {
    fn of(letter: &Letter, token: String) -> Self {
        Self { token, address: hash_of(&letter.to), at_ms: now(), is_expected: false }
    }

    pub fn keep(self) {
        if !store::has::<Self>(&self.token) {
            store::put(&Self { is_expected: false, ..self });
        }
    }
}

fn token(secret: Digest, letter_id: u64, address: Digest) -> String {
    let named = format!("{letter_id}-{address}");
    let mac = Hmac::<Sha256>::new_from_slice(&secret.0).expect("a key has any length");
    format!("{named}-{:.32x}", mac.chain_update(&named).finalize().into_bytes())
}

/// The letter's link below `route`, unless its reader could not reach that.
pub fn issue(secret: Digest, route: &str, letter: &Letter) -> Option<String> {
    state::is_public(route).then(|| {
        let token = token(secret, letter.id, hash_of(&letter.to));
        Link::of(letter, token.clone()).keep();
        format!("{route}?token={token}")
    })
}

/// A token of format 1 can be checked only against its letter, which may go.
pub fn keep_format_1(letter: &Letter) {
    if letter.transit.is_some() && letter.approved_at_ms().is_none() {
        for secret in MailerState::get().secrets() {
            Link::of(letter, state::sign(secret, Purpose::Unsubscribe, letter)).keep();
        }
    }
}

/// Tells the kernel of some links that it does not know. Says whether to go on soon.
pub async fn announce() -> bool {
    let mut unlisted = MailerState::get().unlisted_links_from;
    if let Some(first) = unlisted {
        let page = Source::All.page(Some(Cursor(first)), Some(Limit(AT_ONCE)), Some);
        page.items.iter().for_each(keep_format_1);
        unlisted = page.next;
        MailerState::change(|state| state.unlisted_links_from.clone_from(&unlisted));
    }
    let tokens = unexpected().keys("", AT_ONCE.into());
    let is_told = !tokens.is_empty() && ROUTE.expect(&tokens).await.is_ok();
    for link in tokens.iter().filter(|_| is_told).filter_map(store::get) {
        store::put(&Link { is_expected: true, ..link });
    }
    unlisted.is_some() || is_told && tokens.len() == usize::from(AT_ONCE)
}

/// The letter's id and the hash of its address.
pub fn read(given: &str) -> Option<(u64, Digest)> {
    let (state, mut parts) = (MailerState::get(), given.split('-'));
    let id = parts.next()?.parse().ok()?;
    let is_signed = |address: &Digest| state.secrets().any(|it| token(it, id, *address) == given);
    let address = (parts.next()?.parse().ok().filter(is_signed))
        .or_else(|| store::get(given).map(|link: Link| link.address))
        .or_else(|| Some(hash_of(&state.verify(Purpose::Unsubscribe, given)?.to)))?;
    Some((id, address))
}
