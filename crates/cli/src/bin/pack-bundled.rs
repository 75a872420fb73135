//! `pack-bundled FOLDER MODULE ARCHIVE [DESCRIPTORS MARKS]`: `neutron pack` for the apps that `neutron`
//! itself carries.

use std::{env, fs, path::PathBuf};

use anyhow::{Result, bail};

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, module, archive, more @ ..] = &arguments[..] else {
        bail!("usage: pack-bundled FOLDER MODULE ARCHIVE [DESCRIPTORS MARKS]");
    };
    let module = folder.join("Cargo.toml").exists().then_some(module.as_path());
    let packed = neutron_author::pack(folder, module).await?;
    if let [descriptors, marks] = more {
        fs::write(descriptors, serde_json::to_string(&packed.descriptors)?)?;
        fs::write(
            marks,
            String::from_iter(packed.descriptors.into_iter().map(neutron_mcp_tools::marks::line)),
        )?;
    }
    Ok(fs::write(archive, packed.archive)?)
}
