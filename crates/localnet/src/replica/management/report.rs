//! What the management canister tells about a canister.

use candid::{Nat, Principal};
use ic_management_canister_types::{
    CanisterInfoResult, CanisterMetadataResult, CanisterStatusResult, CanisterStatusType,
    ChunkHash, MemoryMetrics, QueryStats,
};

use crate::reject::{Reject, reject};
use crate::replica::Canister;
use crate::replica::canister::Status;

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

impl Canister {
    pub(super) fn report_status(&self) -> CanisterStatusResult {
        let [module, metadata, globals, chunks, changes, log] = self.overheads().map(Nat::from);
        let zero = Nat::default;
        CanisterStatusResult {
            status: match self.status {
                Status::Running => CanisterStatusType::Running,
                Status::Stopping(_) => CanisterStatusType::Stopping,
                Status::Stopped => CanisterStatusType::Stopped,
            },
            ready_for_migration: matches!(self.status, Status::Stopped),
            version: self.version,
            settings: self.settings.report(),
            module_hash: self.module_hash(),
            memory_size: self.used_bytes().into(),
            memory_metrics: MemoryMetrics {
                wasm_memory_size: self.memory.heap.bytes().into(),
                stable_memory_size: self.memory.stable.bytes().into(),
                global_memory_size: globals,
                wasm_binary_size: module,
                custom_sections_size: metadata,
                canister_history_size: changes,
                wasm_chunk_store_size: chunks,
                snapshots_size: self.snapshot_bytes().into(),
                log_memory_store_size: log,
            },
            cycles: self.balance.into(),
            reserved_cycles: zero(),
            idle_cycles_burned_per_day: self.rent(SECONDS_PER_DAY).into(),
            query_stats: QueryStats {
                num_calls_total: zero(),
                num_instructions_total: zero(),
                request_payload_bytes_total: zero(),
                response_payload_bytes_total: zero(),
            },
        }
    }

    pub(super) fn report_info(&self, changes: Option<u64>) -> CanisterInfoResult {
        CanisterInfoResult {
            total_num_changes: self.changes.total,
            recent_changes: self.changes.latest(changes.unwrap_or(0)),
            module_hash: self.module_hash(),
            controllers: self.settings.controller_list(),
        }
    }

    pub(super) fn report_chunks(&self) -> Vec<ChunkHash> {
        self.chunks.keys().map(|hash| ChunkHash { hash: hash.to_vec() }).collect()
    }

    pub(super) fn report_metadata(
        &self,
        name: &str,
        reader: Principal,
    ) -> Result<CanisterMetadataResult, Reject> {
        (self.code.as_ref().and_then(|code| code.metadata.get(name)))
            .filter(|_| !self.hides_metadata(name, reader))
            .map(|section| CanisterMetadataResult { value: section.content.clone() })
            .ok_or_else(|| reject!(CanisterRejectedMessage, "the canister shows no such metadata"))
    }

    pub fn hides_metadata(&self, name: &str, reader: Principal) -> bool {
        let section = self.code.as_ref().and_then(|code| code.metadata.get(name));
        section.is_some_and(|section| !section.public)
            && !self.settings.controllers.contains(&reader)
    }

    fn module_hash(&self) -> Option<Vec<u8>> {
        self.code.as_ref().map(|code| code.hash.to_vec())
    }
}
