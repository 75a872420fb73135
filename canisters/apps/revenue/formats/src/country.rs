//! Countries, which decide whether a letter needs prior consent.

use std::{collections::BTreeMap, str::FromStr, sync::LazyLock};

use isocountry::CountryCode;
use neutron_protocol::text::one_line;

use crate::text::{key, plain_string};

/// An ISO 3166 alpha-2 code.
#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Country(&'static str);

plain_string!(Country);

/// Each line is a code, then the everyday and native names that ISO's own list lacks.
const OTHER_NAMES: &str = include_str!("countries.txt");

static BY_NAME: LazyLock<BTreeMap<String, &str>> = LazyLock::new(|| {
    let official = CountryCode::iter().flat_map(|country| {
        [country.alpha2(), country.alpha3(), country.name()].map(|name| (name, country.alpha2()))
    });
    let other = (OTHER_NAMES.lines().filter_map(|line| line.split_once(' ')))
        .flat_map(|(code, names)| names.split(", ").map(move |name| (name, code)));
    official.chain(other).map(|(name, code)| (name_key(name), code)).collect()
});

impl Country {
    pub fn as_str(&self) -> &str {
        self.0
    }

    pub(crate) fn find(text: &str) -> Option<Self> {
        match CountryCode::for_alpha2(text) {
            Ok(country) => Some(Self(country.alpha2())),
            // Without its punctuation, `N/A` would be Namibia.
            Err(_) if key(text) == "na" && text.trim().len() > 2 => None,
            Err(_) => BY_NAME.get(&name_key(text)).copied().map(Self),
        }
    }
}

impl FromStr for Country {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::find(text).ok_or_else(|| {
            format!("\"{}\" is not a country: use a two-letter code like DK", one_line(text, 80))
        })
    }
}

fn name_key(name: &str) -> String {
    let name = name.trim_start().to_lowercase().replace('&', "and").replace("st. ", "saint ");
    key(name.strip_prefix("the ").unwrap_or(&name))
}
