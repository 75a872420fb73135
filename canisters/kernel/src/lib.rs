//! The kernel as a canister. All that it decides is in `neutron-kernel`.

mod endpoints;
mod heap;
mod lifecycle;
mod outcalls;
mod platform;

use std::rc::Rc;

use neutron_kernel::Kernel;
use neutron_protocol::stored::memory_manager;

/// The shell's files, which `build.rs` compresses into the module.
const SHELL: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shell.rs"));

/// The one place that holds the state. An install or an upgrade is the first to ask for it.
fn kernel() -> &'static Kernel {
    thread_local! {
        static KERNEL: &'static Kernel = heap::lasting(|| {
            Box::leak(Kernel::open(Rc::new(platform::Ic::default()), memory_manager(), SHELL).into())
        });
    }
    KERNEL.with(|kernel| *kernel)
}
