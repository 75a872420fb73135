//! What the integration tests and the benchmark stand on. `./x test` builds what it loads.

pub mod cli;
pub mod connectors;
pub mod draft;
pub mod installing;
pub mod instance;
pub mod mail;
pub mod mcp;
pub mod outcalls;
pub mod raw_app;

use std::path::{Path, PathBuf};

use rand::{Rng, SeedableRng, rngs::StdRng};

pub const BILLION: u128 = 1_000_000_000;
pub const TRILLION: u128 = 1000 * BILLION;

/// A path from the root of the checkout.
pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// A canister's module, such as `kernel`.
pub fn module(name: &str) -> Vec<u8> {
    built(&format!("canisters/{name}.wasm.gz"))
}

/// A new folder for state that the tests of one run start from. `./x test` clears the old ones.
fn template_folder() -> PathBuf {
    let parent = project_path("dist/test-state");
    std::fs::create_dir_all(&parent).unwrap();
    tempfile::tempdir_in(parent).unwrap().keep()
}

fn built(name: &str) -> Vec<u8> {
    let path = project_path(&format!("dist/{name}"));
    std::fs::read(&path).unwrap_or_else(|_| panic!("{} is missing: use ./x test", path.display()))
}

/// Bytes that do not compress.
pub fn noise(size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    StdRng::seed_from_u64(size as u64).fill_bytes(&mut bytes);
    bytes
}
