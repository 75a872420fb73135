//! Validates all of a module but its function bodies, and keeps the parts that the rewrite needs.

use neutron_protocol::limits::MIB;
use wasm_encoder::RawSection;
use wasmparser::{
    Export, FuncToValidate, FuncType, FunctionBody, Parser, Payload, TypeRef, ValType,
    ValidPayload, Validator, ValidatorResources, WasmFeatures,
};

use super::Fault;
use crate::{limits::within, quoted, sections};

/// The guards rely on this set: one unshared 32-bit memory, no way to catch a trap, and no
/// instruction that names a function beyond the three that `code.rs` knows.
const FEATURES: WasmFeatures =
    WasmFeatures::WASM2.difference(WasmFeatures::GC_TYPES).union(WasmFeatures::TAIL_CALL);

// The platform's own limits.
const CODE_BYTES: usize = 10 * MIB;
const FUNCTIONS: usize = 50_000;
// These bound the memory and time that the rewrite takes.
const IMPORTS: usize = 1_000;
const DECLARATION_BYTES: usize = MIB;
const VALUES_IN_A_TYPE: usize = 128;

pub struct Import<'a> {
    pub name: &'a str,
    pub type_index: u32,
}

pub type Body<'a> = (FuncToValidate<ValidatorResources>, FunctionBody<'a>);

#[derive(Default)]
pub struct Outline<'a> {
    pub types: Vec<FuncType>,
    /// All are functions from `ic0`, so a position here is a function index.
    pub imports: Vec<Import<'a>>,
    pub bodies: Vec<Body<'a>>,
    pub exports: Vec<Export<'a>>,
    pub start: Option<u32>,
    pub globals: Option<wasmparser::GlobalSectionReader<'a>>,
    pub elements: Option<wasmparser::ElementSectionReader<'a>>,
    /// Whether global 0 could be the stack pointer, as it is in what LLVM links.
    pub has_stack_pointer: bool,

    // These name no function, and are copied as they are.
    pub tables: Option<RawSection<'a>>,
    pub memory: Option<RawSection<'a>>,
    pub data_count: Option<RawSection<'a>>,
    pub data: Option<RawSection<'a>>,
    /// The `icp:` custom sections, already encoded.
    pub metadata: Vec<u8>,
}

impl<'a> Outline<'a> {
    pub fn read(module: &'a [u8]) -> Result<Self, Fault> {
        sections::after_header(module)?;
        let (mut parser, mut validator) = (Parser::new(0), Validator::new_with_features(FEATURES));
        parser.set_features(FEATURES);

        let mut outline = Self::default();
        for payload in parser.parse_all(module) {
            let payload = payload?;
            check_size(&payload)?;
            match validator.payload(&payload)? {
                ValidPayload::Func(function, body) => outline.bodies.push((function, body)),
                _ => outline.keep(payload, module)?,
            }
        }
        if outline.memory.is_none() {
            return Err(Fault::module("has no memory: give it one of at least one page"));
        }
        Ok(outline)
    }

    /// `function` has been validated, and so is in range.
    pub fn type_of(&self, function: u32) -> &FuncType {
        let index = match (function as usize).checked_sub(self.imports.len()) {
            Some(defined) => self.bodies[defined].0.ty,
            None => self.imports[function as usize].type_index,
        };
        &self.types[index as usize]
    }

    fn keep(&mut self, payload: Payload<'a>, module: &'a [u8]) -> Result<(), Fault> {
        let section = payload.as_section();
        let raw = section.and_then(|(id, range)| Some(RawSection { id, data: module.get(range)? }));
        match payload {
            Payload::TypeSection(types) => {
                for ty in types.into_iter_err_on_gc_types() {
                    let ty = ty?;
                    let values = ty.params().len() + ty.results().len();
                    limit(values, VALUES_IN_A_TYPE, "parameters and results in one function")?;
                    self.types.push(ty);
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    self.imports.push(system_call(import?)?);
                }
                limit(self.imports.len(), IMPORTS, "imports")?;
            }
            Payload::MemorySection(memories) => {
                let pages = memories.into_iter().next().transpose()?.map_or(0, |it| it.initial);
                self.memory = raw.filter(|_| pages > 0);
            }
            Payload::GlobalSection(globals) => {
                let first = globals.clone().into_iter().next().transpose()?;
                self.has_stack_pointer =
                    first.is_some_and(|it| it.ty.mutable && it.ty.content_type == ValType::I32);
                self.globals = Some(globals);
            }
            Payload::ExportSection(all) => {
                self.exports = all.into_iter().collect::<Result<_, _>>()?
            }
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::ElementSection(elements) => self.elements = Some(elements),
            Payload::TableSection(_) => self.tables = raw,
            Payload::DataCountSection { .. } => self.data_count = raw,
            Payload::DataSection(_) => self.data = raw,
            // The others, such as names and debugging data, would describe the old indices.
            Payload::CustomSection(custom) if custom.name().starts_with("icp:") => {
                sections::append(&mut self.metadata, custom.name(), custom.data());
            }
            _ => {}
        }
        Ok(())
    }
}

fn system_call(import: wasmparser::Import<'_>) -> Result<Import<'_>, Fault> {
    match import.ty {
        TypeRef::Func(type_index) if import.module == "ic0" => {
            Ok(Import { name: import.name, type_index })
        }
        _ => Err(Fault::module(format!(
            "imports {}, and a canister is given only the functions of `ic0`: \
             remove the dependency that needs it",
            quoted(&format!("{}.{}", import.module, import.name))
        ))),
    }
}

fn check_size(payload: &Payload<'_>) -> Result<(), Fault> {
    let bytes = payload.as_section().map_or(0, |(_, range)| range.len());
    match payload {
        Payload::CodeSectionStart { .. } => limit(bytes, CODE_BYTES, "bytes of code"),
        Payload::FunctionSection(all) => limit(all.count() as usize, FUNCTIONS, "functions"),
        Payload::DataSection(_) | Payload::CustomSection(_) => Ok(()),
        _ => limit(bytes, DECLARATION_BYTES, "bytes in one section of declarations"),
    }
}

pub fn limit(found: usize, most: usize, what: &str) -> Result<(), Fault> {
    let say = || format!("the module has {found} {what}: make it smaller");
    Ok(within(found as u64, most as u64, say)?)
}
