//! An outside service as data: the kernel ships a few, and a package may describe its own.

use neutron_protocol::{Code, Refusal, connection, connection::Secret, text::one_line};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::{key::Placement, signature::Scheme};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Provider {
    pub id: String,
    pub name: String,
    #[serde(default)]
    description: String,
    /// With none, an owner gives each account a URL.
    #[serde(default)]
    pub origins: Vec<String>,
    #[serde(default)]
    pub key: Keys,
    pub oauth: Option<OAuth>,
    pub signature: Option<Scheme>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Keys {
    #[serde(rename = "as")]
    place: Option<String>,
    name: Option<String>,
    prefix: Option<String>,
    url: Option<String>,
    pub test_path: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct OAuth {
    pub authorize_url: String,
    pub token_url: String,
    #[serde(default)]
    pub scopes: Vec<String>,
    pub client_id: Option<String>,
    pub client_auth: Option<String>,
    /// OpenRouter's way: there is no client, and the code buys an ordinary key.
    #[serde(default)]
    pub gives_key: bool,
}

pub fn shipped() -> Vec<Provider> {
    serde_json::from_str(include_str!("providers.json")).expect("a test reads them")
}

pub fn find(id: &str) -> Result<Provider, Refusal> {
    shipped().into_iter().find(|provider| provider.id == id).ok_or_else(|| {
        let known = Vec::from_iter(shipped().into_iter().map(|it| it.id)).join(", ");
        Code::Unsupported.because(format!(
            "this kernel knows no provider {}, only {known}: describe it under `providers`",
            one_line(id, 40)
        ))
    })
}

/// The document at `/pkg/connection-providers.json`.
pub fn support() -> String {
    let entry = |it: &Provider| json!({"provider": it.id, "scopes": it.scopes()});
    let providers = Vec::from_iter(shipped().iter().map(entry));
    json!({"schema": "neutron.connection-provider-support.v1", "providers": providers}).to_string()
}

impl Provider {
    pub fn is_named_by_url(&self) -> bool {
        self.origins.is_empty()
    }

    pub fn scopes(&self) -> &[String] {
        self.oauth.as_ref().map_or(&[], |oauth| &oauth.scopes)
    }

    pub fn placement(&self) -> Placement {
        match (self.key.place.as_deref(), self.key.name.clone()) {
            (Some("basic"), _) => Placement::Basic,
            (Some("header"), Some(name)) => Placement::Header(name.to_ascii_lowercase()),
            (Some("query"), Some(name)) => Placement::Query(name),
            _ => Placement::Bearer,
        }
    }

    /// Every place that its credentials go to. They last only as long as this does.
    pub fn destinations(&self) -> Vec<String> {
        let tokens = self.oauth.iter().map(|oauth| &oauth.token_url);
        self.origins.iter().chain(tokens).cloned().collect()
    }

    /// Catches what plainly is something else. Only the provider can say that a key is right.
    pub fn check_key(&self, key: &Secret) -> Result<(), Refusal> {
        let Some(prefix) = self.key.prefix.as_ref().filter(|it| !key.expose().starts_with(*it))
        else {
            return Ok(());
        };
        let advice = self.key.url.as_ref().map(|url| format!(": make one at {url}"));
        Err(Code::InvalidArguments.because(format!(
            "a key of {} starts with {prefix} and this does not{}",
            self.name,
            advice.unwrap_or_default()
        )))
    }

    pub fn describe(&self) -> connection::Provider {
        let (oauth, is_by_url) = (self.oauth.as_ref(), self.is_named_by_url());
        let page = oauth.and_then(|it| Url::parse(&it.authorize_url).ok());
        connection::Provider {
            id: self.id.clone(),
            name: self.name.clone(),
            description: self.description.clone(),
            authorization_origin: page.map(|url| url.origin().ascii_serialization()),
            key_url: self.key.url.clone().unwrap_or_default(),
            origins: (!is_by_url).then(|| self.origins.clone()),
            needs_client: Some(oauth.is_some_and(|it| !it.gives_key && it.client_id.is_none())),
            can_try: Some(self.key.test_path.is_some()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_support_is_in_the_shared_format() {
        neutron_manifest::parts::check_provider_support(support().as_bytes()).unwrap();
    }
}
