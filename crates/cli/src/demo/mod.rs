//! The sample data of `neutron dev --demo`. It goes through the routes, as an owner's scripts.

use anyhow::{Context, Result};
use neutron_protocol::run::RUN;
use serde_json::{Value, json};

use crate::kernel::Kernel;

const SCRIPTS: [(&str, &str); 2] =
    [("campaign", include_str!("revenue.lua")), ("project", include_str!("work.lua"))];

pub async fn fill(kernel: &Kernel) -> Result<()> {
    for (what, script) in SCRIPTS {
        let filled = kernel.tool::<Value>(RUN, json!({"script": script})).await;
        filled.with_context(|| format!("cannot fill the demo's {what}"))?;
    }
    Ok(())
}
