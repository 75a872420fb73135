//! Each record's place, key and limit, and what it adds to counts and lists. A later layer declares
//! the records that only it and those after it know.

use std::collections::BTreeMap;

use neutron_sdk::Millis;
use revenue_formats::{Address, Country};
use serde::{Deserialize, Serialize};

use super::{
    Key, lists,
    tallies::{self, Daily, Tally},
};
use crate::domain::{
    campaign::Campaign,
    claim::Claim,
    deal::{self, Deal},
    fleet::{Fleets, Identity, Mailbox, SendingDomain},
    import::{Batch, Preview},
    letter::{Letter, Status},
    mail::Unmatched,
    money::{Budget, Cost, Scope},
    person::{Person, Prospect, Stage, Verdict},
    sequence::Sequence,
    suppression::{Subject, Suppression},
    text::Slug,
    touch::{Thread, Touch},
    transit::{Fate, Submission},
    word,
};

/// The one register of stable memories. A retired number is never given out again.
#[derive(Clone, Copy)]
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
}

/// The few values of which the app has one.
#[derive(Clone, Deserialize, Serialize)]
#[serde(default)]
pub struct Settings {
    pub consent_countries: Vec<Country>,
    pub fleets: Fleets,
    /// The open letters from this key on have not been reviewed since something they share changed.
    pub recheck_from: Option<String>,
    /// By campaign, the key from which its people have not been scheduled since its sequence changed.
    pub reschedule_from: BTreeMap<Slug, String>,
    /// When the data last went back in time.
    pub rewound_at_ms: Millis,
    /// Whether it did so without the later opt-outs, and no person has said that they are back.
    pub are_opt_outs_unconfirmed: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let countries = ["AT", "AU", "BE", "CA", "CH", "DE", "DK", "ES", "IT", "NL", "PL"];
        let consent_countries = countries.iter().filter_map(|code| code.parse().ok()).collect();
        Self {
            consent_countries,
            fleets: Fleets::new(),
            recheck_from: None,
            reschedule_from: BTreeMap::new(),
            rewound_at_ms: 0,
            are_opt_outs_unconfirmed: false,
        }
    }
}

impl Settings {
    pub fn get() -> Self {
        super::get("").unwrap_or_default()
    }

    pub fn change(edit: impl FnOnce(&mut Self)) {
        let mut settings = Self::get();
        edit(&mut settings);
        super::put(&settings);
    }
}

macro_rules! records {
    ($(
        $type:ty: $noun:literal in $region:ident, at most $most:expr, |$it:pat_param| $key:expr
        $(, marks |$marked:pat_param, $marks:ident| $mark:block)? $(, changes $changed:path)?;
    )*) => {
        $(impl $crate::store::Record for $type {
            const NOUN: &str = $noun;
            const REGION: $crate::store::records::Region = $crate::store::records::Region::$region;
            const MOST: u64 = $most;

            fn key(&self) -> String {
                let $it = self;
                $key
            }

            $(fn mark(&self, $marks: &mut $crate::store::Marks) {
                let $marked = self;
                $mark
            })?

            $(fn changed(old: Option<&Self>, new: Option<&Self>) {
                $changed(old, new);
            })?
        })*

        /// Lays out these tables, which a read would otherwise do anew each time.
        pub fn open_tables() {
            $($crate::store::len::<$type>();)*
        }
    };
}
pub(crate) use records;

records! {
    Settings: "settings" in Settings, at most 1, |_| String::new();
    Campaign: "campaign" in Campaigns, at most 500, |it| it.id.text();
    Sequence: "sequence" in Sequences, at most 500, |it| it.campaign.text();
    Claim: "claim" in Claims, at most 2_000, |it| it.id.text();
    SendingDomain: "domain" in Domains, at most 200, |it| it.domain.text();
    Identity: "identity" in Identities, at most 1_000, |it| it.address.text();
    Budget: "budget" in Budgets, at most 1_000, |it| budget_key(it.scope_kind, &it.scope_id);
    Batch: "import" in Batches, at most 100_000, |it| it.id.text();
    Suppression: "suppression" in Suppressions, at most 2_000_000, |it| it.subject.text();
    Submission: "submission" in Submissions, at most 100, |it| it.letter_id.text();

    Preview: "preview" in Previews, at most 500, |it| it.digest.to_string(), marks |it, marks| {
        marks.list(lists::previews(it.number));
    };
    Person: "person" in People, at most 1_000_000, |it| it.id.text(), marks |it, marks| {
        let campaign = &it.campaign;
        marks.count(Tally::People.name(Some(campaign), it.state()));
        marks.count(Tally::Verdicts.name(Some(campaign), it.verdict()));
        marks.list(lists::people_at(&it.lead.email));
        if it.verdict() == Verdict::Unknown {
            marks.list(lists::unchecked(campaign));
        }
        if let Some(takes_mail) = it.presumes_mail() {
            marks.list(lists::checked_at(it.lead.email.domain().as_str(), takes_mail));
        }
        if it.can_be_enrolled() && it.stopped.is_none() {
            marks.list(lists::enrollable(campaign));
        }
        if it.state() > Stage::Found {
            marks.list(lists::people_in(campaign, it.state()));
        }
        if let Some(due) = it.due_at_ms {
            marks.list(lists::due(due));
        }
    }, changes count_in_prospect;
    Prospect: "company" in Prospects, at most 1_000_000, |it| prospect_key(&it.campaign, &it.name), marks |it, marks| {
        marks.count(Tally::Prospects.name(Some(&it.campaign), it.stage()));
    };
    Letter: "letter" in Letters, at most 2_000_000, |it| it.id.text(), marks |it, marks| {
        let domain = it.content().from.as_ref().map(Address::domain);
        for campaign in [Some(&it.campaign), None] {
            marks.count(Tally::Letters.name(campaign, it.status()));
            marks.list(lists::letters(campaign, it.status()));
            if matches!(it.status(), Status::Held | Status::Queued) {
                marks.list(lists::pending(campaign));
            }
            if let Some(hold) = it.held_for() {
                marks.count(Tally::Held.name(campaign, hold.reason));
            }
        }
        marks.list(lists::letters_to(it.person_id));
        if it.status().is_open() {
            marks.list(lists::OPEN.into());
        }
        if let Some(id) = it.transit.as_ref().and_then(|transit| transit.message_id.as_ref()) {
            marks.list(lists::letter_with(id));
        }
        if let Some(domain) = domain.as_ref().filter(|_| it.is_outgoing()) {
            marks.count(lists::outgoing(&it.campaign, domain));
            marks.list(lists::outgoing(&it.campaign, domain));
        }
        if let Some((left, domain)) = it.left_at_ms().zip(domain) {
            let transit = it.transit.as_ref();
            let bounced = transit.filter(|it| it.fate == Some(Fate::HardBounce)).and(Some(Daily::Bounced));
            let complained = transit.filter(|it| it.complained).and(Some(Daily::Complained));
            for what in [Some(Daily::Sent), bounced, complained].into_iter().flatten() {
                marks.count(tallies::daily_name(what, &domain, left));
            }
        }
    }, changes end_submission;
    Touch: "touch" in Touches, at most 4_000_000, |it| it.id.text(), marks |it, marks| {
        marks.list(lists::touches_of(it.person_id));
        if let Some(id) = &it.message_id {
            marks.list(lists::touch_with(id));
        }
        if let Some(label) = it.label {
            marks.count(tallies::reply_name(&it.campaign, it.at_ms, label));
        }
    };
    Unmatched: "unmatched mail" in Unmatched, at most 100_000, |it| it.id.text(), marks |it, marks| {
        it.mail.from.iter().for_each(|address| marks.list(lists::unmatched_from(address)));
        it.mail.parents().iter().for_each(|id| marks.list(lists::unmatched_answering(id)));
    };
    Thread: "thread" in Threads, at most 1_000_000, |it| it.id.text(), marks |it, marks| {
        for campaign in [Some(&it.campaign), None].into_iter().filter(|_| it.unanswered) {
            marks.count(Tally::Unanswered.name(campaign, it.label));
            marks.list(lists::unanswered(campaign));
        }
    };
    Deal: "deal" in Deals, at most 1_000_000, |it| it.id.text(), marks |it, marks| {
        marks.count(Tally::Deals.name(Some(&it.campaign), it.state()));
        if let Some((name, cents)) = won_value(it) {
            marks.add(name, cents);
        }
    };
    Mailbox: "mailbox" in Mailboxes, at most 5_000, |it| it.address.text(), marks |it, marks| {
        marks.count(Tally::Mailboxes.name(it.fleet.as_ref(), if it.warm { "warm" } else { "cold" }));
    };
    Cost: "cost" in Costs, at most 500_000, |it| it.id.text(), marks |it, marks| {
        let campaign = it.campaign.iter().map(|campaign| (Scope::Campaign, campaign));
        for (scope, id) in campaign.chain([(Scope::Vendor, &it.vendor)]) {
            marks.add(tallies::spend_name(scope, id, &it.currency, it.at_ms), it.cents);
        }
    };
}

/// The name of the sum that a won deal adds to, and what it adds.
pub fn won_value(deal: &Deal) -> Option<(String, i64)> {
    let currency = deal.currency.as_ref().filter(|_| deal.state() == deal::Stage::Won)?;
    Some((Tally::WonCents.name(Some(&deal.campaign), currency), deal.value_cents?))
}

pub fn budget_key(scope: Scope, id: &Slug) -> String {
    format!("{}/{id}", word(scope))
}

impl Key for Subject {
    fn text(&self) -> String {
        format!("{}/{}", word(self.scope_kind), self.value)
    }
}

pub fn prospect_key(campaign: &str, name: &str) -> String {
    format!("{campaign}/{}", name.to_lowercase())
}

fn count_in_prospect(old: Option<&Person>, new: Option<&Person>) {
    let [before, after] = [old, new].map(|person| person.map(Person::state));
    let Some(person) = new.or(old).filter(|_| before != after) else { return };
    let key = prospect_key(&person.campaign, person.company());
    let mut prospect = super::get(key.as_str()).unwrap_or_else(|| Prospect {
        campaign: person.campaign.clone(),
        name: person.company().to_owned(),
        people: Default::default(),
    });
    if let Some(left) = before.and_then(|stage| prospect.people.get_mut(&stage)) {
        *left -= 1;
    }
    if let Some(stage) = after {
        *prospect.people.entry(stage).or_default() += 1;
    }
    prospect.people.retain(|_, people| *people > 0);
    if prospect.people.is_empty() {
        super::remove::<Prospect>(key.as_str());
    } else {
        super::put(&prospect);
    }
}

/// A submission goes when its letter is settled or erased.
fn end_submission(old: Option<&Letter>, new: Option<&Letter>) {
    let is_sending = |letter: &&Letter| letter.status() == Status::Sending;
    if let (Some(letter), None) = (old.filter(is_sending), new.filter(is_sending)) {
        super::remove::<Submission>(&letter.id);
    }
}
