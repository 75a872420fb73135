//! Compiles each module once per process, and once per machine if given a directory.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use wasmtime::Module;

use super::Code;
use super::engine::ENGINE;
use crate::encoding::{Hash, sha256};
use crate::reject::Reject;

const MODULES_IN_MEMORY: usize = 32;
const MODULES_ON_DISK: usize = 64;
const EXTENSION: &str = "cwasm";

type Slot = Arc<OnceLock<Result<Arc<Code>, Reject>>>;

static LOADED: Mutex<BTreeMap<Hash, Slot>> = Mutex::new(BTreeMap::new());

/// Threads that ask for the same module wait for the first to finish compiling it.
pub fn load(source: &[u8], directory: Option<&Path>) -> Result<Arc<Code>, Reject> {
    let hash = sha256(source);
    let slot = {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = loaded.entry(hash).or_default().clone();
        if loaded.len() > MODULES_IN_MEMORY {
            loaded.retain(|_, slot| is_in_use(slot));
        }
        slot
    };
    slot.get_or_init(|| Code::new(source, hash, directory).map(Arc::new)).clone()
}

fn is_in_use(slot: &Slot) -> bool {
    Arc::strong_count(slot) > 1
        || matches!(slot.get(), Some(Ok(code)) if Arc::strong_count(code) > 1)
}

pub(super) fn compile(wasm: &[u8], directory: Option<&Path>) -> wasmtime::Result<Module> {
    let Some(directory) = directory else { return Module::new(&ENGINE, wasm) };
    let engine =
        BuildHasherDefault::<DefaultHasher>::new().hash_one(ENGINE.precompile_compatibility_hash());
    let path = directory.join(format!("{}-{engine:016x}.{EXTENSION}", hex::encode(sha256(wasm))));
    // SAFETY: only `keep` writes these files. It writes what `Module::serialize` gave it, and they
    // get their names once complete and are never changed afterwards.
    #[allow(unsafe_code)]
    if let Ok(module) = unsafe { Module::deserialize_file(&ENGINE, &path) } {
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        return Ok(module);
    }
    let module = Module::new(&ENGINE, wasm)?;
    if let Err(error) = keep(&module.serialize()?, directory, &path) {
        eprintln!("localnet: cannot cache a module in {}: {error}", directory.display());
    }
    Ok(module)
}

/// Adds a file to the cache, and removes those that have gone unused for longest.
fn keep(compiled: &[u8], directory: &Path, path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    let partial = directory.join(format!("partial-{:016x}.{EXTENSION}", rand::random::<u64>()));
    let mut file = File::create(&partial)?;
    file.write_all(compiled)?;
    file.sync_data()?;
    fs::rename(partial, path)?;

    let mut files: Vec<_> = fs::read_dir(directory)?
        .filter_map(|entry| {
            let path = entry.ok()?.path();
            let used = path.metadata().ok()?.modified().ok()?;
            (path.extension()? == EXTENSION).then_some((used, path))
        })
        .collect();
    files.sort();
    files.into_iter().rev().skip(MODULES_ON_DISK).try_for_each(|(_, path)| fs::remove_file(path))
}
