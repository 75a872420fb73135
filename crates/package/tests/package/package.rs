use neutron_package::{Limits, Package, Served, module_path, sections, write_archive};
use neutron_protocol::{Code, Digest, Refusal};
use serde_json::json;

use crate::{KERNEL, assert_refused, files, manifest_text, open, wasm};

fn with_module(module: &[u8]) -> Package {
    let digest = Digest::of(module);
    open(json!({"entry": digest}), &[(&module_path(&digest), module)]).unwrap()
}

fn with_file(path: &str) -> Result<Package, Refusal> {
    open(json!({}), &[(path, b"")])
}

#[test]
fn pages_are_served_under_the_app_and_the_rest_under_pkg() {
    let package = open(json!({}), &[("web/a/b.js", b"12345"), ("README", b"12")]).unwrap();
    let manifest_size = manifest_text(json!({})).len() as u64;
    let served = |path: &str, size| Served { path: path.into(), size };
    let expected = [
        served("/app/demo/pkg/README", 2),
        served("/app/demo/pkg/neutron.json", manifest_size),
        served("/app/demo/a/b.js", 5),
    ];
    assert_eq!(package.served().collect::<Vec<_>>(), expected);
    assert_eq!(package.served_at("web/absent"), None);
    assert_eq!(package.unpacked_bytes(), manifest_size + 7);
    assert_eq!(package.read("web/a/b.js").unwrap(), b"12345");
    assert!(package.backend().unwrap().is_none());
}

#[test]
fn a_backend_gives_its_tools_and_interface_and_is_served_nowhere() {
    let mut module = wasm("(memory 1)");
    assert_eq!(with_module(&module).backend().unwrap().unwrap().tools, None);

    sections::append(&mut module, sections::TOOLS, b"[]");
    sections::append(&mut module, sections::INTERFACE, b"service : {}");
    let package = with_module(&module);
    assert_eq!((package.paths().count(), package.served().count()), (2, 1));
    let backend = package.backend().unwrap().unwrap();
    assert_eq!(backend.module, module);
    assert_eq!(backend.tools.as_deref(), Some("[]"));
    assert_eq!(backend.interface.as_deref(), Some("service : {}"));

    let confined = backend.confine(package.manifest(), KERNEL).unwrap();
    assert_eq!(sections::find(&confined, sections::INTERFACE).unwrap(), [b"service : {}"]);
}

#[test]
fn a_module_is_wasm_with_one_readable_section_of_each_kind() {
    assert_refused(with_module(b"#!/bin/sh").backend(), Code::InvalidModule, "not Wasm");
    let with_tools = |payloads: &[&[u8]]| {
        let mut module = wasm("");
        payloads.iter().for_each(|it| sections::append(&mut module, sections::TOOLS, it));
        with_module(&module).backend()
    };
    assert_refused(with_tools(&[b"[]", b"[]"]), Code::InvalidModule, "more than once");
    assert_refused(with_tools(&[b"\xff"]), Code::InvalidModule, "UTF-8");
    assert_refused(with_tools(&[&vec![b' '; (1280 << 10) + 1]]), Code::SizeLimit, "neutron:tools");
}

#[test]
fn a_module_must_hash_to_its_name() {
    let digest = Digest::of("another module");
    let path = module_path(&digest);
    let package = open(json!({"entry": digest}), &[(&path, &wasm(""))]).unwrap();
    assert_refused(package.backend(), Code::HashMismatch, &path);
    assert_refused(package.check_file(&path), Code::HashMismatch, &path);
}

#[test]
fn entry_names_the_one_file_under_wasm() {
    let digest = Digest::of("");
    let (entry, path) = (json!({"entry": digest}), module_path(&digest));
    assert_refused(open(entry.clone(), &[]), Code::InvalidPackage, &path);
    assert_refused(open(entry, &[(&path, b""), ("wasm/x", b"")]), Code::InvalidPackage, "wasm/x");
    assert_refused(with_file(&path), Code::InvalidPackage, &path);
    assert_refused(open(json!({"entry": "main"}), &[]), Code::InvalidManifest, "`entry`");
    let functions = json!({"func": {"get": {"type": "query"}}});
    assert_refused(open(functions, &[]), Code::InvalidManifest, "no backend");
}

#[test]
fn the_manifest_must_be_there_and_valid() {
    let archive = write_archive(&files(&[("web/index.html", b"")])).unwrap();
    assert_refused(Package::open(archive, Limits::LOCAL), Code::InvalidPackage, "neutron.json");
    assert_refused(open(json!({"version": 1}), &[]), Code::InvalidManifest, "version");
    let huge = json!({"description": " ".repeat(neutron_manifest::MOST_BYTES)});
    assert_refused(open(huge, &[]), Code::SizeLimit, "neutron.json");
}

#[test]
fn motoko_and_the_kernel_are_unsupported() {
    let digest = Digest::of("");
    let source = json!({"src": "main.mo", "entry": digest});
    assert_refused(open(source, &[]), Code::Unsupported, "`src`");
    let schemas = json!({"1": {"entry": digest, "hash": digest}});
    let memory = json!({"memory": {"db": {"version": 1, "schemas": schemas}}});
    assert_refused(open(memory, &[]), Code::Unsupported, "`memory`");
    assert_refused(with_file("mo/a.mo"), Code::Unsupported, "`mo/`");
    assert_refused(open(json!({"id": "kernel"}), &[]), Code::Unsupported, "neutron upgrade");
}

#[test]
fn a_tile_needs_its_page_and_any_icon_that_it_names() {
    let tiles =
        || json!({"tiles": [{"id": "main", "title": "Demo", "path": "a.html", "icon": "a.png"}]});
    let (page, icon) = (("web/a.html", &b""[..]), ("web/a.png", &b""[..]));
    assert_refused(open(tiles(), &[icon]), Code::InvalidPackage, page.0);
    assert_refused(open(tiles(), &[page]), Code::InvalidPackage, icon.0);
    open(tiles(), &[page, icon]).unwrap();
    open(json!({"tiles": [{"id": "main", "title": "Demo", "path": "a.html"}]}), &[page]).unwrap();
}

#[test]
fn reserved_and_clashing_paths_are_named() {
    for path in [".neutron-build.json", "web/_route", "web/_route/a", "web/pkg/neutron.json"] {
        assert_refused(with_file(path), Code::InvalidPackage, path);
    }
    with_file("web/_routes.js").unwrap();
}

#[test]
fn a_served_path_fits_the_certified_tree() {
    let long = |bytes: usize| with_file(&format!("web/{}", "a".repeat(bytes - "/app/demo/".len())));
    long(512).unwrap();
    assert_refused(long(513), Code::SizeLimit, "513 bytes");

    let deep = |segments: usize| with_file(&format!("web{}", "/a".repeat(segments - 2)));
    deep(24).unwrap();
    assert_refused(deep(25), Code::SizeLimit, "25 segments");

    for path in ["web/<$>", "docs/<*>/a"] {
        assert_refused(with_file(path), Code::InvalidPath, path);
    }
}
