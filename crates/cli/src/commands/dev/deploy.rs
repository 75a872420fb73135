//! From whatever a folder's instance was left as, to one that serves.
//!
//! Nothing can mend an instance while its replica is down, so what it can serve without is a warning.

use anyhow::Result;
use candid::Principal;
use ic_management_canister_types::CanisterStatusType;
use neutron_author::managed::Managed;
use neutron_protocol::{
    AppId, Digest,
    admin::{Configuration, MintRequest, Minted},
};

use crate::{
    bundle::bundle,
    commands::{setup, upgrade},
    connection::{Gateway, local_url},
    folder::{Folder, OWNER_KEY, Record, TOKEN},
    identity,
    kernel::Kernel,
    maintenance::{self, Interrupt},
    output::{Output, warn},
    provision,
};

const TOKEN_NAME: &str = "dev";

pub struct Instance {
    pub kernel: Kernel,
    pub proxy: Principal,
}

/// Each step is recorded as it ends, so a start that was cut short carries on where it stopped.
pub async fn deploy(
    folder: &Folder<'_>,
    port: u16,
    interrupt: &mut Interrupt,
    output: Output,
) -> Result<Instance> {
    let (instance, is_due) = interrupt.ends(wake(folder, port, output)).await?;
    if is_due && let Err(failure) = upgrade::apply(&instance.kernel, interrupt, output).await {
        warn(&format!("the instance was not upgraded: {failure:#}"));
        return Ok(instance);
    }
    let mut record = folder.record()?;
    let is_new = record.provisioned.is_empty();
    let is_first_offer = |app: &AppId| record.provisioned.insert(app.clone());
    let add = provision::bring_up_to_date(&instance.kernel, is_first_offer, output);
    match interrupt.ends(add).await {
        Ok(_) => folder.save(&record)?,
        Err(failure) if is_new || interrupt.has_come() => return Err(failure),
        Err(failure) => warn(&format!("a bundled app could not be added: {failure:#}")),
    }
    Ok(instance)
}

/// Replaces no code. Also says whether an upgrade is due.
async fn wake(folder: &Folder<'_>, port: u16, output: Output) -> Result<(Instance, bool)> {
    if folder.read(OWNER_KEY)?.is_none() {
        // First, since a key with no record means that the record was lost.
        folder.save(&folder.record()?)?;
        folder.write(OWNER_KEY, &identity::generate_pem())?;
    }
    let owner = identity::from_file(&folder.path(OWNER_KEY))?;
    let gateway = Gateway::connect(local_url(port), owner).await?;
    let agent = &gateway.agent;

    let mut record = Record { port, ..folder.record()? };
    let (kernel, proxy) = match (record.kernel, record.proxy) {
        (Some(kernel), Some(proxy)) => (kernel, proxy),
        _ => (Managed::create(agent).await?.id, Managed::create(agent).await?.id),
    };
    (record.kernel, record.proxy) = (Some(kernel), Some(proxy));
    folder.save(&record)?;
    let mut differs = false;
    for (name, id, module) in
        [("kernel", kernel, bundle().kernel), ("proxy", proxy, bundle().proxy)]
    {
        let canister = gateway.managed(id);
        canister.refill().await?;
        let status = canister.status().await?;
        let Some(hash) = status.module_hash else {
            output.progress(&format!("Deploying the {name}"), canister.deploy(module)).await?;
            continue;
        };
        differs |= hash != Digest::of(module).0;
        if status.status != CanisterStatusType::Running {
            canister.start().await?;
        }
    }

    let kernel = Kernel::new(gateway, kernel);
    let apps = match kernel.apps().await {
        Ok(apps) => apps,
        Err(_) => {
            kernel.update::<()>("owner_restore", ()).await?;
            warn(
                "this terminal's key was not an owner, and is one again: `neutron dev` needs that",
            );
            kernel.apps().await?
        }
    };
    setup::introduce(&kernel, proxy, Configuration::default(), output).await?;
    let is_due = differs
        || provision::is_behind(&kernel, &apps).await?
        || maintenance::why_closed(&kernel).await?.is_some();
    Ok((Instance { kernel, proxy }, is_due))
}

/// The same bearer at every start, so that a configured client keeps working.
pub async fn token(kernel: &Kernel, folder: &Folder<'_>) -> Result<String> {
    let record = folder.record()?;
    let tokens = kernel.tokens().await?;
    if let Some(token) = tokens.iter().find(|token| token.name == TOKEN_NAME) {
        match folder.read(TOKEN)? {
            Some(bearer) if record.token_id == Some(token.id) => return Ok(bearer),
            _ => kernel.update::<()>("token_revoke", (TOKEN_NAME,)).await?,
        }
    }
    let request = MintRequest { name: TOKEN_NAME.into(), ..MintRequest::default() };
    let Minted { token, bearer, .. } = kernel.update("token_mint", (request,)).await?;
    let bearer = bearer.expect("a token without a principal has a bearer").expose().to_owned();
    folder.write(TOKEN, &bearer)?;
    folder.save(&Record { token_id: Some(token.id), ..record })?;
    Ok(bearer)
}
