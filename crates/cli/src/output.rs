//! Results on standard output, as text or as JSON; progress and errors on standard error.

use std::{
    io::{self, IsTerminal, Write},
    time::Duration,
};

use anyhow::{Result, ensure};
use comfy_table::{Table, presets};
use indicatif::ProgressBar;
use neutron_author::manifest::Invalid;
use neutron_protocol::{Code, Refusal, text::is_hidden};
use serde::Serialize;
use serde_json::json;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

/// A failure that the printed result already describes.
#[derive(Debug, thiserror::Error)]
#[error("see above")]
pub struct Reported;

impl Output {
    pub fn print(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let text = if self.json { serde_json::to_string(value)? } else { text() };
        match writeln!(io::stdout(), "{text}") {
            // As in `neutron audit | head`.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }

    pub fn done(self, sentence: String) -> Result<()> {
        self.print(&json!({"ok": true}), || sentence)
    }

    pub fn error(self, error: &anyhow::Error) {
        if error.is::<Reported>() {
            return;
        }
        if !self.json {
            return tell(&format!("error: {}", visible(&format!("{error:#}"))));
        }
        let json = if let Some(Refusal { code, message }) = error.downcast_ref() {
            let contexts = error.chain().take(error.chain().len() - 1);
            let contexts = String::from_iter(contexts.map(|context| format!("{context}: ")));
            json!({"error": contexts + message, "code": code})
        } else if let Some(Invalid { faults, .. }) = error.downcast_ref() {
            json!({"error": error.to_string(), "code": Code::InvalidManifest, "faults": faults})
        } else {
            json!({"error": format!("{error:#}")})
        };
        let _ = writeln!(io::stdout(), "{json}");
    }

    /// Tells a person something that is not the result.
    pub fn say(self, text: &str) {
        if !self.json {
            tell(text);
        }
    }

    /// Shows `doing` while `work` runs: a spinner on a terminal, and a line in a log.
    pub async fn progress<T>(self, doing: &str, work: impl Future<Output = T>) -> T {
        if !io::stderr().is_terminal() {
            self.say(doing);
        }
        let spinner = ProgressBar::new_spinner().with_message(doing.to_owned());
        spinner.enable_steady_tick(Duration::from_millis(100));
        let result = work.await;
        spinner.finish_and_clear();
        result
    }
}

/// Said even beside JSON.
pub fn warn(text: &str) {
    tell(&format!("warning: {}", visible(text)));
}

/// `eprintln!` panics once the terminal is closed, which would leave the work half done.
fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Asks the person at the terminal. Without one, the answer is no.
pub fn confirm(context: &str, question: &str) -> Result<()> {
    ensure!(
        io::stdin().is_terminal(),
        "nobody is at a terminal to ask: add --yes.\n{}",
        context.trim_end()
    );
    eprint!("{context}{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was done");
    Ok(())
}

/// Text from an app or a script must not steer the terminal.
pub fn visible(text: &str) -> String {
    text.replace(|c: char| !matches!(c, '\n' | '\t') && is_hidden(c), " ")
}

pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header).add_rows(rows);
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 1));
    });
    table.trim_fmt()
}

pub fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}
