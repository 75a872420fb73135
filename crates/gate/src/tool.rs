//! A tool as the kernel holds it.

use std::{cell::OnceCell, collections::BTreeSet};

use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    admin::Grant,
    descriptor::{Annotations, Audit, Contract, Descriptor},
    run::RUN,
};
use serde_json::json;

/// Where a tool runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    InApp,
    /// In the runner, from a file in its app's package.
    Procedure,
    /// In the runner, from its argument.
    Script,
}

pub struct Tool {
    pub app: AppId,
    pub kind: Kind,
    pub descriptor: Descriptor,
    /// Compiled on first use, so that a kernel upgrade does not compile every app's schemas.
    contract: OnceCell<Result<Contract, String>>,
    digest: OnceCell<Digest>,
}

impl Tool {
    pub fn new(app: AppId, kind: Kind, descriptor: Descriptor) -> Self {
        Self { app, kind, descriptor, contract: OnceCell::new(), digest: OnceCell::new() }
    }

    /// `run`, the kernel's own tool.
    pub(crate) fn script() -> Self {
        let descriptor = Descriptor {
            name: RUN.into(),
            title: None,
            description: Some("Runs a script as its caller, and returns what it returns.".into()),
            input_schema: json!({
                "type": "object",
                "properties": {"script": {"type": "string"}},
                "required": ["script"],
                "additionalProperties": false,
            }),
            output_schema: None,
            annotations: Annotations {
                listed: true,
                audit: Some(Audit::MetadataOnly),
                ..Annotations::default()
            },
        };
        Self::new(AppId::kernel(), Kind::Script, descriptor)
    }

    pub fn name(&self) -> &str {
        &self.descriptor.name
    }

    pub fn only_reads(&self) -> bool {
        self.descriptor.annotations.read_only
    }

    /// Whether the app's query export answers it.
    pub fn is_query(&self) -> bool {
        self.descriptor.annotations.is_query()
    }

    pub(crate) fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| Digest::of(json!(self.descriptor).to_string()))
    }

    pub(crate) fn is_among(&self, grants: &BTreeSet<Grant>) -> bool {
        grants.iter().any(|grant| grant.app == self.app && grant.tool == self.name())
    }

    pub fn contract(&self) -> Result<&Contract, Refusal> {
        let contract = self.contract.get_or_init(|| Contract::compile(&self.descriptor));
        contract.as_ref().map_err(|fault| Code::AppFailed.because(fault))
    }
}
