//! A restore's facts, which wait in the kernel while a controller loads the apps' snapshots.

use neutron_protocol::{AppId, Refusal, facts::Collection};

use super::canister;
use crate::{
    apps::{self, App, Rewind},
    dispatch::Endpoint,
    facts::{self, Cargo},
    lock::Lock,
};

fn note(app: &Endpoint, rewind: Option<Rewind>) -> Result<(), Refusal> {
    apps::change_backend(&app.app, app.canister, |backend| backend.rewind = rewind)
}

/// Gives the apps whose facts are whole.
pub async fn collect(
    _: &Lock,
    Collection { since_ms, installations }: Collection,
) -> Result<Vec<AppId>, Refusal> {
    let mut whole = Vec::new();
    for app in apps::all().into_iter().filter(|app| app.backend.is_some()) {
        let later = app.unpaused_endpoint()?;
        note(&later, Some(Rewind::Awaits(Cargo::default())))?;
        // A restore that was cut short may have left it stopped.
        canister::start(later.canister).await?;
        let mut cargo = facts::collect(&later, since_ms).await;
        cargo.is_whole &= installations.contains(&app.nonce());
        note(&later, Some(Rewind::Awaits(cargo)))?;
        whole.extend(cargo.is_whole.then_some(app.id));
    }
    Ok(whole)
}

/// What fails here stays noted for the next time.
pub async fn deliver(_: &Lock) {
    for app in apps::all() {
        if let Some(cargo) = app.awaited_facts() {
            let _ = deliver_to(&app, cargo).await;
        }
    }
}

async fn deliver_to(app: &App, cargo: Cargo) -> Result<(), Refusal> {
    let code = app.unpaused_endpoint()?;
    canister::start(code.canister).await?;
    let rewind = match facts::deliver(&code, cargo).await? {
        true => None,
        false if cargo.has_news => return Ok(()),
        false => (!cargo.is_whole).then_some(Rewind::Unheard),
    };
    facts::discard(&app.id);
    note(&code, rewind)
}

/// Tells new code of a restore that the code before it could not hear. Gives what is left to tell.
pub async fn offer_to_release(code: &Endpoint) -> Result<Option<Rewind>, Refusal> {
    let rewind = apps::get(&code.app).ok().and_then(|app| app.backend?.rewind);
    let cargo = match rewind {
        Some(Rewind::Awaits(cargo)) => cargo,
        Some(Rewind::Unheard) => Cargo::default(),
        None => return Ok(None),
    };
    let is_taken = facts::deliver(code, cargo).await?;
    Ok(rewind.filter(|_| !is_taken && cargo.has_news))
}

pub fn awaiting() -> Vec<AppId> {
    apps::all().into_iter().filter(|app| app.awaited_facts().is_some()).map(|app| app.id).collect()
}
