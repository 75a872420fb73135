//! From a folder to an archive. The same files always give the same bytes.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Result, anyhow};
use neutron_gate::{Approval, Registry};
use neutron_manifest::{Context, Manifest};
use neutron_package::{
    Limits, NO_ENTRY, Package, Procedure, module_path, procedure, write_archive,
};
use neutron_protocol::{AppId, Code, Digest, Refusal, admin::Withheld, descriptor::Descriptor};

use crate::{cargo, describe::describe, files, manifest, page};

pub struct Packed {
    pub manifest: Manifest,
    pub archive: Vec<u8>,
    /// Its tools, and then its procedures.
    pub descriptors: Vec<Descriptor>,
}

/// The backend is `module`, or else what Cargo builds if the folder has a `Cargo.toml`.
pub async fn pack(folder: &Path, module: Option<&Path>) -> Result<Packed> {
    let manifest = manifest::read(&folder.join(manifest::FILE_NAME), Context::Source)?;
    let mut files = files::packed(folder, &["legal", procedure::FOLDER])?;
    let procedures = procedures(&files)?;
    let module = match module {
        None if folder.join("Cargo.toml").exists() => Some(cargo::build(folder).await?),
        given => given.map(Path::to_owned),
    };
    let (mut entry, mut tools) = (NO_ENTRY.to_owned(), "[]".to_owned());
    if let Some(module) = module {
        let mut module = files::read_up_to(&module, Limits::LOCAL.file_bytes)?;
        let description = describe(&module, &manifest).await?;
        description.write_into(&mut module);
        tools = description.tools;
        let digest = Digest::of(&module);
        files.insert(module_path(&digest), module);
        entry = digest.to_string();
    }
    check_names(&manifest.id, &tools, &procedures)?;
    let mut descriptors: Vec<Descriptor> = serde_json::from_str(&tools)?;
    descriptors.extend(procedures.into_iter().map(|procedure| procedure.descriptor));
    for tool in &descriptors {
        tool.check_portable()
            .map_err(|fault| anyhow!("the tool {} is refused: {fault}", tool.name))?;
    }
    if page::has_script(folder)? {
        page::build(folder, &descriptors).await?;
    }
    files.append(&mut files::packed(folder, &["web"])?);
    let keeps_legal = files.keys().any(|path| neutron_package::is_archive_only(path));
    let features = keeps_legal.then_some("archive-only-legal-v1");
    files.insert(manifest::FILE_NAME.into(), manifest.packaged(&entry, features.as_slice()));
    let archive = write_archive(&files)?;
    // What a kernel would refuse, its author hears of first.
    Package::open(archive.clone(), Limits::LOCAL)?.backend()?;
    Ok(Packed { manifest, archive, descriptors })
}

fn procedures(files: &BTreeMap<String, Vec<u8>>) -> Result<Vec<Procedure>, Refusal> {
    let files = files.iter().filter(|(path, _)| Procedure::is_at(path));
    let read = Procedure::read_all(files.map(|(path, bytes)| Ok((path.clone(), bytes.clone()))))?;
    let compiled = read.into_iter().map(|(procedure, source)| {
        neutron_lua::check_syntax(&procedure.file, &source).map(|()| procedure)
    });
    compiled.collect()
}

/// Refuses what not even a kernel with no other app would offer.
fn check_names(app: &AppId, tools: &str, procedures: &[Procedure]) -> Result<(), Refusal> {
    let mut alone = Registry::new(neutron_mcp_tools::OWN_TOOLS);
    let withheld = alone.register(app, tools, Approval::Given, || false).withheld;
    if let Some(Withheld { tool, reason, .. }) = withheld.first() {
        return Err(Code::InvalidPackage.because(format!("no kernel would offer {tool}: {reason}")));
    }
    procedures.iter().try_for_each(|procedure| {
        alone.add_procedure(app, procedure.descriptor.clone()).map_err(|why| procedure.taken(&why))
    })
}
