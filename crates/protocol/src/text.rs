//! Text that a person or a model can be shown without anything hiding in it.

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory},
};

/// Whether `c` is a control, format or line-breaking character, or one that renders as nothing.
pub fn is_hidden(c: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    matches!(category, Control | Format | LineSeparator | ParagraphSeparator)
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// The NFC form of `text`, if it hides nothing and has at most `longest` code points in both forms.
pub fn safe(text: &str, longest: usize) -> Result<String, String> {
    if let Some(hidden) = text.chars().find(|c| is_hidden(*c)) {
        return Err(format!("holds the invisible character U+{:04X}", u32::from(hidden)));
    }
    let normal = ComposingNormalizerBorrowed::new_nfc().normalize(text);
    if text.chars().count().max(normal.chars().count()) > longest {
        return Err(format!("is longer than {longest} characters"));
    }
    Ok(normal.into_owned())
}

/// Somebody else's text as one visible line of at most `longest` characters.
pub fn one_line(text: &str, longest: usize) -> String {
    let mut visible = text.chars().map(|c| if is_hidden(c) { ' ' } else { c });
    let mut line: String = visible.by_ref().take(longest).collect();
    if visible.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn safe_text_is_kept_in_nfc() {
        assert_eq!(safe("Cafe\u{301}", 5).unwrap(), "Café");
    }

    #[test]
    fn the_length_must_fit_before_and_after_normalising() {
        assert!(safe("Cafe\u{301}", 4).is_err());
        assert!(safe("\u{958}", 1).is_err(), "NFC splits this letter in two");
    }

    #[test]
    fn invisible_characters_are_named() {
        for hidden in ['\n', '\u{85}', '\u{200B}', '\u{202E}', '\u{2028}', '\u{FE0F}', '\u{E0041}']
        {
            let fault = safe(&format!("a{hidden}b"), 10).unwrap_err();
            assert!(fault.ends_with(&format!("U+{:04X}", u32::from(hidden))), "{fault}");
        }
    }

    #[test]
    fn one_line_blanks_escapes_and_marks_a_cut() {
        assert_eq!(one_line("a\u{1b}[2Jb\n", 10), "a [2Jb ");
        assert_eq!(one_line("ééééé", 4), "ééé…");
    }
}
