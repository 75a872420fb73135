use std::{env, error::Error, fs, io::Read, path::Path};

use flate2::{Compression, read::GzEncoder};
use walkdir::WalkDir;

const SHELL: &str = "../../../dist/shell";

fn main() -> Result<(), Box<dyn Error>> {
    let out = env::var("OUT_DIR")?;
    let out = Path::new(&out);
    // Native builds are unit tests, which serve nothing and so need no Node.js.
    let is_canister = env::var("CARGO_CFG_TARGET_ARCH")? == "wasm32";
    let files = if is_canister { compress_shell(out)? } else { String::new() };
    Ok(fs::write(out.join("shell.rs"), format!("&[{files}]"))?)
}

/// Gives the items of `SHELL`.
fn compress_shell(out: &Path) -> Result<String, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SHELL}");
    let mut items = String::new();
    for (index, entry) in WalkDir::new(SHELL).sort_by_file_name().into_iter().enumerate() {
        let entry = entry.map_err(|fault| format!("build with `./x canisters`: {fault}"))?;
        if entry.file_type().is_file() {
            let (mut gzip, copy) = (Vec::new(), out.join(format!("shell-{index}.gz")));
            GzEncoder::new(fs::File::open(entry.path())?, Compression::best())
                .read_to_end(&mut gzip)?;
            fs::write(&copy, gzip)?;
            let name = entry.path().strip_prefix(SHELL)?;
            items += &format!("({name:?}, include_bytes!({copy:?})),");
        }
    }
    Ok(items)
}
