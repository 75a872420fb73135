//! Numbers the confined module's functions, and puts it together.
//!
//! The order is: the module's imports, any that the guards add, its functions, the guards.

use candid::Principal;
use wasm_encoder::{
    ElementSection, Elements, EntityType, ExportKind, ExportSection, Function, FunctionSection,
    GlobalSection, ImportSection, Module, Section, StartSection, TypeSection, reencode::Reencode,
};
use wasmparser::{FuncType, ValType};

use super::{
    Fault, Redirects, code,
    exports::{EntryPoint, INSPECT},
    guards::{self, Guards},
    imports::{self, Policy},
    outline::{Import, Outline},
};

pub fn rewrite(
    outline: Outline<'_>,
    entries: &[EntryPoint<'_>],
    kernel: Principal,
) -> Result<Vec<u8>, Fault> {
    let (original_imports, has_stack_pointer) = (outline.imports.len(), outline.has_stack_pointer);
    let mut draft = Draft { outline, added: Vec::new() };
    let guards = Guards {
        kernel,
        has_stack_pointer,
        msg_caller_size: draft.import("msg_caller_size", signature(0, 1))?,
        msg_caller_copy: draft.import("msg_caller_copy", signature(3, 0))?,
        trap: draft.import("trap", signature(2, 0))?,
    };

    let imported = (0..original_imports as u32).map(|index| draft.guard_import(index, &guards));
    let mut redirects = Redirects(imported.collect::<Result<_, _>>()?);
    redirects.0.extend(draft.outline.imports.len() as u32..draft.first_added());

    let exports = draft.guard_exports(entries, &redirects, &guards);
    draft.finish(&exports, redirects)
}

struct Draft<'a> {
    outline: Outline<'a>,
    /// Each guard, after the index of its type.
    added: Vec<(u32, Function)>,
}

impl Draft<'_> {
    /// The index of a system call, which is imported now if the module does not import it.
    fn import(&mut self, name: &'static str, ty: FuncType) -> Result<u32, Fault> {
        let found = self.outline.imports.iter().position(|import| import.name == name);
        let index = found.unwrap_or(self.outline.imports.len()) as u32;
        match found {
            Some(_) => self.check_type(index, &ty)?,
            None => {
                let type_index = self.add_type(ty);
                self.outline.imports.push(Import { name, type_index });
            }
        }
        Ok(index)
    }

    /// The function that the module gets when it asks for this import.
    fn guard_import(&mut self, index: u32, guards: &Guards) -> Result<u32, Fault> {
        let Import { name, type_index } = self.outline.imports[index as usize];
        Ok(match imports::policy(name)? {
            Policy::Allowed => index,
            Policy::SpendsCycles => self.add(type_index, guards.spend_cycles()),
            Policy::OnlyToKernel => {
                self.check_type(index, &signature(8, 0))?;
                self.add(type_index, guards.call_new(index))
            }
        })
    }

    fn guard_exports(
        &mut self,
        entries: &[EntryPoint<'_>],
        redirects: &Redirects,
        guards: &Guards,
    ) -> ExportSection {
        let entry_type = self.add_type(signature(0, 0));
        let check_caller = self.add(entry_type, guards.check_caller());
        let mut exports = ExportSection::new();
        exports.export("memory", ExportKind::Memory, 0);
        exports.export(INSPECT, ExportKind::Func, self.add(entry_type, guards::accept_nothing()));
        for entry in entries {
            let mut function = redirects.of(entry.function);
            if entry.is_method {
                function = self.add(entry_type, guards::method(check_caller, function));
            }
            exports.export(entry.name, ExportKind::Func, function);
        }
        exports
    }

    fn finish(self, exports: &ExportSection, mut redirects: Redirects) -> Result<Vec<u8>, Fault> {
        let Self { outline, added } = self;
        let mut types = TypeSection::new();
        for ty in outline.types {
            types.ty().func_type(&redirects.func_type(ty)?);
        }
        let mut imports = ImportSection::new();
        for import in &outline.imports {
            imports.import("ic0", import.name, EntityType::Function(import.type_index));
        }
        let mut functions = FunctionSection::new();
        for (function, _) in &outline.bodies {
            functions.function(function.ty);
        }
        let mut code = code::redirect(outline.bodies, &redirects)?;
        for (type_index, guard) in &added {
            functions.function(*type_index);
            code.section.function(guard);
        }
        let mut globals = GlobalSection::new();
        if let Some(original) = outline.globals {
            redirects.parse_global_section(&mut globals, original)?;
        }
        let mut elements = ElementSection::new();
        if let Some(original) = outline.elements {
            redirects.parse_element_section(&mut elements, original)?;
        }
        // `ref.func` needs its function declared, which an export that is now gone may have done.
        if !code.referenced.is_empty() {
            elements.declared(Elements::Functions(code.referenced.into_iter().collect()));
        }
        let start = outline.start.map(|start| StartSection { function_index: redirects.of(start) });

        let mut module = Module::HEADER.to_vec();
        put(&mut module, Some(&types));
        put(&mut module, Some(&imports));
        put(&mut module, Some(&functions));
        put(&mut module, outline.tables.as_ref());
        put(&mut module, outline.memory.as_ref());
        put(&mut module, Some(&globals).filter(|it| !it.is_empty()));
        put(&mut module, Some(exports));
        put(&mut module, start.as_ref());
        put(&mut module, Some(&elements).filter(|it| !it.is_empty()));
        put(&mut module, outline.data_count.as_ref());
        put(&mut module, Some(&code.section));
        put(&mut module, outline.data.as_ref());
        module.extend(outline.metadata);
        Ok(module)
    }

    fn check_type(&self, import: u32, expected: &FuncType) -> Result<(), Fault> {
        if self.outline.type_of(import) == expected {
            return Ok(());
        }
        let name = self.outline.imports[import as usize].name;
        Err(Fault::module(format!("imports `ic0.{name}` with the wrong type: use {expected}")))
    }

    fn add_type(&mut self, ty: FuncType) -> u32 {
        self.outline.types.push(ty);
        self.outline.types.len() as u32 - 1
    }

    fn add(&mut self, type_index: u32, guard: Function) -> u32 {
        self.added.push((type_index, guard));
        self.first_added() + self.added.len() as u32 - 1
    }

    fn first_added(&self) -> u32 {
        (self.outline.imports.len() + self.outline.bodies.len()) as u32
    }
}

/// A function type of `i32`s alone.
fn signature(parameters: usize, results: usize) -> FuncType {
    FuncType::new(vec![ValType::I32; parameters], vec![ValType::I32; results])
}

fn put(module: &mut Vec<u8>, section: Option<&impl Section>) {
    if let Some(section) = section {
        section.append_to(module);
    }
}
