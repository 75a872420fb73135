//! A Wasm module's custom sections, found and added without reading its code.

use neutron_protocol::{Code, Refusal};
use wasm_encoder::{CustomSection, Section};
use wasmparser::BinaryReader;

/// The app's tool descriptors, as a JSON array.
pub const TOOLS: &str = "neutron:tools";
/// The app's interface, as Candid text.
pub const INTERFACE: &str = "icp:public candid:service";
/// Tells gateways which versions of HTTP certification to expect.
pub const CERTIFICATE_VERSIONS: &str = "icp:public supported_certificate_versions";

const HEADER: &[u8] = b"\0asm\x01\0\0\0";
const CUSTOM: u8 = 0;

/// The payload of every section called `name`, in file order.
pub fn find<'a>(module: &'a [u8], name: &str) -> Result<Vec<&'a [u8]>, Refusal> {
    scan(after_header(module)?, name).map_err(|error| {
        Code::InvalidModule.because(format!("the module is damaged ({error}): build it again"))
    })
}

/// The payload of the section called `name`, which may not repeat.
pub fn find_one<'a>(module: &'a [u8], name: &str) -> Result<Option<&'a [u8]>, Refusal> {
    match find(module, name)?[..] {
        [] => Ok(None),
        [payload] => Ok(Some(payload)),
        _ => Err(bad_section(name, "occurs more than once")),
    }
}

pub fn append(module: &mut Vec<u8>, name: &str, payload: &[u8]) {
    CustomSection { name: name.into(), data: payload.into() }.append_to(module);
}

/// Appends the section if the module lacks it, and otherwise [`assert()`]s it.
pub fn ensure(module: &mut Vec<u8>, name: &str, payload: &[u8]) -> Result<(), Refusal> {
    if find_one(module, name)?.is_none() {
        append(module, name, payload);
    }
    assert(module, name, payload)
}

/// Checks that the module has exactly one section called `name`, and that it holds `payload`.
pub fn assert(module: &[u8], name: &str, payload: &[u8]) -> Result<(), Refusal> {
    match find_one(module, name)? {
        Some(found) if found == payload => Ok(()),
        Some(_) => Err(bad_section(name, "holds something else")),
        None => Err(bad_section(name, "is missing")),
    }
}

pub(crate) fn after_header(module: &[u8]) -> Result<&[u8], Refusal> {
    module.strip_prefix(HEADER).ok_or_else(|| {
        Code::InvalidModule.because(
            "the module is not Wasm: pack the plain .wasm file built for wasm32-unknown-unknown, \
             without gzip",
        )
    })
}

pub(crate) fn bad_section(name: &str, fault: &str) -> Refusal {
    Code::InvalidModule
        .because(format!("the module's section `{name}` {fault}: build and pack it again"))
}

fn scan<'a>(sections: &'a [u8], name: &str) -> wasmparser::Result<Vec<&'a [u8]>> {
    let (mut reader, mut payloads) = (BinaryReader::new(sections, HEADER.len()), Vec::new());
    while !reader.eof() {
        let (id, mut section) = (reader.read_u8()?, reader.read_reader()?);
        if id == CUSTOM {
            let length = section.read_var_u32()?;
            if section.read_bytes(length as usize)? == name.as_bytes() {
                payloads.push(section.read_bytes(section.bytes_remaining())?);
            }
        }
    }
    Ok(payloads)
}
