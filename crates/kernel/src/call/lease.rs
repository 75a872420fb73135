//! The runs in flight. A lease has the number of its run's audit row, so none is ever used twice.

use std::rc::Rc;

use neutron_gate::{Admitted, Kind, Tool};
use neutron_protocol::{Code, Digest, identity::Scopes, run::LEASE_SECONDS, time::Millis};

use super::Calls;
use crate::{Result, access::Identity, apps::release::ReleaseId};

pub struct Terms {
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

/// Dropping it ends the lease.
pub struct Lease<'a>(&'a Calls, u64);

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.0.leases.borrow_mut().remove(&self.1);
    }
}

impl Calls {
    pub fn runs_under_way(&self) -> usize {
        self.leases.borrow().len()
    }

    pub(super) fn grant_lease(
        &self,
        id: u64,
        starter: &Identity,
        call: &Admitted,
        key: Option<&str>,
    ) -> Lease<'_> {
        let Admitted { tool, scopes, .. } = call;
        let terms = Terms {
            starter: starter.clone(),
            tool: Rc::clone(tool),
            scopes: scopes.clone(),
            release: self.apps.get(&tool.app).ok().map(|app| app.release),
            expires_at_ms: self.base.now() + u64::from(LEASE_SECONDS) * 1000,
            key: key.map(|key| Digest::of(format!("{} {key}", tool.name()))),
            writes: 0,
        };
        self.leases.borrow_mut().insert(id, terms);
        Lease(self, id)
    }

    /// Who the run is now. Its starter and its app's grants are looked up afresh each time.
    pub(super) fn holder(&self, lease: u64) -> Result<Identity> {
        let leases = self.leases.borrow();
        let terms = leases.get(&lease).filter(|terms| self.base.now() < terms.expires_at_ms);
        let terms = terms.ok_or_else(|| Code::Unauthenticated.because("this run has ended"))?;
        let mut grants = Default::default();
        if terms.tool.kind == Kind::Procedure {
            let app = self
                .apps
                .get(&terms.tool.app)
                .ok()
                .filter(|app| Some(app.release) == terms.release);
            let changed = || Code::Conflict.because("its app was upgraded or removed while it ran");
            grants = app.ok_or_else(changed)?.grants;
        }
        Ok(self.access.recheck(&terms.starter)?.leased(&terms.tool, &terms.scopes, grants))
    }

    /// The idempotency key of the run's next write. A repeat of the run then repeats none of them.
    pub(super) fn next_key(&self, lease: u64) -> Option<String> {
        self.leases.borrow().get(&lease).and_then(|it| Some(format!("{}:{}", it.key?, it.writes)))
    }

    pub(super) fn count_write(&self, lease: u64) {
        self.leases.borrow_mut().entry(lease).and_modify(|terms| terms.writes += 1);
    }
}
