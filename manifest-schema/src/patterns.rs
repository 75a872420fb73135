//! The kinds of string that more than one part of a manifest uses.

use neutron_protocol::{
    AppId, Digest,
    names::{canister_principal, is_symbol},
};

use crate::shape::{Pattern, Shape, span};

pub const APP_ID: Shape = Shape::Spelled(&Pattern {
    wants: "small letters and digits, with single `_` between them",
    length: span(4..=30),
    accepts: AppId::is_well_formed,
    regex: "[a-z0-9]+(_[a-z0-9]+)*",
});

pub const SYMBOL_PATTERN: Pattern = Pattern {
    wants: "letters, digits and `_`, not starting with a digit",
    length: span(1..=128),
    accepts: is_symbol,
    regex: "[A-Za-z_][A-Za-z0-9_]*",
};
pub const SYMBOL: Shape = Shape::Spelled(&SYMBOL_PATTERN);

pub const RESOURCE_ID: Shape = Shape::Spelled(&small_word(1, 40));
pub const PROVIDER: Shape = Shape::Spelled(&small_word(2, 32));
pub const ALIAS: Pattern = small_word(1, 30);

pub const TILE_ID: Pattern = Pattern {
    wants: "small letters, digits and `_`",
    length: span(1..=30),
    accepts: |id| is_small(id, "_"),
    regex: "[a-z0-9_]+",
};

pub const DIGEST: Shape = Shape::Spelled(&Pattern {
    wants: "a SHA-256 digest in small hex digits",
    length: span(64..=64),
    accepts: |digest| digest.parse::<Digest>().is_ok(),
    regex: "[0-9a-f]+",
});

pub const CANISTER: Shape = Shape::Spelled(&Pattern {
    wants: "a canister's id in small letters, such as `ryjl3-tyaaa-aaaaa-aaaba-cai`",
    length: span(9..=63),
    accepts: |id| canister_principal(id).is_some(),
    regex: "[a-z2-7]{5}(-[a-z2-7]{1,5})+",
});

pub const HEADER: Shape = Shape::Spelled(&Pattern {
    wants: "a header name in small letters, and not one that the kernel or the transport sets",
    length: span(1..=64),
    accepts: is_free_header,
    regex: "[a-z0-9][a-z0-9-]*",
});

pub const fn small_word(shortest: u64, longest: u64) -> Pattern {
    Pattern {
        wants: "a small letter, then small letters, digits and `_`",
        length: span(shortest..=longest),
        accepts: |word| word.starts_with(|c: char| c.is_ascii_lowercase()) && is_small(word, "_"),
        regex: "[a-z][a-z0-9_]*",
    }
}

/// Whether `name` is a header in small letters, and not one that the kernel or the transport sets.
pub fn is_free_header(name: &str) -> bool {
    const RESERVED: [&str; 13] = [
        "connection",
        "content-encoding",
        "content-length",
        "cookie",
        "host",
        "idempotency-key",
        "keep-alive",
        "origin",
        "set-cookie",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
    ];
    (1..=64).contains(&name.len())
        && is_small(name, "-")
        && !RESERVED.contains(&name)
        && !["-", "ic-", "proxy-", "sec-"].iter().any(|it| name.starts_with(it))
}

/// Whether `text` holds only ASCII letters, digits and `others`.
pub fn is_plain(text: &str, others: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

/// Whether `text` holds only small ASCII letters, digits and `others`.
pub fn is_small(text: &str, others: &str) -> bool {
    text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || others.contains(c))
}

/// Whether `path` has no backslash, and no empty, `.` or `..` segment.
pub fn is_relative_path(path: &str) -> bool {
    !path.contains('\\') && path.split('/').all(|segment| !matches!(segment, "" | "." | ".."))
}

/// Whether `path` is 1 to `most` times `/<segment>`, with nothing in it that a URL escapes.
pub fn is_url_path(path: &str, most: usize) -> bool {
    path.strip_prefix('/').is_some_and(|path| {
        is_plain(path, "._~-/") && is_relative_path(path) && path.split('/').count() <= most
    })
}
