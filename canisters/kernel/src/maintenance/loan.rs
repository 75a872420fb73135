//! The steps of lending the runner and the apps, and of taking them back.

use candid::Principal;
use ic_cdk_management_canister::{self as management, CanisterIdRecord, CanisterSettings};
use neutron_protocol::{
    AppId, Refusal,
    maintenance::{Member, RUNNER},
};

use crate::{
    apps, funding,
    install::{canister, pause},
    runs::runner,
};

/// Half of it is the fee for ingress. The rest keeps a snapshot and its loaded copy from freezing.
const CYCLES_PER_UPLOADED_BYTE: u128 = 4000;

pub fn members() -> Vec<Member> {
    let runner = runner::id().map(|canister| Member { name: RUNNER.into(), canister });
    let apps = apps::all()
        .into_iter()
        .filter_map(|app| Some(Member { canister: app.canister()?, name: app.id.to_string() }));
    runner.into_iter().chain(apps).collect()
}

/// The platform never gives an id out again, so an app that was removed since a backup gets another.
pub async fn replace_deleted() -> Result<(), Refusal> {
    for Member { name, canister: old } in members() {
        let status = management::canister_status(&CanisterIdRecord { canister_id: old }).await;
        if status.is_err_and(|failure| canister::is_deleted(&failure)) {
            let new = canister::create().await?;
            match name.parse::<AppId>() {
                Ok(app) => apps::change_backend(&app, old, |backend| backend.canister = new)?,
                Err(_) => runner::change(|runner| runner.canister = new),
            }
        }
    }
    Ok(())
}

pub async fn fund(uploads: &[(String, u64)]) -> Result<(), Refusal> {
    for member in members() {
        funding::fill_for_snapshot(member.canister).await?;
        if let Some((_, bytes)) = uploads.iter().find(|(name, _)| *name == member.name) {
            funding::fill(member.canister, u128::from(*bytes) * CYCLES_PER_UPLOADED_BYTE).await?;
        }
        excuse(&member).await;
    }
    Ok(())
}

pub async fn set_controllers(controllers: &[Principal]) -> Result<(), Refusal> {
    for member in members() {
        let settings =
            CanisterSettings { controllers: Some(controllers.into()), ..Default::default() };
        canister::update_settings(member.canister, settings).await?;
    }
    Ok(())
}

pub async fn stop() -> Result<(), Refusal> {
    for member in members() {
        canister::stop(member.canister).await?;
    }
    Ok(())
}

pub async fn start() -> Result<(), Refusal> {
    for member in members() {
        canister::start(member.canister).await?;
    }
    Ok(())
}

pub async fn tidy() {
    for app in apps::ids() {
        pause::delete_spare_snapshots(&app).await;
    }
    for member in members() {
        excuse(&member).await;
    }
}

/// What the job has added to a balance, or taken from it, is not the canister's own spending.
async fn excuse(Member { name, canister }: &Member) {
    match name.parse() {
        Ok(app) => funding::tend_after_install(&app).await,
        Err(_) => funding::excuse_runner(*canister).await,
    }
}
