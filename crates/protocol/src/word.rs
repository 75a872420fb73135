//! Types that travel as text.
//!
//! A new case in a Candid variant breaks every client compiled before it. A new word does not, so
//! the vocabularies that will grow are `text` on the wire and enums in Rust.

/// Makes a type with `Display` and `FromStr` a string in JSON and `text` in Candid.
/// `Name(String)` also gives the `Display`.
macro_rules! travels_as_text {
    ($name:ident(String)) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }

        $crate::word::travels_as_text!($name);
    };
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl candid::CandidType for $name {
            fn _ty() -> candid::types::Type {
                String::ty()
            }

            fn idl_serialize<S: candid::types::Serializer>(&self, to: S) -> Result<(), S::Error> {
                to.serialize_text(&self.to_string())
            }
        }
    };
}

/// Declares an enum of words. With `else Case`, a word from a later release reads as that case.
macro_rules! words {
    (
        $(#[$meta:meta])*
        pub enum $name:ident $(else $fallback:ident)? {
            $($(#[$case_meta:meta])* $case:ident = $word:literal,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $($(#[$case_meta])* $case,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$case),+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$case => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                let known = Self::ALL.iter().copied().find(|case| case.as_str() == word);
                known
                    $(.or(Some(Self::$fallback)))?
                    .ok_or_else(|| format!("expected one of {}", [$($word),+].join(", ")))
            }
        }

        $crate::word::travels_as_text!($name);
    };
}

pub(crate) use {travels_as_text, words};
