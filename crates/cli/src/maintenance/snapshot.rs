//! A snapshot that the platform holds: taking it, loading it, and moving its bytes.

use std::io::{self, Read, Write};

use anyhow::{Context, Result};
use candid::CandidType;
use futures::{StreamExt, TryStreamExt, stream};
use ic_management_canister_types::{
    self as api, SnapshotDataKind, SnapshotDataOffset, SnapshotMetadataGlobal,
};
use neutron_author::managed::Managed;
use neutron_protocol::limits::{KIB, MIB};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

const SLICE_BYTES: usize = MIB;
const SLICES_AT_ONCE: usize = 8;
static BLANK_PAGE: [u8; 64 * KIB] = [0; 64 * KIB];

pub struct Snapshot<'a> {
    canister: Managed<'a>,
    id: Vec<u8>,
}

#[derive(Clone, Copy)]
pub enum Part {
    Module,
    Heap,
    Stable,
}

/// All of a snapshot but its parts.
#[derive(Deserialize, PartialEq, Serialize)]
pub struct Outline {
    module_bytes: u64,
    heap_bytes: u64,
    pub stable_bytes: u64,
    /// In Candid, since JSON cannot hold every float.
    globals: ByteBuf,
    certified_data: ByteBuf,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Module, Self::Heap, Self::Stable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Heap => "heap",
            Self::Stable => "stable",
        }
    }
}

impl Outline {
    pub fn bytes_of(&self, part: Part) -> u64 {
        match part {
            Part::Module => self.module_bytes,
            Part::Heap => self.heap_bytes,
            Part::Stable => self.stable_bytes,
        }
    }

    pub fn bytes(&self) -> u64 {
        Part::ALL.into_iter().map(|part| self.bytes_of(part)).sum()
    }
}

impl<'a> Snapshot<'a> {
    pub async fn take(canister: Managed<'a>) -> Result<Self> {
        let arguments = api::TakeCanisterSnapshotArgs {
            canister_id: canister.id,
            replace_snapshot: None,
            uninstall_code: None,
            sender_canister_version: None,
        };
        let api::Snapshot { id, .. } = ask(canister, "take_canister_snapshot", arguments).await?;
        Ok(Self { canister, id })
    }

    /// Each with the time at which it was taken, in nanoseconds.
    pub async fn list(canister: Managed<'a>) -> Result<Vec<(Self, u64)>> {
        let arguments = api::CanisterIdRecord { canister_id: canister.id };
        let listed: Vec<api::Snapshot> =
            ask(canister, "list_canister_snapshots", arguments).await?;
        Ok(listed
            .into_iter()
            .map(|it| (Self { canister, id: it.id }, it.taken_at_timestamp))
            .collect())
    }

    /// A snapshot of zeros, for [`Self::upload`] to fill. It takes the place of an earlier attempt's.
    pub async fn blank(canister: Managed<'a>, outline: &Outline) -> Result<Self> {
        for (earlier, _) in Self::list(canister).await? {
            if earlier.describe().await.is_ok_and(|(it, is_uploaded)| is_uploaded && it == *outline)
            {
                earlier.delete().await?;
            }
        }
        let arguments = api::UploadCanisterSnapshotMetadataArgs {
            canister_id: canister.id,
            replace_snapshot: None,
            wasm_module_size: outline.module_bytes,
            globals: candid::decode_one(&outline.globals)?,
            wasm_memory_size: outline.heap_bytes,
            stable_memory_size: outline.stable_bytes,
            certified_data: outline.certified_data.to_vec(),
            global_timer: None,
            on_low_wasm_memory_hook_status: None,
        };
        let api::UploadCanisterSnapshotMetadataResult { snapshot_id: id } =
            ask(canister, "upload_canister_snapshot_metadata", arguments).await?;
        Ok(Self { canister, id })
    }

    pub async fn outline(&self) -> Result<Outline> {
        self.describe().await.map(|(outline, _)| outline)
    }

    /// Also says whether it was uploaded.
    async fn describe(&self) -> Result<(Outline, bool)> {
        let (canister_id, snapshot_id) = (self.canister.id, self.id.clone());
        let arguments = api::ReadCanisterSnapshotMetadataArgs { canister_id, snapshot_id };
        let read: api::ReadCanisterSnapshotMetadataResult =
            ask(self.canister, "read_canister_snapshot_metadata", arguments).await?;
        let globals: Option<Vec<SnapshotMetadataGlobal>> = read.globals.into_iter().collect();
        let globals = globals.context("a global is of a type that this version does not know")?;
        let outline = Outline {
            module_bytes: read.wasm_module_size,
            heap_bytes: read.wasm_memory_size,
            stable_bytes: read.stable_memory_size,
            globals: candid::encode_one(globals)?.into(),
            certified_data: read.certified_data.into(),
        };
        Ok((outline, matches!(read.source, Some(api::SnapshotSource::MetadataUpload(_)))))
    }

    pub async fn download(&self, part: Part, bytes: u64, into: &mut impl Write) -> Result<()> {
        let reads = slices(bytes).map(|(offset, size)| {
            let kind = match part {
                Part::Module => SnapshotDataKind::WasmModule { offset, size },
                Part::Heap => SnapshotDataKind::WasmMemory { offset, size },
                Part::Stable => SnapshotDataKind::StableMemory { offset, size },
            };
            let (canister_id, snapshot_id) = (self.canister.id, self.id.clone());
            let arguments = api::ReadCanisterSnapshotDataArgs { canister_id, snapshot_id, kind };
            ask(self.canister, "read_canister_snapshot_data", arguments)
        });
        let mut reads = stream::iter(reads).buffered(SLICES_AT_ONCE);
        while let Some(api::ReadCanisterSnapshotDataResult { chunk }) = reads.try_next().await? {
            into.write_all(&chunk)?;
        }
        Ok(())
    }

    pub async fn upload(&self, part: Part, bytes: u64, mut from: impl Read) -> Result<()> {
        let slices = slices(bytes).map(|(offset, size)| {
            let mut chunk = vec![0; size as usize];
            from.read_exact(&mut chunk).map(|()| (offset, chunk))
        });
        let writes = slices.map(async |slice: io::Result<(u64, Vec<u8>)>| {
            let (offset, chunk) = slice?;
            self.write(part, offset, &chunk).await
        });
        stream::iter(writes).buffer_unordered(SLICES_AT_ONCE).try_collect().await
    }

    /// Ingress costs by the byte, and most of a young canister's memory is zeros.
    async fn write(&self, part: Part, offset: u64, slice: &[u8]) -> Result<()> {
        let pages = || slice.chunks(BLANK_PAGE.len()).map(|page| !BLANK_PAGE.starts_with(page));
        let (Some(first), Some(last)) = (pages().position(|it| it), pages().rposition(|it| it))
        else {
            return Ok(());
        };
        let (start, end) = (first * BLANK_PAGE.len(), (last + 1) * BLANK_PAGE.len());
        let offset = offset + start as u64;
        let arguments = api::UploadCanisterSnapshotDataArgs {
            canister_id: self.canister.id,
            snapshot_id: self.id.clone(),
            kind: match part {
                Part::Module => SnapshotDataOffset::WasmModule { offset },
                Part::Heap => SnapshotDataOffset::WasmMemory { offset },
                Part::Stable => SnapshotDataOffset::StableMemory { offset },
            },
            chunk: slice[start..end.min(slice.len())].to_vec(),
        };
        self.canister.manage("upload_canister_snapshot_data", arguments).await.map(drop)
    }

    pub async fn load(&self) -> Result<()> {
        let arguments = api::LoadCanisterSnapshotArgs {
            canister_id: self.canister.id,
            snapshot_id: self.id.clone(),
            sender_canister_version: None,
        };
        self.canister.manage("load_canister_snapshot", arguments).await.map(drop)
    }

    /// A load runs no code and sets no timer, so the kernel is also upgraded to its own module.
    pub async fn load_kernel(&self, argument: Vec<u8>) -> Result<()> {
        let mut module = Vec::new();
        self.download(Part::Module, self.outline().await?.module_bytes, &mut module).await?;
        self.load().await?;
        self.canister.rebuild_heap(&module, argument).await
    }

    pub async fn delete(&self) -> Result<()> {
        let (canister_id, snapshot_id) = (self.canister.id, self.id.clone());
        let arguments = api::DeleteCanisterSnapshotArgs { canister_id, snapshot_id };
        self.canister.manage("delete_canister_snapshot", arguments).await.map(drop)
    }
}

fn slices(bytes: u64) -> impl Iterator<Item = (u64, u64)> {
    let offsets = (0..bytes).step_by(SLICE_BYTES);
    offsets.map(move |offset| (offset, (bytes - offset).min(SLICE_BYTES as u64)))
}

async fn ask<T: CandidType + DeserializeOwned>(
    canister: Managed<'_>,
    method: &str,
    arguments: impl CandidType,
) -> Result<T> {
    Ok(candid::decode_one(&canister.manage(method, arguments).await?)?)
}
