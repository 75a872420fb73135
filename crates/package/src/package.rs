//! An archive that holds an app.

use std::collections::BTreeMap;

use neutron_manifest::{Context, Manifest};
use neutron_protocol::{Code, Digest, Refusal};

use crate::{Archive, Backend, Limits, MANIFEST, Procedure, layout, module_path, quoted, record};

#[derive(Debug)]
pub struct Package {
    archive: Archive,
    manifest: Manifest,
    module: Option<Digest>,
    /// What the package record says that files hash to.
    recorded: BTreeMap<String, Digest>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Served {
    /// Where the file is served, such as `/app/notes/index.html`.
    pub path: String,
    pub size: u64,
}

impl Package {
    /// Unpacks only the manifest and the package record. Other files are checked as they are read.
    pub fn open(archive: Vec<u8>, limits: Limits) -> Result<Self, Refusal> {
        let archive = Archive::open(archive, limits)?;
        let text = archive.read_small(MANIFEST, neutron_manifest::MOST_BYTES)?;
        let manifest = Manifest::parse(&text, Context::Package)?;
        let module = layout::check(&archive, &manifest)?;
        let recorded = record::check(&archive, &manifest)?;
        let package = Self { archive, manifest, module, recorded };
        package.check_digest(MANIFEST, &text)?;
        Ok(package)
    }

    /// Each with its source.
    pub fn procedures(&self) -> Result<Vec<(Procedure, String)>, Refusal> {
        let files = self.paths().filter(|path| Procedure::is_at(path));
        Procedure::read_all(files.map(|path| Ok((path.to_owned(), self.read(path)?))))
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Every path in the archive, sorted.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.archive.files().map(|(path, _)| path)
    }

    /// Unpacks a file, and holds it to its digest if the package gives one.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Refusal> {
        let bytes = self.archive.read(path)?;
        self.check_digest(path, &bytes)?;
        Ok(bytes)
    }

    pub fn check_file(&self, path: &str) -> Result<(), Refusal> {
        self.read(path).map(drop)
    }

    /// Nowhere for the module, for archive-only files, and for a path that the archive lacks.
    pub fn served_at(&self, path: &str) -> Option<String> {
        self.archive.size(path).and_then(|_| layout::served_at(&self.manifest.id, path))
    }

    pub fn served(&self) -> impl Iterator<Item = Served> {
        let served = |(path, size)| Some(Served { path: self.served_at(path)?, size });
        self.archive.files().filter_map(served)
    }

    pub fn unpacked_bytes(&self) -> u64 {
        self.archive.files().map(|(_, size)| size).sum()
    }

    pub fn backend(&self) -> Result<Option<Backend>, Refusal> {
        self.module.map(|digest| Backend::read(self.read(&module_path(&digest))?)).transpose()
    }

    fn check_digest(&self, path: &str, bytes: &[u8]) -> Result<(), Refusal> {
        let by_name = self.module.filter(|digest| module_path(digest) == path);
        for expected in by_name.iter().chain(self.recorded.get(path)) {
            let found = Digest::of(bytes);
            if found != *expected {
                return Err(Code::HashMismatch.because(format!(
                    "{} hashes to {found}, not to {expected}: fetch or pack the app again",
                    quoted(path)
                )));
            }
        }
        Ok(())
    }
}
