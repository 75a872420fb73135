//! What the integration tests and the benchmark stand on. `./x test` builds what it loads.

pub mod cli;
pub mod instance;
pub mod mcp;
pub mod raw_app;

use std::path::{Path, PathBuf};

pub const BILLION: u128 = 1_000_000_000;
pub const TRILLION: u128 = 1000 * BILLION;

/// A path from the root of the checkout.
pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// A module in `dist/`, such as `apps/notes`.
pub fn module(name: &str) -> Vec<u8> {
    let path = project_path(&format!("dist/{name}.wasm.gz"));
    std::fs::read(&path).unwrap_or_else(|_| panic!("{} is missing: use ./x test", path.display()))
}

/// Where `neutron dev` keeps compiled modules, so that each is compiled once.
pub fn module_cache() -> Option<PathBuf> {
    dirs::cache_dir().map(|cache| cache.join("neutron/modules"))
}
