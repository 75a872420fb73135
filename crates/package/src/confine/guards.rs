//! The functions that the rewrite adds. The kernel's id is in their code, where no app can write.

use candid::Principal;
use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, ValType};

/// Room for the longest principal, in 8-byte words.
const SCRATCH_WORDS: u32 = 4;
const SCRATCH_BYTES: i32 = 8 * SCRATCH_WORDS as i32;
const PAGE_BITS: i32 = 16;

pub struct Guards {
    pub kernel: Principal,
    pub has_stack_pointer: bool,
    // The indices of these system calls.
    pub msg_caller_size: u32,
    pub msg_caller_copy: u32,
    pub trap: u32,
}

impl Guards {
    /// Stands in for `call_new`. It writes nothing, so the callee that it reads is the one called.
    pub fn call_new(&self, call_new: u32) -> Function {
        let (callee, callee_size) = (0, 1);
        function([], |code| {
            code.local_get(callee_size).i32_const(self.kernel_size()).i32_eq();
            code.if_(BlockType::Result(ValType::I32));
            self.is_kernel_at(code, callee);
            code.else_().i32_const(0).end();
            self.trap_unless(code, "an app may call only its kernel");
            (0..8).fold(code, InstructionSink::local_get).call(call_new);
        })
    }

    pub fn spend_cycles(&self) -> Function {
        function([], |code| self.trap(code, "an app may not send or burn cycles"))
    }

    /// Returns if the caller is the kernel, with memory as it was, and otherwise traps.
    pub fn check_caller(&self) -> Function {
        let scratch = 0;
        // Each word's offset from `scratch`, and the local that it is saved in.
        let words = (0..(self.kernel.len() as u32).div_ceil(8)).map(|word| (8 * word, 1 + word));
        function([(1, ValType::I32), (SCRATCH_WORDS, ValType::I64)], |code| {
            code.call(self.msg_caller_size).i32_const(self.kernel_size()).i32_eq();
            code.if_(BlockType::Result(ValType::I32));
            self.choose_scratch(code, scratch);
            for (offset, saved) in words.clone() {
                code.local_get(scratch).i64_load(at(offset)).local_set(saved);
            }
            code.local_get(scratch).i32_const(0).i32_const(self.kernel_size());
            code.call(self.msg_caller_copy);
            self.is_kernel_at(code, scratch);
            for (offset, saved) in words {
                code.local_get(scratch).local_get(saved).i64_store(at(offset));
            }
            code.else_().i32_const(0).end();
            self.trap_unless(code, "only its kernel may call an app");
        })
    }

    /// Any address is correct, since its bytes are put back. Touching a page costs more than the
    /// whole guard, so use the stack's, which the method touches anyway. Failing that, keep 0.
    fn choose_scratch(&self, code: &mut InstructionSink<'_>, scratch: u32) {
        if !self.has_stack_pointer {
            return;
        }
        // Aligned, so that it lies within one page.
        code.global_get(0).i32_const(SCRATCH_BYTES).i32_sub().i32_const(-SCRATCH_BYTES).i32_and();
        code.local_tee(scratch).i32_const(0);
        code.local_get(scratch).i32_const(PAGE_BITS).i32_shr_u().memory_size(0).i32_lt_u();
        code.select().local_set(scratch);
    }

    /// Pushes whether the bytes at the address in `local` are the kernel's id. Reads no others.
    fn is_kernel_at(&self, code: &mut InstructionSink<'_>, local: u32) {
        let (words, rest) = self.kernel.as_slice().as_chunks();
        code.i32_const(1);
        for (offset, word) in (0..).step_by(8).zip(words) {
            code.local_get(local).i64_load(at(offset));
            code.i64_const(i64::from_le_bytes(*word)).i64_eq().i32_and();
        }
        for (offset, byte) in (8 * words.len() as u32..).zip(rest) {
            code.local_get(local).i32_load8_u(at(offset));
            code.i32_const((*byte).into()).i32_eq().i32_and();
        }
    }

    /// Pops a condition.
    fn trap_unless(&self, code: &mut InstructionSink<'_>, message: &str) {
        code.i32_eqz().if_(BlockType::Empty);
        self.trap(code, message);
        code.end();
    }

    /// The message may overwrite anything, since the trap undoes it.
    fn trap(&self, code: &mut InstructionSink<'_>, message: &str) {
        for (offset, byte) in (0..).zip(message.bytes()) {
            code.i32_const(0).i32_const(byte.into()).i32_store8(at(offset));
        }
        code.i32_const(0).i32_const(message.len() as i32).call(self.trap).unreachable();
    }

    fn kernel_size(&self) -> i32 {
        self.kernel.len().into()
    }
}

/// Stands in for an exported method.
pub fn method(check_caller: u32, method: u32) -> Function {
    function([], |code| {
        code.call(check_caller).call(method);
    })
}

/// An `inspect_message` that returns without accepting.
pub fn accept_nothing() -> Function {
    function([], |_| {})
}

fn function<const N: usize>(
    locals: [(u32, ValType); N],
    write: impl FnOnce(&mut InstructionSink<'_>),
) -> Function {
    let mut function = Function::new(locals);
    write(&mut function.instructions());
    function.instructions().end();
    function
}

fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, memory_index: 0 }
}
