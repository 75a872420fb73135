//! The `.neutron` archive, and the rewrite that confines an app's module to its kernel.
//!
//! The kernel runs this on strangers' input, so every fault is a [`Refusal`] and every size is
//! checked before it is allocated. `docs/reference/packages.md` describes the format.
//!
//! [`Refusal`]: neutron_protocol::Refusal

mod archive;
mod backend;
mod confine;
mod layout;
mod limits;
mod package;
pub mod procedure;
pub mod record;
pub mod sections;

pub use archive::{Archive, write_archive};
pub use backend::Backend;
pub use confine::confine;
pub use layout::{MANIFEST, NO_ENTRY, is_archive_only, module_path};
pub use limits::Limits;
pub use package::{Package, Served};
pub use procedure::Procedure;

/// A stranger's name for something, made fit to stand in a message.
fn quoted(name: &str) -> String {
    format!("`{}`", neutron_protocol::text::one_line(name, 200))
}
