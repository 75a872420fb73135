//! One mailbox's work: reading what is new, and then sending what is approved.
//!
//! The journal is written before each step that cannot be repeated. So whenever the relay dies, its next
//! start knows whether a letter was untouched, may have left, or has left, and tells the app so.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    process,
    rc::Rc,
    time::SystemTime,
};

use anyhow::{Context, Result, anyhow};
use neutron_protocol::{
    Digest,
    time::{DAY, MINUTE, Millis},
};
use revenue_formats::{
    Address,
    relay::{Attempt, Finding, Health, Order, Orders, Outcome, Parcel, Taking},
};
use tokio::sync::watch;

use super::{
    App, Home, Login,
    home::{Cursor, Journal},
    imap::{Folder, Imap, Role},
    login::SignInRefused,
    now,
    reading::Head,
    smtp::Smtp,
};
use crate::output::{Output, warn};

const ALL_FOLDERS_EVERY: Millis = 5 * MINUTE;
/// A folder with no cursor is read from so long before the mailbox was last read whole.
const OVERLAP: Millis = 2 * DAY;
const HEADERS_AT_ONCE: usize = 200;
/// Well within the time after which the app leaves a letter to a person.
const SEND_WITHIN: Millis = 5 * MINUTE;
const MOST_UNFILED: usize = 500;
/// After one failure in a row, two, and so on.
const WAITS: [Millis; 5] = [0, 5000, 30_000, 2 * MINUTE, 5 * MINUTE];
const AFTER_A_REFUSED_SIGN_IN: Millis = 15 * MINUTE;

pub struct Shared {
    pub home: Home,
    pub output: Output,
    pub rounds: watch::Sender<Option<Rc<Round>>>,
    /// Of the mailboxes that this process serves. None until one has been read, or has failed.
    pub health: RefCell<BTreeMap<Address, Option<Health>>>,
}

pub struct Round {
    pub app: Rc<App>,
    pub orders: Orders,
}

struct Worker {
    shared: Rc<Shared>,
    address: Address,
    login: Login,
    journal: Journal,
    imap: Option<Imap>,
    all_read_at_ms: Millis,
    reading: Failures,
    sending: Failures,
    filing: Failures,
    /// Letters whose copies under Sent would tell the app nothing new.
    just_sent: BTreeSet<String>,
}

#[derive(Default)]
struct Failures {
    in_a_row: usize,
    retry_at_ms: Millis,
    cause: Option<String>,
}

impl Failures {
    /// A connection that is lost once is nobody's concern.
    fn note(&mut self, result: Result<()>) {
        let Err(fault) = result else { return *self = Self::default() };
        let is_refused = fault.chain().any(|it| it.is::<SignInRefused>());
        let wait = WAITS[self.in_a_row.min(WAITS.len() - 1)];
        self.retry_at_ms =
            now() + if is_refused && self.in_a_row > 0 { AFTER_A_REFUSED_SIGN_IN } else { wait };
        self.cause = (self.in_a_row > 0).then(|| format!("{fault:#}"));
        self.in_a_row += 1;
    }

    fn may_retry(&self) -> bool {
        now() >= self.retry_at_ms
    }
}

/// Ends when the account changes or goes, and at once while another process serves it.
pub async fn work(shared: Rc<Shared>, address: Address) {
    let Ok(Some(_lock)) = shared.home.lock(&address) else { return };
    let mut rounds = shared.rounds.subscribe();
    shared.health.borrow_mut().insert(address.clone(), None);
    let account = || shared.home.account(&address);
    let login = match account().and_then(|it| Login::new(it.context("it has been removed")?)) {
        Ok(login) => login,
        Err(fault) => {
            shared.note_health(&address, Some(format!("{fault:#}")), None);
            let broken = account().ok();
            while rounds.changed().await.is_ok() && account().ok() == broken {}
            return;
        }
    };
    let (imap, all_read_at_ms, reading, sending, filing, just_sent) = Default::default();
    let (shared, address, journal) =
        (shared.clone(), address.clone(), shared.home.journal(&address));
    let mut worker = Worker {
        shared,
        address,
        login,
        journal,
        imap,
        all_read_at_ms,
        reading,
        sending,
        filing,
        just_sent,
    };
    while rounds.changed().await.is_ok()
        && account().ok().flatten().as_ref() == Some(&worker.login.account)
    {
        let Some(round) = rounds.borrow().clone() else { continue };
        worker.play(&round).await;
        // Orders that came meanwhile are out of date.
        rounds.mark_unchanged();
    }
}

impl Shared {
    fn note_health(&self, address: &Address, problem: Option<String>, read_under: Option<Millis>) {
        let health = Health { address: address.clone(), problem, read_under };
        let before =
            self.health.borrow_mut().insert(address.clone(), Some(health.clone())).flatten();
        match (before.map(|it| it.problem), &health.problem) {
            (Some(before), now) if before == *now => {}
            (_, Some(problem)) => warn(&format!("{address}: {problem}")),
            (_, None) => self.output.say(&format!("{address}: connected")),
        }
    }
}

impl Worker {
    async fn play(&mut self, Round { app, orders }: &Round) {
        let Some(order) = orders.mailboxes.get(self.address.as_str()) else {
            let advice =
                "it has been disconnected in the app: `neutron mail check` connects it again";
            self.imap = None;
            return self.shared.note_health(&self.address, Some(advice.into()), None);
        };
        if self.journal.rewound_at_ms != orders.rewound_at_ms {
            (self.journal.rewound_at_ms, self.all_read_at_ms) = (orders.rewound_at_ms, 0);
            self.journal.cursors.clear();
        }
        // A lead may have answered to any of the mailboxes while the relay was off.
        let has_heard_all = self
            .shared
            .health
            .borrow()
            .iter()
            .all(|(it, health)| health.is_some() || *it == self.address);
        let is_to_send = (order.has_letter || self.sending.in_a_row > 0)
            && self.sending.may_retry()
            && has_heard_all;
        if !self.reading.may_retry() {
            return;
        }
        let read = self.read(app, order, is_to_send).await;
        self.reading.note(read);
        if self.reading.in_a_row == 0 && is_to_send {
            let sent = self.send(app, order).await;
            self.sending.note(sent);
        }
        let problem =
            [&self.reading, &self.sending, &self.filing].iter().find_map(|it| it.cause.clone());
        if self.reading.in_a_row != 1 {
            let read_under = (self.reading.in_a_row == 0).then_some(orders.rewound_at_ms);
            self.shared.note_health(&self.address, problem, read_under);
        }
    }

    fn save(&self) -> Result<()> {
        self.shared.home.save_journal(&self.address, &self.journal)
    }

    async fn report(&mut self, app: &App) -> Result<()> {
        if !self.journal.attempts.is_empty() {
            app.report(&self.address, &self.journal.attempts, None).await?;
            self.journal.attempts.clear();
            self.save()?;
        }
        Ok(())
    }

    async fn read(&mut self, app: &App, order: &Order, is_to_send: bool) -> Result<()> {
        self.report(app).await?;
        let reads_all =
            is_to_send || self.imap.is_none() || now() >= self.all_read_at_ms + ALL_FOLDERS_EVERY;
        self.visit(app, order, reads_all).await
    }

    /// Files our copies, and reads what is new. The connection is kept only if all goes well.
    async fn visit(&mut self, app: &App, order: &Order, reads_all: bool) -> Result<()> {
        let mut imap = match self.imap.take() {
            Some(mut imap) if reads_all => imap.list().await.map(|()| imap)?,
            Some(imap) => imap,
            None => Imap::open(&mut self.login).await?,
        };
        while self.filing.may_retry()
            && let Some(message) = self.journal.unfiled.first()
        {
            let refusal = imap.file_under_sent(message).await?;
            self.filing.note(
                refusal
                    .map_or(Ok(()), |it| Err(anyhow!("copies cannot be filed under Sent: {it}"))),
            );
            if self.filing.in_a_row == 0 {
                self.journal.unfiled.remove(0);
                self.save()?;
            }
        }
        let mut folders = imap.folders.clone();
        // What came in goes first, since it may stop a letter.
        folders.sort_by_key(|it| it.role == Role::Sent);
        for folder in folders.iter().filter(|it| reads_all || it.role != Role::Other) {
            self.read_folder(&mut imap, folder, app, order).await?;
        }
        if reads_all {
            self.all_read_at_ms = now();
        }
        self.imap = Some(imap);
        Ok(())
    }

    async fn read_folder(
        &mut self,
        imap: &mut Imap,
        folder: &Folder,
        app: &App,
        order: &Order,
    ) -> Result<()> {
        let Some(end) = imap.end_of(folder).await? else { return Ok(()) };
        let cursor = self
            .journal
            .cursors
            .get(&folder.name)
            .copied()
            .filter(|it| it.uid_validity == end.uid_validity);
        if cursor.is_some_and(|it| it.next_uid >= end.next_uid) {
            return Ok(());
        }
        let mut uids =
            imap.examine(folder, cursor, order.read_at_ms.saturating_sub(OVERLAP)).await?;
        uids.retain(|uid| *uid < end.next_uid);
        for uids in uids.chunks(HEADERS_AT_ONCE) {
            let head = |it| Head::read(it, folder.role, &self.address, order.connected_at_ms);
            let fetched = imap.headers(uids).await?;
            let mut heads = Vec::from_iter(fetched.iter().filter_map(head));
            heads.retain(|it| !self.just_sent.remove(&it.message_id));
            let known = app.known(heads.iter().flat_map(Head::keys).collect()).await?;
            for head in heads {
                let Some(found) = head.finding(&known, imap, app).await? else { continue };
                let news = match found.what {
                    Finding::Reply { .. } => Some("a reply"),
                    Finding::Bounce { .. } => Some("a bounce"),
                    Finding::Written { .. } | Finding::Copy { .. } => None,
                };
                app.bring(&self.address, found).await?;
                news.inspect(|it| {
                    self.shared.output.say(&format!("{}: brought in {it}", self.address))
                });
            }
            self.advance(folder, Cursor { next_uid: uids[uids.len() - 1] + 1, ..end })?;
        }
        imap.leave_folder().await?;
        self.advance(folder, end)
    }

    fn advance(&mut self, folder: &Folder, to: Cursor) -> Result<()> {
        match self.journal.cursors.insert(folder.name.clone(), to) {
            Some(before) if before == to => Ok(()),
            _ => self.save(),
        }
    }

    /// It signs in first, so that a wrong password takes no letter. One call reports on a letter and asks
    /// for the next.
    async fn send(&mut self, app: &App, order: &Order) -> Result<()> {
        let mut smtp = Smtp::open(&mut self.login).await?;
        loop {
            let seed = format!("{} {} {:?}", self.address, process::id(), SystemTime::now());
            let (ticket, asked_at_ms) = (format!("{:.24}", Digest::of(seed).to_string()), now());
            let earlier = self.journal.attempts.clone();
            self.journal
                .attempts
                .push(Attempt { ticket: ticket.clone(), outcome: Outcome::Untried });
            self.save()?;
            let take = Taking { ticket, rewound_at_ms: self.journal.rewound_at_ms };
            let parcel = app.report(&self.address, &earlier, Some(take)).await?;
            self.journal.attempts.drain(..earlier.len() + usize::from(parcel.is_none()));
            let Some(parcel) = parcel else {
                smtp.close().await;
                return self.save();
            };
            if !self.attempt(&mut smtp, parcel, asked_at_ms).await? {
                return self.report(app).await;
            }
            self.visit(app, order, false).await?;
        }
    }

    /// Says whether it left.
    async fn attempt(
        &mut self,
        smtp: &mut Smtp,
        parcel: Parcel,
        asked_at_ms: Millis,
    ) -> Result<bool> {
        let outcome = match smtp.announce(&parcel).await {
            Err(outcome) => outcome,
            // The machine has slept, and the letter may be a person's by now.
            Ok(()) if now() > asked_at_ms + SEND_WITHIN => Outcome::Untried,
            Ok(()) => {
                self.note(Outcome::InDoubt(
                    "the relay was stopped while it was sending this".into(),
                ))?;
                smtp.deliver(&parcel).await
            }
        };
        let (address, Parcel { to, message_id, message }) = (&self.address, parcel);
        match &outcome {
            Outcome::Sent(_) => {
                self.shared.output.say(&format!("{address}: sent a letter to {to}"));
                if self.just_sent.len() >= MOST_UNFILED {
                    self.just_sent.pop_first();
                }
                self.just_sent.insert(message_id);
                let files = !self.login.account.host_files_sent
                    && self.journal.unfiled.len() < MOST_UNFILED;
                self.journal.unfiled.extend(files.then_some(message));
            }
            Outcome::Untried => {}
            Outcome::Postponed(cause) => {
                warn(&format!("{address}: the letter to {to} waits: {cause}"))
            }
            Outcome::Refused(it) => {
                warn(&format!("{address}: the letter to {to} was refused: {}", it.cause))
            }
            Outcome::InDoubt(cause) => {
                warn(&format!("{address}: the letter to {to} may have left: {cause}"))
            }
        }
        let has_left = matches!(outcome, Outcome::Sent(_));
        self.note(outcome).map(|()| has_left)
    }

    fn note(&mut self, outcome: Outcome) -> Result<()> {
        self.journal.attempts.last_mut().expect("an attempt is under way").outcome = outcome;
        self.save()
    }
}
