//! Validates function bodies and redirects the functions that they name, in one pass.
//!
//! Code is most of a module and the kernel pays by the instruction, so everything between two
//! function indices is copied as bytes instead of being encoded again.

use std::collections::BTreeSet;

use wasm_encoder::{CodeSection, Encode};
use wasmparser::{BinaryReader, FuncValidatorAllocations};

use super::{
    Fault, Redirects,
    outline::{Body, limit},
};

// The opcodes that are followed by a function index.
const CALL: u8 = 0x10;
const RETURN_CALL: u8 = 0x12;
const REF_FUNC: u8 = 0xd2;

/// Bounds the validator's memory: a call of two bytes can push many values.
const STACK_DEPTH: usize = 100_000;

#[derive(Default)]
pub struct Code {
    pub section: CodeSection,
    /// The functions that `ref.func` names, by their new indices.
    pub referenced: BTreeSet<u32>,
}

pub fn redirect(bodies: Vec<Body<'_>>, redirects: &Redirects) -> Result<Code, Fault> {
    let (mut code, mut patched) = (Code::default(), Vec::new());
    let mut allocations = FuncValidatorAllocations::default();
    for (function, body) in bodies {
        let mut validator = function.into_validator(allocations);
        let (mut reader, bytes, mut copied) = (body.get_binary_reader(), body.as_bytes(), 0);
        validator.read_locals(&mut reader)?;

        while let Some(&opcode) = bytes.get(reader.current_position()) {
            let operand = reader.current_position() + 1;
            reader.visit_operator(&mut validator.visitor(reader.original_position()))??;
            let depth = validator.operand_stack_height() + validator.control_stack_height();
            limit(depth as usize, STACK_DEPTH, "values and blocks open at once in one function")?;

            if matches!(opcode, CALL | RETURN_CALL | REF_FUNC) {
                let target = redirects.of(BinaryReader::new(&bytes[operand..], 0).read_var_u32()?);
                patched.extend_from_slice(&bytes[copied..operand]);
                target.encode(&mut patched);
                copied = reader.current_position();
                if opcode == REF_FUNC {
                    code.referenced.insert(target);
                }
            }
        }
        reader.finish_expression(&validator.visitor(reader.original_position()))?;

        patched.extend_from_slice(&bytes[copied..]);
        code.section.raw(&patched);
        patched.clear();
        allocations = validator.into_allocations();
    }
    Ok(code)
}
