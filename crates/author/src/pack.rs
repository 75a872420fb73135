//! From a folder to an archive. The same files always give the same bytes.

use std::path::Path;

use anyhow::Result;
use neutron_gate::{Approval, Registry};
use neutron_manifest::{Context, Manifest};
use neutron_package::{Limits, NO_ENTRY, Package, module_path, sections, write_archive};
use neutron_protocol::{Code, Digest, admin::Withheld};

use crate::{
    cargo,
    describe::{Description, describe},
    files, manifest,
};

pub struct Packed {
    pub manifest: Manifest,
    pub archive: Vec<u8>,
}

/// The backend is `module`, or else what Cargo builds if the folder has a `Cargo.toml`.
pub async fn pack(folder: &Path, module: Option<&Path>) -> Result<Packed> {
    let manifest = manifest::read(&folder.join(manifest::FILE_NAME), Context::Source)?;
    let mut files = files::packed(folder)?;
    let module = match module {
        None if folder.join("Cargo.toml").exists() => Some(cargo::build(folder).await?),
        given => given.map(Path::to_owned),
    };
    let mut entry = NO_ENTRY.to_owned();
    if let Some(module) = module {
        let module = files::read_up_to(&module, Limits::LOCAL.file_bytes)?;
        let module = with_description(module, &manifest).await?;
        let digest = Digest::of(&module);
        files.insert(module_path(&digest), module);
        entry = digest.to_string();
    }
    files.insert(manifest::FILE_NAME.into(), manifest.packaged(&entry, &[]));
    let archive = write_archive(&files)?;
    // What a kernel would refuse, its author hears of first.
    Package::open(archive.clone(), Limits::LOCAL)?.backend()?;
    Ok(Packed { manifest, archive })
}

/// Lets a kernel show the tools to its owner without running a stranger's code.
async fn with_description(mut module: Vec<u8>, manifest: &Manifest) -> Result<Vec<u8>> {
    let Description { tools, interface } = describe(&module, manifest).await?;
    let alone = Registry::default().register(&manifest.id, &tools, Approval::Given, || false);
    if let Some(Withheld { tool, reason, .. }) = alone.withheld.first() {
        Err(Code::InvalidPackage.because(format!("no kernel would offer {tool}: {reason}")))?;
    }
    sections::append(&mut module, sections::TOOLS, tools.as_bytes());
    if let Some(interface) = interface {
        sections::append(&mut module, sections::INTERFACE, interface.as_bytes());
    }
    Ok(module)
}
