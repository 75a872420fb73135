//! Creating an app's canister, and putting its code in.

use candid::Principal;
use ic_cdk::{api::cost_create_canister, call::Call};
use ic_cdk_management_canister::{
    self as management, CanisterIdRecord, CanisterInstallMode, CreateCanisterArgs, InstallCodeArgs,
    UninstallCodeArgs,
};
use neutron_gate::Approval;
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    admin::{AppInfo, InstallRequest},
    limits,
    text::one_line,
};

use super::{
    App, MOST_APPS,
    funding::{self, Account},
};
use crate::{cycles, dispatch::Endpoint, identity::Identity, index, lock::Work, settings};

const STOP_SECONDS: u32 = 60;

/// Installs the module, or upgrades the app to it. Either approves the tools that it then offers.
pub async fn install(owner: &Identity, request: InstallRequest) -> Result<AppInfo, Refusal> {
    let (id, module) = (request.app, request.module.into_vec());
    if id.is_reserved() {
        return Err(
            Code::InvalidArguments.because(format!("the id {id} is reserved: pick another"))
        );
    }
    if module.len() > limits::MODULE_BYTES {
        return Err(Code::TooLarge
            .because(format!("the module is over {} bytes: gzip it", limits::MODULE_BYTES)));
    }
    let _lock = Work::Install
        .lock()
        .ok_or_else(|| Code::Busy.because("another install is under way: retry when it is done"))?;
    match super::get(&id) {
        Ok(app) if app.module_sha256 == Digest::of(&module) => start(app.canister).await?,
        Ok(app) => upgrade(owner, app.endpoint(), module).await?,
        Err(_) => create(owner, id.clone(), module).await?,
    }
    funding::tend(&id).await;
    super::get(&id).map(App::info)
}

async fn create(owner: &Identity, id: AppId, module: Vec<u8>) -> Result<(), Refusal> {
    if super::ids().len() as u64 >= MOST_APPS {
        return Err(
            Code::LimitReached.because(format!("an instance holds at most {MOST_APPS} apps"))
        );
    }
    let canister = spare_canister().await?;
    let (endpoint, module_sha256) = (Endpoint { app: id, canister }, Digest::of(&module));
    let installed = async {
        funding::prepare_for_install(canister).await?;
        owner.recheck()?;
        install_code(canister, CanisterInstallMode::Reinstall, module).await?;
        let descriptors = endpoint.descriptors().await?;
        owner.recheck().map(|_| descriptors)
    };
    match installed.await {
        Ok(descriptors) => {
            settings::change(|settings| settings.spare_canister = None);
            index::register(&endpoint.app, &descriptors, Approval::Given);
            let (grants, account) = (Default::default(), Account::new());
            App { id: endpoint.app, canister, module_sha256, grants, account }.save();
            Ok(())
        }
        Err(refusal) => {
            // Should this fail too, the next install replaces the code anyway.
            let _ = management::uninstall_code(&UninstallCodeArgs { canister_id: canister }).await;
            Err(refusal)
        }
    }
}

/// An empty canister that only the kernel controls. It stays on record until an app is in it.
async fn spare_canister() -> Result<Principal, Refusal> {
    if let Some(spare) = settings::read(|settings| settings.spare_canister) {
        return Ok(spare);
    }
    cycles::afford(cost_create_canister() + funding::ENDOWMENT)?;
    let arguments = CreateCanisterArgs::default();
    let created = management::create_canister_with_extra_cycles(&arguments, funding::ENDOWMENT)
        .await
        .map_err(|failure| failed("no canister could be created", failure))?;
    settings::change(|settings| settings.spare_canister = Some(created.canister_id));
    Ok(created.canister_id)
}

async fn upgrade(owner: &Identity, endpoint: Endpoint, module: Vec<u8>) -> Result<(), Refusal> {
    let (id, canister) = (&endpoint.app, endpoint.canister);
    let _lock = Work::Upgrade(id.clone()).lock();
    let module_sha256 = Digest::of(&module);
    let deposit = funding::prepare_for_install(canister).await?;
    super::change(id, |app| app.account.deposit(deposit))?;
    let upgraded = async {
        // Stopping first, because a callback into replaced code would corrupt the app.
        Call::bounded_wait(Principal::management_canister(), "stop_canister")
            .change_timeout(STOP_SECONDS)
            .with_arg(CanisterIdRecord { canister_id: canister })
            .await
            .map_err(|failure| failed("the app would not stop, so it is unchanged", failure))?;
        owner.recheck()?;
        install_code(canister, CanisterInstallMode::Upgrade(None), module).await?;
        super::change(id, |app| app.module_sha256 = module_sha256)
    };
    let upgraded = upgraded.await;
    start(canister).await?;
    upgraded?;
    let descriptors = endpoint.descriptors().await?;
    let approval = owner.recheck().map_or(Approval::Standing, |_| Approval::Given);
    index::register(id, &descriptors, approval);
    Ok(())
}

async fn start(canister_id: Principal) -> Result<(), Refusal> {
    management::start_canister(&CanisterIdRecord { canister_id })
        .await
        .map_err(|failure| failed("the app could not be started, so install it again", failure))
}

async fn install_code(
    canister_id: Principal,
    mode: CanisterInstallMode,
    wasm_module: Vec<u8>,
) -> Result<(), Refusal> {
    let arg = candid::encode_args(()).expect("no arguments always encode");
    management::install_code(&InstallCodeArgs { mode, canister_id, wasm_module, arg })
        .await
        .map_err(|failure| failed("the module was refused, and nothing changed", failure))
}

fn failed(what: &str, failure: impl ToString) -> Refusal {
    Code::AppFailed.because(format!("{what}: {}", one_line(&failure.to_string(), 600)))
}
