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

pub mod kernel;
pub mod memory;
mod replay;
mod schema;
mod serve;
mod tool;
pub mod tools;

pub use neutron_protocol::{
    Code, Refusal,
    identity::{Caller, CallerKind, Scope},
    time::Millis,
};
pub use neutron_sdk_macros::tool;

pub use self::tool::Tool;

/// The time, which stands still within one message.
pub fn now() -> Millis {
    neutron_protocol::time::from_nanos(ic_cdk::api::time())
}

/// Makes the crate an app with this id and these tools.
///
/// `start = function` runs after each install and upgrade. Tools added with [`tools::add`] live on
/// the heap, so that is the place to add them again.
#[macro_export]
macro_rules! app {
    ($id:literal, tools = [$($tool:ty),* $(,)?] $(, start = $start:path)? $(,)?) => {
        const _: () = {
            assert!(
                $crate::__private::AppId::is_well_formed($id),
                "an app id has 4 to 30 small letters and digits, with single `_` between them",
            );

            fn start() {
                $crate::__private::start(vec![$(<$tool>::tool()),*]);
                $($start();)?
            }

            $crate::__export!("canister_init", start);
            $crate::__export!("canister_post_upgrade", start);
            $crate::__export!(
                concat!("canister_query app_", $id, "__tools_query"),
                $crate::__private::query
            );
            $crate::__export!(
                concat!("canister_update app_", $id, "__tools_update"),
                $crate::__private::update
            );
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    ($name:expr, $function:path) => {
        const _: () = {
            // A native linker refuses a name with a space, and apps' unit tests are native.
            #[cfg_attr(target_family = "wasm", unsafe(export_name = $name))]
            #[allow(dead_code)]
            extern "C" fn export() {
                $function();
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

    pub use crate::serve::{query, start, update};
}
