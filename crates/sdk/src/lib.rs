//! Write a Neutron app: each typed function with a doc comment becomes a tool.
//!
//! ```
//! use neutron_sdk::{app, tool};
//!
//! /// Counts the words in a text.
//! #[tool(read, route = "GET /api/words/count")]
//! fn words_count(text: String) -> usize {
//!     text.split_whitespace().count()
//! }
//!
//! app!("words", tools = [words_count]);
//! ```

mod app;
pub mod brokers;
mod facts;
mod function;
mod history;
pub mod jobs;
pub mod kernel;
pub mod memory;
mod preview;
mod replay;
mod schema;
mod serve;
pub mod store;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
mod tool;
pub mod tools;
mod trial;
mod writing;

pub use neutron_protocol::{
    Code, Digest, Refusal,
    descriptor::IDEMPOTENCY_KEY,
    heap,
    identity::{Caller, CallerKind, Scope},
    people::{Person, Role},
    preview::{Outcome, Preview, PreviewLine},
    text,
    time::{DAY, HOUR, MINUTE, Millis},
};
pub use neutron_sdk_macros::{record, tool};

pub use self::{facts::Facts, jobs::Job, tool::Tool};

pub type Result<T, E = Refusal> = std::result::Result<T, E>;

/// Whether a message that has dealt with so many records should leave the rest to the next.
fn is_long(_records: usize) -> bool {
    cfg_select! {
        target_family = "wasm" => ic_cdk::api::instruction_counter() > 8_000_000_000,
        _ => _records >= 100,
    }
}

/// Writes a line to the canister's log, which `neutron app logs` shows.
pub fn log(line: &str) {
    cfg_select! {
        target_family = "wasm" => ic_cdk::api::debug_print(line),
        _ => eprintln!("{line}"),
    }
}

/// The time, which stands still within one message.
pub fn now() -> Millis {
    cfg_select! {
        target_family = "wasm" => neutron_protocol::time::from_nanos(ic_cdk::api::time()),
        _ => testing::NOW.get(),
    }
}

/// Makes the crate an app with this id and these tools.
///
/// `tables` are the [`store::Record`]s that people and agents make: they have a history, and are exported.
/// `working` tables are the app's own queues, caches and derived records. `marks = [a, b]` names two of the
/// app's memories for the store's counts and lists, in place of the SDK's.
///
/// `queries` and `updates` are plain functions of Candid values: the `func`s of the manifest. One
/// that is `internal` goes among the `updates`: one exposed to other apps, a scheduled task, a
/// timer's function or a webhook's handler.
///
/// `format = 2` numbers the layout of the app's stable memory, and is 1 if left out. An upgrade to code
/// of a lower format fails. `migrations` are [`store::Migration`]s, and `jobs` are [`Job`]s.
///
/// `start = function` runs after each install and upgrade. Tools added with [`tools::add`] live on
/// the heap, so that is the place to add them again.
///
/// `after_write = function` is given the [`Caller`] after each writing tool that succeeds, in the
/// same message.
///
/// `facts = Type` names the [`Facts`] that outlive a rollback or a restore.
#[macro_export]
macro_rules! app {
    (
        $id:literal,
        tools = [$($tool:ty),* $(,)?]
        $(, tables = [$($table:ty),* $(,)?])?
        $(, working = [$($working:ty),* $(,)?])?
        $(, marks = $marks:expr)?
        $(, jobs = [$($job:expr),* $(,)?])?
        $(, queries = [$($query:ident),* $(,)?])?
        $(, updates = [$($update:ident),* $(,)?])?
        $(, format = $format:literal)?
        $(, migrations = [$($migration:expr),* $(,)?])?
        $(, start = $start:path)?
        $(, after_write = $after_write:path)?
        $(, facts = $facts:ty)? $(,)?
    ) => {
        fn __app() -> $crate::__private::App {
            $($crate::__private::declare::<$facts>();)?
            $crate::__private::App {
                tools: vec![$(<$tool>::tool()),*],
                tables: vec![
                    $($($crate::__private::Table::of::<$table>(),)*)?
                    $($($crate::__private::Table::working::<$working>(),)*)?
                ],
                marks: [$(Some($marks),)? None][0],
                format: [$($format,)? 1][0],
                migrations: vec![$($($migration),*)?],
                jobs: vec![$($($job),*)?],
                start: || { $($start();)? },
                after_write: |_caller| { $($after_write(_caller);)? },
            }
        }

        /// Starts the app on this thread, for `neutron_sdk::testing`.
        #[cfg(test)]
        #[allow(dead_code)]
        fn start_for_test() {
            $crate::testing::start(__app());
        }

        const _: () = {
            assert!(
                $crate::__private::AppId::is_well_formed($id),
                "an app id has 4 to 30 small letters and digits, with single `_` between them",
            );

            // The app's own functions are in scope here, so this name stays out of their way.
            fn __interface() -> String {
                $crate::__private::Interface::of_tools($id)
                    $($(.query(stringify!($query), $query))*)?
                    $($(.update(stringify!($update), $update))*)?
                    .text()
            }

            $crate::__export!("canister_init", $crate::__private::start(__app, true));
            $crate::__export!("canister_post_upgrade", $crate::__private::start(__app, false));
            $crate::__export!(query $id tools_query, $crate::__private::read_tools(__interface));
            $crate::__export!(update $id tools_update, $crate::__private::write_tool());
            $($($crate::__export!(query $id $query, $crate::__private::query($query));)*)?
            $($($crate::__export!(update $id $update, $crate::__private::update($update));)*)?
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    ($mode:ident $id:literal $function:ident, $body:expr) => {
        $crate::__export!(
            concat!("canister_", stringify!($mode), " app_", $id, "__", stringify!($function)),
            $body
        );
    };
    ($name:expr, $body:expr) => {
        const _: () = {
            // A native linker refuses a name with a space, and apps' unit tests are native.
            #[cfg_attr(target_family = "wasm", unsafe(export_name = $name))]
            #[allow(dead_code)]
            extern "C" fn __export() {
                $body;
            }
        };
    };
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use neutron_protocol::AppId;
    pub use schemars;
    pub use serde;
    pub use serde_json;

    pub use crate::{
        app::App,
        facts::declare,
        function::{Interface, query, update},
        serve::{read_tools, start, write_tool},
        store::tables::Table,
    };
}
