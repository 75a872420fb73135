//! What `app!` declares, and starting from it.

use candid::Principal;
use neutron_protocol::layout::{LAYOUT_MEMORY, Layout};

use crate::{
    Caller, Result, Tool, history,
    jobs::{self, Job},
    kernel,
    memory::{self, Reserved},
    serve,
    store::{
        Migration, migration, raw,
        tables::{self, Table},
        words,
    },
    tools,
};

pub struct App {
    pub tools: Vec<Tool>,
    pub tables: Vec<Table>,
    pub marks: Option<[u8; 2]>,
    pub format: u32,
    pub migrations: Vec<Migration>,
    pub jobs: Vec<Job>,
    pub start: fn(),
    pub after_write: fn(&Caller),
}

impl App {
    /// `installer` is the kernel, but for the upgrade that wakes an app from a backup.
    pub fn start(mut self, is_new: bool, installer: Principal) -> Result<()> {
        memory::enter_format(self.format, is_new);
        let old = Layout::read(memory::numbered(LAYOUT_MEMORY));
        kernel::remember(old.as_ref().and_then(|old| old.kernel).unwrap_or(installer));
        serve::set_after_write(self.after_write);
        self.marks.into_iter().for_each(|marks| raw::MARKS.set(marks));
        if !self.tables.is_empty() {
            assert!(
                self.tables.iter().all(|it| it.memory < memory::APP_MEMORIES),
                "a table's memory is below 200"
            );
            self.tables.extend(history::tables());
            tables::declare(self.tables);
            open_store(old.unwrap_or_default(), self.migrations);
        }
        tools::add_all(self.tools)?;
        jobs::declare(self.jobs);
        (self.start)();
        Ok(())
    }
}

fn open_store(old: Layout, migrations: Vec<Migration>) {
    // A read would otherwise lay each of these out anew.
    let (tables, [counts, lists]) = (tables::all(), raw::MARKS.get());
    tables.iter().for_each(|table| _ = raw::table(table.memory));
    let _ = (raw::counts(), raw::lists(), words::index());

    let indexes =
        Vec::from_iter(tables.iter().map(|table| (table.memory, table.indexed_by.to_owned())));
    let has_changed =
        |(memory, by): &(u8, String)| indexes.iter().any(|new| new.0 == *memory && new.1 != *by);
    migration::begin(migrations, memory::format_before(), old.indexes.iter().any(has_changed));
    let replays = [Reserved::Records, Reserved::Expiries, Reserved::Bytes].map(|it| it as u8);
    let layout = Layout {
        maps_by_text: tables.iter().map(|table| table.memory).chain([counts]).collect(),
        maps_by_number: Vec::new(),
        sets_of_text: vec![lists],
        sets_of_words: vec![Reserved::Words as u8],
        left_out: replays.into_iter().chain(migration::adopted()).collect(),
        kernel: Some(kernel::id()),
        indexes,
    };
    layout.write(memory::numbered(LAYOUT_MEMORY));
}
