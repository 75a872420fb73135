//! What `neutron mail` calls. Its token has `wire` for these tools alone, so it cannot approve.

use neutron_sdk::{Caller, Code, Scope, now, store, tool};
use revenue_formats::{
    Address,
    relay::{
        Attempt, Found, Health, Order, Orders, PREFIX_LENGTH, PREFIXES_IN_A_CALL, Synced, Taking,
    },
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{identities, mailboxes::Shown};
use crate::{
    domain::{
        Result,
        fleet::{Identity, is_sample},
        invalid,
        mailbox::{Mailbox, Relayed},
        rule,
        text::{Line, clipped},
    },
    engine::{mailboxes, upkeep},
    sending::{findings, handover},
    storage::{Settings, lists},
};

const LONGEST_PROBLEM: usize = 300;

/// For `neutron mail add`: lets a relay send a mailbox's approved letters, and makes its identity.
#[tool(write, name = "crm.fleet.mailbox_connect", title = "Connect a mailbox")]
#[tool(wire = "it hands out the right to send as an address")]
pub fn connect(
    address: Address,
    /// Needed unless the address has an identity.
    display_name: Option<Line<120>>,
) -> Result<Shown> {
    if is_sample(&address.domain()) {
        return Err(rule(format!("{address} is a sample address, which sends nothing")));
    }
    match (store::has::<Identity>(address.as_str()), display_name) {
        (false, Some(name)) => _ = identities::create(address.clone(), name, None)?,
        (false, None) => return Err(invalid(format!("give the name that {address} sends as"))),
        (true, _) => {}
    }
    let known = store::get(address.as_str()).map(|it| Relayed { backoff: None, ..it });
    if known.is_none() {
        // Until now anyone could call it warm.
        store::add(Mailbox {
            warm: false,
            is_removed: false,
            ..mailboxes::record_of(address.clone())
        })?;
    }
    store::add(known.unwrap_or_else(|| Relayed::new(address.clone(), now())))?;
    Ok(mailboxes::standing_of(address).into())
}

/// For `neutron mail remove`: no relay serves the mailbox any more. Its approved letters wait.
#[tool(write, name = "crm.fleet.mailbox_disconnect", title = "Disconnect a mailbox")]
#[tool(wire = "nobody will read its replies, which may be opt-outs")]
pub fn disconnect(address: Address) -> Shown {
    if store::remove::<Relayed>(address.as_str()).is_some() {
        store::put(&Mailbox { is_removed: true, ..mailboxes::record_of(address.clone()) });
        upkeep::review_all_letters();
    }
    mailboxes::standing_of(address).into()
}

/// These reads leave no audit row, so they are not for agents.
fn check_is_relay(caller: &Caller) -> Result<()> {
    match caller.scopes.contains(&Scope::Wire) {
        true => Ok(()),
        false => Err(Code::MissingScope
            .because("this is for the mail relay: read the fleet's health instead")),
    }
}

/// For the mail relay: the connected mailboxes, and which of them has a letter to send.
#[tool(read, polled, name = "crm.relay.orders")]
pub fn orders(caller: &Caller) -> Result<Orders> {
    check_is_relay(caller)?;
    let order = |Relayed { address, connected_at_ms, read_at_ms, .. }| {
        let has_letter = handover::has_letter(address.as_str());
        (address.to_string(), Order { connected_at_ms, read_at_ms, has_letter })
    };
    let mailboxes = store::all().into_iter().map(order).collect();
    Ok(Orders { rewound_at_ms: Settings::get().rewound_at_ms, mailboxes })
}

#[derive(JsonSchema, Serialize)]
pub struct Known {
    fingerprints: Vec<String>,
}

/// For the mail relay: the fingerprints that begin so, of leads' addresses and their threads' ids.
#[tool(read, polled, name = "crm.relay.known")]
pub fn known(
    caller: &Caller,
    #[schemars(length(max = PREFIXES_IN_A_CALL))] prefixes: Vec<String>,
) -> Result<Known> {
    check_is_relay(caller)?;
    if prefixes.iter().any(|it| it.len() != PREFIX_LENGTH) {
        return Err(invalid(format!("a prefix has {PREFIX_LENGTH} characters")));
    }
    Ok(Known {
        fingerprints: prefixes.iter().flat_map(|it| lists::known_fingerprints(it)).collect(),
    })
}

/// For the mail relay: its sign of life.
#[tool(write, name = "crm.relay.heard", wire = "it vouches that replies are being read")]
pub fn heard(#[schemars(length(max = 200))] mailboxes: Vec<Health>) {
    let rewound_at_ms = Settings::get().rewound_at_ms;
    for Health { address, problem, read_under } in mailboxes {
        let Some(mut relayed) = store::get::<Relayed>(address.as_str()) else { continue };
        relayed.hear(problem.map(|it| clipped(&it, LONGEST_PROBLEM)), now());
        if read_under == Some(rewound_at_ms) {
            relayed.read_at_ms = now();
        }
        store::put(&relayed);
    }
}

/// For the mail relay: records how its attempts ended and a mail that it found, and then gives it
/// the mailbox's next approved letter, if it asks for one.
#[tool(write, name = "crm.relay.sync", wire = "it records for good what has left and come in")]
pub async fn sync(
    address: Address,
    #[serde(default)]
    #[schemars(length(max = 20))]
    attempts: Vec<Attempt>,
    found: Option<Found>,
    take: Option<Taking>,
) -> Result<Synced> {
    let access = match take {
        Some(_) => Some(handover::switches().await?),
        None => None,
    };
    for attempt in attempts {
        handover::settle(&address, attempt);
    }
    found.into_iter().try_for_each(|it| findings::file(&address, it))?;
    let take = take.filter(|it| it.rewound_at_ms == Settings::get().rewound_at_ms).zip(access);
    let letter = take
        .and_then(|(it, access)| handover::take(store::get(address.as_str())?, it.ticket, &access));
    Ok(Synced { letter })
}
