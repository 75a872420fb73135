//! The names of the other fields in a campaign, which its letters may use and its export has.

use std::collections::BTreeSet;

use neutron_sdk::{Code, store};
use revenue_formats::fields::{self, Fields};

use crate::domain::{Result, person::FieldNames, text::Slug};

const MOST_NAMES: usize = 200;

pub fn names(campaign: &Slug) -> BTreeSet<String> {
    store::get(campaign).map(|it: FieldNames| it.names).unwrap_or_default()
}

/// As the campaign already spells it, if it does.
pub fn spelling(known: &BTreeSet<String>, name: &str) -> String {
    known.iter().find(|it| fields::is_same(it, name)).map_or(name, String::as_str).to_owned()
}

pub fn check_count(fields: &Fields) -> Result<()> {
    match fields.len() > fields::MOST {
        true => {
            Err(Code::LimitReached.because(format!("a person has {} fields at most", fields::MOST)))
        }
        false => Ok(()),
    }
}

pub fn add_names<'a>(campaign: &Slug, new: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut names = names(campaign);
    let before = names.len();
    names.extend(new.into_iter().cloned());
    if names.len() > MOST_NAMES {
        return Err(Code::LimitReached.because(format!(
            "a campaign has {MOST_NAMES} different fields at most: leave some columns out"
        )));
    }
    if names.len() > before {
        store::add(FieldNames { campaign: campaign.clone(), names })?;
    }
    Ok(())
}
