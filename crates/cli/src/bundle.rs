//! The modules that this binary carries. `./x canisters` builds them.

macro_rules! built {
    ($path:literal) => {
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../dist/", $path, ".wasm.gz"))
    };
}

pub static KERNEL: &[u8] = built!("canisters/kernel");
pub static PROXY: &[u8] = built!("canisters/mcp");
pub static APPS: &[(&str, &[u8])] = &[("notes", built!("apps/notes"))];
