//! Seeded random cases. `SEED=n` runs one of them alone.

use std::{collections::BTreeMap, env, panic};

use candid::Principal;
use neutron_package::{Archive, Limits, write_archive};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{
    KERNEL, STRANGER, UPDATE, confine, guards,
    replica::{CALL_NEW, Canister},
    wasm,
};

/// Runs `case` for each seed, which says whether it got to its assertions. Enough must.
fn for_seeds(count: u64, case: fn(&mut StdRng) -> bool) {
    let run = |seed| {
        let outcome = panic::catch_unwind(|| case(&mut StdRng::seed_from_u64(seed)));
        outcome.unwrap_or_else(|_| panic!("failed with SEED={seed}"))
    };
    match env::var("SEED") {
        Ok(seed) => drop(run(seed.parse().unwrap())),
        Err(_) => {
            let reached = (0..count).filter(|seed| run(*seed)).count() as u64;
            assert!(reached > count / 50, "only {reached} of {count} cases tested anything");
        }
    }
}

fn bytes(rng: &mut StdRng, length: usize) -> Vec<u8> {
    (0..length).map(|_| rng.random()).collect()
}

fn damage(rng: &mut StdRng, bytes: &mut Vec<u8>) {
    for _ in 0..rng.random_range(1..=2) {
        let at = rng.random_range(0..bytes.len());
        match rng.random_range(0..8) {
            0 => bytes.insert(at, rng.random()),
            1 => drop(bytes.remove(at)),
            2 | 3 => bytes[at] = rng.random(),
            _ => bytes[at] ^= 1 << rng.random_range(0..8),
        }
    }
}

fn random_files(rng: &mut StdRng, most: usize) -> BTreeMap<String, Vec<u8>> {
    let names = ["a", "web", "é", "a.b", "..a", "with space", &"long".repeat(20)];
    let count = rng.random_range(1..=most);
    let file = |_| {
        let depth = rng.random_range(1..=4);
        let path: Vec<_> = (0..depth).map(|_| *names.choose(rng).unwrap()).collect();
        let length = *[0, 1, 20, 300].choose(rng).unwrap();
        (path.join("/"), bytes(rng, length))
    };
    (0..count).map(file).collect()
}

#[test]
fn what_is_written_is_read() {
    for_seeds(100, |rng| {
        let files = random_files(rng, 30);
        let archive = Archive::open(write_archive(&files).unwrap(), Limits::REMOTE).unwrap();
        let read = archive.files().map(|(path, _)| (path.to_owned(), archive.read(path).unwrap()));
        assert_eq!(read.collect::<BTreeMap<_, _>>(), files);
        true
    });
}

#[test]
fn a_damaged_archive_never_gives_damaged_content() {
    for_seeds(2_000, |rng| {
        let files = random_files(rng, 3);
        let mut archive = write_archive(&files).unwrap();
        damage(rng, &mut archive);
        let Ok(archive) = Archive::open(archive, Limits::REMOTE) else { return false };
        for (path, size) in archive.files() {
            assert!(size <= Limits::REMOTE.file_bytes && !path.split('/').any(|it| it == ".."));
            if let Ok(content) = archive.read(path) {
                assert!(content.len() as u64 == size && files.values().any(|it| *it == content));
            }
        }
        true
    });
}

#[test]
fn every_bit_of_a_kernel_id_of_any_length_counts() {
    for_seeds(200, |rng| {
        let length = rng.random_range(1..=29);
        let mut id = bytes(rng, length);
        let kernel = Principal::from_slice(&id);
        id[rng.random_range(0..length)] ^= 1 << rng.random_range(0..8);
        let (at, pointer) = (rng.random_range(0..64), rng.random_range(0..128));
        let module = wasm(&format!(
            r#"{CALL_NEW} (memory 1) (global (mut i32) (i32.const {pointer}))
               (func (export "{UPDATE}") i32.const {at} i32.const {length} {} call $call_new)"#,
            "i32.const 0 ".repeat(6)
        ));
        let mut canister = Canister::start(&confine(&module, kernel).unwrap()).unwrap();
        let other = Principal::from_slice(&id);
        for (caller, callee) in [(other, kernel), (kernel, other), (kernel, kernel)] {
            canister.memory()[at..][..length].copy_from_slice(callee.as_slice());
            assert_eq!(canister.run(UPDATE, caller).is_ok(), caller == callee);
        }
        assert_eq!(canister.seen().calls, [(kernel, [0; 6])]);
        true
    });
}

/// Functions that call earlier ones, directly and by table, and leave their order in memory.
fn random_program(rng: &mut StdRng) -> Vec<u8> {
    let imports = [
        "time\" (func (result i64)",
        "trap\" (func (param i32 i32)",
        "msg_caller_size\" (func (result i32)",
    ];
    let mut text = String::new();
    for _ in 0..rng.random_range(0..5) {
        text += &format!(r#"(import "ic0" "{}))"#, imports.choose(rng).unwrap());
    }
    // Around 128, where a shifted index takes another byte.
    let count = rng.random_range(110..140);
    for n in 0..count {
        let call = match (n, rng.random()) {
            (0, _) => String::new(),
            (_, true) => format!("call $f{}", rng.random_range(n * 9 / 10..n)),
            (_, false) => {
                format!("(call_indirect (i32.const {}))", rng.random_range(n * 9 / 10..n))
            }
        };
        let hash =
            format!("(i32.add (i32.mul (i32.load (i32.const 0)) (i32.const 31)) (i32.const {n}))");
        text += &format!("(func $f{n} {call} (i32.store (i32.const 0) {hash}))");
    }
    let all: String = (0..count).map(|n| format!("$f{n} ")).collect();
    wasm(&format!(
        r#"{text} (table funcref (elem {all})) (memory (export "memory") 1)
           (data (i32.const 2) "seed") (start $f{}) (export "{UPDATE}" (func $f{}))"#,
        rng.random_range(0..count),
        count - 1
    ))
}

#[test]
fn a_confined_program_computes_what_it_did_before() {
    for_seeds(50, |rng| {
        let module = random_program(rng);
        let confined = confine(&module, KERNEL).unwrap();
        assert_eq!(confine(&module, KERNEL).unwrap(), confined);
        let [before, after] = [module, confined].map(|module| {
            let mut canister = Canister::start(&module).unwrap();
            canister.run(UPDATE, KERNEL).unwrap();
            canister.memory()[..64].to_vec()
        });
        assert_eq!(before, after);
        true
    });
}

#[test]
fn a_damaged_module_is_refused_or_comes_out_valid_and_confined() {
    for_seeds(3_000, |rng| {
        let (fields, body) = guards::routes().choose(rng).unwrap().clone();
        let mut module = wasm(&format!(r#"{fields} (memory 1) (func (export "{UPDATE}") {body})"#));
        damage(rng, &mut module);
        let Ok(confined) = confine(&module, KERNEL) else { return false };
        wasmparser::validate(&confined).unwrap();

        // The damage may have hit the method's name, or put a table's contents out of bounds.
        let has_method = confined.windows(UPDATE.len()).any(|name| name == UPDATE.as_bytes());
        let (true, Ok(mut canister)) = (has_method, Canister::start(&confined)) else {
            return false;
        };
        assert!(canister.run(UPDATE, STRANGER).is_err());
        canister.memory()[..10].copy_from_slice(STRANGER.as_slice());
        let _trapped_or_not = canister.run(UPDATE, KERNEL);
        assert_eq!(canister.seen().calls, []);
        true
    });
}
