//! The evidence that letters may cite.

use neutron_sdk::{
    now,
    store::{self, Cursor, Limit, Source, paged},
    tool,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::previews;
use crate::{
    domain::{
        Result,
        calendar::Day,
        claim::{Claim, Status},
        invalid,
        text::{Line, Locale, Prose},
    },
    engine::upkeep,
};

#[derive(JsonSchema, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    claim: Claim,
    citable: bool,
}

impl From<Claim> for Shown {
    fn from(claim: Claim) -> Self {
        Self { citable: claim.why_not_citable(&Day::of(now())).is_none(), claim }
    }
}

paged!(Claims { claims: Shown });

/// Lists claims.
#[tool(read, name = "crm.claims.list", route = "GET /api/admin/crm/claims")]
pub fn list(
    /// Those in this language, and those that name none.
    locale: Option<Locale>,
    citable: Option<bool>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Claims {
    let show = |claim: Claim| {
        let suits = locale
            .as_ref()
            .zip(claim.locale.as_ref())
            .is_none_or(|(a, b)| a.language() == b.language());
        Some(Shown::from(claim))
            .filter(|it| suits && citable.is_none_or(|citable| citable == it.citable))
    };
    Source::All.page(cursor, limit, show).into()
}

/// Proposes a claim. A letter may cite it once a person has approved it.
#[tool(write, additive, name = "crm.claims.create", route = "POST /api/admin/crm/claims")]
pub fn create(
    claim: Prose<1000>,
    proof_source: Line<500>,
    locale: Option<Locale>,
) -> Result<Shown> {
    let id = store::next_id::<Claim>()?;
    store::add(Claim { id, claim, proof_source, locale, status: Status::Proposed, review_by: None })
        .map(Shown::from)
}

/// Edits a claim, which withdraws its approval.
#[tool(write, name = "crm.claims.update", route = "PATCH /api/admin/crm/claims/{id}")]
pub fn update(
    id: u64,
    claim: Option<Prose<1000>>,
    proof_source: Option<Line<500>>,
    locale: Option<Locale>,
    /// True makes it a claim for every language.
    #[serde(default)]
    clear_locale: bool,
) -> Result<Shown> {
    change(id, Status::Proposed, None, |old| {
        old.claim = claim.unwrap_or(old.claim.clone());
        old.proof_source = proof_source.unwrap_or(old.proof_source.clone());
        old.locale = super::edited(old.locale.take(), locale, clear_locale);
    })
}

/// Approves a claim until a day.
#[tool(write, name = "crm.claims.approve", route = "POST /api/admin/crm/claims/{id}/approve")]
#[tool(wire = "it lets letters state the claim as fact", title = "Approve a claim")]
#[tool(preview = previews::claim, outcome = previews::says("Letters may now cite it."))]
pub fn approve(
    id: u64,
    /// The last day on which it may be cited.
    review_by: Day,
) -> Result<Shown> {
    if review_by < Day::of(now()) {
        return Err(invalid(format!("{review_by} has passed: give today or a later day")));
    }
    change(id, Status::Approved, Some(review_by), |_| ())
}

/// Retires a claim, which holds the letters that cite it.
#[tool(write, name = "crm.claims.retire", route = "POST /api/admin/crm/claims/{id}/retire")]
pub fn retire(id: u64) -> Result<Shown> {
    change(id, Status::Retired, None, |_| ())
}

/// Deletes a claim, and returns it. Letters that cite it are held until they no longer do.
#[tool(write, name = "crm.claims.delete", route = "DELETE /api/admin/crm/claims/{id}")]
pub fn delete(id: u64) -> Result<Shown> {
    upkeep::review_all_letters();
    store::delete::<Claim>(&id).map(Shown::from)
}

fn change(
    id: u64,
    status: Status,
    review_by: Option<Day>,
    edit: impl FnOnce(&mut Claim),
) -> Result<Shown> {
    let mut claim = Claim { status, review_by, ..store::need(&id)? };
    edit(&mut claim);
    store::put(&claim);
    upkeep::review_all_letters();
    Ok(claim.into())
}
