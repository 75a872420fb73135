//! Calls that a key signs. The kernel knows the token by the key's principal.

use anyhow::{Result, bail};
use candid::CandidType;
use neutron_protocol::{Refusal, call::Credential, encoding::Arguments};
use serde::de::DeserializeOwned;

use crate::kernel::Kernel;

pub struct Signer(Kernel);

impl Signer {
    /// A person's key would let an agent act as them, so it is refused.
    pub async fn new(kernel: Kernel) -> Result<Self> {
        match kernel.query::<candid::Reserved>("app_list", ()).await {
            Ok(_) => bail!(
                "this key is a person's, and an agent must not sign with it: \
                 `neutron connect --signed` makes one for the agent"
            ),
            Err(error) if error.is::<Refusal>() => Ok(Self(kernel)),
            Err(error) => Err(error),
        }
    }
}

impl neutron_mcp_tools::Kernel for Signer {
    fn credential(&self) -> Option<Credential> {
        None
    }

    async fn send<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl Arguments,
        _billed_bytes: Option<usize>,
    ) -> Result<T, Refusal> {
        self.0.update(method, arguments).await.map_err(super::refusal)
    }
}
