//! A script's text, and how a fault in it is named.

use neutron_protocol::{Code, Refusal, run::SOURCE_BYTES};

use crate::vm::Vm;

/// What went wrong, and on which of the script's lines.
#[derive(Debug)]
pub struct Fault {
    pub line: u32,
    pub message: String,
}

impl Fault {
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    /// `FILE:N: message` for a procedure, and `line N: message` for a script.
    pub fn describe(&self, file: Option<&str>) -> String {
        let Self { line, message } = self;
        match file {
            Some(file) => format!("{file}:{line}: {message}"),
            None => format!("line {line}: {message}"),
        }
    }
}

/// Compiles `text` without running it.
pub fn check_syntax(file: &str, text: &str) -> Result<(), Refusal> {
    code(text)
        .and_then(|code| Vm::new().load(code))
        .map_err(|fault| Code::InvalidProcedure.because(fault.describe(Some(file))))
}

/// The part of `text` that is Lua, with its lines where they were.
pub fn code(text: &str) -> Result<&str, Fault> {
    if text.len() > SOURCE_BYTES {
        let length = text.len();
        return Err(Fault::new(
            1,
            format!("the text has {length} bytes, over the limit of {SOURCE_BYTES}: shorten it"),
        ));
    }
    let mut code = text.strip_prefix('\u{feff}').unwrap_or(text);
    if code.starts_with("#!") {
        code = code.trim_start_matches(|c| c != '\n' && c != '\r');
    }
    if code.starts_with('\x1b') {
        return Err(Fault::new(1, "this is bytecode, which is never run: send the Lua text"));
    }
    Ok(code)
}
