//! Makes the module call its export `looping` every few thousand turns of its loops, whichever
//! they are.
//!
//! The VM's hook runs only between operations, and one operation, such as a table's rehash or a
//! pattern match, can take all that the platform allows.

use std::convert::Infallible;

use anyhow::{Context, Result, ensure};
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, Function, FunctionSection, GlobalSection, GlobalType,
    Instruction, TypeSection, ValType,
    reencode::{Reencode, utils},
};
use wasmparser::{
    CodeSectionReader, FunctionBody, FunctionSectionReader, GlobalSectionReader, Parser, Payload,
    TypeSectionReader, Validator,
};

use crate::Written;

const HOOK: &str = "looping";
const TURNS: i32 = 4096;
/// The global in which the linker keeps the top of the stack.
const STACK_POINTER: u32 = 0;
/// A function that calls nothing may use this many bytes beyond the top without moving it.
const RED_ZONE: i32 = 128;

/// Indices. What is added comes last in its section, so that nothing is renumbered.
pub struct Checks {
    hook: u32,
    report: u32,
    report_type: u32,
    turns_left: u32,
}

impl Checks {
    pub fn plan(module: &[u8]) -> Result<Self> {
        let types = Validator::new().validate_all(module)?;
        let types = types.as_ref();
        ensure!(types.global_at(STACK_POINTER).mutable, "the first global is no stack pointer");
        let hook = Parser::new(0).parse_all(module).find_map(|payload| match payload {
            Ok(Payload::ExportSection(all)) => all.into_iter().flatten().find(|it| it.name == HOOK),
            _ => None,
        });
        Ok(Self {
            hook: hook.with_context(|| format!("the module does not export `{HOOK}`"))?.index,
            report: types.function_count(),
            report_type: types.core_type_count_in_module(),
            turns_left: types.global_count(),
        })
    }

    fn count_turn(&self, function: &mut Function) {
        let mut code = function.instructions();
        code.global_get(self.turns_left).i32_const(1).i32_sub().global_set(self.turns_left);
        code.global_get(self.turns_left).i32_eqz();
        code.if_(BlockType::Empty).call(self.report).end();
    }

    fn report(&self) -> Function {
        let mut function = Function::new([]);
        let mut code = function.instructions();
        code.i32_const(TURNS).global_set(self.turns_left);
        code.global_get(STACK_POINTER).i32_const(RED_ZONE).i32_sub().global_set(STACK_POINTER);
        code.call(self.hook);
        code.global_get(STACK_POINTER).i32_const(RED_ZONE).i32_add().global_set(STACK_POINTER);
        code.end();
        function
    }
}

impl Reencode for Checks {
    type Error = Infallible;

    fn parse_type_section(&mut self, new: &mut TypeSection, old: TypeSectionReader) -> Written {
        utils::parse_type_section(self, new, old)?;
        new.ty().function([], []);
        Ok(())
    }

    fn parse_function_section(
        &mut self,
        new: &mut FunctionSection,
        old: FunctionSectionReader,
    ) -> Written {
        utils::parse_function_section(self, new, old)?;
        new.function(self.report_type);
        Ok(())
    }

    fn parse_global_section(
        &mut self,
        new: &mut GlobalSection,
        old: GlobalSectionReader,
    ) -> Written {
        utils::parse_global_section(self, new, old)?;
        let counter = GlobalType { val_type: ValType::I32, mutable: true, shared: false };
        new.global(counter, &ConstExpr::i32_const(TURNS));
        Ok(())
    }

    fn parse_code_section(&mut self, new: &mut CodeSection, old: CodeSectionReader) -> Written {
        utils::parse_code_section(self, new, old)?;
        new.function(&self.report());
        Ok(())
    }

    fn parse_function_body(&mut self, code: &mut CodeSection, body: FunctionBody) -> Written {
        let mut function = self.new_function_with_parsed_locals(&body)?;
        for operator in body.get_operators_reader()? {
            let instruction = self.instruction(operator?)?;
            function.instruction(&instruction);
            if matches!(instruction, Instruction::Loop(_)) {
                self.count_turn(&mut function);
            }
        }
        code.function(&function);
        Ok(())
    }
}
