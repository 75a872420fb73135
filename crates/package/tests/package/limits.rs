//! The limits of an archive, a module and procedures, each at its value and one past it.

use neutron_package::{Archive, Limits, Procedure, module_path, sections};
use neutron_protocol::{
    Code, Digest, Refusal,
    limits::{KIB, MIB},
};
use serde_json::json;
use wasm_encoder::{CodeSection, Encode, Module, RawSection, SectionId};

use crate::{KERNEL, assert_refused, confine, open, wasm};

#[track_caller]
fn assert_edge<T>(most: usize, naming: &str, attempt: impl Fn(usize) -> Result<T, Refusal>) {
    assert_eq!(attempt(most).err(), None, "{naming}");
    assert_refused(attempt(most + 1).map(drop), Code::SizeLimit, naming);
}

/// An archive of (path, packed size, unpacked size). Opening reads no more of a file than its
/// header and its footer, so the rest is zeros.
fn claiming(files: impl ExactSizeIterator<Item = (String, usize, usize)>) -> Vec<u8> {
    let mut archive = Vec::new();
    rmp::encode::write_map_len(&mut archive, files.len() as u32).unwrap();
    for (path, packed, unpacked) in files {
        let mut member = vec![0; packed];
        member[..3].copy_from_slice(&[0x1f, 0x8b, 8]);
        *member.last_chunk_mut().unwrap() = (unpacked as u32).to_le_bytes();
        rmp::encode::write_str(&mut archive, &path).unwrap();
        rmp::encode::write_bin(&mut archive, &member).unwrap();
    }
    archive
}

#[test]
fn an_archive_from_each_source() {
    for (limits, [size, count, path, file, all]) in [
        (Limits::REMOTE, [32 * MIB, 4096, 512, 16 * MIB, 64 * MIB]),
        (Limits::LOCAL, [128 * MIB, 16_384, 4096, 64 * MIB, 256 * MIB]),
    ] {
        let one = |file| Archive::open(claiming([file].into_iter()), limits);
        let many = |sizes: &[usize]| {
            let files = sizes.iter().enumerate().map(|(at, size)| (at.to_string(), 20, *size));
            Archive::open(claiming(files), limits)
        };
        let headers = 8;
        assert_edge(size, "the archive has", |n| one(("a".into(), n - headers, 0)));
        assert_edge(count, "files: bundle", |n| many(&vec![0; n]));
        assert_edge(path, "the path", |n| one(("a".repeat(n), 20, 0)));
        assert_edge(file, "`0` unpacks", |n| many(&[n]));
        assert_edge(all, "the files unpack", |n| many(&[file, file, file, file, n - 4 * file]));
    }
}

#[test]
fn a_modules_descriptions() {
    for name in [sections::TOOLS, sections::INTERFACE] {
        assert_edge(if name == sections::TOOLS { 1280 } else { 512 } * KIB, name, |bytes| {
            let mut module = wasm("");
            sections::append(&mut module, name, &vec![b' '; bytes]);
            let digest = Digest::of(&module);
            open(json!({"entry": digest}), &[(&module_path(&digest), &module)])?.backend()
        });
    }
}

#[test]
fn a_modules_counts() {
    let confined = |fields: String| confine(&wasm(&format!("{fields} (memory 1)")), KERNEL);
    assert_edge(50_000, "functions", |n| confined("(func)".repeat(n)));
    assert_edge(1000, "imports", |n| {
        confined(r#"(import "ic0" "time" (func (result i64)))"#.repeat(n))
    });
    assert_edge(128, "parameters and results", |n| {
        confined(format!("(func (param i32) (result {}) unreachable)", "i32 ".repeat(n - 1)))
    });
    // The function's own block is open too.
    assert_edge(100_000, "open at once", |n| {
        confined(format!("(func {} unreachable)", "i32.const 0 ".repeat(n - 1)))
    });
}

/// A valid module of two functions whose bodies have these sizes, and a table's worth of elements.
fn module_of(bodies: [usize; 2], elements: usize) -> Vec<u8> {
    const CONSTANT_DROPPED: [u8; 10] = [0x44, 0, 0, 0, 0, 0, 0, 0, 0, 0x1a];
    const NOP: u8 = 0x01;
    const END: u8 = 0x0b;
    let mut code = CodeSection::new();
    for bytes in bodies {
        let mut body = [vec![0], CONSTANT_DROPPED.repeat((bytes - 2) / 10)].concat();
        body.resize(bytes - 1, NOP);
        body.push(END);
        code.raw(&body);
    }
    let mut segment = vec![1, 1, 0];
    vec![0_u8; elements].encode(&mut segment);
    let mut module = Module::new();
    for (id, data) in [
        (SectionId::Type, &[1, 0x60, 0, 0][..]),
        (SectionId::Function, &[2, 0, 0]),
        (SectionId::Memory, &[1, 0, 1]),
        (SectionId::Element, &segment),
    ] {
        module.section(&RawSection { id: id.into(), data });
    }
    module.section(&code);
    module.finish()
}

#[test]
fn a_modules_sections() {
    // Counts and lengths take 9 bytes of the one section, and 6 of the other.
    assert_edge(10 * MIB, "bytes of code", |n| {
        confine(&module_of([5 * MIB, n - 5 * MIB - 9], 0), KERNEL)
    });
    assert_edge(MIB, "declarations", |n| confine(&module_of([2, 2], n - 6), KERNEL));
}

#[test]
fn an_apps_procedures() {
    let read = |sizes: &[usize]| {
        Procedure::read_all(sizes.iter().enumerate().map(|(at, size)| {
            let header = format!("-- name: p{at}\n-- description: A.\n-- mode: read-only\n");
            let mut source = (header + r#"require("_lib")"#).into_bytes();
            source.resize(*size, b' ');
            Ok((format!("procedures/p{at}.lua"), source))
        }))
    };
    assert_edge(64, "64 procedures", |n| read(&vec![100; n]));
    assert_edge(MIB, "bytes together", |n| read(&[&[60_000; 17][..], &[n - 17 * 60_000]].concat()));
    assert_eq!(read(&[64 * KIB]).err(), None);
    assert_refused(read(&[64 * KIB + 1]), Code::InvalidProcedure, "65536 bytes");
}
