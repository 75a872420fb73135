//! Installing, upgrading and removing code.

use std::sync::Arc;

use candid::Principal;
use ic_management_canister_types::{
    CanisterInstallMode, ChangeDetails, ChunkHash, CodeDeploymentMode, CodeDeploymentRecord,
    InstallChunkedCodeArgs, UploadChunkArgs, WasmMemoryPersistence,
};

use super::command::InstallCodeArgs;
use crate::cost;
use crate::encoding::sha256;
use crate::limits::{INSTALL_INSTRUCTIONS, MIB};
use crate::reject::{Reject, reject, require};
use crate::replica::message::{CallContext, Origin};
use crate::replica::{Canister, Replica, World};
use crate::wasm::{self, Code, Entry, Hook, Input, Memory};

const MAX_CHUNKS: usize = 100;

/// The steps of one `install_code`, taken on a copy so that they commit together or not at all.
struct Installation<'a> {
    draft: Canister,
    world: World,
    caller: Principal,
    arg: &'a [u8],
    used: u64,
}

impl Replica {
    pub(super) fn install(&mut self, origin: Origin, args: InstallCodeArgs) -> Result<(), Reject> {
        let id = args.canister_id;
        let canister = self.canister(id)?;
        let mode = check_mode(args.mode, canister)?;
        let prepayment = cost::execution(INSTALL_INSTRUCTIONS);
        canister.afford(prepayment)?;
        let code = wasm::load(&args.wasm_module, self.module_cache.as_deref())?;
        let deployment = CodeDeploymentRecord { mode, module_hash: code.hash.to_vec() };

        let world = self.world();
        let canister = self.canister_mut(id)?;
        canister.withdraw(prepayment)?;
        let (draft, caller) = (canister.clone(), origin.sender());
        let mut installation = Installation { draft, world, caller, arg: &args.arg, used: 0 };
        let result = installation.run(code, args.mode);
        let Installation { mut draft, used, .. } = installation;
        if result.is_ok() {
            if mode != CodeDeploymentMode::Upgrade {
                draft.logs.forget_before(canister.logs.end());
            }
            *canister = draft;
        } else {
            (canister.logs, canister.meter) = (draft.logs, draft.meter);
        }
        canister.settle(INSTALL_INSTRUCTIONS, used);
        result?;
        self.record(id, origin, ChangeDetails::CodeDeployment(deployment))
    }

    pub(super) fn install_chunks(
        &mut self,
        origin: Origin,
        args: InstallChunkedCodeArgs,
    ) -> Result<(), Reject> {
        let sender = origin.sender();
        let store = self.canister(args.store_canister.unwrap_or(args.target_canister))?;
        let may_read = store.id == sender || store.settings.controllers.contains(&sender);
        require!(
            may_read,
            CanisterInvalidController,
            "{sender} does not control canister {}",
            store.id
        );
        let count = args.chunk_hashes_list.len();
        require!(
            count <= MAX_CHUNKS,
            CanisterContractViolation,
            "a module may have {MAX_CHUNKS} chunks"
        );

        let mut module = Vec::new();
        for ChunkHash { hash } in &args.chunk_hashes_list {
            let chunk =
                <&[u8; 32]>::try_from(&hash[..]).ok().and_then(|hash| store.chunks.get(hash));
            let missing = || reject!(CanisterContractViolation, "a chunk is not in the store");
            module.extend_from_slice(chunk.ok_or_else(missing)?);
        }
        let matches = sha256(&module)[..] == args.wasm_module_hash;
        require!(matches, CanisterContractViolation, "the chunks do not add up to the given hash");
        let args = InstallCodeArgs {
            mode: args.mode,
            canister_id: args.target_canister,
            wasm_module: module.into(),
            arg: args.arg.into(),
            sender_canister_version: args.sender_canister_version,
        };
        self.install(origin, args)
    }

    pub(super) fn upload_chunk(&mut self, args: UploadChunkArgs) -> Result<ChunkHash, Reject> {
        require!(
            args.chunk.len() <= MIB,
            CanisterContractViolation,
            "a chunk may hold {MIB} bytes"
        );
        let canister = self.canister_mut(args.canister_id)?;
        let hash = sha256(&args.chunk);
        if !canister.chunks.contains_key(&hash) {
            let has_room = canister.chunks.len() < MAX_CHUNKS;
            require!(has_room, CanisterContractViolation, "the store holds {MAX_CHUNKS} chunks");
            canister.check_growth(MIB as u64)?;
            canister.chunks.insert(hash, args.chunk.into());
        }
        Ok(ChunkHash { hash: hash.to_vec() })
    }

    /// Callbacks stay, so that their reservations come back, but have no context to run in.
    pub(in crate::replica) fn uninstall(&mut self, id: Principal) {
        let Ok(canister) = self.canister_mut(id) else { return };
        canister.code = None;
        canister.memory = Memory::default();
        canister.chunks.clear();
        canister.logs.forget_before(canister.logs.end());
        canister.version += 1;
        for CallContext { owed, cycles, .. } in std::mem::take(&mut canister.contexts).into_values()
        {
            if let Some(origin) = owed {
                let reject = reject!(CanisterRejectedMessage, "canister {id} was uninstalled");
                self.respond(origin, Err(reject), cycles);
            }
        }
    }
}

fn check_mode(
    mode: CanisterInstallMode,
    canister: &Canister,
) -> Result<CodeDeploymentMode, Reject> {
    let (id, is_empty) = (canister.id, canister.code.is_none());
    match mode {
        CanisterInstallMode::Install => {
            require!(is_empty, CanisterNonEmpty, "canister {id} already has code");
            Ok(CodeDeploymentMode::Install)
        }
        CanisterInstallMode::Reinstall => Ok(CodeDeploymentMode::Reinstall),
        CanisterInstallMode::Upgrade(flags) => {
            require!(!is_empty, CanisterWasmModuleNotFound, "canister {id} has no code to upgrade");
            match flags.and_then(|flags| flags.wasm_memory_persistence) {
                Some(WasmMemoryPersistence::Keep) => {
                    Err(Reject::not_implemented("keeping the heap"))
                }
                _ => Ok(CodeDeploymentMode::Upgrade),
            }
        }
    }
}

impl Installation<'_> {
    fn run(&mut self, code: Arc<Code>, mode: CanisterInstallMode) -> Result<(), Reject> {
        let (kept, last_hook) = if let CanisterInstallMode::Upgrade(flags) = mode {
            if flags.and_then(|flags| flags.skip_pre_upgrade) != Some(true) {
                self.call(Hook::PreUpgrade)?;
            }
            (self.draft.memory.clone(), Hook::PostUpgrade)
        } else {
            (Memory::default(), Hook::Init)
        };
        let compiling = code.compile_instructions.min(INSTALL_INSTRUCTIONS - self.used);
        self.used += compiling;
        self.draft.meter.instructions += compiling;
        self.draft.memory =
            Memory { heap: code.initial_heap.clone(), globals: Vec::new(), timer: 0, ..kept };
        self.draft.code = Some(code);
        self.draft.version += 1;

        let limit = self.draft.settings.heap_limit();
        let fits = self.draft.memory.heap.bytes() <= limit;
        require!(fits, CanisterWasmMemoryLimitExceeded, "the module's heap exceeds {limit} bytes");
        self.draft.check_growth(0)?;
        self.call(Hook::Start)?;
        self.call(last_hook)
    }

    fn call(&mut self, hook: Hook) -> Result<(), Reject> {
        if self.draft.exports(hook) {
            let input = Input {
                earlier_instructions: self.used,
                ..Input::new(self.caller, self.arg.to_vec())
            };
            let limit = INSTALL_INSTRUCTIONS - self.used;
            let outcome = self.draft.run(&self.world, Entry::Hook(hook), hook.mode(), limit, input);
            self.used += outcome.instructions;
            let effects = self.draft.account(self.world.time, outcome)?;
            (self.draft.memory, self.draft.balance) = (effects.memory, effects.balance);
        }
        Ok(())
    }
}

impl Canister {
    fn check_growth(&self, bytes: u64) -> Result<(), Reject> {
        let affordable = self.settings.freezing_reserve(self.used_bytes() + bytes) <= self.balance;
        require!(
            affordable,
            InsufficientCyclesInMemoryGrow,
            "storing this would freeze the canister"
        );
        Ok(())
    }
}
