//! wasmtime, configured to accept and count what the Internet Computer does.

use std::sync::{Arc, LazyLock};

use wasmparser::WasmFeatures;
use wasmtime::{Config, Engine, OperatorCost, OptLevel};

use super::mapping::Reserver;
use crate::limits::MIB;

const WASM_STACK_BYTES: usize = 5 * MIB;
/// The stack of a thread that executes canisters: theirs, and room for the replica's own frames.
pub const THREAD_STACK_BYTES: usize = 16 * MIB;

pub const FEATURES: WasmFeatures = WasmFeatures::WASM2.difference(WasmFeatures::GC_TYPES);

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut config = Config::new();
    config
        .wasm_features(WasmFeatures::WASM3.difference(FEATURES), false)
        .cranelift_nan_canonicalization(true)
        .cranelift_opt_level(OptLevel::None)
        .consume_fuel(true)
        .operator_cost(operator_cost())
        .max_wasm_stack(WASM_STACK_BYTES)
        .async_stack_size(THREAD_STACK_BYTES)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .with_host_memory(Arc::new(Reserver))
        .memory_init_cow(false)
        .guard_before_linear_memory(false)
        .macos_use_mach_ports(false);
    Engine::new(&config).expect("the engine's configuration is consistent")
});

/// Operators not listed weigh 1, except for `block`, `loop`, `else` and `end`, which are free.
fn operator_cost() -> OperatorCost {
    let mut cost = OperatorCost::new();
    macro_rules! weigh {
        ($($weight:literal: $($operator:ident)+;)+) => { $($(cost.$operator = $weight;)+)+ };
    }
    weigh! {
        1: Nop Drop Unreachable;
        2: If Br BrIf BrTable Return GlobalGet GlobalSet
           F32Abs F32Neg F32Copysign F64Abs F64Neg F64Copysign;
        3: F32Eq F32Ne F32Lt F32Gt F32Le F32Ge F64Eq F64Ne F64Lt F64Gt F64Le F64Ge
           F32ConvertI32S F32ConvertI64S F64ConvertI32S F64ConvertI64S;
        5: Call;
        10: CallIndirect I32DivS I32DivU I32RemS I32RemU I64DivS I64DivU I64RemS I64RemU;
        16: F32ConvertI32U F32ConvertI64U F64ConvertI32U F64ConvertI64U;
        20: F32Add F32Sub F32Mul F32Div F32Min F32Max F32Sqrt F32Ceil F32Floor F32Trunc F32Nearest
            F64Add F64Sub F64Mul F64Div F64Min F64Max F64Sqrt F64Ceil F64Floor F64Trunc F64Nearest
            I32TruncF32S I32TruncF32U I32TruncF64S I32TruncF64U
            I64TruncF32S I64TruncF32U I64TruncF64S I64TruncF64U
            I32TruncSatF32S I32TruncSatF32U I32TruncSatF64S I32TruncSatF64U
            I64TruncSatF32S I64TruncSatF32U I64TruncSatF64S I64TruncSatF64U MemorySize;
        100: MemoryCopy MemoryFill MemoryInit;
        // 300 on the Internet Computer; wasmtime's weights are bytes.
        255: MemoryGrow DataDrop;
    }
    cost
}
