//! What each call changed in the store, before and after. It is kept in two tables of that store.

mod entry;
pub mod export;
mod keeping;
pub mod showing;
pub mod undo;

use std::cell::RefCell;

use neutron_protocol::history::POSITIONS_IN_A_MS;

use self::entry::{Change, Entry, Verb};
pub use self::keeping::{check_room, forget, prune};
use crate::{
    Caller, CallerKind, memory, now, replay,
    store::{
        self, Record,
        journal::Journal,
        raw,
        tables::{self, Table},
    },
};

/// Of a call that creates more numbered records, only the numbers of the rest are kept.
const CREATIONS_KEPT_WHOLE: usize = 20;

thread_local! {
    static ERASED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// A call that may write.
pub struct Call<'a> {
    pub caller: &'a Caller,
    pub tool: &'a str,
    pub row: u64,
    /// Why it will never go back.
    pub obstacle: Option<String>,
    pub is_protective: bool,
}

pub fn tables() -> [Table; 2] {
    [Table::working::<Entry>(), Table::working::<Change>()]
}

/// Blanks what holds `text`, such as an address: this app's kept results, and the kernel's requests
/// for approval to it.
pub fn announce_erasure(text: &str) {
    replay::erase_text(text);
    ERASED.with_borrow_mut(|all| all.push(text.into()));
}

/// Ends a write's erasures, and gives the texts that were announced.
pub fn take_erased() -> Option<Vec<String>> {
    replay::blank_erased();
    Some(ERASED.take()).filter(|all| !all.is_empty())
}

/// Keeps what `journal` holds of the app's data, if anything.
pub fn record(call: &Call, journal: &Journal, undoes: Option<u64>) {
    if call.is_protective && keeping::is_full_for(call.caller) {
        return;
    }
    let (mut entry, mut changes) = (Entry::of(call, undoes), Vec::new());
    for ((memory, key), written) in journal.records() {
        let table =
            tables::get(*memory).expect("`app!` names every table, in `tables` or `working`");
        let Some(data) = table.data else { continue };
        let id = key.parse().ok().filter(|id| store::Key::text(id) == *key);
        let is_plain_creation =
            written.before.is_none() && written.after.is_some() && !written.is_side_effect;
        if let Some(id) = id.filter(|_| is_plain_creation && changes.len() >= CREATIONS_KEPT_WHOLE)
        {
            entry.add_creation(*memory, id);
        } else if let Some(change) = Change::of(*memory, key, written, &data)
            && !change.about.iter().any(|it| journal.forgotten.contains(it))
        {
            changes.push(change);
        }
    }
    if changes.iter().all(|change| change.is_side_effect) {
        return;
    }
    if call.caller.kind == CallerKind::Frame && undoes.is_none() {
        keeping::continue_typing(&entry, &mut changes);
    }
    let last = raw::table(Entry::MEMORY).keys().next_back().and_then(|key| key.parse::<u64>().ok());
    entry.id = (now() * POSITIONS_IN_A_MS).max(last.unwrap_or(0) + 1);
    entry.format = memory::format();
    // What the call was for comes before what followed from it.
    changes.sort_by_key(|change| change.is_side_effect);
    changes.iter().for_each(|change| entry.count(change.verb(), change.table, 1));
    // The rest of a protective call is neither shown, nor undone, nor in any other call's way.
    changes.truncate(if call.is_protective { CREATIONS_KEPT_WHOLE } else { usize::MAX });
    for (number, change) in (0..).zip(changes) {
        entry.bytes += change.bytes();
        store::put(&Change { entry: entry.id, number, ..change });
    }
    store::put(&entry);
}

/// Such as: the note “Milk”.
fn named(noun: &str, title: &str) -> String {
    match neutron_protocol::text::one_line(title, 80) {
        title if title.is_empty() => format!("the {noun}"),
        title if title.parse::<u64>().is_ok() => format!("{noun} {title}"),
        title => format!("the {noun} “{title}”"),
    }
}

/// Of a field's name.
fn in_words(name: &str) -> String {
    name.trim_end_matches("_ms").trim_end_matches("_at").replace('_', " ")
}

impl Verb {
    fn word(self) -> &'static str {
        match self {
            Self::Created => "Created",
            Self::Changed => "Changed",
            Self::Deleted => "Deleted",
        }
    }
}
