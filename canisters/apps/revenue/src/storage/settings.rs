//! The few values of which the app has one.

use std::collections::BTreeMap;

use neutron_sdk::{Millis, store};
use revenue_formats::Country;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{fleet::Fleets, text::Slug};

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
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
        store::get("").unwrap_or_default()
    }

    pub fn change(edit: impl FnOnce(&mut Self)) {
        let mut settings = Self::get();
        edit(&mut settings);
        store::put(&settings);
    }
}
