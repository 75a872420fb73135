//! The tool index on the heap, and the registrations in stable memory that rebuild it.

use std::cell::RefCell;

use ic_cdk::api::instruction_counter;
use neutron_gate::{Approval, Registration, Registry};
use neutron_protocol::{AppId, Digest};

use crate::memory::{Region, Stored, Table};

/// For compiling one app's schemas. It bounds the memory that they take, too.
const REGISTRATION_INSTRUCTIONS: u64 = 2_000_000_000;

thread_local! {
    static REGISTRY: RefCell<Registry> = RefCell::default();
    static REGISTRATIONS: RefCell<Table<AppId, Registration>> =
        RefCell::new(Table::init(Region::Registrations.open()));
}

pub fn read<T>(look: impl FnOnce(&Registry) -> T) -> T {
    REGISTRY.with_borrow(look)
}

pub fn registration(app: &AppId) -> Registration {
    REGISTRATIONS.with_borrow(|table| table.get(app)).unwrap_or_default().0
}

pub fn register(app: &AppId, descriptors: &str, approval: Approval) {
    // Calls in flight together all bring the same news.
    if approval == Approval::Standing && read(|index| index.digest(app)) == Digest::of(descriptors)
    {
        return;
    }
    let deadline = instruction_counter() + REGISTRATION_INSTRUCTIONS;
    let registration = REGISTRY.with_borrow_mut(|registry| {
        registry.register(app, descriptors, approval, || instruction_counter() > deadline)
    });
    REGISTRATIONS.with_borrow_mut(|table| table.insert(app.clone(), Stored(registration)));
}

/// A trap here fails the upgrade, which leaves the old kernel serving.
pub fn rebuild() {
    REGISTRATIONS.with_borrow(|table| {
        for (app, Stored(registration)) in table.iter().map(|entry| entry.into_pair()) {
            REGISTRY
                .with_borrow_mut(|registry| registry.restore(&app, registration))
                .unwrap_or_else(|fault| ic_cdk::trap(format!("the tools of {app}: {fault}")));
        }
    });
}
