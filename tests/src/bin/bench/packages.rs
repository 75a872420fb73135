//! What validating a manifest, a large install and confinement cost.

use std::{fmt, fs, process::Command};

use neutron_protocol::limits::MIB;
use neutron_tests::{
    cli::{json_of, stdout_of},
    draft::Draft,
    instance::Instance,
    noise, project_path,
    raw_app::RawApp,
};
use serde::Serialize;
use serde_json::json;

use crate::{Bench, calls::CALLS};

const UPDATE_LIMIT: f64 = 40e9;
const INSTALL_LIMIT: f64 = 300e9;

#[derive(Serialize)]
pub struct Packages {
    manifests_per_second: u64,
    manifest_instructions: u64,
    large_install: LargeInstall,
    confinement_instructions: i64,
    confinement_percent: f64,
}

#[derive(Serialize)]
struct LargeInstall {
    module_bytes: usize,
    frontend_bytes: usize,
    frontend_files: usize,
    longest_kernel_message: u64,
    install_code_instructions: u64,
}

pub fn measure(bench: &Bench, call_instructions: u64) -> Packages {
    let instance = Instance::start();
    let manifest = project_path("manifest-schema/examples/typical.json");
    let rate = stdout_of(Command::new(project_path("dist/manifest-rate")).arg(&manifest));
    let meter = instance.deploy("meter");
    let manifest = candid::encode_one(fs::read_to_string(manifest).unwrap()).unwrap();
    let counted = instance.pic.update_call(meter, instance.owner, "validate", manifest).unwrap();
    let confinement_instructions = confinement(&instance);
    Packages {
        manifests_per_second: rate.trim().parse().unwrap(),
        manifest_instructions: candid::decode_one(&counted).unwrap(),
        large_install: large_install(bench),
        confinement_instructions,
        confinement_percent: 100.0 * confinement_instructions as f64 / call_instructions as f64,
    }
}

/// An instruction costs one cycle, and the fees are the same with the guards and without.
fn confinement(instance: &Instance) -> i64 {
    let Instance { pic, notes, kernel, .. } = instance;
    instance.run("notes_create", json!({"title": "Groceries"}));
    let cycles_per_read = || {
        let before = pic.cycle_balance(*notes);
        (0..CALLS).for_each(|_| drop(instance.run("notes_get", json!({"id": 1}))));
        (before - pic.cycle_balance(*notes)) as i64 / i64::from(CALLS)
    };
    instance.install(&Draft::notes());
    pic.add_cycles(*notes, neutron_tests::TRILLION);
    let confined = cycles_per_read();
    let (_, unconfined) =
        Draft::notes().files.into_iter().find(|(path, _)| path.starts_with("wasm/")).unwrap();
    pic.upgrade_canister(*notes, unconfined, Vec::new(), Some(*kernel)).unwrap();
    confined - cycles_per_read()
}

/// Hard on purpose: code that is all short instructions, and nearly the most files that fit.
fn large_install(bench: &Bench) -> LargeInstall {
    let step = "(local.set 0 (i32.add (i32.load offset=8 (local.get 0)) (call $arg_size)))";
    let function = format!("(func (param i32) {})", step.repeat(100));
    let app = RawApp::new("large", json!([])).field(&function.repeat(5300));
    let text: Vec<u8> = noise(20 * MIB).iter().map(|byte| b' ' + byte % 64).collect();
    let (bundle, rest) = text.split_at(8 * MIB);
    let files = rest.chunks(rest.len() / 4000).chain([bundle]).enumerate();
    let draft =
        files.fold(app.draft(), |draft, (n, file)| draft.file(&format!("web/{n}.js"), file));
    fs::write(bench.folder.path().join("large.neutron"), draft.archive()).unwrap();

    let installed = json_of(&mut bench.neutron(&["app", "install", "large.neutron", "--yes"]));
    let canister = installed[0]["canister"].as_str().unwrap().parse().unwrap();
    LargeInstall {
        module_bytes: app.module().len(),
        frontend_bytes: text.len(),
        frontend_files: draft.files.len() - 1,
        longest_kernel_message: bench.meter(bench.canisters[1]).longest_execution,
        install_code_instructions: bench.meter(canister).instructions,
    }
}

impl fmt::Display for Packages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let large = &self.large_install;
        let (longest, install) =
            (large.longest_kernel_message as f64, large.install_code_instructions as f64);
        writeln!(
            f,
            "A typical manifest: {} a second natively, {:.2} M instructions in a canister",
            self.manifests_per_second,
            self.manifest_instructions as f64 / 1e6,
        )?;
        writeln!(
            f,
            "Installing a module of {:.1} MB with {:.1} MB in {} files:\n  \
             the kernel's longest message {:.1} B instructions, {:.0}% of its limit\n  \
             the platform's install_code {:.1} B instructions, {:.0}% of its limit",
            large.module_bytes as f64 / 1e6,
            large.frontend_bytes as f64 / 1e6,
            large.frontend_files,
            longest / 1e9,
            100.0 * longest / UPDATE_LIMIT,
            install / 1e9,
            100.0 * install / INSTALL_LIMIT,
        )?;
        writeln!(
            f,
            "Confinement: {} instructions a call, {:.3}% of the app's own",
            self.confinement_instructions, self.confinement_percent,
        )
    }
}
