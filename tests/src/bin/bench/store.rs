//! What the store costs as it grows: searching, undoing and migrating.

use std::{cell::RefCell, collections::BTreeMap, fmt, ops::Range, rc::Rc};

use ic_stable_structures::{
    StableBTreeSet, StableCell,
    memory_manager::{MemoryId, MemoryManager},
};
use neutron_protocol::{
    history::{Activity, Filter, UndoRequest},
    layout::WordEntry,
};
use neutron_tests::{
    TRILLION,
    draft::Draft,
    instance::{Instance, Template},
};
use pocket_ic::common::rest::BlobCompression;
use serde::Serialize;
use serde_json::{Value, json};

use crate::revenue::leads;

const SIZES: [usize; 2] = [2000, 20_000];
const ROWS: usize = 5000;
const FORMAT_MEMORY: u8 = 203;
const WORDS_MEMORY: u8 = 207;

#[derive(Serialize)]
pub struct Store {
    /// In the kernel and the app, at each of [`SIZES`].
    search_cycles: BTreeMap<String, Vec<u128>>,
    undo_import_instructions: u64,
}

fn word(number: usize) -> String {
    format!("{:x}", (number as u32).wrapping_mul(0x9E37_79B1))
}

fn fill(
    instance: &Instance,
    tool: &str,
    numbers: Range<usize>,
    arguments: impl Fn(usize) -> Value,
) {
    for some in Vec::from_iter(numbers).chunks(16) {
        let calls = Vec::from_iter(
            some.iter().map(|it| instance.submit(instance.owner, tool, arguments(*it), None)),
        );
        calls.into_iter().for_each(|call| _ = instance.finish(call).unwrap());
    }
}

fn import(instance: &Instance, numbers: Range<usize>) -> u64 {
    let file = |dry_run: bool| json!({"campaign": "big", "csv": leads(numbers.clone()), "dry_run": dry_run});
    instance.run("people_import", file(true));
    instance
        .finish(instance.submit(instance.owner, "people_import", file(false), None))
        .unwrap()
        .row
        .unwrap()
}

pub fn measure() -> Store {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, 50 * TRILLION);
    let [revenue, work] =
        [Draft::revenue(), Draft::work()].map(|app| instance.install(&app).canister.unwrap());
    for app in ["notes", "revenue", "work"] {
        instance.admin::<()>("app_set_cap", (app, u64::MAX / 2)).unwrap();
    }
    instance.run("crm.campaigns.create", json!({"name": "big"}));
    instance.run("work.projects.create", json!({"id": "big", "name": "Big"}));
    let text =
        |it| format!("Ask the firm {} about its order, and say when it will come.", word(it));

    let (mut search_cycles, mut filled) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for size in SIZES {
        fill(
            &instance,
            "notes_create",
            filled..size,
            |it| json!({"title": "Call", "body": text(it)}),
        );
        fill(
            &instance,
            "work.items.create",
            filled..size,
            |it| json!({"project_id": "big", "title": text(it)}),
        );
        (filled..size)
            .step_by(SIZES[0])
            .for_each(|first| _ = import(&instance, first..first + SIZES[0]));
        filled = size;
        let searches = [
            ("notes_search", "query", instance.notes),
            ("crm.people.list", "q", revenue),
            ("work.items.list", "q", work),
        ];
        for (tool, argument, app) in searches {
            let cases = [
                ("a miss", "zebra".into()),
                ("the first", word(1)),
                ("the last", word(size - 1)),
                ("a word of all", "firm".into()),
            ];
            for (case, query) in cases {
                let spent = || {
                    [app, instance.kernel]
                        .map(|it| instance.meter(it))
                        .iter()
                        .map(|it| it.message_fees + u128::from(it.instructions))
                        .sum::<u128>()
                };
                let before = spent();
                let found = instance.run(tool, json!({argument: query})).to_string();
                assert_eq!(found.to_lowercase().contains(&query), case != "a miss", "{found}");
                search_cycles.entry(format!("{tool}, {case}")).or_default().push(spent() - before);
            }
        }
    }

    let filter =
        Filter { row: Some(import(&instance, filled..filled + ROWS)), ..Filter::default() };
    let before = instance.meter(revenue).instructions;
    let undone: Activity =
        instance.admin("undo", (UndoRequest { filter, is_trial: false },)).unwrap();
    assert!(undone.entries[0].is_undone, "{undone:?}");
    Store { search_cycles, undo_import_instructions: instance.meter(revenue).instructions - before }
}

#[derive(Serialize)]
pub struct Migration {
    instructions: u64,
    /// Of an upgrade or an update. The first may take 300 B, and the second 40 B.
    longest_message: u64,
}

/// Of 100,000 people, whose data is made to say that it is of format 1 and has no words indexed.
pub fn migrate() -> Migration {
    let filled = Template::new(|instance| {
        instance.pic.add_cycles(instance.kernel, 50 * TRILLION);
        instance.install(&Draft::revenue());
        instance.admin::<()>("app_set_cap", ("revenue", u64::MAX / 2)).unwrap();
        instance.run("crm.campaigns.create", json!({"name": "big"}));
        (0..100_000).step_by(ROWS).for_each(|first| _ = import(instance, first..first + ROWS));
    });
    // A copy's meters start from nothing.
    let instance = filled.start();
    let app = instance.app("revenue").canister.unwrap();
    let memory = Rc::new(RefCell::new(instance.pic.get_stable_memory(app)));
    let manager = MemoryManager::init(memory.clone());
    StableCell::new(manager.get(MemoryId::new(FORMAT_MEMORY)), 1_u32);
    StableBTreeSet::<WordEntry, _>::new(manager.get(MemoryId::new(WORDS_MEMORY)));
    instance.pic.set_stable_memory(app, memory.take(), BlobCompression::NoCompression);

    let before = instance.meter(app).instructions;
    instance.install(&Draft::revenue().version(999));
    let found = instance.run("crm.people.list", json!({"q": word(99_999)}));
    assert_eq!(found["people"].as_array().unwrap().len(), 1);
    let meter = instance.meter(app);
    Migration {
        instructions: meter.instructions - before,
        longest_message: meter.longest_execution,
    }
}

impl fmt::Display for Migration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [all, longest] = [self.instructions, self.longest_message].map(|it| it as f64 / 1e9);
        write!(
            f,
            "100,000 people: {all:.0} B instructions, and {longest:.1} B in the longest message"
        )
    }
}

impl Store {
    pub fn search_growth(&self) -> f64 {
        self.search_cycles.values().map(|it| it[1] as f64 / it[0] as f64).fold(0.0, f64::max)
    }
}

impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Undoing {ROWS} rows: {:.1} B instructions",
            self.undo_import_instructions as f64 / 1e9
        )?;
        self.search_cycles.iter().try_for_each(|(case, cycles)| {
            let [small, large] = [0, 1].map(|at| cycles[at] as f64 / 1e6);
            writeln!(
                f,
                "{case}: {small:.1} M cycles at {}, {large:.1} M at {} ({:.2} times)",
                SIZES[0],
                SIZES[1],
                large / small
            )
        })
    }
}
