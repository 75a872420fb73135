//! Correcting what is known of a person, and adding one whom another has pointed to.

use std::collections::BTreeMap;

use neutron_sdk::{Caller, Code, Digest, now, store, tool};
use revenue_formats::{Address, Country, Lead, TEXTS, fields};
use schemars::JsonSchema;
use serde::Serialize;

use super::{imports, people::Shown, queue::Revised, verifying};
use crate::{
    domain::{
        Result, Wire, calendar,
        campaign::Campaign,
        invalid,
        person::{Person, TIMEZONE, Verdict},
        rule,
        text::Line,
        touch::Label,
    },
    engine::{self, letters, people, suppressions},
    storage::{Settings, lists},
};

const MOST_FORMER_ADDRESSES: usize = 5;

#[derive(JsonSchema, Serialize)]
pub struct Corrected {
    #[serde(flatten)]
    person: Shown,
    /// Theirs that have not left, as they now stand.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    letters: Vec<Revised>,
}

/// Corrects what is given of a person. Their letters that have not left follow, and any that changes
/// needs approval again. Moving them out of a country that asks for consent needs `wire`.
#[tool(write, name = "crm.people.update", route = "PATCH /api/admin/crm/people/{id}")]
#[expect(clippy::too_many_arguments, reason = "they are the route's fields")]
pub fn update(
    caller: &Caller,
    id: u64,
    email: Option<Address>,
    first_name: Option<Line<200>>,
    last_name: Option<Line<200>>,
    company: Option<Line<200>>,
    title: Option<Line<200>>,
    website: Option<Line<200>>,
    linkedin_url: Option<Line<200>>,
    country: Option<Country>,
    /// Such as America/Chicago.
    timezone: Option<Line<64>>,
    /// Other fields to set, such as city. The rest stay.
    #[serde(default)]
    fields: BTreeMap<String, String>,
    /// The names of any of these, or of other fields, to leave empty.
    #[serde(default)]
    #[schemars(length(max = 100))]
    clear: Vec<String>,
) -> Result<Corrected> {
    let mut person: Person = store::need(&id)?;
    let (campaign, old): (Campaign, _) = (store::need(&person.campaign)?, person.lead.clone());
    campaign.check_may_shape(caller)?;
    clear.iter().try_for_each(|name| empty(&mut person.lead, name))?;
    timezone.as_deref().map(calendar::zone).transpose()?;
    let fields = fields.into_iter().chain(timezone.map(|it| (TIMEZONE.into(), it.to_string())));
    let fields = checked(&campaign, fields)?;
    let texts = [first_name, last_name, company, title, website, linkedin_url];
    person.lead.take_from(Lead { country, fields, ..with_texts(old.email.clone(), texts) });
    engine::fields::check_count(&person.lead.fields)?;
    if people::lifts_consent(&old, &person.lead, &Settings::get().consent_countries) {
        Wire::of(caller, "their letters would no longer wait for consent")?;
    }
    if let Some(email) = email.filter(|it| *it != old.email) {
        readdress(&mut person, &campaign, email)?;
    }
    let person = people::store_corrected(person).into();
    Ok(Corrected { person, letters: letters::open_to(id).map(Revised::from).collect() })
}

fn with_texts(email: Address, texts: [Option<Line<200>>; 6]) -> Lead {
    let mut lead = Lead::at(email);
    lead.texts_mut()
        .into_iter()
        .zip(texts)
        .for_each(|(own, it)| *own = it.map(|it| it.to_string()));
    lead
}

fn empty(lead: &mut Lead, name: &str) -> Result<()> {
    match TEXTS.iter().position(|it| *it == name) {
        Some(at) => *lead.texts_mut()[at] = None,
        None if name == "country" => lead.country = None,
        None if name == "email" => return Err(invalid("a person needs an address: give another")),
        None => lead.fields.retain(|own, _| !fields::is_same(own, name)),
    }
    Ok(())
}

/// Strict clients send `""` for what they leave alone.
fn checked(
    campaign: &Campaign,
    given: impl Iterator<Item = (String, String)>,
) -> Result<fields::Fields> {
    let (known, mut checked) = (engine::fields::names(&campaign.id), fields::Fields::new());
    for (header, value) in given.filter_map(|(name, it)| Some((name, fields::value(&it)?))) {
        let name = fields::name(&header).ok_or_else(|| {
            invalid(
                "a field needs a name of its own, and not that of a usual detail such as company",
            )
        })?;
        if !fields::fits(&value) {
            return Err(invalid(format!("{name} is over {} characters", fields::LONGEST_VALUE)));
        }
        checked.insert(engine::fields::spelling(&known, &name), value);
    }
    engine::fields::add_names(&campaign.id, checked.keys()).map(|()| checked)
}

/// A new address must not be a way round an opt-out.
fn readdress(person: &mut Person, campaign: &Campaign, email: Address) -> Result<()> {
    let old = &person.lead.email;
    let touches = lists::touches_of(person.id).all();
    let letters = letters::all_to(person.id);
    // Format 1 has no entry of its own for an objection that followed a bounce.
    let has_objected = person.has_withdrawn()
        || touches.iter().any(|it| it.label == Some(Label::Unsubscribe))
        || letters.iter().any(|it| it.transit.as_ref().is_some_and(|it| it.complained));
    if suppressions::is_unwanted(old) || has_objected && suppressions::covers(old) {
        return Err(rule(format!(
            "{old} is on the do-not-contact list, so their address stays until an owner lifts that"
        )));
    }
    if letters.iter().any(|it| it.is_in_doubt() || it.is_handed_out()) {
        return Err(rule(format!(
            "a letter to {old} may be on its way: first say whether it left"
        )));
    }
    if person.former_emails.len() >= MOST_FORMER_ADDRESSES {
        return Err(Code::LimitReached.because("they have been written to at too many addresses"));
    }
    if people::in_campaign(campaign, &email).is_some_and(|other| other.id != person.id) {
        return Err(Code::Conflict.because(format!("{email} is in this campaign already")));
    }
    let (was_checked, was_written_to) =
        (person.verdict() != Verdict::Unknown, people::was_written_to(person));
    person.readdress(email, was_written_to || !touches.is_empty(), now());
    if was_checked { verifying::check_now(person) } else { Ok(()) }
}

/// Adds someone whom a person has pointed to, in the same campaign, and checks their address. At the
/// same domain they get that person's company and country. They are not enrolled.
#[tool(
    write,
    additive,
    name = "crm.people.refer",
    route = "POST /api/admin/crm/people/{id}/referrals"
)]
#[expect(clippy::too_many_arguments, reason = "they are the route's fields")]
pub fn refer(
    caller: &Caller,
    /// Who pointed to them.
    id: u64,
    email: Address,
    first_name: Option<Line<200>>,
    last_name: Option<Line<200>>,
    company: Option<Line<200>>,
    title: Option<Line<200>>,
    country: Option<Country>,
) -> Result<Shown> {
    let Person { campaign, lead: referrer, .. } = store::need(&id)?;
    let campaign: Campaign = store::need(&campaign)?;
    campaign.check_not_archived()?;
    if people::in_campaign(&campaign, &email).is_some() {
        return Err(Code::Conflict.because(format!("{email} is in this campaign already")));
    }
    if suppressions::covers(&email) {
        return Err(rule(format!("{email} is on the do-not-contact list")));
    }
    let (domain, mut lead) = (email.domain(), Lead::at(email.clone()));
    if domain == referrer.email.domain() && !domain.is_shared() {
        (lead.company, lead.website, lead.country) =
            (referrer.company, referrer.website, referrer.country);
    }
    lead.take_from(Lead {
        country,
        ..with_texts(email, [first_name, last_name, company, title, None, None])
    });
    // As an import of one, so that it can be removed as one.
    let (name, sha256) = ("A referral".to_owned().try_into().ok(), Digest::of("").to_string());
    let batch = imports::write(&campaign, vec![(lead, None)], name, sha256, caller)?;
    let added = store::change(&batch.first_person_id, |person: &mut Person| {
        person.referred_by = Some(id);
        verifying::check_now(person)
    });
    added.map(Shown::from)
}
