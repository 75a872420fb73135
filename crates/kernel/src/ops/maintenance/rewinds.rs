//! A restore's facts, which wait in the kernel while a controller loads the apps' snapshots.

use neutron_protocol::{AppId, Code, facts::Collection, maintenance::Job};

use crate::{
    Result,
    apps::{App, Collected, Endpoint, Rewind},
    base::Lock,
    ops::Kernel,
};

impl Kernel {
    fn note_rewind(&self, app: &Endpoint, rewind: Option<Rewind>) -> Result {
        self.apps.change_backend(&app.app, app.canister, |backend| backend.rewind = rewind)
    }

    /// Gives the apps whose facts are whole.
    pub async fn collect_facts(
        &self,
        Collection { since_ms, installations }: Collection,
    ) -> Result<Vec<AppId>> {
        if self.base.job() != Some(Job::Restore) {
            return Err(Code::Conflict.because("facts are collected only during a restore"));
        }
        let _lock = self.lock_installs()?;
        let mut whole = Vec::new();
        for app in self.apps.all().into_iter().filter(|app| app.backend.is_some()) {
            let later = self.apps.unpaused_endpoint(&app)?;
            self.note_rewind(&later, Some(Rewind::Awaits(Collected::default())))?;
            // A restore that was cut short may have left it stopped.
            self.base.management().start(later.canister).await?;
            let mut facts = later.collect_facts(since_ms).await;
            facts.is_whole &= installations.contains(&app.nonce());
            self.note_rewind(&later, Some(Rewind::Awaits(facts)))?;
            whole.extend(facts.is_whole.then_some(app.id));
        }
        Ok(whole)
    }

    pub async fn deliver_facts(&self) -> Result {
        self.deliver_awaited_facts(&self.lock_installs()?).await;
        Ok(())
    }

    /// What fails here stays noted for the next time.
    pub(in crate::ops) async fn deliver_awaited_facts(&self, _: &Lock<'_>) {
        for app in self.apps.all() {
            if let Some(facts) = app.awaited_facts() {
                let _ = self.deliver_facts_to(&app, facts).await;
            }
        }
    }

    async fn deliver_facts_to(&self, app: &App, facts: Collected) -> Result {
        let code = self.apps.unpaused_endpoint(app)?;
        self.base.management().start(code.canister).await?;
        let rewind = match code.deliver_facts(facts).await? {
            true => None,
            false if facts.has_news => return Ok(()),
            false => (!facts.is_whole).then_some(Rewind::Unheard),
        };
        self.apps.discard_facts(&app.id);
        self.note_rewind(&code, rewind)
    }

    /// Tells new code of a restore that the code before it could not hear. Gives what is left to tell.
    pub(in crate::ops) async fn offer_facts_to_release(
        &self,
        code: &Endpoint<'_>,
    ) -> Result<Option<Rewind>> {
        let rewind = self.apps.get(&code.app).ok().and_then(|app| app.backend?.rewind);
        let facts = match rewind {
            Some(Rewind::Awaits(facts)) => facts,
            Some(Rewind::Unheard) => Collected::default(),
            None => return Ok(None),
        };
        let is_taken = code.deliver_facts(facts).await?;
        Ok(rewind.filter(|_| !is_taken && facts.has_news))
    }

    pub(in crate::ops) fn apps_awaiting_facts(&self) -> Vec<AppId> {
        self.apps
            .all()
            .into_iter()
            .filter(|app| app.awaited_facts().is_some())
            .map(|app| app.id)
            .collect()
    }
}
