//! App ids, and the physical Candid names that derive from them.

use std::{fmt, str::FromStr};

use crate::word::travels_as_text;

/// The function that runs an app's reading tools and describes all of them.
pub const TOOLS_QUERY: &str = "tools_query";
/// The function that runs an app's writing tools.
pub const TOOLS_UPDATE: &str = "tools_update";

/// 4 to 30 small letters and digits with single `_` between them, which leaves `__` to separate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AppId(String);

impl AppId {
    /// `const`, so that the SDK can refuse a bad id at compile time.
    pub const fn is_well_formed(id: &str) -> bool {
        let bytes = id.as_bytes();
        let (mut at, mut previous) = (0, b'_');
        while at < bytes.len() {
            match bytes[at] {
                b'a'..=b'z' | b'0'..=b'9' => {}
                b'_' if previous != b'_' => {}
                _ => return false,
            }
            previous = bytes[at];
            at += 1;
        }
        previous != b'_' && matches!(bytes.len(), 4..=30)
    }

    /// Well formed, but never installed.
    pub fn is_reserved(&self) -> bool {
        matches!(self.as_str(), "kernel" | "constructor" | "prototype")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name under which the app's canister exports `function`.
    pub fn physical_name(&self, function: &str) -> String {
        format!("app_{self}__{function}")
    }
}

impl FromStr for AppId {
    type Err = &'static str;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        if Self::is_well_formed(id) {
            Ok(Self(id.to_owned()))
        } else {
            Err("an app id has 4 to 30 small letters and digits, with single `_` between them")
        }
    }
}

impl fmt::Display for AppId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

travels_as_text!(AppId);

/// Whether `name` has 1 to `longest` ASCII letters, digits, `_`, `.` and `-`.
pub fn is_plain_name(name: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

pub fn is_tool_name(name: &str) -> bool {
    is_plain_name(name, 128)
}
