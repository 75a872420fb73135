//! What the canisters have, and what the platform does for them.

use anyhow::{Result, anyhow, bail, ensure};
use candid::Principal;
use futures::future::try_join_all;
use neutron_protocol::admin::{Funding, Probes, Status};

use super::{Check, Finding, fine, note};
use crate::{
    commands::status::{LOW_DAYS, state, top_up_command},
    connection::Location,
    kernel::Kernel,
    output::joined,
    units,
};

pub async fn check(
    location: &Location,
    kernel: &Kernel,
    proxy: Principal,
    status: &Status,
) -> [Check; 4] {
    let Probes { outcall, key } = kernel.update("probe", ()).await.unwrap_or_else(|failure| {
        let problem = Some(format!("{failure:#}"));
        Probes { outcall: problem.clone(), key: problem }
    });
    let unless =
        |problem: Option<String>, found: &str| problem.map_or(fine(found), |it| Err(anyhow!(it)));
    let top_up = top_up_command(location, kernel.id);
    let outcall_remedy = match kernel.gateway.is_local() {
        true => "start `neutron dev` without --offline, on a machine that reaches the internet",
        false => {
            "see to the kernel's cycles, and try again. If it lasts, this subnet makes no \
                  outcalls: deploy on another with --subnet"
        }
    };
    [
        Check::of(
            "Outcall",
            unless(outcall, "a DNS resolver answered one node, and all of them"),
            outcall_remedy,
        ),
        Check::of(
            "Key",
            unless(key, "the network derived one"),
            "see to the kernel's cycles, and run `neutron setup`, which names the network's key",
        ),
        Check::of(
            "Controllers",
            controllers(location, kernel, proxy, &status.funding).await,
            "give the kernel and the proxy the same controllers with `icp canister settings update`, \
             and run `neutron backup`, which hands the other canisters back to the kernel",
        ),
        Check::of(
            "Cycles",
            cycles(status, &top_up),
            format!("run `{top_up}`, and then `neutron status`"),
        ),
    ]
}

async fn controllers(
    location: &Location,
    kernel: &Kernel,
    proxy: Principal,
    all: &[Funding],
) -> Result<Finding> {
    let of = |canister| kernel.gateway.agent.read_state_canister_controllers(canister);
    let [mut own, mut proxys] = [of(kernel.id).await?, of(proxy).await?];
    own.sort();
    proxys.sort();
    ensure!(!own.is_empty(), "the kernel has none, so nobody can upgrade it");
    ensure!(own == proxys, "the kernel has {}, and the proxy {}", joined(&own), joined(&proxys));
    let members =
        Vec::from_iter(all.iter().filter(|it| ![kernel.id, proxy].contains(&it.canister)));
    let theirs = try_join_all(members.iter().map(|member| of(member.canister))).await?;
    if let Some((member, them)) = members.iter().zip(theirs).find(|(_, it)| *it != [kernel.id]) {
        bail!("{} has {}, and should have only the kernel", member.name, joined(them));
    }
    if let ([only], Some(network)) = (&own[..], &location.network) {
        let options = location.icp_options(network);
        let add = |id| {
            format!(
                "\n    icp canister settings update {id} --add-controller SPARE-PRINCIPAL {options}"
            )
        };
        let commands = String::from_iter([kernel.id, proxy].map(add));
        return note(format!(
            "only {only}. A lost key cannot be replaced, so add a spare:{commands}"
        ));
    }
    fine(joined(own))
}

fn cycles(status: &Status, top_up: &str) -> Result<Finding> {
    ensure!(!status.below_reserve, "the kernel is below its reserve");
    if let Some(line) = status.funding.iter().find(|line| line.frozen || !line.answered) {
        bail!("{}: {}", line.name, state(status, line));
    }
    let Funding { balance, days_left, .. } = status.funding[0];
    let found = format!("the kernel has {}, for about {days_left} days", units::cycles(balance));
    match days_left < LOW_DAYS {
        true => {
            note(format!("{found} at the rate of today or yesterday. To add more, run `{top_up}`"))
        }
        false => fine(found),
    }
}
