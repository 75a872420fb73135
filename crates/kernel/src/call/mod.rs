//! Callers' calls: of tools, functions and runs, and those that wait for a person's approval.

mod approvals;
mod batch;
mod discovery;
mod dispatch;
mod functions;
mod history;
mod late;
mod lease;
mod pipeline;
mod runner;
mod runs;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use neutron_protocol::Digest;

use self::approvals::Approvals;
use crate::{access::Access, apps::Apps, audit::Audit, base::Base};

pub struct Calls {
    base: Rc<Base>,
    audit: Rc<Audit>,
    apps: Rc<Apps>,
    access: Rc<Access>,
    pub approvals: Approvals,
    /// The runs in flight, by their rows.
    leases: RefCell<BTreeMap<u64, lease::Terms>>,
    late: late::Late,
    /// Of the directory of tools that the runner has.
    runners_directory: Cell<Digest>,
    runs_since_funding: Cell<u32>,
}

impl Calls {
    pub fn new(base: &Rc<Base>, audit: &Rc<Audit>, apps: &Rc<Apps>, access: &Rc<Access>) -> Self {
        Self {
            base: base.clone(),
            audit: audit.clone(),
            apps: apps.clone(),
            access: access.clone(),
            approvals: Approvals::new(base),
            leases: RefCell::default(),
            late: late::Late::default(),
            runners_directory: Cell::default(),
            runs_since_funding: Cell::default(),
        }
    }
}
