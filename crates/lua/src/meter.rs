//! Ends a run that takes too many instructions or too much memory.
//!
//! A script can catch any Lua error, so a limit ends it with the platform's trap. The VM asks
//! [`check`] every few operations, the program's loops report to [`looping`], and its allocator to
//! [`allocating`] and [`freed`]. They count only while a run is executing.

use std::cell::Cell;

use neutron_protocol::{
    limits::{KIB, MIB},
    run::{RUN_INSTRUCTIONS, STOPPED, STOPPED_END},
};

use crate::{session::Session, source::Fault, vm};

pub const MEMORY_BYTES: usize = 16 * MIB;

/// A native function that allocates as it loops is checked after this many bytes.
const CHECK_EVERY_BYTES: usize = 16 * KIB;
/// The least that an allocation counts towards the next check.
const SMALL_BYTES: usize = 256;
/// Once a run has had a block of this size, the VM checks at every operation.
const LARGE_BYTES: usize = MIB;
/// How far past the limit [`looping`] waits for another check to come first. A loop may be the
/// allocator's own, where the trap's message cannot be made.
const GRACE: u64 = 10_000_000;

/// One run's memory.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memory {
    held: usize,
    largest_block: usize,
}

impl Memory {
    pub fn left(self) -> usize {
        MEMORY_BYTES - self.held
    }

    /// Whether one operation of the VM could now be slow, or be the one that runs out of memory.
    pub fn is_heavy(self) -> bool {
        self.largest_block >= LARGE_BYTES || self.left() < LARGE_BYTES
    }
}

struct Meter {
    /// Present while a run executes.
    instructions: Cell<Option<fn() -> u64>>,
    memory: Cell<Memory>,
    unchecked_bytes: Cell<usize>,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            instructions: Cell::new(None),
            memory: Cell::new(Memory { held: 0, largest_block: 0 }),
            unchecked_bytes: Cell::new(0),
        }
    };
}

pub(crate) fn start(instructions: fn() -> u64, memory: Memory) {
    METER.with(|meter| {
        meter.instructions.set(Some(instructions));
        meter.memory.set(memory);
    });
}

pub(crate) fn pause() -> Memory {
    METER.with(|meter| {
        meter.instructions.set(None);
        meter.memory.take()
    })
}

fn is_running() -> bool {
    METER.with(|meter| meter.instructions.get().is_some())
}

/// For the allocator to call before it hands out `bytes`. Does not return if they are too many.
#[inline]
pub fn allocating(bytes: usize) {
    if !is_running() {
        return;
    }
    METER.with(|meter| {
        let before = meter.memory.get();
        if bytes > before.left() {
            out_of_memory();
        }
        meter.memory.set(Memory {
            held: before.held + bytes,
            largest_block: before.largest_block.max(bytes),
        });
        meter.unchecked_bytes.update(|unchecked| unchecked + bytes.max(SMALL_BYTES));
        if meter.unchecked_bytes.get() >= CHECK_EVERY_BYTES {
            meter.unchecked_bytes.set(0);
            check();
        }
    });
}

#[inline]
pub fn freed(bytes: usize) {
    METER.with(|meter| {
        meter.memory.update(|memory| Memory { held: memory.held.saturating_sub(bytes), ..memory });
    });
}

pub(crate) fn memory() -> Memory {
    METER.with(|meter| meter.memory.get())
}

/// Does not return if the run has had its instructions.
pub(crate) fn check() {
    if used() > RUN_INSTRUCTIONS {
        out_of_instructions();
    }
}

/// For any loop to call now and then. It ends a run that is stuck in one operation of the VM.
pub fn looping() {
    if used() > RUN_INSTRUCTIONS + GRACE {
        out_of_instructions();
    }
}

fn used() -> u64 {
    METER.with(|meter| meter.instructions.get()).map_or(0, |count| count())
}

#[cold]
fn out_of_instructions() -> ! {
    pause();
    stop(&format!(
        "the run needs more than its {RUN_INSTRUCTIONS} instructions: \
         look for an endless loop, or do less in one run"
    ))
}

#[cold]
fn out_of_memory() -> ! {
    pause();
    stop(&format!(
        "the run needs more than its {} MiB of memory: \
         look for endless recursion or growth, or hold less at once",
        MEMORY_BYTES / MIB
    ))
}

/// For the panic hook: if a run is executing, ends it in the same way as a limit does.
pub fn panicked() {
    if is_running() {
        stop("the Lua runtime failed on this line: look for a huge size or position");
    }
}

fn stop(why: &str) -> ! {
    // The message needs memory of its own.
    pause();
    let session = Session::current();
    let fault = Fault::new(vm::last_line(), why).describe(session.file.as_deref());
    (session.platform.trap)(&format!("{STOPPED}{fault}{STOPPED_END}"))
}
