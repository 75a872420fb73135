//! Gives a replica its own thread, a clock and, optionally, a disk and a way out.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use candid::Principal;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{oneshot, watch};

use crate::StartError;
use crate::keys::Keys;
use crate::outcall::Outcall;
use crate::reject::Response;
use crate::replica::{Mainnet, Meter, Replica, RequestId};
use crate::store::Store;
use crate::wasm::THREAD_STACK_BYTES;

/// The least time between rounds that only timers or heartbeats ask for.
const ALARM_GAP: Duration = Duration::from_millis(50);
const LONGEST_SLEEP: Duration = Duration::from_secs(60);
/// How much unanswered work a crash may undo.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// So that a flood of queries cannot starve updates.
const JOBS_BETWEEN_ROUNDS: usize = 256;

/// A handle to a replica's thread, which ends when the last handle is dropped.
#[derive(Clone)]
pub struct Node {
    pub keys: Arc<Keys>,
    pub mainnet: Option<Mainnet>,
    jobs: mpsc::Sender<Job>,
    answers: watch::Receiver<()>,
}

#[derive(Debug, thiserror::Error)]
#[error("the replica has stopped")]
pub struct Stopped;

/// Takes the outcalls to make, each with its id. Without one, they wait to be mocked.
pub type Outbox = UnboundedSender<(u64, Outcall)>;

type Job = Box<dyn FnOnce(&mut Driver) + Send>;

pub struct Driver {
    pub replica: Replica,
    /// Whether time follows the wall clock and rounds run by themselves.
    pub live: bool,
    stopping: bool,
    store: Option<Store>,
    outbox: Option<Outbox>,
    last_round: Instant,
    /// Since when messages have waited for a round.
    busy_since: Option<Instant>,
    last_save: Instant,
    // Declared last, so that the store's lock is released by the time the channel closes.
    answers: watch::Sender<()>,
}

pub fn wall_time() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as u64)
}

impl Node {
    pub fn spawn(
        replica: Replica,
        store: Option<Store>,
        outbox: Option<Outbox>,
        live: bool,
    ) -> Result<Self, StartError> {
        let (jobs, inbox) = mpsc::channel();
        let (announcer, answers) = watch::channel(());
        let (keys, mainnet) = (replica.keys().clone(), replica.mainnet);
        let now = Instant::now();
        let mut driver = Driver {
            replica,
            live,
            stopping: false,
            store,
            outbox,
            last_round: now,
            busy_since: None,
            last_save: now,
            answers: announcer,
        };
        std::thread::Builder::new()
            .name("localnet".into())
            .stack_size(THREAD_STACK_BYTES)
            .spawn(move || {
                if let Err(error) = driver.serve(&inbox) {
                    eprintln!("localnet: stopping, because the state cannot be saved: {error}");
                }
            })
            .map_err(StartError::System)?;
        Ok(Self { keys, mainnet, jobs, answers })
    }

    /// Runs `job` on the replica's thread, between rounds.
    pub async fn drive<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Driver) -> T + Send + 'static,
    ) -> Result<T, Stopped> {
        let (sender, result) = oneshot::channel();
        self.jobs.send(Box::new(|driver| drop(sender.send(job(driver))))).map_err(|_| Stopped)?;
        result.await.map_err(|_| Stopped)
    }

    pub async fn with<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Replica) -> T + Send + 'static,
    ) -> Result<T, Stopped> {
        self.drive(|driver| job(&mut driver.replica)).await
    }

    pub async fn meter(&self, canister: Principal) -> Meter {
        let meter = self.with(move |replica| replica.canister(canister).map(|it| it.meter).ok());
        meter.await.ok().flatten().unwrap_or_default()
    }

    /// Waits until a request has been answered, and the answer saved.
    pub async fn response(&self, id: RequestId) -> Result<Response, Stopped> {
        let mut answers = self.answers.clone();
        loop {
            answers.mark_unchanged();
            if let Some(response) = self.with(move |it| it.history.response(&id).cloned()).await? {
                return Ok(response);
            }
            answers.changed().await.map_err(|_| Stopped)?;
        }
    }

    /// Returns once the state is saved and its directory is free.
    pub async fn stop(&self) {
        let mut answers = self.answers.clone();
        let _ = self.drive(|driver| driver.stopping = true).await;
        while answers.changed().await.is_ok() {}
    }
}

impl Driver {
    fn serve(&mut self, inbox: &mpsc::Receiver<Job>) -> io::Result<()> {
        while !self.stopping {
            let first = match inbox.recv_timeout(self.until_next_round().min(LONGEST_SLEEP)) {
                Err(RecvTimeoutError::Disconnected) => break,
                received => received.ok(),
            };
            for job in first.into_iter().chain(inbox.try_iter()).take(JOBS_BETWEEN_ROUNDS) {
                self.follow_clock();
                // Rent can uninstall a canister and so answer calls, which no job may see unsaved.
                self.publish_answers()?;
                job(self);
            }
            self.follow_clock();
            if self.until_next_round().is_zero() {
                self.replica.round();
                (self.last_round, self.busy_since) = (Instant::now(), None);
                self.send_outcalls()?;
                if !self.replica.has_messages() || self.last_save.elapsed() > SAVE_INTERVAL {
                    self.save()?;
                }
            }
            self.follow_clock();
            self.publish_answers()?;
        }
        self.save()
    }

    fn follow_clock(&mut self) {
        if self.live {
            self.replica.advance_to(wall_time());
        }
    }

    fn until_next_round(&mut self) -> Duration {
        if !self.live {
            return Duration::MAX;
        }
        let round = self.replica.mainnet.map_or(Duration::ZERO, |mainnet| mainnet.round);
        if self.replica.has_messages() {
            return round
                .saturating_sub(self.busy_since.get_or_insert_with(Instant::now).elapsed());
        }
        self.replica.next_alarm().map_or(Duration::MAX, |alarm| {
            let wait = Duration::from_nanos(alarm.saturating_sub(self.replica.time()));
            wait.max(ALARM_GAP.max(round).saturating_sub(self.last_round.elapsed()))
        })
    }

    /// A request cannot be taken back, so no crash may undo the execution that asked for it.
    fn send_outcalls(&mut self) -> io::Result<()> {
        let Some(outbox) = self.outbox.clone() else { return Ok(()) };
        let unsent = self.replica.state.outcalls.take_unsent();
        if !unsent.is_empty() {
            self.save()?;
        }
        // Nobody receives once the network is shutting down.
        unsent.into_iter().for_each(|outcall| drop(outbox.send(outcall)));
        Ok(())
    }

    fn publish_answers(&mut self) -> io::Result<()> {
        if self.replica.history.has_new_answers() { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> io::Result<()> {
        let requests = self.replica.history.take_changed();
        if let Some(store) = &mut self.store {
            store.save(&self.replica, requests)?;
        }
        self.last_save = Instant::now();
        self.answers.send_replace(());
        Ok(())
    }
}
