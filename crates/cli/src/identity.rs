//! The key that signs: a PEM file, or an identity that `icp` or `dfx` keeps.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use ic_agent::{
    Identity,
    identity::{BasicIdentity, Prime256v1Identity, Secp256k1Identity},
};

/// `source` is `icp:NAME`, `dfx:NAME` or a path.
pub fn load(source: &str) -> Result<Arc<dyn Identity>> {
    match source.split_once(':') {
        Some((tool @ ("icp" | "dfx"), name)) => parse(&export(tool, name)?, source),
        _ => from_file(Path::new(source)),
    }
}

pub fn from_file(path: &Path) -> Result<Arc<dyn Identity>> {
    let name = path.display().to_string();
    let pem = fs::read(path).with_context(|| {
        format!("cannot read the key {name} (an identity is a PEM file, icp:NAME or dfx:NAME)")
    })?;
    parse(&pem, &name)
}

/// The tool itself unlocks the key, whether from a keyring or with a password.
fn export(tool: &str, name: &str) -> Result<Vec<u8>> {
    let exported = Command::new(tool)
        .args(["identity", "export", name])
        .stdin(Stdio::inherit())
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run `{tool}`: put it on the PATH, or name a PEM file"))?;
    ensure!(exported.status.success(), "{tool} could not export the identity {name}");
    Ok(exported.stdout)
}

fn parse(pem: &[u8], name: &str) -> Result<Arc<dyn Identity>> {
    if let Ok(key) = BasicIdentity::from_pem(pem) {
        Ok(Arc::new(key))
    } else if let Ok(key) = Secp256k1Identity::from_pem(pem) {
        Ok(Arc::new(key))
    } else if let Ok(key) = Prime256v1Identity::from_pem(pem) {
        Ok(Arc::new(key))
    } else {
        bail!("{name} is not an unencrypted Ed25519, secp256k1 or P-256 key in PEM form")
    }
}

pub fn generate_pem() -> String {
    ic_ed25519::PrivateKey::generate().serialize_pkcs8_pem(ic_ed25519::PrivateKeyFormat::Pkcs8v2)
}
