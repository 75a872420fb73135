//! Sign-ins at a provider that are under way. An upgrade of the kernel voids them.

use neutron_broker::{
    catalogue,
    pkce::{self, Attempt, CALLBACK_PATH},
};
use neutron_protocol::{
    Code, Digest,
    broker::{Kind, ResourceName},
    connection::{Connection, Flow, FlowRequest},
    time::Millis,
};

use super::{Brokers, resources};
use crate::{Result, access::Identity};

const LIFETIME_MS: Millis = 10 * 60 * 1000;
const MOST_PENDING: usize = 128;

pub struct Pending {
    attempt: Attempt,
    owner: String,
    name: ResourceName,
    epoch: u64,
    expires_at_ms: Millis,
}

impl Brokers {
    fn is_live(&self, pending: &Pending) -> bool {
        self.base.now() < pending.expires_at_ms
            && self.resources.is_current(&pending.name, pending.epoch)
    }

    pub async fn begin_sign_in(&self, owner: &Identity, request: FlowRequest) -> Result<Flow> {
        let FlowRequest { app, provider, callback_base } = request;
        let name = resources::name(&app, Kind::Connections, &provider);
        self.resources.open(&name)?;
        if !callback_base
            .strip_suffix(CALLBACK_PATH)
            .is_some_and(|it| self.base.is_shell_origin(it))
        {
            return Err(Code::InvalidArguments
                .because(format!("the callback is {CALLBACK_PATH} on the shell's own origin")));
        }
        let attempt =
            Attempt::new(catalogue::provider(&provider)?, self.base.management().entropy().await?)?;
        let (owner, epoch) =
            (self.access.recheck(owner)?.caller.key(), self.resources.open(&name)?.epoch);

        let (flow_id, expires_at_ms) = (attempt.id.clone(), self.base.now() + LIFETIME_MS);
        let authorization_url = attempt.authorization_url(&callback_base);
        let mut pending = self.sign_ins.borrow_mut();
        pending.retain(|it| self.is_live(it) && (&it.owner, &it.name) != (&owner, &name));
        if pending.len() >= MOST_PENDING {
            return Err(Code::LimitReached
                .because(format!("{MOST_PENDING} sign-ins are under way: retry in ten minutes")));
        }
        pending.push(Pending { attempt, owner, name, epoch, expires_at_ms });
        Ok(Flow { flow_id, provider, authorization_url, expires_at_ms })
    }

    pub async fn complete_sign_in(
        &self,
        owner: &Identity,
        flow_id: &str,
        code: &str,
    ) -> Result<Connection> {
        let Pending { attempt, name, .. } = self.take_sign_in(owner, flow_id)?;
        let reply = self.fetch(&self.resources.open(&name)?, attempt.exchange(code)?).await?;
        self.access.recheck(owner)?;
        self.store_issued(&name.app, &name.id, &pkce::key_in(&reply)?)
    }

    fn take_sign_in(&self, owner: &Identity, flow_id: &str) -> Result<Pending> {
        let (id, owner) = (Digest::of(flow_id), owner.caller.key());
        let is_it = |it: &mut Pending| it.owner == owner && Digest::of(&it.attempt.id) == id;
        let pending = self.sign_ins.borrow_mut().extract_if(.., is_it).next();
        pending.filter(|it| self.is_live(it)).ok_or_else(|| {
            Code::NotFound
                .because("this sign-in is used, has expired or is another's: connect again")
        })
    }
}
