//! `pack-bundled FOLDER MODULE ARCHIVE`: `neutron pack` for the apps that `neutron` itself carries.

use std::{env, fs, path::PathBuf};

use anyhow::{Result, bail};

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, module, archive] = &arguments[..] else {
        bail!("usage: pack-bundled FOLDER MODULE ARCHIVE");
    };
    Ok(fs::write(archive, neutron_author::pack(folder, Some(module)).await?.archive)?)
}
