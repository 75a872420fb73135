//! The kernel as a canister. All that it decides is in `neutron-kernel`.

mod alarms;
mod endpoints;
mod heap;
pub mod lifecycle;
mod outcalls;
mod platform;

use std::cell::OnceCell;

use neutron_kernel::Kernel;

thread_local! {
    /// The one place that holds the state.
    static KERNEL: OnceCell<&'static Kernel> = const { OnceCell::new() };
}

fn kernel() -> &'static Kernel {
    KERNEL.with(|kernel| *kernel.get().expect("an install or an upgrade has opened it"))
}
