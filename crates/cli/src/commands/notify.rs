//! `neutron notify`.

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use neutron_protocol::{
    admin::Pulse,
    connection::Secret,
    notify::{Delivery, NewTarget, Service, TargetInfo},
};

use crate::{
    kernel::Kernel,
    output::{Output, Reported, table},
    secret, units,
};

#[derive(clap::Subcommand)]
pub enum Notify {
    /// Hear of waiting requests and low cycles at ntfy, Slack, Discord or any HTTPS hook
    #[command(after_help = "Examples:
  neutron notify add https://ntfy.sh/a-topic-that-nobody-can-guess
  neutron notify add --service ntfy < url.txt")]
    Add {
        /// [default: standard input, which keeps it out of your shell's history]
        url: Option<String>,
        /// The format that it takes, as for a self-hosted ntfy [default: told from the URL]
        #[arg(long, value_parser = services())]
        service: Option<Service>,
    },
    /// List your targets, or as an owner everyone's, and how the last message fared; never a whole URL
    List,
    /// Send a message now, and exit with 1 if it does not arrive
    Test {
        /// [default: all of yours]
        id: Option<u64>,
    },
    /// Stop messages to a target, and erase its URL
    Remove { id: u64 },
}

fn services() -> impl TypedValueParser<Value = Service> {
    PossibleValuesParser::new(Service::ALL.iter().map(|it| it.as_str())).try_map(|it| it.parse())
}

impl Notify {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        match self {
            Self::Add { url, service } => {
                let url = url.map_or_else(|| secret::read("the URL"), |it| Ok(Secret::new(it)))?;
                let added: TargetInfo =
                    kernel.update("notify_add", (NewTarget { url, service },)).await?;
                let TargetInfo { id, person, service, address, .. } = &added;
                output.print(&added, || {
                    format!(
                        "{} is notified at {address} ({service}). `neutron notify test {id}` tries it.",
                        person.name
                    )
                })
            }
            Self::List => print(&list(kernel).await?, output),
            Self::Test { id } => test(kernel, id, output).await,
            Self::Remove { id } => {
                kernel.update::<()>("notify_remove", (id,)).await?;
                output.done(format!("Target {id} is removed."))
            }
        }
    }
}

async fn list(kernel: &Kernel) -> Result<Vec<TargetInfo>> {
    kernel.query("notify_list", ()).await
}

async fn own_ids(kernel: &Kernel) -> Result<Vec<u64>> {
    let Pulse { person, .. } = kernel.query("pulse", ()).await?;
    let own = list(kernel).await?.into_iter().filter(|target| target.person.id == person.id);
    Ok(own.map(|target| target.id).collect())
}

async fn test(kernel: &Kernel, id: Option<u64>, output: Output) -> Result<()> {
    let ids = match id {
        Some(id) => vec![id],
        None => own_ids(kernel).await?,
    };
    ensure!(!ids.is_empty(), "you have no target: add one with `neutron notify add URL`");
    let mut tried = Vec::<TargetInfo>::new();
    for id in ids {
        tried.push(output.progress("Sending", kernel.update("notify_test", (id,))).await?);
    }
    print(&tried, output)?;
    let mut deliveries = tried.iter().flat_map(|target| &target.last_delivery);
    ensure!(deliveries.all(|delivery| delivery.failure.is_none()), Reported);
    Ok(())
}

fn print(targets: &[TargetInfo], output: Output) -> Result<()> {
    let row = |TargetInfo { id, person, service, address, last_delivery, .. }: &TargetInfo| {
        let (time, outcome) = match last_delivery.clone() {
            Some(Delivery { at_ms, failure }) => {
                (units::time(at_ms), failure.unwrap_or_else(|| "Delivered".into()))
            }
            None => ("none yet".into(), String::new()),
        };
        [id.to_string(), person.name.clone(), service.to_string(), address.clone(), time, outcome]
    };
    output.print(&targets, || match targets {
        [] => "Nobody is notified. `neutron notify add URL` names a place.".into(),
        _ => {
            let header = ["ID", "PERSON", "SERVICE", "ADDRESS", "LAST MESSAGE (UTC)", "OUTCOME"];
            table(header, targets.iter().map(row))
        }
    })
}
