//! An app's folder, from `neutron new` to the archive of `neutron pack`.

mod cargo;
mod describe;
pub mod files;
pub mod managed;
pub mod manifest;
mod pack;
mod page;
mod scaffold;

use std::path::PathBuf;

pub use self::{
    pack::{Packed, pack},
    scaffold::{BrowserSdk, Ui, scaffold},
};

/// Where localnet keeps compiled modules, so that each is compiled once.
pub fn module_cache() -> Option<PathBuf> {
    dirs::cache_dir().map(|cache| cache.join("neutron/modules"))
}
