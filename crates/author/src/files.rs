//! The files of an app's folder.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result};
use neutron_package::Limits;
use neutron_protocol::Code;
use walkdir::{DirEntry, WalkDir};

use crate::page;

/// Not the author's to edit.
const UNWATCHED: [&str; 4] = ["target", "Cargo.lock", "node_modules", "package-lock.json"];

/// The file, or a refusal if it is larger than `most` bytes.
pub fn read_up_to(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    if bytes.len() as u64 > most {
        Err(Code::SizeLimit
            .because(format!("{} is over the limit of {most} bytes", path.display())))?;
    }
    Ok(bytes)
}

/// The files in these `parts` of `folder`, by path in the archive.
pub(crate) fn packed(folder: &Path, parts: &[&str]) -> Result<BTreeMap<String, Vec<u8>>> {
    let (mut files, mut room) = (BTreeMap::new(), Limits::LOCAL.unpacked_bytes);
    let roots = parts.iter().map(|name| folder.join(name)).filter(|root| root.exists());
    for entry in roots.flat_map(|root| WalkDir::new(root).into_iter().filter_entry(is_visible)) {
        let entry = entry?;
        let path = entry.path();
        let refuse = |why: &str| Code::InvalidPath.because(format!("{} {why}", path.display()));
        if entry.path_is_symlink() || !(path.is_file() || path.is_dir()) {
            Err(refuse("is a link or a device: put a plain copy in its place"))?;
        }
        if path.is_file() {
            let name = path.strip_prefix(folder)?.to_str();
            let name = name.ok_or_else(|| refuse("has a name that is not UTF-8: rename it"))?;
            let bytes = read_up_to(path, Limits::LOCAL.file_bytes)?;
            room = room.checked_sub(bytes.len() as u64).ok_or_else(|| {
                let most = Limits::LOCAL.unpacked_bytes;
                Code::SizeLimit.because(format!("a package's files hold at most {most} bytes"))
            })?;
            files.insert(name.to_owned(), bytes);
        }
    }
    Ok(files)
}

/// When each file that an author edits was last saved. Two of these differ after any save.
pub fn saves(folder: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let has_built_page = page::has_script(folder).unwrap_or_default();
    let of_page = ["web", page::GENERATED].map(|name| folder.join(name));
    let is_edited = |entry: &DirEntry| {
        let is_built = UNWATCHED.iter().any(|name| entry.file_name() == *name)
            || has_built_page && of_page.iter().any(|path| path == entry.path())
            || entry.path().extension().is_some_and(|ending| ending == "neutron");
        is_visible(entry) && (entry.depth() == 0 || !is_built)
    };
    let entries = WalkDir::new(folder).into_iter().filter_entry(is_edited).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| Some((file.path().into(), file.metadata().ok()?.modified().ok()?)))
        .collect()
}

/// Hidden files are editors' leftovers and secrets such as `.env`, and a package is public.
fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Whether nothing is there, or only an empty folder.
pub fn is_free(folder: &Path) -> bool {
    std::fs::read_dir(folder).map_or(!folder.exists(), |mut it| it.next().is_none())
}
