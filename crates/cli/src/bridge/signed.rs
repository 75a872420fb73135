//! Calls that a key signs. Without a credential, the kernel knows the token by the key's principal.

use anyhow::{Result, bail};
use candid::CandidType;
use neutron_protocol::{Refusal, call::Credential, encoding::Arguments};
use serde::de::DeserializeOwned;

use crate::kernel::Kernel;

pub struct Signer(Box<Kernel>, Option<Credential>);

impl Signer {
    /// A person's key would let an agent act as them, so it is refused.
    pub async fn new(kernel: Kernel) -> Result<Self> {
        match kernel.query::<candid::Reserved>("app_list", ()).await {
            Ok(_) => bail!(
                "this key is a person's, and an agent must not sign with it: \
                 `neutron connect --signed` makes one for the agent"
            ),
            Err(error) if error.is::<Refusal>() => Ok(Self::acting(&kernel, None)),
            Err(error) => Err(error),
        }
    }

    pub fn acting(kernel: &Kernel, credential: Option<Credential>) -> Self {
        Self(Box::new(Kernel::new(kernel.gateway.clone(), kernel.id)), credential)
    }
}

impl neutron_mcp_tools::Kernel for Signer {
    fn credential(&self) -> Option<Credential> {
        self.1.clone()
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
