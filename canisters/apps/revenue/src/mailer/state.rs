//! What the kernel last said of the provider, how long to back off from it, and the secrets.

use std::collections::BTreeMap;

use neutron_sdk::{
    DAY, Digest, Millis,
    brokers::{Kind, Resource},
    now,
    store::{self, Record},
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Mailer,
    provider::{Failure, Folder, Provider},
};
use crate::{
    domain::{backoff::Backoff, letter::Letter},
    storage::table,
};

/// Of a signature: 128 bits.
const HEX_DIGITS: usize = 32;
const MOST_SECRETS: usize = 64;
/// Names that only a private network resolves.
const PRIVATE: [&str; 5] = [".localhost", ".local", ".internal", ".lan", ".home.arpa"];

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct MailerState {
    pub access: Access,
    /// Drawn once for each installation.
    pub secret: Option<Digest>,
    /// Those that a rewind brought along. They have signed letters too.
    other_secrets: Vec<Digest>,
    /// The key from which letters may have links of format 1 that the kernel does not know.
    pub unlisted_links_from: Option<String>,
    /// When a letter last went to the provider.
    pub last_sent_ms: Option<Millis>,
    /// By [`Folder`].
    pub sweeps: [Sweep; 2],
    /// Of every letter.
    #[serde(rename = "rest")]
    pub backoff: Option<Backoff>,
    /// Of the letters from one domain.
    #[serde(rename = "domain_rests")]
    pub domain_backoffs: BTreeMap<String, Backoff>,
}

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Access {
    pub has_key: bool,
    pub is_task_off: bool,
    pub are_timers_off: bool,
    pub is_sending_off: bool,
    /// Whether the provider's webhook is switched on, has its secret, and can be reached.
    pub hears_events: bool,
    /// Absent while that route is switched off.
    pub unsubscribe_url: Option<String>,
}

/// How far one of the provider's folders has been read.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
pub struct Sweep {
    /// All is known that the folder held then.
    pub done_at_ms: Millis,
    /// When the pass that is under way began, and the last id that it saw.
    pub under_way: Option<(Millis, String)>,
    #[serde(rename = "rest")]
    pub backoff: Option<Backoff>,
    /// Whether the cause of that backoff will last until someone acts.
    pub is_barred: bool,
}

/// What a token is good for. One tells nothing of another.
#[derive(Clone, Copy)]
pub enum Purpose {
    Idempotency,
    Tag,
    /// Of format 1.
    Unsubscribe,
}

impl Record for MailerState {
    table!("mailer state" in MailerState, at most 1, |_| String::new());
}

impl Access {
    pub fn of(resources: &[Resource]) -> Self {
        let named = |kind: Kind, id: &str| {
            resources.iter().find(|it| it.name.kind == kind && it.name.id == id)
        };
        let switched_on = |kind, id| named(kind, id).filter(|it| it.enabled);
        Self {
            has_key: named(Kind::ProviderCalls, "send").is_some_and(|it| it.ready),
            is_task_off: switched_on(Kind::ScheduledTasks, "sending").is_none(),
            are_timers_off: switched_on(Kind::DeferredTimers, "default").is_none(),
            is_sending_off: switched_on(Kind::ProviderCalls, "send").is_none(),
            hears_events: switched_on(Kind::Webhooks, Mailer::ID)
                .is_some_and(|it| it.ready && it.url.as_deref().is_some_and(is_public)),
            unsubscribe_url: switched_on(Kind::Webhooks, "unsubscribe")
                .and_then(|it| it.url.clone()),
        }
    }
}

/// Whether anyone on the internet can reach it.
pub fn is_public(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| {
        // A canister's host is its id, and then the gateway's.
        let gateway = url.domain().and_then(|host| host.split_once('.')).unwrap_or_default().1;
        let is_private = !gateway.contains('.') || PRIVATE.iter().any(|it| gateway.ends_with(it));
        url.scheme() == "https" && !is_private
    })
}

impl Sweep {
    pub fn resumes_at(&self) -> Millis {
        self.backoff.as_ref().map_or(0, |backoff| backoff.until_ms)
    }
}

impl MailerState {
    pub fn get() -> Self {
        store::get("").unwrap_or_default()
    }

    pub fn change(edit: impl FnOnce(&mut Self)) {
        let before = Self::get();
        let mut state = before.clone();
        edit(&mut state);
        if state != before {
            store::put(&state);
        }
    }

    pub fn back_off(cause: String) {
        Self::change(|state| {
            state.backoff = Some(Backoff::after(state.backoff.take(), cause, now()))
        });
    }

    pub fn note_failure(folder: Folder, failure: Failure) {
        Self::change(|state| {
            let sweep = &mut state.sweeps[folder as usize];
            sweep.is_barred = matches!(failure, Failure::Barred(_));
            // Another account's key would not know the last id.
            sweep.under_way.take_if(|_| sweep.is_barred);
            let (Failure::Barred(cause) | Failure::Passing(cause)) = failure;
            sweep.backoff = Some(Backoff::after(sweep.backoff.take(), cause, now()));
        });
    }

    pub fn sweep(&self, folder: Folder) -> &Sweep {
        &self.sweeps[folder as usize]
    }

    pub fn resumes_at(&self) -> Millis {
        self.backoff.as_ref().map_or(0, |backoff| backoff.until_ms)
    }

    pub fn domain_resumes_at(&self, domain: &str) -> Millis {
        self.domain_backoffs.get(domain).map_or(0, |backoff| backoff.until_ms)
    }

    /// The first signs what is new.
    pub fn secrets(&self) -> impl Iterator<Item = Digest> {
        self.secret.into_iter().chain(self.other_secrets.iter().copied())
    }

    pub fn accept_secret(&mut self, secret: Digest) {
        if self.secret.get_or_insert(secret) != &secret
            && !self.other_secrets.contains(&secret)
            && self.other_secrets.len() < MOST_SECRETS
        {
            self.other_secrets.push(secret);
        }
    }

    /// Catching up goes back no further than the first letter.
    pub fn note_sending(&mut self, at: Millis) {
        if self.last_sent_ms.is_none() {
            self.sweeps.iter_mut().for_each(|sweep| sweep.done_at_ms = at);
        }
        self.last_sent_ms = self.last_sent_ms.max(Some(at));
    }

    /// For when letters may have left unrecorded. The provider still has the last month's replies.
    pub fn look_back(&mut self) {
        self.note_sending(now() - 30 * DAY);
        self.note_sending(now());
    }

    pub fn verify(&self, purpose: Purpose, given: &str) -> Option<Letter> {
        let letter = store::get(&given.split_once('-')?.0.parse::<u64>().ok()?)?;
        self.secrets().any(|secret| sign(secret, purpose, &letter) == given).then_some(letter)
    }
}

/// The letter's id, and proof that this installation issued it.
pub fn sign(secret: Digest, purpose: Purpose, letter: &Letter) -> String {
    let Letter { id, to, created_at_ms, .. } = letter;
    let subject = match purpose {
        Purpose::Idempotency => format!("idempotency {created_at_ms} {}", letter.revision()),
        Purpose::Tag => format!("tag {created_at_ms}"),
        Purpose::Unsubscribe => "unsubscribe".into(),
    };
    // Letters that are out carry these, so the form is fixed. Half of the hash is withheld, so
    // nobody can extend it.
    let hash = Digest::of(format!("{secret} {subject} {id} {to}")).to_string();
    format!("{id}-{}", &hash[..HEX_DIGITS])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_on_a_public_name_is_public() {
        let at = |gateway: &str| is_public(&gateway.replace("://", "://aaaaa-aa."));
        assert!(at("https://icp0.io/hooks") && at("https://ic.firm.com:8443/"));
        for gateway in
            ["http://localhost:8000", "https://localhost", "https://nas.local", "http://icp0.io"]
        {
            assert!(!at(gateway), "{gateway}");
        }
    }

    #[test]
    fn backoffs_keep_their_stored_names() {
        let stored = serde_json::json!(MailerState::default());
        for field in ["/rest", "/domain_rests", "/sweeps/0/rest"] {
            assert!(stored.pointer(field).is_some(), "{field}");
        }
    }
}
