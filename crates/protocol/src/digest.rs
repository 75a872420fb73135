//! SHA-256, the only hash, and the JSON form that is hashed.

use std::{fmt, str::FromStr};

use serde_json::Value;
use sha2::{Digest as _, Sha256};

use crate::word::travels_as_text;

/// A SHA-256 hash, written as 64 small hex digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = hex::FromHex::from_hex(text).ok();
        let is_small = !text.bytes().any(|digit| digit.is_ascii_uppercase());
        bytes.filter(|_| is_small).map(Self).ok_or("a digest is 64 hex digits in small letters")
    }
}

travels_as_text!(Digest);

/// JSON with sorted keys and no white space, so that equal values hash alike.
pub fn canonical_json(value: &mut Value) -> String {
    value.sort_all_objects();
    value.to_string()
}
