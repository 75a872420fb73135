//! The relay's main loop. It asks the app for its orders, which is free, and passes them to the workers.

use std::{cell::RefCell, collections::BTreeMap, convert::Infallible, rc::Rc, time::Duration};

use anyhow::Result;
use candid::Principal;
use neutron_protocol::{
    Code,
    time::{HOUR, Millis},
};
use revenue_formats::{Address, relay::Health};
use tokio::{
    sync::watch,
    task::{JoinHandle, LocalSet, spawn_local},
    time::sleep,
};
use url::Url;

use super::{
    App, Home, now,
    worker::{Round, Shared, work},
};
use crate::{
    kernel::refusal,
    output::{Output, warn},
};

const ROUND: Duration = Duration::from_secs(3);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

struct Relay {
    shared: Rc<Shared>,
    url: Url,
    kernel: Principal,
    app: Option<Rc<App>>,
    workers: BTreeMap<Address, JoinHandle<()>>,
    /// What the app last heard, and when.
    told: (Vec<Health>, Millis),
}

/// It follows the mailboxes as they are added and removed, and outlasts any fault.
pub async fn run(home: Home, url: Url, kernel: Principal, output: Output) -> Infallible {
    let shared =
        Shared { home, output, rounds: watch::Sender::new(None), health: RefCell::default() };
    let (workers, told) = Default::default();
    let mut relay = Relay { shared: Rc::new(shared), url, kernel, app: None, workers, told };
    let rounds = async move {
        let (mut wait, mut last_fault) = (ROUND, None);
        loop {
            let fault = relay.round().await.err().map(|fault| match refusal(&fault, Code::Unauthenticated) {
                Some(_) => "the relay's token has been revoked, as by a restore: `neutron mail check` gives it a new one".into(),
                None => format!("the relay cannot reach the Revenue Engine: {fault:#}"),
            });
            fault.iter().filter(|_| fault != last_fault).for_each(|it| warn(it));
            wait = if fault.is_some() && last_fault.is_some() {
                LONGEST_WAIT.min(wait * 2)
            } else {
                ROUND
            };
            last_fault = fault;
            sleep(wait).await;
        }
    };
    LocalSet::new().run_until(rounds).await
}

impl Relay {
    async fn round(&mut self) -> Result<()> {
        let Shared { home, rounds, health, .. } = &*self.shared;
        self.workers.retain(|_, worker| !worker.is_finished());
        health.borrow_mut().retain(|address, _| self.workers.contains_key(address));
        for address in home.addresses() {
            self.workers
                .entry(address.clone())
                .or_insert_with(|| spawn_local(work(self.shared.clone(), address)));
        }
        if self.workers.is_empty() {
            return Ok(());
        }
        // After a failure it connects anew, since a local instance may be another by now.
        let app = match self.app.take() {
            Some(app) => app,
            None => Rc::new(App::connect(home, self.url.clone(), self.kernel).await?),
        };
        rounds.send_replace(Some(Rc::new(Round { orders: app.orders().await?, app: app.clone() })));

        let known = Vec::from_iter(health.borrow().values().flatten().cloned());
        let is_news = known.iter().any(|it| !self.told.0.contains(it));
        if is_news || !known.is_empty() && now() >= self.told.1 + HOUR {
            app.heard(&known).await?;
            self.told = (known, now());
        }
        self.app = Some(app);
        Ok(())
    }
}
