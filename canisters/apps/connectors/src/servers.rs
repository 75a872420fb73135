//! What each server lists now, and the session in which it said so.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use neutron_sdk::{
    Code, HOUR, Millis, Refusal,
    brokers::{Accounts, Connection},
    heap::lasting,
    now,
    text::one_line,
};

use crate::{
    definition::{Definition, Unusable},
    mcp::{Failure, Session},
};

pub const ACCOUNTS: Accounts = Accounts("server");
/// No tool is called on the strength of an older list.
const FRESH_FOR: Millis = HOUR;

pub struct Listing {
    pub origin: String,
    pub tools: Vec<Definition>,
    pub unusable: Vec<Unusable>,
    pub at_ms: Millis,
    pub session: Session,
    pub is_signed_in: bool,
}

#[derive(Clone, Default)]
pub struct Server {
    pub listing: Option<Rc<Listing>>,
    /// Of the last request, with when the account had got its key.
    pub failure: Option<(Failure, Millis)>,
    /// The listing is kept to be shown, but its session is over.
    pub is_lost: bool,
}

thread_local! {
    static SERVERS: RefCell<BTreeMap<String, Server>> = RefCell::default();
}

pub fn get(name: &str) -> Server {
    SERVERS.with_borrow(|all| all.get(name).cloned().unwrap_or_default())
}

pub fn change(name: &str, edit: impl FnOnce(&mut Server)) {
    SERVERS.with_borrow_mut(|all| all.get_mut(name).map(edit));
}

pub fn forget(name: &str) {
    SERVERS.with_borrow_mut(|all| all.remove(name));
}

impl Listing {
    pub fn has(&self, digest: &str) -> bool {
        self.tools.iter().any(|tool| tool.digest == digest)
    }
}

impl Server {
    pub fn fresh_listing(&self) -> Option<Rc<Listing>> {
        self.listing.clone().filter(|it| !self.is_lost && now() < it.at_ms + FRESH_FOR)
    }
}

pub fn unknown(name: &str) -> Refusal {
    Code::NotFound.because(format!("there is no server named {}", one_line(name, 40)))
}

pub async fn account(name: &str) -> Result<Connection, Failure> {
    let accounts = ACCOUNTS.list().await?;
    // An account may have been removed in Settings.
    let is_known = |name: &String| accounts.iter().any(|it| it.account.as_ref() == Some(name));
    SERVERS.with_borrow_mut(|all| all.retain(|name, _| is_known(name)));
    let account = accounts.into_iter().find(|it| it.account.as_deref() == Some(name));
    Ok(account.ok_or_else(|| {
        Code::NotConnected.because("the server's address and key have been removed")
    })?)
}

/// Asks the server for its tools.
pub async fn list(name: &str, account: &Connection) -> Result<Rc<Listing>, Failure> {
    let since_ms = account.since_ms.unwrap_or_default();
    let before = SERVERS.with_borrow_mut(|all| all.entry(name.into()).or_default().clone());
    let listing = ask(name, account, since_ms, before).await.map(Rc::new);
    change(name, |server| match &listing {
        Ok(listing) => *server = Server { listing: Some(listing.clone()), ..Server::default() },
        Err(failure) => server.failure = Some((failure.clone(), since_ms)),
    });
    listing
}

async fn ask(
    name: &str,
    account: &Connection,
    since_ms: Millis,
    before: Server,
) -> Result<Listing, Failure> {
    let is_signed_in = account.is_signed_in == Some(true);
    let open = before.listing.as_ref().map(|it| it.session.clone());
    let open = open.filter(|it| !before.is_lost && it.since_ms == since_ms);
    let list = async |session: Option<Session>| {
        let session = match session {
            Some(session) => session,
            None => Session::open(name, since_ms).await?,
        };
        Ok((session.list_tools().await?, session))
    };
    let (raw, session) = match list(open.clone()).await {
        // The server may have been replaced, and the kernel renews a key that has been refused.
        Err::<_, Failure>(no)
            if no.is_an_answer() && open.is_some() || is_signed_in && no.is_refused_key() =>
        {
            list(None).await?
        }
        listed => listed?,
    };

    let origin = account.origin.clone().unwrap_or_default();
    let known = before.listing.as_ref().map_or(&[][..], |it| &it.tools);
    let (mut tools, mut unusable, mut slugs) = (Vec::new(), Vec::new(), BTreeSet::new());
    for tool in raw.iter().map(|raw| lasting(|| Definition::read(&origin, raw, known))) {
        match tool {
            Ok(tool) if slugs.insert(tool.slug()) => tools.push(tool),
            Ok(Definition { name, .. }) => {
                unusable.push(Unusable { name, reason: "has the name of another".into() });
            }
            Err(tool) => unusable.push(tool),
        }
    }
    Ok(Listing { origin, tools, unusable, at_ms: now(), session, is_signed_in })
}
