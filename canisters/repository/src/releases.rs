//! Publishing a package. An app's version only rises, and names one archive for ever.

use neutron_package::{Limits, Package};
use neutron_protocol::{
    Code, Digest, Refusal,
    repository::{Release, parse_package_id, release_path},
};

use crate::{archives, documents, uploads};

/// Publishes an uploaded archive as its app's newest release, and gives the release document.
pub fn commit(sha256: Digest) -> Result<Vec<u8>, Refusal> {
    // This needs no upload, so a commit whose reply was lost can be sent again.
    if let Some(release) = archives::release(sha256) {
        uploads::remove(sha256);
        check_succession(&release)?;
        return Ok(release.write().into());
    }
    let archive = uploads::finish(sha256)?;
    let package = Package::open(archive.clone(), Limits::REMOTE)?;
    let (id, version) =
        (parse_package_id(package.manifest().id.as_str())?, package.manifest().version);
    let release = Release { id, version, sha256, size: archive.len() as u64 };
    check_succession(&release)?;
    // A damaged file found later would have used up the version.
    package.paths().try_for_each(|path| package.check_file(path))?;

    archives::add(&release, &archive)?;
    let document = release.write().into_bytes();
    documents::set(&release_path(&release.id), document.clone());
    Ok(document)
}

/// Checks that `release` is its app's newest, or is newer still.
fn check_succession(release: &Release) -> Result<(), Refusal> {
    let Some(newest) = documents::get(&release_path(&release.id)) else { return Ok(()) };
    let newest = Release::parse(&newest)?;
    if *release == newest || release.version > newest.version {
        return Ok(());
    }
    Err(Code::Conflict.because(format!(
        "{} {} is published, and this is another package, of version {}: raise its version",
        newest.id, newest.version, release.version
    )))
}
