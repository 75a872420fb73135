//! What programs and people write in a cell that has no value.

use crate::text::key;

const LONGEST: usize = 24;
#[rustfmt::skip]
const PLACEHOLDERS: &[&str] = &[
    "0", "na", "nan", "nil", "null", "none", "unknown", "undefined", "empty", "blank", "missing",
    "novalue", "noname", "nodata", "notavailable", "notapplicable", "notprovided", "notset",
    "notfound", "notspecified", "tbd", "tba", "ka", "keineangabe", "unbekannt", "inconnu",
    "inconnue", "nonrenseigne", "desconocido", "sindatos", "onbekend", "nvt", "ukendt",
];
/// Spelled just so, these are people's names.
const NAMES: &[&str] = &["Na", "Nan", "Nil", "Ka"];

/// Whether `text` is blank, or says only that there is no value: `N/A`, `null`, `-`, `#REF!`.
pub fn is_placeholder(text: &str) -> bool {
    let is_formula_error =
        text.starts_with('#') && text.ends_with(['!', '?']) && !text.contains(' ');
    text.chars().all(|c| "-–—_.?*/… ".contains(c))
        || is_formula_error
        || text.len() <= LONGEST
            && PLACEHOLDERS.contains(&key(text).as_str())
            && !NAMES.contains(&text)
}
