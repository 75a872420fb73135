//! Where records lie in the store, and the lists and counts that they are found by.

mod group;
pub mod lists;
mod settings;
pub mod tallies;
pub mod working;

use neutron_sdk::store::Key;

pub use self::{group::Group, settings::Settings};
use crate::domain::{money::Scope, suppression::Subject, text::Slug, word};

/// The one register of stable memories. A retired number is never given out again.
pub enum Region {
    Counts = 0,
    Lists = 1,
    Settings = 2,
    Campaigns = 3,
    Sequences = 4,
    People = 5,
    Prospects = 6,
    Letters = 7,
    Touches = 8,
    Threads = 9,
    Deals = 10,
    Claims = 11,
    Domains = 12,
    Mailboxes = 13,
    Identities = 14,
    Suppressions = 15,
    Budgets = 16,
    Costs = 17,
    Batches = 18,
    Previews = 19,
    MailerState = 20,
    Submissions = 21,
    Arrivals = 22,
    MailDomains = 25,
    Rechecks = 26,
    Links = 27,
    Unmatched = 28,
    Notes = 29,
    FieldNames = 30,
    Relayed = 31,
    Credits = 32,
}

/// What every `impl Record` begins with: its noun, its place, its limit and its key.
macro_rules! table {
    ($noun:literal $(/ $plural:literal)? in $region:ident, at most $most:expr, |$it:pat_param| $key:expr) => {
        const NOUN: &str = $noun;
        const MEMORY: u8 = $crate::storage::Region::$region as u8;
        const MOST: u64 = $most;

        fn key(&self) -> String {
            let $it = self;
            $key
        }

        $(fn plural() -> String {
            $plural.into()
        })?
    };
}
pub(crate) use table;

impl Key for Slug {
    fn text(&self) -> String {
        self.to_string()
    }
}

impl Key for Subject {
    fn text(&self) -> String {
        format!("{}/{}", word(self.scope_kind), self.value)
    }
}

pub fn budget_key(scope: Scope, id: &Slug) -> String {
    format!("{}/{id}", word(scope))
}

pub fn prospect_key(campaign: &str, name: &str) -> String {
    format!("{campaign}/{}", name.to_lowercase())
}
