//! What every system call does: check that it is legal, pay, and reach into the heap.

use std::ops::Range;

use candid::Principal;
use wasmtime::Caller;

use crate::limits::GIB;
use crate::reject::{Reject, reject, require};
use crate::wasm::Mode;
use crate::wasm::host::Host;

pub struct Syscall<'a> {
    pub host: &'a mut Host,
    pub heap: Heap<'a>,
}

/// Touching these bytes faults pages in and counts them, just as it does from Wasm.
pub struct Heap<'a>(&'a mut [u8]);

pub fn dispatch<T>(
    mut caller: Caller<'_, Host>,
    name: &str,
    is_legal: fn(Mode) -> bool,
    instructions: u64,
    body: impl FnOnce(&mut Syscall) -> Result<T, Reject>,
) -> wasmtime::Result<T> {
    let fuel = caller.get_fuel()?;
    let (heap, host) = match caller.data().pager.as_ref().map(|pager| pager.memory()) {
        Some(memory) => memory.data_and_store_mut(&mut caller),
        None => (&mut [][..], caller.data_mut()),
    };
    host.fuel = fuel;
    let mut syscall = Syscall { host, heap: Heap(heap) };
    let result = syscall.enter(name, is_legal, instructions).and_then(|()| body(&mut syscall));
    let fuel = syscall.host.fuel;
    caller.set_fuel(fuel)?;
    Ok(result?)
}

impl Heap<'_> {
    fn range(&self, start: u64, size: u64) -> Result<Range<usize>, Reject> {
        let end = start.checked_add(size).filter(|end| *end <= self.0.len() as u64);
        let end = end.ok_or_else(|| reject!(CanisterContractViolation, "heap out of bounds"))?;
        Ok(start as usize..end as usize)
    }

    pub fn get(&self, src: u32, size: u32) -> Result<&[u8], Reject> {
        Ok(&self.0[self.range(src.into(), size.into())?])
    }

    pub fn text(&self, src: u32, size: u32) -> Result<&str, Reject> {
        str::from_utf8(self.get(src, size)?)
            .map_err(|_| reject!(CanisterContractViolation, "the text is not UTF-8"))
    }

    pub fn principal(&self, src: u32, size: u32) -> Result<Principal, Reject> {
        Principal::try_from_slice(self.get(src, size)?)
            .map_err(|_| reject!(CanisterContractViolation, "the bytes are not a principal"))
    }

    pub fn put(&mut self, dst: u32, bytes: &[u8]) -> Result<(), Reject> {
        let range = self.range(dst.into(), bytes.len() as u64)?;
        self.0[range].copy_from_slice(bytes);
        Ok(())
    }

    pub fn put_cycles(&mut self, dst: u32, cycles: u128) -> Result<(), Reject> {
        self.put(dst, &cycles.to_le_bytes())
    }
}

impl Syscall<'_> {
    fn enter(&mut self, name: &str, is_legal: fn(Mode) -> bool, price: u64) -> Result<(), Reject> {
        let mode = self.host.mode;
        require!(
            is_legal(mode),
            CanisterContractViolation,
            "ic0.{name} is illegal in {mode:?} mode"
        );
        self.host.charge_for_pages()?;
        self.host.charge(price)
    }

    /// The `_copy` half of a `_size` and `_copy` pair.
    pub fn copy(
        &mut self,
        (dst, offset, size): (u32, u32, u32),
        blob: impl FnOnce(&Host) -> Result<&[u8], Reject>,
    ) -> Result<(), Reject> {
        self.host.charge(size.into())?;
        let part = blob(self.host)?.get(offset as usize..offset as usize + size as usize);
        let part =
            part.ok_or_else(|| reject!(CanisterContractViolation, "source out of bounds"))?;
        self.heap.put(dst, part)
    }

    pub fn read_stable(&mut self, dst: u64, offset: u64, size: u64) -> Result<(), Reject> {
        let range = self.heap.range(dst, size)?;
        self.host.touch_stable(offset, range.len(), false)?;
        self.host.effects.memory.stable.read(offset, &mut self.heap.0[range]);
        Ok(())
    }

    pub fn write_stable(&mut self, offset: u64, src: u64, size: u64) -> Result<(), Reject> {
        let range = self.heap.range(src, size)?;
        self.host.touch_stable(offset, range.len(), true)?;
        self.host.effects.memory.stable.write(offset, &self.heap.0[range]);
        Ok(())
    }

    /// The size in pages, if the 32-bit calls can still address it.
    pub fn stable32_size(&self) -> Result<u32, Reject> {
        let stable = &self.host.effects.memory.stable;
        require!(stable.bytes() <= 4 * GIB, CanisterTrapped, "stable memory exceeds 32 bits");
        Ok(stable.count as u32)
    }

    /// Writes a key's price and returns 0, or returns 1 for a bad curve and 2 for a bad name.
    pub fn key_cost(
        &mut self,
        src: u32,
        size: u32,
        is_curve: bool,
        dst: u32,
    ) -> Result<u32, Reject> {
        match self.host.surroundings.keys.master_key(self.heap.get(src, size)?) {
            _ if !is_curve => Ok(1),
            None => Ok(2),
            Some(key) => self.heap.put_cycles(dst, key.price()).map(|()| 0),
        }
    }
}
