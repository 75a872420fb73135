//! How fast a canister may be snapshotted, filled and given code.

use std::collections::BTreeMap;

use candid::Principal;

use super::command::Command;
use crate::limits::MIB;
use crate::reject::{Reject, require};
use crate::replica::Replica;

const BYTES_PER_ROUND: u64 = 75 * MIB as u64;
const INSTALL_INSTRUCTIONS_PER_ROUND: u64 = 2_000_000_000;

/// When each canister will have worked off what it has been allowed.
#[derive(Default)]
pub struct Debits {
    written: BTreeMap<Principal, u64>,
    installed: BTreeMap<Principal, u64>,
}

enum Burden {
    Bytes(u64),
    /// Its heap and its stable memory, as they are afterwards.
    Memory,
    Install,
}

impl Command {
    fn burden(&self) -> Option<Burden> {
        Some(match self {
            Self::UploadChunk(_) => Burden::Bytes(MIB as u64),
            Self::WriteSnapshot(args) => Burden::Bytes(args.chunk.len() as u64),
            Self::DeclareSnapshot(args) => {
                Burden::Bytes(args.wasm_memory_size.saturating_add(args.stable_memory_size))
            }
            Self::TakeSnapshot(_) | Self::LoadSnapshot(_) => Burden::Memory,
            Self::Install(_) | Self::InstallChunks(_) => Burden::Install,
            _ => return None,
        })
    }
}

impl Replica {
    /// Counts the command's work towards the round. Only mainnet mode refuses any.
    pub(super) fn within_rates<T>(
        &mut self,
        command: Command,
        perform: impl FnOnce(&mut Self, Command) -> Result<T, Reject>,
    ) -> Result<T, Reject> {
        let Some((id, burden)) = command.subject().zip(command.burden()) else {
            return perform(self, command);
        };
        let (now, round) = (self.time(), self.mainnet.map_or(0, |it| it.round_nanos()));
        let owed =
            |debits: &BTreeMap<_, u64>| debits.get(&id).map_or(0, |at| at.saturating_sub(now));
        let (written, installed) = (owed(&self.debits.written), owed(&self.debits.installed));
        let (may_write, limited) = (written < round.max(1), "is heap delta rate limited");
        match (&burden, &command) {
            (Burden::Install, _) => {
                let limited = "is rate limited, because its last install took many instructions";
                require!(installed == 0, CanisterInstallCodeRateLimited, "canister {id} {limited}");
            }
            // The IC gives this one the code of a lasting failure.
            (_, Command::UploadChunk(_)) => {
                require!(may_write, CanisterContractViolation, "canister {id} {limited}");
            }
            _ => {
                require!(may_write, CanisterHeapDeltaRateLimited, "canister {id} {limited}");
            }
        }

        let before = self.canister(id)?.meter.instructions;
        let reply = perform(self, command)?;
        let canister = self.canister(id)?;
        let instructions = canister.meter.instructions - before;
        let memory = canister.memory.heap.bytes() + canister.memory.stable.bytes();
        let Debits { written: writes, installed: installs } = &mut self.debits;
        let (debits, earlier, amount, per_round) = match burden {
            Burden::Bytes(bytes) => (writes, written, bytes, BYTES_PER_ROUND),
            Burden::Memory => (writes, written, memory, BYTES_PER_ROUND),
            Burden::Install => (installs, 0, instructions, INSTALL_INSTRUCTIONS_PER_ROUND),
        };
        let wait = u128::from(amount) * u128::from(round) / u128::from(per_round);
        debits.insert(id, now + earlier + wait as u64);
        self.spent_in_round += instructions;
        Ok(reply)
    }
}
