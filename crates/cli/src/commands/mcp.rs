//! `neutron mcp`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rmcp::{ServiceExt, transport::stdio};

use crate::{
    bridge::{Bridge, Link, Profile, Signer},
    connection::Location,
};

#[derive(clap::Args)]
#[command(after_help = "Example: neutron mcp --network ic --kernel ID --identity agent.pem")]
pub struct Mcp {
    /// A file that `neutron connect` wrote. Without one, --identity signs every call
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
}

impl Mcp {
    pub async fn run(self, location: &Location) -> Result<()> {
        let link = if let Some(path) = &self.profile {
            Link::open(&Profile::read(path)?).await?
        } else {
            ensure!(
                location.identity.is_some(),
                "give --identity with the key that a token is bound to, or use `neutron connect`"
            );
            Link::Signed(Signer::new(location.connect().await?).await?)
        };
        let place = self
            .profile
            .clone()
            .map_or_else(|| Profile::path(&location.kernel()?.to_text()), Ok)?;
        Bridge::new(link, self.profile, place).serve(stdio()).await?.waiting().await?;
        Ok(())
    }
}
