//! Making a campaign, setting it up, and switching it on and off.

use neutron_sdk::{
    Caller, Code,
    store::{self, Cursor, Limit, List, Source, paged},
    tool,
};
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{edited, previews};
use crate::{
    domain::{
        Result,
        calendar::{self, Window},
        campaign::{Campaign, ReviewPolicy, Setup, Status},
        fleet::Identity,
        import::Batch,
        invalid,
        money::{Budget, Cap, Scope},
        rule,
        sequence::{Sequence, Step},
        text::{Line, Locale, Prose, Slug},
    },
    engine::{budgets, sequence, upkeep},
    storage::{budget_key, tallies::Tally},
};

/// What one message can take along with a campaign.
const IMPORTS_DELETED: usize = 5000;

paged!(Campaigns { campaigns: Campaign });

/// Lists the campaigns.
#[tool(read, name = "crm.campaigns.list", route = "GET /api/admin/crm/campaigns")]
pub fn list(cursor: Option<Cursor>, limit: Option<Limit>) -> Campaigns {
    Source::All.page(cursor, limit, Some).into()
}

/// Creates a campaign. It sends nothing until a person activates it.
#[tool(write, additive, name = "crm.campaigns.create", route = "POST /api/admin/crm/campaigns")]
pub fn create(
    name: Line<120>,
    /// Made from the name, if absent.
    id: Option<Slug>,
    /// Such as da-DK. It sets the language of the line that says how to opt out.
    locale: Option<Locale>,
    brief: Option<Prose<4000>>,
) -> Result<Campaign> {
    let id = id.map_or_else(|| name.to_string().try_into(), Ok).map_err(invalid)?;
    store::check_free::<Campaign>(&id)?;
    store::add(Campaign {
        locale,
        brief,
        ..Campaign::draft(id, store::next_id::<Campaign>()?, name)
    })
}

#[derive(JsonSchema, Serialize)]
pub struct Whole {
    #[serde(flatten)]
    campaign: Campaign,
    steps: Vec<Step>,
}

/// Returns a campaign with its sequence.
#[tool(read, name = "crm.campaigns.get", route = "GET /api/admin/crm/campaigns/{id}")]
pub fn get(id: Slug) -> Result<Whole> {
    Ok(Whole { campaign: store::need(&id)?, steps: sequence::saved(&id).steps })
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    Brief,
    Locale,
}

/// Changes a campaign's name, brief or locale.
#[tool(write, name = "crm.campaigns.update", route = "PATCH /api/admin/crm/campaigns/{id}")]
pub fn update(
    caller: &Caller,
    id: Slug,
    name: Option<Line<120>>,
    brief: Option<Prose<4000>>,
    locale: Option<Locale>,
    /// What to leave empty.
    #[serde(default)]
    clear: Vec<Detail>,
) -> Result<Campaign> {
    change(&id, |campaign| {
        let locale = edited(campaign.locale.clone(), locale, clear.contains(&Detail::Locale));
        if locale != campaign.locale {
            campaign.check_may_shape(caller)?;
        }
        campaign.name = name.unwrap_or(campaign.name.clone());
        campaign.brief = edited(campaign.brief.take(), brief, clear.contains(&Detail::Brief));
        campaign.locale = locale;
        Ok(())
    })
}

#[derive(JsonSchema, Serialize)]
pub struct Readiness {
    campaign: Slug,
    status: Status,
    #[serde(flatten)]
    setup: Setup,
    budget: Option<Cap>,
    /// What still blocks activation.
    blockers: Vec<&'static str>,
    /// The same, for programs.
    missing: Vec<Requirement>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum Requirement {
    Sequence,
    PostalAddress,
    Identity,
}

/// Returns a campaign's setup, and what still blocks its activation.
#[tool(read, name = "crm.campaigns.setup", route = "GET /api/admin/crm/campaigns/{id}/setup")]
pub fn setup(id: Slug) -> Result<Readiness> {
    let campaign = store::need(&id)?;
    let ((missing, blockers), budget) = (blockers(&campaign), budgets::cap(Scope::Campaign, &id));
    let Campaign { status, setup, .. } = campaign;
    Ok(Readiness { campaign: id, status, setup, budget, blockers, missing })
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Restriction {
    SendWindow,
    Budget,
}

/// Changes the parts of a campaign's setup that are given.
#[tool(write, name = "crm.campaigns.setup_put", route = "PUT /api/admin/crm/campaigns/{id}/setup")]
#[tool(title = "Change a campaign's setup", preview = previews::setup::changes)]
#[tool(outcome = previews::says("The setup is saved."))]
#[tool(wire = "it decides whether a person reviews each letter, or who the letters go out as")]
#[tool(wire_when = json!({"anyOf": [
    {"required": ["review_policy"]},
    {"required": ["confirm_no_human_review"]},
    {"required": ["identity_pool"]},
]}))]
#[expect(clippy::too_many_arguments, reason = "they are the route's fields")]
pub fn setup_put(
    caller: &Caller,
    id: Slug,
    /// Such as Europe/Copenhagen.
    timezone: Option<Line<64>>,
    send_window: Option<Window>,
    /// Keeps the window in each lead's own time zone: their field `timezone`, or their country's.
    in_lead_timezone: Option<bool>,
    /// The sender's. Every letter carries it.
    postal_address: Option<Prose<400>>,
    budget: Option<Cap>,
    review_policy: Option<ReviewPolicy>,
    /// Must be true to set the review policy to `none`.
    confirm_no_human_review: Option<bool>,
    /// The addresses of the identities that it sends as.
    #[schemars(length(max = 50))]
    identity_pool: Option<Vec<Address>>,
    /// What to do without.
    #[serde(default)]
    clear: Vec<Restriction>,
) -> Result<Readiness> {
    change(&id, |campaign| {
        if review_policy == Some(ReviewPolicy::None) && !caller.is_for_an_owner() {
            return Err(
                Code::OwnerOnly.because("only an owner may let letters leave without review")
            );
        }
        if review_policy == Some(ReviewPolicy::None) && confirm_no_human_review != Some(true) {
            return Err(rule(
                "letters would leave unread: confirm that there is to be no human review",
            ));
        }
        postal_address.as_ref().map(|_| campaign.check_may_shape(caller)).transpose()?;
        timezone.as_deref().map(calendar::zone).transpose()?;
        send_window.as_ref().map(Window::hours).transpose()?;
        identity_pool
            .iter()
            .flatten()
            .try_for_each(|it| store::need::<Identity>(it.as_str()).map(drop))?;
        if let Some(cap) = budget {
            cap.currency.check()?;
            store::add(Budget { scope_kind: Scope::Campaign, scope_id: id.clone(), cap })?;
        } else if clear.contains(&Restriction::Budget) {
            store::remove::<Budget>(&budget_key(Scope::Campaign, &id));
        }
        let old = campaign.setup.clone();
        campaign.setup = Setup {
            timezone: timezone.or(old.timezone),
            send_window: edited(
                old.send_window,
                send_window,
                clear.contains(&Restriction::SendWindow),
            ),
            in_lead_timezone: in_lead_timezone.unwrap_or(old.in_lead_timezone),
            postal_address: postal_address.or(old.postal_address),
            review_policy: review_policy.unwrap_or(old.review_policy),
            identity_pool: identity_pool.unwrap_or(old.identity_pool),
        };
        Ok(())
    })?;
    setup(id)
}

/// Lets a campaign's approved letters leave. It also resumes a paused or archived campaign.
#[tool(
    write,
    name = "crm.campaigns.activate",
    route = "POST /api/admin/crm/campaigns/{id}/activate"
)]
#[tool(wire = "it lets a campaign's letters leave", title = "Activate a campaign")]
#[tool(preview = previews::setup::campaign, outcome = previews::setup::activated)]
pub fn activate(id: Slug) -> Result<Campaign> {
    change(&id, |campaign| {
        campaign.status = Status::Active;
        match blockers(campaign).1.join("; ") {
            blockers if blockers.is_empty() => Ok(()),
            blockers => Err(rule(format!("{id} is not ready to activate: {blockers}"))),
        }
    })
}

/// Delays all of a campaign's letters until a person activates it again. They keep their approvals.
#[tool(
    write,
    protective,
    name = "crm.campaigns.pause",
    route = "POST /api/admin/crm/campaigns/{id}/pause"
)]
pub fn pause(id: Slug) -> Result<Campaign> {
    change(&id, |campaign| campaign.check_not_archived().map(|()| campaign.status = Status::Paused))
}

/// Ends a campaign: its letters are held, and it takes no more people. Nothing is deleted.
#[tool(write, name = "crm.campaigns.archive", route = "POST /api/admin/crm/campaigns/{id}/archive")]
pub fn archive(id: Slug) -> Result<Campaign> {
    change(&id, |campaign| {
        campaign.status = Status::Archived;
        Ok(())
    })
}

/// Makes an archived campaign a draft again. Its letters go back to their reviewer, and none leaves
/// until a person activates it.
#[tool(
    write,
    name = "crm.campaigns.unarchive",
    route = "POST /api/admin/crm/campaigns/{id}/unarchive"
)]
pub fn unarchive(id: Slug) -> Result<Campaign> {
    change(&id, |campaign| match std::mem::replace(&mut campaign.status, Status::Draft) {
        Status::Archived => Ok(()),
        _ => Err(rule(format!("{id} is not archived"))),
    })
}

/// Deletes a campaign that has no people and no costs, with its sequence, its budget and the records
/// of its imports.
#[tool(write, name = "crm.campaigns.delete", route = "DELETE /api/admin/crm/campaigns/{id}")]
pub fn delete(id: Slug) -> Result<Campaign> {
    if !Tally::People.of(Some(&id)).is_empty() {
        return Err(Code::Conflict.because(format!(
            "{id} still has people: remove those of each import first, or archive it if any has heard from you"
        )));
    }
    for key in List::<Batch>::belonging_to::<Campaign>(&id).keys("", IMPORTS_DELETED) {
        store::remove::<Batch>(&key);
    }
    store::remove::<Sequence>(&id);
    store::remove::<Budget>(&budget_key(Scope::Campaign, &id));
    store::delete(&id)
}

fn change(id: &Slug, edit: impl FnOnce(&mut Campaign) -> Result<()>) -> Result<Campaign> {
    store::change(id, edit).inspect(|_| upkeep::review_all_letters())
}

/// What the campaign lacks, each also in words.
fn blockers(campaign: &Campaign) -> (Vec<Requirement>, Vec<&'static str>) {
    use Requirement as R;
    let Setup { postal_address, identity_pool, .. } = &campaign.setup;
    let has_sender = identity_pool
        .iter()
        .filter_map(|it| store::get::<Identity>(it.as_str()))
        .any(|it| it.active);
    let blockers = [
        sequence::saved(&campaign.id)
            .steps
            .is_empty()
            .then_some((R::Sequence, "it has no sequence")),
        postal_address.is_none().then_some((R::PostalAddress, "it has no postal address")),
        (!has_sender).then_some((R::Identity, "it has no active identity to send as")),
    ];
    blockers.into_iter().flatten().unzip()
}
