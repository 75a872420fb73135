//! Validates a module as `install_code` does, and rewrites it so that its state lives outside it.
//!
//! The rewritten module exports its memory, table, start function and mutable globals, and neither
//! runs nor writes anything when instantiated. That makes a fresh instance per message cheap.

use std::collections::BTreeMap;

use wasm_encoder::{DataSection, ExportKind, ExportSection, RawSection, SectionId};
use wasmparser::{
    BinaryReaderError, DataKind, DataSectionReader, ExternalKind, FunctionBody, Operator, Parser,
    Payload, TypeRef, Validator,
};

use super::engine::FEATURES;
use super::pages::Pages;
use crate::limits::MIB;
use crate::reject::{Reject, reject, require};

pub const MEMORY_EXPORT: &str = "localnet memory";
pub const TABLE_EXPORT: &str = "localnet table";
pub const START_EXPORT: &str = "localnet start";
pub const GLOBAL_EXPORT_PREFIX: &str = "localnet global ";

const MAX_CODE_BYTES: usize = 10 * MIB;
const MAX_FUNCTIONS: usize = 50_000;
const MAX_GLOBALS: usize = 1_000;
const MAX_TABLE_ELEMENTS: u64 = 1_000_000;
const MAX_COMPLEXITY: usize = 1_000_000;
const MAX_METADATA_SECTIONS: usize = 16;
const MAX_METADATA_BYTES: usize = MIB;

/// The content of an `icp:public` or `icp:private` custom section.
pub struct Metadata {
    pub public: bool,
    pub content: Vec<u8>,
}

#[derive(Default)]
pub struct Prepared {
    pub wasm: Vec<u8>,
    /// The heap with the data segments in place.
    pub heap: Pages,
    pub metadata: BTreeMap<String, Metadata>,
    pub operators: u64,
    /// Of the most complex function.
    complexity: usize,
}

impl From<BinaryReaderError> for Reject {
    fn from(error: BinaryReaderError) -> Self {
        reject!(CanisterInvalidWasm, "the module is not valid: {error}")
    }
}

/// Function bodies are type-checked later, when they are compiled.
pub fn prepare(wasm: &[u8]) -> Result<Prepared, Reject> {
    let mut prepared = Prepared::default();
    let mut validator = Validator::new_with_features(FEATURES);
    let mut exports = ExportSection::new();
    let mut data = DataSection::new();
    let mut kept = Vec::new();

    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload?;
        validator.payload(&payload)?;
        kept.extend(payload.as_section().filter(|(id, _)| !is_rewritten(*id)));
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let is_function = matches!(import?.ty, TypeRef::Func(_));
                    require!(is_function, CanisterInvalidWasm, "only functions can be imported");
                }
            }
            Payload::TableSection(tables) => {
                for (index, table) in tables.into_iter().enumerate() {
                    check("table elements", table?.ty.initial, MAX_TABLE_ELEMENTS)?;
                    if index == 0 {
                        exports.export(TABLE_EXPORT, ExportKind::Table, 0);
                    }
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    prepared.heap.count = memory?.initial;
                    exports.export(MEMORY_EXPORT, ExportKind::Memory, 0);
                }
            }
            Payload::GlobalSection(globals) => {
                check("globals", globals.count() as usize, MAX_GLOBALS)?;
                for (index, global) in (0..).zip(globals) {
                    let ty = global?.ty;
                    if ty.mutable {
                        let is_number = !ty.content_type.is_reference_type();
                        require!(is_number, CanisterInvalidWasm, "a mutable global is a reference");
                        let name = format!("{GLOBAL_EXPORT_PREFIX}{index}");
                        exports.export(&name, ExportKind::Global, index);
                    }
                }
            }
            Payload::ExportSection(declared) => {
                for export in declared {
                    let export = export?;
                    let reserved = export.name.starts_with("localnet ");
                    require!(!reserved, CanisterInvalidWasm, "`{}` is reserved", export.name);
                    if export.kind == ExternalKind::Func {
                        exports.export(export.name, ExportKind::Func, export.index);
                    }
                }
            }
            Payload::StartSection { func, .. } => {
                exports.export(START_EXPORT, ExportKind::Func, func);
            }
            Payload::CodeSectionStart { count, size, .. } => {
                check("functions", count as usize, MAX_FUNCTIONS)?;
                check("bytes of code", size as usize, MAX_CODE_BYTES)?;
            }
            Payload::CodeSectionEntry(body) => {
                let (operators, complexity) = measure(&body)?;
                prepared.operators += operators;
                prepared.complexity = prepared.complexity.max(complexity);
            }
            Payload::DataSection(segments) => data = prepared.load_data(segments)?,
            Payload::CustomSection(it) => prepared.add_metadata(it.name(), it.data())?,
            _ => {}
        }
    }

    let raw = kept.into_iter().map(|(id, range)| RawSection { id, data: &wasm[range] });
    let (before, after): (Vec<_>, Vec<_>) = raw.partition(|it| it.id < SectionId::Export as u8);
    let mut module = wasm_encoder::Module::new();
    before.iter().fold(&mut module, wasm_encoder::Module::section).section(&exports);
    after.iter().fold(&mut module, wasm_encoder::Module::section).section(&data);
    prepared.wasm = module.finish();
    Ok(prepared)
}

fn is_rewritten(id: u8) -> bool {
    use SectionId::{Custom, Data, Export, Start};
    [Custom, Export, Start, Data].into_iter().any(|section| section as u8 == id)
}

impl Prepared {
    /// Moves active segments into the heap, leaving empty ones so that indices still hold.
    fn load_data(&mut self, segments: DataSectionReader) -> Result<DataSection, Reject> {
        let mut section = DataSection::new();
        for segment in segments {
            let segment = segment?;
            let DataKind::Active { offset_expr, .. } = segment.kind else {
                section.passive(segment.data.iter().copied());
                continue;
            };
            let Operator::I32Const { value } = offset_expr.get_operators_reader().read()? else {
                return Err(reject!(CanisterInvalidWasm, "a data offset is not a constant"));
            };
            let offset = u64::from(value.cast_unsigned());
            let fits = self.heap.contains(offset, segment.data.len() as u64);
            require!(fits, CanisterInvalidWasm, "a data segment lies outside the memory");
            self.heap.write(offset, segment.data);
            section.passive([]);
        }
        Ok(section)
    }

    fn add_metadata(&mut self, section: &str, content: &[u8]) -> Result<(), Reject> {
        let Some(rest) = section.strip_prefix("icp:") else { return Ok(()) };
        let Some((visibility @ ("public" | "private"), name)) = rest.split_once(' ') else {
            return Err(reject!(CanisterInvalidWasm, "`{section}` is neither public nor private"));
        };
        let metadata = Metadata { public: visibility == "public", content: content.to_vec() };
        let is_new = self.metadata.insert(name.to_owned(), metadata).is_none();
        require!(is_new, CanisterInvalidWasm, "two custom sections are named `{name}`");
        check("metadata sections", self.metadata.len(), MAX_METADATA_SECTIONS)?;
        check("bytes of metadata", metadata_bytes(&self.metadata), MAX_METADATA_BYTES)
    }
}

pub fn metadata_bytes(metadata: &BTreeMap<String, Metadata>) -> usize {
    metadata.iter().map(|(name, section)| name.len() + section.content.len()).sum()
}

/// How near a module's most complex function comes to the limit, from 0 to 1. `None` if it is invalid.
pub fn complexity(wasm: &[u8]) -> Option<f64> {
    prepare(wasm).ok().map(|prepared| prepared.complexity as f64 / MAX_COMPLEXITY as f64)
}

/// Its operators, and its complexity. The IC weighs most operators less than 5.
fn measure(body: &FunctionBody) -> Result<(u64, usize), Reject> {
    use Operator::*;
    let (mut count, mut complexity) = (0, 0);
    for operator in body.get_operators_reader()? {
        count += 1;
        complexity += match operator? {
            TableSet { .. }
            | TableGrow { .. }
            | TableFill { .. }
            | TableCopy { .. }
            | TableInit { .. } => {
                return Err(reject!(CanisterInvalidWasm, "a function modifies a table"));
            }
            Block { .. }
            | Loop { .. }
            | If { .. }
            | Br { .. }
            | BrIf { .. }
            | BrTable { .. }
            | Call { .. }
            | CallIndirect { .. }
            | MemoryGrow { .. } => 50,
            _ => 5,
        };
    }
    check("units of complexity in one function", complexity, MAX_COMPLEXITY)?;
    Ok((count, complexity))
}

pub fn check<T: PartialOrd + std::fmt::Display>(
    what: &str,
    found: T,
    max: T,
) -> Result<(), Reject> {
    require!(
        found <= max,
        CanisterInvalidWasm,
        "the module has {found} {what}; the limit is {max}"
    );
    Ok(())
}
