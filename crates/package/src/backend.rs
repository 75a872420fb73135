//! An app's module, and what it says about itself.

use candid::Principal;
use neutron_manifest::Manifest;
use neutron_protocol::{
    Refusal,
    limits::{DESCRIPTORS_BYTES, KIB},
};

use crate::{confine, limits::within, sections};

const INTERFACE_BYTES: usize = 512 * KIB;

#[derive(Debug)]
pub struct Backend {
    /// As it was packed, and so not yet confined.
    pub module: Vec<u8>,
    /// The text of [`sections::TOOLS`].
    pub tools: Option<String>,
    /// The text of [`sections::INTERFACE`].
    pub interface: Option<String>,
}

impl Backend {
    pub(crate) fn read(module: Vec<u8>) -> Result<Self, Refusal> {
        let tools = text(&module, sections::TOOLS, DESCRIPTORS_BYTES)?;
        let interface = text(&module, sections::INTERFACE, INTERFACE_BYTES)?;
        Ok(Self { module, tools, interface })
    }

    /// See [`confine()`].
    pub fn confine(&self, manifest: &Manifest, kernel: Principal) -> Result<Vec<u8>, Refusal> {
        confine(&self.module, manifest, kernel)
    }
}

fn text(module: &[u8], name: &str, most_bytes: usize) -> Result<Option<String>, Refusal> {
    let Some(payload) = sections::find_one(module, name)? else { return Ok(None) };
    within(payload.len() as u64, most_bytes as u64, || {
        format!("the module's section `{name}` has {} bytes: make it smaller", payload.len())
    })?;
    let text = str::from_utf8(payload).map_err(|_| sections::bad_section(name, "is not UTF-8"))?;
    Ok(Some(text.to_owned()))
}
