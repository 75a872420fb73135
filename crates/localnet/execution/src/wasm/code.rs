//! A validated, compiled canister module.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wasmtime::{InstancePre, Module, ValType};

use super::host::Host;
use super::prepare::{self, GLOBAL_EXPORT_PREFIX, Metadata, check};
use super::{Hook, Pages, cache, ic0};
use crate::encoding::{Hash, gunzip};
use crate::limits::MODULE_BYTES;
use crate::reject::{Reject, reject, require};

const MAX_METHODS: usize = 1_000;
const MAX_METHOD_NAME_BYTES: usize = 20_000;
const INSTRUCTIONS_PER_COMPILED_OPERATOR: u64 = 6_000;

#[derive(Clone, Copy, PartialEq)]
pub enum MethodKind {
    Update,
    Query,
    CompositeQuery,
}

impl MethodKind {
    const ALL: [Self; 3] = [Self::Update, Self::Query, Self::CompositeQuery];

    pub(super) fn export_prefix(self) -> &'static str {
        match self {
            Self::Update => "canister_update ",
            Self::Query => "canister_query ",
            Self::CompositeQuery => "canister_composite_query ",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum GlobalType {
    I32,
    I64,
    F32,
    F64,
    V128,
}

pub struct Code {
    /// The module as it was installed, gzipped or not.
    pub source: Arc<[u8]>,
    pub hash: Hash,
    pub metadata: BTreeMap<String, Metadata>,
    pub initial_heap: Pages,
    /// What installing it is charged, on top of running its hooks.
    pub compile_instructions: u64,
    pub(super) instance: InstancePre<Host>,
    pub(super) globals: Vec<String>,
    methods: BTreeMap<String, MethodKind>,
}

impl Code {
    pub(super) fn new(source: &[u8], hash: Hash, cache: Option<&Path>) -> Result<Self, Reject> {
        let invalid = |error| reject!(CanisterInvalidWasm, "the module is not valid: {error:#}");
        let wasm = match source {
            [0x1f, 0x8b, 0x08, ..] => {
                Cow::Owned(gunzip(source, MODULE_BYTES).map_err(|error| invalid(error.into()))?)
            }
            _ => Cow::Borrowed(source),
        };
        let prepared = prepare::prepare(&wasm)?;
        let module = cache::compile(&prepared.wasm, cache).map_err(invalid)?;
        let exports = module.exports().map(|export| export.name().to_owned());
        Ok(Self {
            source: source.into(),
            hash,
            metadata: prepared.metadata,
            initial_heap: prepared.heap,
            compile_instructions: prepared.operators * INSTRUCTIONS_PER_COMPILED_OPERATOR,
            instance: ic0::LINKER.instantiate_pre(&module).map_err(invalid)?,
            globals: exports.filter(|name| name.starts_with(GLOBAL_EXPORT_PREFIX)).collect(),
            methods: methods(&module)?,
        })
    }

    pub fn method(&self, name: &str) -> Result<MethodKind, Reject> {
        let kind = self.methods.get(name).copied();
        kind.ok_or_else(|| reject!(CanisterMethodNotFound, "the canister has no method `{name}`"))
    }

    pub fn exports(&self, hook: Hook) -> bool {
        self.instance.module().get_export_index(hook.export()).is_some()
    }

    /// Of the mutable globals, in the order in which a canister's memory holds them.
    pub fn global_types(&self) -> Vec<GlobalType> {
        let exports =
            self.globals.iter().filter_map(|name| self.instance.module().get_export(name));
        let types = exports.filter_map(|export| export.global().map(|it| it.content().clone()));
        let named = types.map(|ty| match ty {
            ValType::I32 => GlobalType::I32,
            ValType::I64 => GlobalType::I64,
            ValType::F32 => GlobalType::F32,
            ValType::F64 => GlobalType::F64,
            _ => GlobalType::V128,
        });
        named.collect()
    }

    pub fn metadata_bytes(&self) -> usize {
        prepare::metadata_bytes(&self.metadata)
    }
}

/// Checks every `canister_` export, and lists those that are methods.
fn methods(module: &Module) -> Result<BTreeMap<String, MethodKind>, Reject> {
    let mut methods = BTreeMap::new();
    for export in module.exports().filter(|export| export.name().starts_with("canister_")) {
        let name = export.name();
        let is_plain =
            export.ty().func().is_some_and(|ty| ty.params().len() + ty.results().len() == 0);
        require!(is_plain, CanisterInvalidWasm, "`{name}` must take and return nothing");
        let method = MethodKind::ALL
            .into_iter()
            .find_map(|kind| Some((name.strip_prefix(kind.export_prefix())?, kind)));
        if let Some((method, kind)) = method {
            let is_new = methods.insert(method.to_owned(), kind).is_none();
            require!(is_new, CanisterInvalidWasm, "the method `{method}` is exported twice");
        } else {
            let is_hook = Hook::ALL.iter().any(|hook| hook.export() == name);
            require!(is_hook, CanisterInvalidWasm, "`{name}` is not an entry point");
        }
    }
    check("methods", methods.len(), MAX_METHODS)?;
    check("bytes of method names", methods.keys().map(String::len).sum(), MAX_METHOD_NAME_BYTES)?;
    Ok(methods)
}
