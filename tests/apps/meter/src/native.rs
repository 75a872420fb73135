//! Prints how many times a second the named manifest is validated, planned and fingerprinted.

use std::{env, fs, hint::black_box, time::Instant};

use neutron_manifest::{Context, Manifest};

const TIMES: u32 = 50_000;

fn main() {
    let text = fs::read(env::args().nth(1).expect("a file is named")).expect("it can be read");
    let began = Instant::now();
    for _ in 0..TIMES {
        let manifest = Manifest::parse(black_box(&text), Context::Source).expect("it is valid");
        black_box(manifest.plan().fingerprint());
    }
    println!("{:.0}", f64::from(TIMES) / began.elapsed().as_secs_f64());
}
