//! The sending estate, and the settings that name its fleets.

use neutron_sdk::{
    Millis,
    store::{Marks, Record},
};

use crate::{
    domain::{
        Result,
        fleet::{DomainState, Identity, SendingDomain},
        mailbox::Mailbox,
        rule,
    },
    engine::{fleets, mailboxes, upkeep},
    storage::{Settings, table, tallies::Tally},
};

impl Record for Settings {
    table!("settings" / "settings" in Settings, at most 1, |_| String::new());
    const BOOKKEEPING: &[&str] = &["recheck_from", "reschedule_from", "rewound_at_ms"];

    fn restored(old: Option<&Self>, _: Option<&Self>, _: Millis) -> Result<()> {
        upkeep::review_all_letters();
        old.map_or(Ok(()), |old| fleets::check_kept(&old.fleets))
    }
}

impl Record for SendingDomain {
    table!("domain" in Domains, at most 200, |it| it.domain.to_string());

    /// A pause stays, and so does its domain, which could otherwise be added again without it.
    fn restore(now: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        let Some(paused) = now.filter(|it| it.state == DomainState::Paused) else {
            return Ok(wanted);
        };
        let (state, paused_because) = (paused.state, paused.paused_because.clone());
        Ok(Some(Self { state, paused_because, ..wanted.unwrap_or_else(|| paused.clone()) }))
    }

    fn restored(_: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        fleets::note(new.and_then(|it| it.fleet.as_ref()))
    }
}

impl Record for Mailbox {
    table!("mailbox" / "mailboxes" in Mailboxes, at most 5_000, |it| it.address.to_string());

    fn mark(&self, marks: &mut Marks<Self>) {
        let warmth = if self.warm { "warm" } else { "cold" };
        marks.count(Tally::Mailboxes.name(self.fleet.as_ref(), warmth));
        marks.belongs_to::<SendingDomain>(self.address.domain().as_str());
    }

    /// As with a domain, a pause stays. So does a mailbox that is connected.
    fn restore(now: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        let Some(now) = now else { return Ok(wanted) };
        let stays = now.paused_because.is_some() || mailboxes::is_connected(&now.address);
        let wanted = wanted.or_else(|| stays.then(|| now.clone()));
        Ok(wanted.map(|it| Self { paused_because: now.paused_because.clone(), ..it }))
    }

    fn restored(_: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        fleets::note(new.and_then(|it| it.fleet.as_ref()))
    }
}

impl Record for Identity {
    table!("identity" / "identities" in Identities, at most 1_000, |it| it.address.to_string());

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.belongs_to::<SendingDomain>(self.address.domain().as_str());
    }

    fn restored(old: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        if let Some(Self { address, .. }) = old.filter(|_| new.is_none())
            && let Some(campaign) = fleets::sending_as(address).first()
        {
            return Err(rule(format!("the campaign {} sends as {address} now", campaign.id)));
        }
        upkeep::review_all_letters();
        Ok(())
    }
}
