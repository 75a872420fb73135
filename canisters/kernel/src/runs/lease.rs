//! The runs in flight. A lease has the number of its run's audit row, so none is ever used twice.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use neutron_gate::{Admitted, Kind, Tool};
use neutron_protocol::{
    Code, Digest, Refusal,
    identity::Scopes,
    run::{LEASE_SECONDS, RUNS_AT_ONCE},
    time::Millis,
};

use crate::{
    apps::{self, release::ReleaseId},
    identity::Identity,
    now,
};

struct Terms {
    starter: Identity,
    tool: Rc<Tool>,
    scopes: Scopes,
    /// Of a procedure's app. Under another release, it is not the code that was reviewed.
    release: Option<ReleaseId>,
    expires_at_ms: Millis,
    /// From the caller's idempotency key.
    key: Option<Digest>,
    writes: u32,
}

thread_local! {
    static LEASES: RefCell<BTreeMap<u64, Terms>> = RefCell::default();
}

pub fn under_way() -> u32 {
    LEASES.with_borrow(BTreeMap::len) as u32
}

/// Dropping it ends the lease.
pub struct Lease(u64);

impl Lease {
    pub fn check_room() -> Result<(), Refusal> {
        if under_way() as usize >= RUNS_AT_ONCE {
            return Err(Code::Busy.because(format!(
                "{RUNS_AT_ONCE} runs are under way, and nothing was done: retry in a moment"
            )));
        }
        Ok(())
    }

    pub fn grant(id: u64, starter: &Identity, admitted: &Admitted, key: Option<&str>) -> Self {
        let Admitted { tool, scopes, .. } = admitted;
        let terms = Terms {
            starter: starter.clone(),
            tool: Rc::clone(tool),
            scopes: scopes.clone(),
            release: apps::get(&tool.app).ok().map(|app| app.release),
            expires_at_ms: now() + u64::from(LEASE_SECONDS) * 1000,
            key: key.map(|key| Digest::of(format!("{} {key}", tool.name()))),
            writes: 0,
        };
        LEASES.with_borrow_mut(|leases| leases.insert(id, terms));
        Self(id)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        LEASES.with_borrow_mut(|leases| leases.remove(&self.0));
    }
}

/// Who the run is now. Its starter and its app's grants are looked up afresh each time.
pub fn holder(id: u64) -> Result<Identity, Refusal> {
    LEASES.with_borrow(|leases| {
        let terms = leases.get(&id).filter(|terms| now() < terms.expires_at_ms);
        let terms = terms.ok_or_else(|| Code::Unauthenticated.because("this run has ended"))?;
        let mut grants = Default::default();
        if terms.tool.kind == Kind::Procedure {
            let app =
                apps::get(&terms.tool.app).ok().filter(|app| Some(app.release) == terms.release);
            let changed = || Code::Conflict.because("its app was upgraded or removed while it ran");
            grants = app.ok_or_else(changed)?.grants;
        }
        Ok(terms.starter.recheck()?.leased(&terms.tool, &terms.scopes, grants))
    })
}

/// The idempotency key of the run's next write. A repeat of the run then repeats none of them.
pub fn next_key(id: u64) -> Option<String> {
    LEASES.with_borrow(|leases| {
        let terms = leases.get(&id)?;
        Some(format!("{}:{}", terms.key?, terms.writes))
    })
}

pub fn count_write(id: u64) {
    LEASES.with_borrow_mut(|leases| leases.get_mut(&id).map(|terms| terms.writes += 1));
}
