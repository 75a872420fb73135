//! `neutron owner`: owners by their principals.

use anyhow::Result;
use candid::Principal;

use crate::{kernel::Kernel, output::Output};

#[derive(clap::Subcommand)]
pub enum Owner {
    /// List the owners' principals
    List,
    /// Make a principal the key of a new owner
    Add { principal: Principal },
    /// Remove an owner's principal, unless it is the last
    Remove { principal: Principal },
    /// Become an owner, by signing as a controller of the kernel
    Restore,
}

impl Owner {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let me = kernel.gateway.principal()?;
        match self {
            Self::List => {
                let owners: Vec<Principal> = kernel.query("owner_list", ()).await?;
                let line = |owner: &Principal| {
                    format!("{owner}{}", if *owner == me { " (you)" } else { "" })
                };
                output.print(&owners, || owners.iter().map(line).collect::<Vec<_>>().join("\n"))
            }
            Self::Add { principal } => {
                kernel.update::<()>("owner_add", (principal,)).await?;
                output.done(format!("{principal} is an owner."))
            }
            Self::Remove { principal } => {
                kernel.update::<()>("owner_remove", (principal,)).await?;
                output.done(format!(
                    "{principal} is no longer an owner. Its person's tokens still work, until `neutron people remove`."
                ))
            }
            Self::Restore => {
                kernel.update::<()>("owner_restore", ()).await?;
                output.done(format!("{me} is an owner."))
            }
        }
    }
}
