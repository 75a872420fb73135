//! Carrying an app's facts across a rollback or a restore, such as who has opted out.
//!
//! They are read from the later data, wait here as opaque pages, and are written to the earlier data
//! before any call can reach it.

use neutron_protocol::{
    AppId, Code,
    facts::{PAGE_BYTES, Page, Step},
    time::Millis,
};

use super::{Apps, Collected, Endpoint};
use crate::Result;

const MOST_BYTES: usize = 1 << 30;
/// Of reading, and of finishing.
const MOST_STEPS: u32 = 10_000;
const ATTEMPTS: usize = 3;

impl Endpoint<'_> {
    /// Never fails, since going back is how an owner gets away from an app that is broken.
    pub async fn collect_facts(&self, since_ms: Millis) -> Collected {
        self.apps.discard_facts(&self.app);
        let (mut collected, mut cursor, mut bytes) = (Collected::default(), None, 0);
        for number in 0..MOST_STEPS {
            let Ok(Some(Page { facts, has_news, next })) = self.read_facts(since_ms, cursor).await
            else {
                break;
            };
            bytes += facts.len();
            if facts.len() > PAGE_BYTES || bytes > MOST_BYTES {
                break;
            }
            if !facts.is_empty() {
                self.apps.facts.borrow_mut().insert((self.app.clone(), number), facts);
            }
            collected.has_news |= has_news;
            cursor = next;
            if cursor.is_none() {
                return Collected { is_whole: true, ..collected };
            }
        }
        collected
    }

    /// Says whether the app's code takes facts at all. Safe to repeat.
    pub async fn deliver_facts(&self, collected: Collected) -> Result<bool> {
        if self.read_facts(Millis::MAX, None).await?.is_none() {
            return Ok(false);
        }
        // From the start each time, since the app may count on seeing every page before it finishes.
        with_retries(async || self.write_facts(collected).await).await.map(|()| true)
    }

    async fn read_facts(&self, since_ms: Millis, cursor: Option<String>) -> Result<Option<Page>> {
        with_retries(async || self.carry(Step::Read { since_ms, cursor: cursor.clone() }).await)
            .await
    }

    async fn write_facts(&self, Collected { is_whole, .. }: Collected) -> Result {
        for key in self.apps.pages(&self.app) {
            let facts = self.apps.facts.borrow().get(&key).unwrap_or_default();
            self.carry(Step::Write(facts)).await?;
        }
        let mut cursor = None;
        for _ in 0..MOST_STEPS {
            cursor =
                self.carry(Step::Finish { is_whole, cursor }).await?.and_then(|page| page.next);
            if cursor.is_none() {
                return Ok(());
            }
        }
        Err(Code::AppFailed.because(format!("{} never finished taking its facts", self.app)))
    }
}

impl Apps {
    pub fn discard_facts(&self, app: &AppId) {
        self.pages(app).iter().for_each(|key| _ = self.facts.borrow_mut().remove(key));
    }

    fn pages(&self, app: &AppId) -> Vec<(AppId, u32)> {
        self.facts.borrow().keys_range((app.clone(), 0)..(app.clone(), u32::MAX)).collect()
    }
}

async fn with_retries<T>(attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    for _ in 1..ATTEMPTS {
        if let Ok(done) = attempt().await {
            return Ok(done);
        }
    }
    attempt().await
}
