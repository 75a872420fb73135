//! Keeps the meter checked, and the script's place known to a trap, which cannot ask the VM.

use std::{cell::Cell, iter};

use lua_types::{GcRef, proto::LuaProto};
use lua_vm::{debug, state::LuaState};

use crate::meter;

/// Lua's `LUA_MASKCOUNT`.
const ON_COUNT: i32 = 1 << 3;
/// Operations between checks. Few, since one can compare megabytes.
const OPERATIONS: i32 = 4;

/// An operation of the script. Its line is slow to find, and seldom wanted.
#[derive(Clone, Copy)]
struct Place {
    function: GcRef<LuaProto>,
    operation: usize,
}

thread_local! {
    static LAST_PLACE: Cell<Option<Place>> = const { Cell::new(None) };
}

/// Each coroutine needs this: none inherits it.
pub fn attach(thread: &mut LuaState) {
    let hook = |thread: &mut LuaState, _: &debug::LuaDebug| {
        check(thread);
        let memory = meter::memory();
        thread.set_hook_count(if memory.is_heavy() { 1 } else { OPERATIONS });
        collect_in_time(thread, memory.left());
    };
    debug::set_hook(thread, Some(Box::new(hook)), ON_COUNT, 1);
}

/// The collector waits until the heap has doubled, by when garbage could have ended the run.
fn collect_in_time(thread: &LuaState, bytes_left: usize) {
    let heap = &thread.global().heap;
    let latest = heap.bytes_used() + bytes_left / 3;
    if latest < heap.threshold_bytes() {
        heap.set_threshold_bytes(latest);
    }
}

/// Notes where the script is, and checks the meter.
pub fn check(thread: &LuaState) {
    if let Some(place) = Place::of(thread) {
        LAST_PLACE.set(Some(place));
    }
    meter::check();
}

/// Forgets the place when dropped, before its VM can be.
pub struct Watching;

pub fn begin(thread: &LuaState) -> Watching {
    LAST_PLACE.set(Place::of(thread));
    Watching
}

impl Drop for Watching {
    fn drop(&mut self) {
        LAST_PLACE.set(None);
    }
}

pub fn last_line() -> u32 {
    LAST_PLACE.get().map_or(1, Place::line)
}

pub fn line(thread: &LuaState) -> u32 {
    Place::of(thread).map_or_else(last_line, Place::line)
}

impl Place {
    /// The innermost Lua function is the script's: all else is native.
    fn of(thread: &LuaState) -> Option<Self> {
        let mut frames = iter::successors(Some(thread.ci), |&frame| thread.prev_ci(frame));
        let frame = frames.find(|&frame| thread.get_ci(frame).is_lua())?;
        let function = thread.ci_lua_closure(frame)?.proto;
        Some(Self {
            function,
            operation: thread.get_ci(frame).saved_pc().saturating_sub(1) as usize,
        })
    }

    /// Lua stores each operation's distance from the line before, and now and then a whole line.
    fn line(self) -> u32 {
        let Self { function, operation } = self;
        let whole = function.abslineinfo.iter().rfind(|whole| whole.pc as usize <= operation);
        let (from, line) =
            whole.map_or((0, function.linedefined), |whole| (whole.pc as usize + 1, whole.line));
        let steps = function.lineinfo.iter().take(operation + 1).skip(from);
        (line + steps.map(|&step| i32::from(step)).sum::<i32>()).max(1) as u32
    }
}
