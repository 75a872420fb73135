//! Starting a folder's replica, and going on after damage to its journal.

use anyhow::{Result, anyhow};
use ic_management_canister_types::CanisterInstallMode;
use localnet::{Internet, Network, NetworkConfig, StartError};
use neutron_protocol::{maintenance::Restored, time};

use super::deploy::deploy;
use crate::{
    bundle::bundle,
    folder::{Folder, REPLICA, Record},
    kernel::when_not_busy,
    maintenance::Interrupt,
    output::{Output, warn},
    units,
};

pub async fn start(
    folder: &Folder<'_>,
    config: NetworkConfig,
    may_repair: bool,
    output: Output,
) -> Result<Network> {
    let start =
        async |config| output.progress("Starting the replica", Network::start(config)).await;
    if !folder.record()?.is_rewound {
        match start(config.clone()).await {
            Err(StartError::Damaged { whole_until: Some(_), .. }) if may_repair => {}
            started => return started.map_err(advise),
        }
        let record = folder.record()?;
        folder.save(&Record { is_rewound: record.kernel.is_some(), ..record })?;
    }
    if let Some(kept) = localnet::repair(&folder.path(REPLICA)).map_err(advise)? {
        warn(&format!("the damaged journal is kept as {}", kept.display()));
    }
    if folder.record()?.is_rewound {
        // Offline, since the apps would do again what they have forgotten doing.
        let apart = NetworkConfig { port: 0, internet: Internet::default(), ..config.clone() };
        let network = start(apart).await?;
        let disarmed = disarm(folder, network.port(), output).await;
        network.shutdown().await;
        disarmed?;
    }
    Ok(start(config).await?)
}

fn advise(error: StartError) -> anyhow::Error {
    let StartError::Damaged { whole_until, .. } = error else { return error.into() };
    let afresh = "move the instance's folder away, start `neutron dev`, and run `neutron restore` \
                  with a backup";
    match whole_until.map(time::from_nanos).map(units::time) {
        None => anyhow!("{error}. Nothing before that is whole: {afresh}"),
        Some(moment) => anyhow!(
            "{error}. `neutron dev --repair` goes back to {moment} UTC, and loses what was written \
             since. Or {afresh}"
        ),
    }
}

/// What was lost may be a revocation, an opt-out or a letter's leaving, as after a restore.
async fn disarm(folder: &Folder<'_>, port: u16, output: Output) -> Result<()> {
    let mut interrupt = Interrupt::by(super::STOPPING)?;
    let kernel = deploy(folder, port, &mut interrupt, output).await?.kernel;
    let own = kernel.gateway.managed(kernel.id);
    let restored = Restored { owners: vec![kernel.gateway.principal()?], ..Restored::default() };
    let wake = async {
        own.stop().await?;
        let (mode, argument) = (CanisterInstallMode::Upgrade(None), candid::encode_one(restored)?);
        own.install_with(mode, bundle().kernel, argument).await?;
        own.start().await?;
        when_not_busy(async || kernel.update::<()>("maintenance_end", ()).await).await
    };
    interrupt.ends(wake).await?;
    warn(
        "the instance went back in time. As after a restore, tokens are revoked, browsers must pair \
         again, and calls to providers are off until `neutron app switch`",
    );
    folder.save(&Record { is_rewound: false, ..folder.record()? })
}
