//! Fitting a run's result and prints into [`RESULT_CHARACTERS`], the result first.

use neutron_protocol::run::RESULT_CHARACTERS;
use serde_json::Value;

/// Kept for prints however long the result is, so that their note always fits.
const PRINTED_AT_LEAST: usize = 100;
const MESSAGE_CHARACTERS: usize = 2_000;

/// The start of what was printed, and the length of all of it.
#[derive(Debug, Default)]
pub struct Printed {
    start: String,
    characters: usize,
}

impl Printed {
    pub fn push_line(&mut self, line: &str) {
        for text in [line, "\n"] {
            self.start.push_str(first(text, RESULT_CHARACTERS.saturating_sub(self.characters)));
            self.characters = self.characters.saturating_add(text.chars().count());
        }
    }

    pub fn room_for_result(&self) -> usize {
        RESULT_CHARACTERS - self.characters.min(PRINTED_AT_LEAST)
    }

    /// As much as fits beside `result`.
    pub fn beside(&self, result: &str) -> String {
        let room = RESULT_CHARACTERS - result.chars().count();
        cut(&self.start, self.characters, room, "what was printed")
    }
}

/// `value` as JSON of at most `room` characters. If it has more, a JSON string of its start.
pub fn result(value: &Value, room: usize) -> String {
    let json = value.to_string();
    if json.chars().count() <= room {
        return json;
    }
    let text = value.as_str().unwrap_or(&json);
    let note = note("the result", text.chars().count());
    let mut room = room - Value::from(note.as_str()).to_string().len();
    let fits = |c: &char| room.checked_sub(escaped_length(*c)).map(|left| room = left).is_some();
    Value::from(text.chars().take_while(fits).chain(note.chars()).collect::<String>()).to_string()
}

pub fn message(text: &str) -> String {
    cut(text, text.chars().count(), MESSAGE_CHARACTERS, "the message")
}

fn cut(start: &str, characters: usize, room: usize, what: &str) -> String {
    if characters <= room {
        return start.to_owned();
    }
    let note = note(what, characters);
    first(start, room - note.len()).to_owned() + &note
}

fn note(what: &str, characters: usize) -> String {
    format!("\n[truncated: {what} had {characters} characters]")
}

fn first(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

fn escaped_length(c: char) -> usize {
    match c {
        '"' | '\\' | '\u{8}' | '\t' | '\n' | '\u{c}' | '\r' => 2,
        ..' ' => 6,
        _ => 1,
    }
}
