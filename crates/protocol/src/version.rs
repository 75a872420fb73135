//! Release versions, packed into one integer: major × 10,000 + minor × 100 + patch.

use std::{fmt, str::FromStr};

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{AppId, limits::JSON_INTEGER};

/// A number in JSON and Candid, and `1.2.3` to people.
#[derive(
    CandidType, Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize,
)]
#[serde(try_from = "u64")]
pub struct Version(u64);

impl Version {
    pub const FIRST: Self = Self(100);

    pub fn packed(self) -> u64 {
        self.0
    }

    /// The file name of this release of `app`.
    pub fn archive_name(self, app: &AppId) -> String {
        format!("{app}.v{self}.neutron")
    }
}

impl TryFrom<u64> for Version {
    type Error = &'static str;

    fn try_from(packed: u64) -> Result<Self, Self::Error> {
        match (Self::FIRST.0..=JSON_INTEGER).contains(&packed) {
            true => Ok(Self(packed)),
            false => Err("a version is major × 10000 + minor × 100 + patch, and 100 at least"),
        }
    }
}

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let plain = |part: &str| part.parse().ok().filter(|n: &u64| n.to_string() == part);
        match text.split('.').map(plain).collect::<Vec<_>>()[..] {
            [Some(major), Some(minor @ ..100), Some(patch @ ..100)] => {
                major.saturating_mul(10_000).saturating_add(minor * 100 + patch).try_into()
            }
            _ => Err("write a version like 1.2.3, with its last two numbers below 100"),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0 / 10_000, self.0 / 100 % 100, self.0 % 100)
    }
}
