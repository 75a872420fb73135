//! Rewrites a module so that it talks to its kernel and to nobody else.
//!
//! Every mention of a function, in code, tables, globals, exports and the start section, passes
//! through one [`Redirects`]. Nothing there leads to a guarded import, so only the guards, which
//! are appended beyond the reach of the module's own indices, can call one.

mod code;
mod exports;
mod guards;
mod imports;
mod outline;
mod rewrite;

use std::{convert::Infallible, fmt::Display};

use candid::Principal;
use neutron_manifest::Manifest;
use neutron_protocol::{Code, Refusal, text::one_line};
use wasm_encoder::reencode::{self, Reencode};

use self::outline::Outline;

/// Validates `module`, and gives one that only `kernel` can call and that can call only `kernel`.
///
/// The same arguments always give the same bytes.
pub fn confine(module: &[u8], manifest: &Manifest, kernel: Principal) -> Result<Vec<u8>, Refusal> {
    let confined = Outline::read(module).and_then(|outline| {
        let entries = exports::entry_points(&outline, manifest)?;
        rewrite::rewrite(outline, &entries, kernel)
    });
    confined.map_err(|Fault(refusal)| refusal)
}

/// Where each of the original module's function indices leads in the confined one.
struct Redirects(Vec<u32>);

impl Redirects {
    /// `function` has been validated, and so is in range.
    fn of(&self, function: u32) -> u32 {
        self.0[function as usize]
    }
}

impl Reencode for Redirects {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32, reencode::Error> {
        Ok(self.of(function))
    }
}

/// A refusal that `?` can also make from the Wasm libraries' errors.
struct Fault(Refusal);

impl Fault {
    /// Completes the sentence "the module …".
    fn module(fault: impl Display) -> Self {
        Self(Code::InvalidModule.because(format!("the module {fault}")))
    }

    fn invalid(error: impl Display) -> Self {
        // The error may quote names from the module.
        let error = one_line(&error.to_string(), 200);
        Self::module(format!(
            "is not Wasm that a canister can run ({error}): build it for wasm32-unknown-unknown"
        ))
    }
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl From<wasmparser::Error> for Fault {
    fn from(error: wasmparser::Error) -> Self {
        Self::invalid(error)
    }
}

impl From<reencode::Error> for Fault {
    fn from(error: reencode::Error) -> Self {
        Self::invalid(error)
    }
}
