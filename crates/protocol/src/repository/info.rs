//! What a repository says about itself. Nothing vouches for it: show it as text, and fetch no link.

use serde::Serialize;

use super::{
    DOCUMENT_BYTES,
    json::{self, Member, Object},
};
use crate::Refusal;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Info {
    pub name: String,
    pub provider: Provider,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Provider {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub website: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terms: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub privacy: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub support: Option<String>,
}

impl Info {
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        json::read("info document", bytes, DOCUMENT_BYTES, |info| {
            Ok(Self {
                name: info.required("name")?.name()?,
                provider: info.required("provider")?.object(Provider::read)?,
                description: info.optional("description", Member::description)?,
            })
        })
    }

    pub fn write(&self) -> String {
        json::write(self)
    }
}

impl Provider {
    fn read(provider: &mut Object) -> Result<Self, Refusal> {
        Ok(Self {
            name: provider.required("name")?.name()?,
            description: provider.optional("description", Member::description)?,
            website: provider.optional("website", Member::link)?,
            terms: provider.optional("terms", Member::link)?,
            privacy: provider.optional("privacy", Member::link)?,
            support: provider.optional("support", Member::link)?,
        })
    }
}
