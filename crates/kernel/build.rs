use std::{env, error::Error, fs, path::Path};

const SWEEPER: &str = "src/ops/install/sweeper.wat";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SWEEPER}");
    let module = Path::new(&env::var("OUT_DIR")?).join("sweeper.wasm");
    Ok(fs::write(module, wat::parse_file(SWEEPER)?)?)
}
