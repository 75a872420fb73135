//! The kernel as a canister. All that it decides is in `neutron-kernel`.

mod alarms;
mod endpoints;
pub mod lifecycle;
mod outcalls;
mod platform;

use std::cell::OnceCell;

use neutron_kernel::Kernel;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: neutron_protocol::heap::Pooled = neutron_protocol::heap::Pooled;

thread_local! {
    /// The one place that holds the state.
    static KERNEL: OnceCell<&'static Kernel> = const { OnceCell::new() };
}

fn kernel() -> &'static Kernel {
    KERNEL.with(|kernel| *kernel.get().expect("an install or an upgrade has opened it"))
}
