//! A credential from standard input: typed unseen at a terminal, or piped as a file was saved.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, ensure};
use neutron_protocol::{connection::Secret, text::is_hidden};

/// Room for the longest credential in UTF-16. The kernel has the exact limit.
const MOST_BYTES: usize = 16 * 1024;
const SOURCE: &str = "standard input";

pub const NOT_AN_ARGUMENT: &str = "a secret comes from standard input, because your shell's \
    history keeps arguments: leave it out, and paste it when asked";

pub fn read(what: &str) -> Result<Secret> {
    tidy(&input(&format!("Paste {what} (it stays hidden): "))?, SOURCE, what)
}

pub fn read_password(what: &str) -> Result<Secret> {
    tidy_line(&input(&format!("Paste {what} (it stays hidden): "))?, SOURCE, what)
}

pub fn read_if_any(what: &str) -> Result<Option<Secret>> {
    let bytes = input(&format!("Paste {what} (it stays hidden), or press Enter for none: "))?;
    (!bytes.trim_ascii().is_empty()).then(|| tidy(&bytes, SOURCE, what)).transpose()
}

fn input(prompt: &str) -> Result<Vec<u8>> {
    if io::stdin().is_terminal() {
        return Ok(rpassword::prompt_password(prompt).context("nothing was stored")?.into());
    }
    let mut bytes = Vec::new();
    let mut input = io::stdin().take(MOST_BYTES as u64 + 1);
    input.read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(bytes)
}

/// No message repeats any of the input.
pub fn tidy(bytes: &[u8], source: &str, what: &str) -> Result<Secret> {
    let secret = tidy_line(bytes, source, what)?;
    let is_one_word = !secret.expose().contains(char::is_whitespace);
    ensure!(is_one_word, "{source} has several words: give {what} by itself");
    Ok(secret)
}

/// For a password, which may have spaces.
pub fn tidy_line(bytes: &[u8], source: &str, what: &str) -> Result<Secret> {
    ensure!(bytes.len() <= MOST_BYTES, "{source} is far too long to be {what}");
    // A byte-order mark can also choose UTF-16, which is how Windows PowerShell saves text.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!is_malformed, "{source} is not text, so it is not {what}");
    let secret = text.trim_matches(|c: char| c.is_whitespace() || is_hidden(c));
    ensure!(!secret.is_empty(), "{source} is empty, where {what} should be");
    ensure!(
        !secret.contains(char::is_control),
        "{source} has several lines: give {what} by itself"
    );
    Ok(Secret::new(secret))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_that_a_file_was_saved_makes_no_difference() {
        let utf_16 = "\u{FEFF}re_key\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = ["re_key", "re_key\n", "\u{FEFF} re_key \r\n\r\n", "\t\u{A0}re_key\u{200B}\n"];
        for saved in texts.map(Vec::from).into_iter().chain([utf_16]) {
            assert_eq!(tidy(&saved, SOURCE, "the key").unwrap().expose(), "re_key", "{saved:?}");
        }
    }

    #[test]
    fn a_refusal_names_the_cause_and_not_the_input() {
        for (input, cause) in [
            (b"\xEF\xBB\xBF\r\n".to_vec(), "empty"),
            (b"re_one\nre_two\n".to_vec(), "several"),
            (b"Bearer re_one".to_vec(), "several"),
            (b"re_one\xFF".to_vec(), "not text"),
            (b"re_one".repeat(3000), "too long"),
        ] {
            let message = tidy(&input, SOURCE, "the key").unwrap_err().to_string();
            assert!(message.contains(cause) && !message.contains("re_"), "{message}");
        }
    }
}
