//! The kernel's manifest crate, built as the kernel is, between two readings of the counter.

use std::hint::black_box;

use ic_cdk::{api::instruction_counter, update};
use neutron_manifest::{Context, Manifest};

#[update]
fn validate(manifest: String) -> u64 {
    let before = instruction_counter();
    let manifest = Manifest::parse(manifest.as_bytes(), Context::Source).expect("it is valid");
    black_box(manifest.plan().fingerprint());
    instruction_counter() - before
}
