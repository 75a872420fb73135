//! A backup on disk: a folder that only its owner can read.
//!
//! ```text
//! backup.json        the format, the moment, and each canister's outline
//! CANISTER.PART.gz   its module, heap and stable memory
//! ```
//!
//! A heap keeps scraps of every request, and a map those of deleted records. So a canister that can wake
//! from its stable memory alone is saved [tidied](neutron_protocol::layout), with an empty file for its heap.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use neutron_author::managed::Managed;
use neutron_protocol::{
    AppId, Digest,
    connection::Connection,
    layout::{self, Layout},
    maintenance::{Member, RUNNER},
    time::Millis,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{
    KERNEL, PROXY,
    snapshot::{Outline, Part, Snapshot},
};
use crate::{
    folder::{check_format, replace},
    kernel::Kernel,
};

const INDEX: &str = "backup.json";
pub const FORMAT: u32 = 2;

#[derive(Deserialize, Serialize)]
pub struct Backup {
    pub format: u32,
    /// Of Neutron.
    pub version: String,
    pub taken_at_ms: Millis,
    /// Those with no canister too.
    pub apps: Vec<AppId>,
    /// The providers' keys that the instance had, of which it holds only these names.
    #[serde(default)]
    pub keys: Vec<String>,
    /// The kernel, the proxy, the runner, then the apps.
    pub images: Vec<Image>,
}

#[derive(Deserialize, Serialize)]
pub struct Image {
    #[serde(flatten)]
    pub member: Member,
    #[serde(flatten)]
    pub outline: Outline,
    #[serde(default)]
    pub is_tidied: bool,
    /// Of the three files.
    sha256: Vec<Digest>,
}

impl Backup {
    pub fn write(&self, folder: &Path) -> Result<()> {
        replace(&folder.join(INDEX), &serde_json::to_string(self)?, None)
    }

    /// Reads every file, so that a damaged one is found before anything is changed.
    pub fn open(folder: &Path) -> Result<Self> {
        let index = folder.join(INDEX);
        let json = fs::read(&index).with_context(|| {
            format!("cannot read {}: name a folder that `neutron backup` made", index.display())
        })?;
        let damaged = || format!("{} is damaged", index.display());
        check_format(&json, FORMAT, &index)?;
        let backup: Self = serde_json::from_slice(&json).with_context(damaged)?;
        ensure!(backup.images.len() >= 2, damaged());
        for image in &backup.images {
            for (at, part) in Part::ALL.into_iter().enumerate() {
                let file = file(folder, &image.member, part);
                ensure!(
                    image.sha256.get(at) == Some(&digest_of(&file)?),
                    "{} is damaged, or belongs to another backup",
                    file.display()
                );
            }
        }
        Ok(backup)
    }
}

impl Image {
    pub async fn download(member: Member, snapshot: &Snapshot<'_>, folder: &Path) -> Result<Self> {
        let (mut outline, mut stable, mut sha256) =
            (snapshot.outline().await?, Vec::new(), Vec::new());
        snapshot.download(Part::Stable, outline.stable_bytes, &mut stable).await?;
        let stable = layout::tidied(stable, (member.name == KERNEL).then(Layout::of_first_kernel));
        let is_tidied = stable.is_ok() || [PROXY, RUNNER].contains(&member.name.as_str());
        let (Ok(stable) | Err(stable)) = stable;
        outline.stable_bytes = stable.len() as u64;
        for part in Part::ALL {
            let path = file(folder, &member, part);
            let mut gzip = GzEncoder::new(File::create_new(&path)?, Compression::fast());
            match part {
                Part::Stable => gzip.write_all(&stable)?,
                Part::Heap if is_tidied => {}
                _ => snapshot.download(part, outline.bytes_of(part), &mut gzip).await?,
            }
            gzip.finish()?.sync_all()?;
            sha256.push(digest_of(&path)?);
        }
        Ok(Self { member, outline, is_tidied, sha256 })
    }

    pub async fn upload<'a>(&self, folder: &Path, to: Managed<'a>) -> Result<Snapshot<'a>> {
        let snapshot = Snapshot::blank(to, &self.outline).await?;
        for part in
            Part::ALL.into_iter().filter(|part| !(self.is_tidied && matches!(part, Part::Heap)))
        {
            if let Err(failure) =
                snapshot.upload(part, self.outline.bytes_of(part), self.read(folder, part)?).await
            {
                return snapshot.delete().await.and(Err(failure));
            }
        }
        Ok(snapshot)
    }

    pub fn module(&self, folder: &Path) -> Result<Vec<u8>> {
        let mut module = Vec::new();
        self.read(folder, Part::Module)?.read_to_end(&mut module)?;
        Ok(module)
    }

    fn read(&self, folder: &Path, part: Part) -> Result<impl Read + use<>> {
        Ok(GzDecoder::new(File::open(file(folder, &self.member, part))?))
    }
}

/// Each as a person would name it.
pub async fn keys_held(kernel: &Kernel) -> Result<Vec<String>> {
    let connections: Vec<Connection> = kernel.query("connection_list", ()).await?;
    let names = |it: Connection| {
        let address = it.origin.as_ref().and(it.since_ms);
        let held =
            [("URL", address), ("key", it.key_at_ms), ("webhook secret", it.webhook_secret_at_ms)];
        let (held, name) = (held.into_iter(), it.account.unwrap_or(it.provider.id));
        held.filter_map(move |(what, since)| {
            since.map(|_| format!("the {what} of {name} for {}", it.app))
        })
    };
    Ok(connections.into_iter().flat_map(names).collect())
}

fn file(folder: &Path, member: &Member, part: Part) -> PathBuf {
    folder.join(format!("{}.{}.gz", member.canister, part.name()))
}

fn digest_of(path: &Path) -> Result<Digest> {
    let mut hash = Sha256::new();
    File::open(path)
        .and_then(|mut file| io::copy(&mut file, &mut hash))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Digest(hash.finalize().into()))
}
