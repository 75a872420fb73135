//! Sending. A message is noted as sent before it leaves, so none is ever sent twice.

use futures::{StreamExt, stream};
use neutron_broker::{notify::Message, outcall::Request};
use neutron_protocol::{
    Code,
    broker::OutcallReply,
    notify::{Delivery, TargetInfo},
};

use super::{
    News, Notifier, Target,
    due::{GAP_MS, Subject},
    look_after,
};
use crate::{
    Result,
    access::Identity,
    base::{Lock, Work},
    platform::{Failure, Service},
};

/// So that a silent target does not hold up the rest.
const AT_ONCE: usize = 4;

impl Notifier {
    /// Sends what is due, and sets an alarm for what will be.
    pub async fn look(&self, news: impl Fn() -> News) {
        if self.targets.count() == 0 {
            return;
        }
        let due = self.due(&news());
        stream::iter(due).for_each_concurrent(AT_ONCE, |id| self.tell(id, &news)).await;
    }

    fn due(&self, news: &News) -> Vec<u64> {
        let (now, mut due) = (self.base.now(), Vec::new());
        for Target { id, person, told, .. } in self.targets() {
            match self.access.account(person).ok().and_then(|it| told.next(&it, news, now)) {
                Some((from, _)) if from <= now => due.push(id),
                Some((from, _)) => look_after(&self.base, from),
                None => {}
            }
        }
        due
    }

    async fn tell(&self, id: u64, news: impl Fn() -> News) {
        if let Some((request, _lock)) = self.prepare(id, &news()) {
            self.deliver(id, &request).await;
        }
    }

    /// Reads everything again, since other targets may have been waited for meanwhile.
    fn prepare(&self, id: u64, news: &News) -> Option<(Request, Lock<'_>)> {
        let (mut target, now) = (self.targets.get(&id)?, self.base.now());
        let account = self.access.account(target.person).ok()?;
        let (from, subject) = target.told.next(&account, news, now)?;
        if from > now {
            look_after(&self.base, from);
            return None;
        }
        // For what cannot leave now, or has to follow.
        look_after(&self.base, now + GAP_MS);
        let request = target.address.request(&news.message(&subject, &account));
        let has_room = match subject {
            // A starved kernel is what this is for, so it may use the owners' room.
            Subject::LowCycles(_) => self.base.free_slots(true) > 1,
            _ => self.base.afford_brokered(self.base.price(Service::Outcall(&request))).is_ok(),
        };
        // An upgrade that goes back would forget that the message has left.
        if !has_room || self.base.check_open().is_err() {
            return None;
        }
        let lock = self.base.lock(Work::Notifying(id))?;
        target.told.note(&subject, news, now);
        self.targets.insert(id, target);
        Some((request, lock))
    }

    /// Sends a message now, on the caller's budget, and gives the target with what came of it.
    pub async fn test(&self, caller: &Identity, id: u64) -> Result<TargetInfo> {
        let request = self.managed_by(caller, id)?.address.request(&Message {
            event: "test",
            title: "Neutron: This is a test".into(),
            text: "Notifications will arrive here.".into(),
            link: format!("{}#settings/notifications", self.base.shell_url()),
        });
        let price = self.base.price(Service::Outcall(&request));
        self.base.afford_brokered(price)?;
        let _lock = self.base.lock(Work::Notifying(id)).ok_or_else(|| {
            Code::Busy.because("a message is already on its way there: retry in a moment")
        })?;
        self.access.charge_price(caller, price as u64);
        self.deliver(id, &request).await;
        self.describe(&self.managed_by(&self.access.recheck(caller)?, id)?)
    }

    async fn deliver(&self, id: u64, request: &Request) {
        let failure = failure_of(self.base.platform.fetch(request).await);
        let last_delivery = Some(Delivery { at_ms: self.base.now(), failure });
        if let Some(target) = self.targets.get(&id) {
            self.targets.insert(id, Target { last_delivery, ..target });
        }
    }
}

/// Quotes neither the reply nor the platform, either of which may quote the URL.
fn failure_of(outcome: Result<OutcallReply, Failure>) -> Option<String> {
    let status = match outcome {
        Ok(reply) => reply.status,
        Err(Failure::Unsent(_)) => return Some("The message could not be sent.".into()),
        Err(_) => return Some("No answer could be read. Check the URL, and its server.".into()),
    };
    let meaning = match status {
        200..300 => return None,
        300..400 => "It has moved: add its new URL",
        401 | 403 => "It does not allow this URL to post: add one that may",
        404 | 410 => "It does not know this URL: add a new one",
        429 => "It has had too many messages",
        400..500 => "It did not take the message: check that the service is the right one",
        _ => "Its server has a fault",
    };
    Some(format!("{meaning} (status {status})."))
}
