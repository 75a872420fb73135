//! Countries, which decide whether a letter needs prior consent.

use std::{collections::BTreeMap, str::FromStr, sync::LazyLock};

use isocountry::CountryCode;
use neutron_protocol::text::one_line;

use crate::text::{key, plain_string};

/// An ISO 3166 alpha-2 code.
#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Country(&'static str);

plain_string!(Country);

/// Each line is a code and its names, with `|` between them.
const NAMES: [&str; 2] = [include_str!("cldr.txt"), include_str!("informal.txt")];

static BY_NAME: LazyLock<BTreeMap<String, &str>> = LazyLock::new(|| {
    let official = CountryCode::iter().flat_map(|country| {
        [country.alpha2(), country.alpha3(), country.name()].map(|name| (name, country.alpha2()))
    });
    let lines = NAMES.into_iter().flat_map(str::lines).filter(|line| !line.starts_with('#'));
    let other = lines.flat_map(|line| line.split('|').map(move |name| (name, &line[..2])));
    official.chain(other).map(|(name, code)| (name_key(name), code)).collect()
});

impl Country {
    pub fn as_str(&self) -> &str {
        self.0
    }

    /// None for a country that spans several, such as the US.
    pub fn timezone(&self) -> Option<&'static str> {
        include_str!("zones.txt").lines().find_map(|it| it.strip_prefix(self.0)?.strip_prefix(' '))
    }

    pub(crate) fn find(text: &str) -> Option<Self> {
        match CountryCode::for_alpha2(text) {
            Ok(country) => Some(Self(country.alpha2())),
            // Without its punctuation, `N/A` would be Namibia.
            Err(_) if key(text) == "na" && text.trim().len() > 2 => None,
            Err(_) => BY_NAME.get(&name_key(text)).copied().map(Self),
        }
    }

    /// Also reads `Berlin, Germany`, `DE - Germany` and `Germany (DE)`.
    pub(crate) fn of_place(text: &str) -> Option<Self> {
        Self::find(text).or_else(|| {
            let pieces = text.rsplit([',', '/', '(', ')']).flat_map(|piece| piece.rsplit(" - "));
            let mut pieces = pieces.map(str::trim).filter(|piece| !piece.is_empty());
            let last = pieces.next()?;
            let (country, before) = (Self::find(last)?, pieces.next().and_then(Self::find));
            // After a town, `CA` and `Georgia` are states.
            let is_name =
                (last.len() > 3 && last != "Georgia") || ["UK", "US", "USA"].contains(&last);
            before.map_or(is_name, |before| before == country).then_some(country)
        })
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
