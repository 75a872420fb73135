//! Carrying an app's facts across a rollback or a restore, such as who has opted out.
//!
//! They are read from the later data, wait here as opaque pages, and are written to the earlier data
//! before any call can reach it.

use std::cell::RefCell;

use ic_stable_structures::StableBTreeMap;
use neutron_protocol::{
    AppId, Code, Refusal,
    facts::{PAGE_BYTES, Page, Step},
    time::Millis,
};
use serde::{Deserialize, Serialize};

use crate::{
    dispatch::Endpoint,
    memory::{Memory, Region},
};

const MOST_BYTES: usize = 1 << 30;
/// Of reading, and of finishing.
const MOST_STEPS: u32 = 10_000;
const ATTEMPTS: usize = 3;

/// What is known of an app's stored pages. By default there are none, and some may be missing.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Cargo {
    pub is_whole: bool,
    pub has_news: bool,
}

thread_local! {
    static PAGES: RefCell<StableBTreeMap<(AppId, u32), String, Memory>> =
        RefCell::new(StableBTreeMap::init(Region::Facts.open()));
}

/// Never fails, since going back is how an owner gets away from an app that is broken.
pub async fn collect(app: &Endpoint, since_ms: Millis) -> Cargo {
    discard(&app.app);
    let (mut cargo, mut cursor, mut bytes) = (Cargo::default(), None, 0);
    for number in 0..MOST_STEPS {
        let Ok(Some(Page { facts, has_news, next })) = read(app, since_ms, cursor).await else {
            break;
        };
        bytes += facts.len();
        if facts.len() > PAGE_BYTES || bytes > MOST_BYTES {
            break;
        }
        if !facts.is_empty() {
            PAGES.with_borrow_mut(|pages| pages.insert((app.app.clone(), number), facts));
        }
        cargo.has_news |= has_news;
        cursor = next;
        if cursor.is_none() {
            return Cargo { is_whole: true, ..cargo };
        }
    }
    cargo
}

async fn read(
    app: &Endpoint,
    since_ms: Millis,
    cursor: Option<String>,
) -> Result<Option<Page>, Refusal> {
    insist(async || app.carry(Step::Read { since_ms, cursor: cursor.clone() }).await).await
}

/// Says whether the app's code takes facts at all. Safe to repeat.
pub async fn deliver(app: &Endpoint, cargo: Cargo) -> Result<bool, Refusal> {
    if read(app, Millis::MAX, None).await?.is_none() {
        return Ok(false);
    }
    // From the start each time, since the app may count on seeing every page before it finishes.
    insist(async || write(app, cargo).await).await.map(|()| true)
}

async fn write(app: &Endpoint, Cargo { is_whole, .. }: Cargo) -> Result<(), Refusal> {
    for key in keys(&app.app) {
        let facts = PAGES.with_borrow(|pages| pages.get(&key)).unwrap_or_default();
        app.carry(Step::Write(facts)).await?;
    }
    let mut cursor = None;
    for _ in 0..MOST_STEPS {
        cursor = app.carry(Step::Finish { is_whole, cursor }).await?.and_then(|page| page.next);
        if cursor.is_none() {
            return Ok(());
        }
    }
    Err(Code::AppFailed.because(format!("{} never finished taking its facts", app.app)))
}

async fn insist<T>(attempt: impl AsyncFn() -> Result<T, Refusal>) -> Result<T, Refusal> {
    for _ in 1..ATTEMPTS {
        if let Ok(done) = attempt().await {
            return Ok(done);
        }
    }
    attempt().await
}

fn keys(app: &AppId) -> Vec<(AppId, u32)> {
    PAGES.with_borrow(|pages| pages.keys_range((app.clone(), 0)..(app.clone(), u32::MAX)).collect())
}

pub fn discard(app: &AppId) {
    for key in keys(app) {
        PAGES.with_borrow_mut(|pages| pages.remove(&key));
    }
}
