//! Approved letters that leave by themselves, and wait for the same caps and the same window.

use neutron_sdk::store::{self, List};
use revenue_formats::Address;

use crate::domain::{letter::Letter, transit::Way, word};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Group {
    pub way: Way,
    /// A mailbox's address, or else the domain.
    pub sender: String,
    /// What someone wrote, such as an answer, is 0, a follow-up 1 and a first letter 2. The lowest goes first.
    pub rank: u8,
    pub campaign: String,
    pub timezone: Option<String>,
}

impl Group {
    pub fn new(way: Way, from: &Address, campaign: &str) -> Self {
        let sender = if way == Way::Mailbox { from.to_string() } else { from.domain().to_string() };
        Self { way, sender, rank: 2, campaign: campaign.into(), timezone: None }
    }

    /// The one that the letter is in, or would be if it were approved for `way`.
    pub fn of(letter: &Letter, way: Way) -> Option<Self> {
        let group = Self::new(way, letter.content().from.as_ref()?, &letter.campaign);
        let rank = letter.step.map_or(0, |step| if step > 1 { 1 } else { 2 });
        Some(Self { rank, timezone: letter.timezone.clone(), ..group })
    }

    /// Those that have letters.
    pub fn all(way: Way) -> Vec<Self> {
        Self::beginning(way, "")
    }

    pub fn of_mailbox(address: &str) -> Vec<Self> {
        Self::beginning(Way::Mailbox, &format!("{address} "))
    }

    fn beginning(way: Way, start: &str) -> Vec<Self> {
        let named = |rest: String| {
            let name = format!("{start}{rest}");
            let [sender, rank, campaign, zone] = Vec::from_iter(name.split(' ')).try_into().ok()?;
            Some(Self {
                way,
                sender: sender.into(),
                rank: rank.parse().ok()?,
                campaign: campaign.into(),
                timezone: (!zone.is_empty()).then(|| zone.into()),
            })
        };
        store::counts(&format!("outbox/{} {start}", word(way)))
            .into_keys()
            .filter_map(named)
            .collect()
    }

    pub fn domain(&self) -> &str {
        self.sender.rsplit('@').next().unwrap_or_default()
    }

    /// A count of the same name says how many they are.
    pub fn letters(&self) -> List<Letter> {
        let Self { way, sender, rank, campaign, timezone } = self;
        let zone = timezone.as_deref().unwrap_or_default();
        List::new(format!("outbox/{} {sender} {rank} {campaign} {zone}", word(way)))
    }
}
