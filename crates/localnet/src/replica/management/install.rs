//! Installing, upgrading and removing code.

use std::sync::Arc;

use candid::Principal;
use ic_management_canister_types::{
    CanisterInstallMode, ChangeDetails, CodeDeploymentMode, CodeDeploymentRecord,
    WasmMemoryPersistence,
};

use super::command::InstallCodeArgs;
use crate::limits::INSTALL_INSTRUCTIONS;
use crate::reject::{Reject, reject, require};
use crate::replica::message::{CallContext, Origin};
use crate::replica::{Canister, Replica, World};
use crate::wasm::{self, Code, Entry, Hook, Input, Memory};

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
        let prepayment = canister.prices.execution(INSTALL_INSTRUCTIONS);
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

    pub(super) fn uninstall_for(&mut self, origin: Origin, id: Principal) -> Result<(), Reject> {
        self.uninstall(id);
        self.record(id, origin, ChangeDetails::CodeUninstall)
    }

    /// Callbacks stay, so that their reservations come back, but have no context to run in.
    pub(in crate::replica) fn uninstall(&mut self, id: Principal) {
        let Ok(canister) = self.canister_mut(id) else { return };
        canister.erase();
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
    /// Frees the storage that uninstalling frees. Snapshots stay.
    pub(super) fn erase(&mut self) {
        self.code = None;
        self.memory = Memory::default();
        self.chunks.clear();
    }

    pub(super) fn check_growth(&self, bytes: u64) -> Result<(), Reject> {
        let affordable = self.freezing_reserve(bytes) <= self.balance;
        require!(
            affordable,
            InsufficientCyclesInMemoryGrow,
            "the canister would be frozen afterwards"
        );
        Ok(())
    }
}
