//! The `neutron` command, linked with what `./x build` has made. A new bundle compiles only this.

use neutron_author::BrowserSdk;
use neutron_cli::Bundle;

macro_rules! built {
    ($path:literal) => {
        include_bytes!(concat!("../../../../dist/", $path))
    };
}

static BUNDLE: Bundle = Bundle {
    kernel: built!("canisters/kernel.wasm.gz"),
    proxy: built!("canisters/mcp.wasm.gz"),
    runner: built!("canisters/runner.wasm.gz"),
    repository: built!("canisters/repository.wasm.gz"),
    apps: &[
        built!("apps/agent.neutron"),
        built!("apps/connectors.neutron"),
        built!("apps/notes.neutron"),
        built!("apps/revenue.neutron"),
        built!("apps/work.neutron"),
    ],
    browser_sdk: BrowserSdk {
        script: built!("sdk/neutron-tools.js"),
        tools: built!("sdk/neutron-tools.tgz"),
        components: built!("sdk/neutron-ui.tgz"),
    },
    marks: include_str!("../../../../dist/marks.jsonl"),
};

fn main() -> std::process::ExitCode {
    neutron_cli::run(&BUNDLE)
}
