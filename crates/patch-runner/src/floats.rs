//! The VM takes a float key for an integer if `key as i64 as f64 == key`. The first cast saturates
//! and the second rounds up, so 2^63 passes, and would be the key `math.maxinteger`. This makes
//! that round trip end below 2^63, which changes it for no float that is in range.

use std::convert::Infallible;

use wasm_encoder::{CodeSection, Instruction, reencode::Reencode};
use wasmparser::FunctionBody;

use crate::Written;

const LARGEST_IN_RANGE: f64 = (i64::MAX as f64).next_down();

pub struct RoundTrips;

impl Reencode for RoundTrips {
    type Error = Infallible;

    fn parse_function_body(&mut self, code: &mut CodeSection, body: FunctionBody) -> Written {
        let mut function = self.new_function_with_parsed_locals(&body)?;
        let mut was_float = false;
        for operator in body.get_operators_reader()? {
            let instruction = self.instruction(operator?)?;
            function.instruction(&instruction);
            if was_float && matches!(instruction, Instruction::F64ConvertI64S) {
                function.instructions().f64_const(LARGEST_IN_RANGE.into()).f64_min();
            }
            was_float = match instruction {
                Instruction::I64TruncSatF64S => true,
                Instruction::LocalTee(_) => was_float,
                _ => false,
            };
        }
        code.function(&function);
        Ok(())
    }
}
