//! The chunk store, for modules that do not fit in one message.

use std::collections::BTreeMap;

use candid::Principal;
use ic_management_canister_types::{ChunkHash, InstallChunkedCodeArgs, UploadChunkArgs};

use super::command::InstallCodeArgs;
use crate::cost;
use crate::encoding::sha256;
use crate::limits::MIB;
use crate::reject::{Reject, reject, require};
use crate::replica::message::Origin;
use crate::replica::{Canister, Replica};

const MAX_CHUNKS: usize = 100;

impl Replica {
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
        let canister = self.canister_mut(args.canister_id)?;
        (canister.pay_for(cost::CHUNK_INSTRUCTIONS))
            .map_err(|poor| reject!(CanisterContractViolation, "{}", poor.message))?;
        require!(
            args.chunk.len() <= MIB,
            CanisterContractViolation,
            "a chunk may hold {MIB} bytes"
        );
        let hash = sha256(&args.chunk);
        if !canister.chunks.contains_key(&hash) {
            let has_room = canister.chunks.len() < MAX_CHUNKS;
            require!(has_room, CanisterContractViolation, "the store holds {MAX_CHUNKS} chunks");
            canister.check_growth(MIB as u64)?;
            canister.chunks.insert(hash, args.chunk.into());
        }
        Ok(ChunkHash { hash: hash.to_vec() })
    }

    pub(super) fn clear_chunks(&mut self, id: Principal) -> Result<(), Reject> {
        let draft = Canister { chunks: BTreeMap::new(), ..self.canister(id)?.clone() };
        // The IC refuses even to free memory for a canister that would still be frozen.
        draft.check_growth(0)?;
        self.state.canisters.insert(id, draft);
        Ok(())
    }
}
