//! The providers that the kernel knows. An app names one, and can never supply its URLs.

use neutron_protocol::{
    Code, Refusal, connection,
    connection::Secret,
    text::{is_hidden, one_line},
};
use serde_json::json;

use crate::signature::Scheme;

pub struct Provider {
    pub id: &'static str,
    name: &'static str,
    description: &'static str,
    key_url: &'static str,
    /// How each of its keys starts.
    key_prefix: &'static str,
    /// Of its API, which takes the key as a bearer.
    pub origin: &'static str,
    pub sign_in: Option<SignIn>,
    pub scopes: &'static [&'static str],
    pub signature: Option<Scheme>,
}

/// Paths on the provider's origin, for [`pkce`](crate::pkce).
pub struct SignIn {
    pub authorize: &'static str,
    pub exchange: &'static str,
}

static PROVIDERS: [Provider; 2] = [
    Provider {
        id: "openrouter",
        name: "OpenRouter",
        description: "Language models from many makers, on one account.",
        key_url: "https://openrouter.ai/settings/keys",
        key_prefix: "sk-or-",
        origin: "https://openrouter.ai",
        sign_in: Some(SignIn { authorize: "/auth", exchange: "/api/v1/auth/keys" }),
        scopes: &[],
        signature: None,
    },
    Provider {
        id: "resend",
        name: "Resend",
        description: "Sends and receives email.",
        key_url: "https://resend.com/api-keys",
        key_prefix: "re_",
        origin: "https://api.resend.com",
        sign_in: None,
        scopes: &[],
        signature: Some(Scheme::Svix),
    },
];

pub fn provider(id: &str) -> Result<&'static Provider, Refusal> {
    PROVIDERS.iter().find(|provider| provider.id == id).ok_or_else(|| {
        let known = PROVIDERS.each_ref().map(|provider| provider.id).join(", ");
        Code::Unsupported
            .because(format!("this kernel knows no provider {}, only {known}", one_line(id, 40)))
    })
}

/// The document at `/pkg/connection-providers.json`.
pub fn support() -> String {
    let providers = PROVIDERS.each_ref().map(|it| json!({"provider": it.id, "scopes": it.scopes}));
    json!({"schema": "neutron.connection-provider-support.v1", "providers": providers}).to_string()
}

impl Provider {
    /// Catches what plainly is something else. Only the provider can say that a key is right.
    pub fn check_key(&self, key: &Secret) -> Result<(), Refusal> {
        let Self { name, key_url, key_prefix, .. } = self;
        if !key.expose().starts_with(key_prefix) {
            return Err(Code::InvalidArguments.because(format!(
                "a key of {name} starts with {key_prefix} and this does not: make one at {key_url}"
            )));
        }
        Ok(())
    }

    pub fn describe(&self) -> connection::Provider {
        connection::Provider {
            id: self.id.into(),
            name: self.name.into(),
            description: self.description.into(),
            authorization_origin: self.sign_in.as_ref().map(|_| self.origin.into()),
            key_url: self.key_url.into(),
        }
    }
}

/// A secret as it was pasted, less what surrounds it. The rest must be fit for a header.
pub fn clean(pasted: &Secret) -> Result<Secret, Refusal> {
    let text = pasted.expose().trim_matches(|c: char| c.is_whitespace() || is_hidden(c));
    let is_variable = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    if text.contains(['"', '\'']) || text.split_once('=').is_some_and(|(name, _)| is_variable(name))
    {
        return Err(Code::InvalidArguments
            .because("this has quotes, or a variable's name and `=`: give the value alone"));
    }
    if !(8..=4096).contains(&text.len()) || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Code::InvalidArguments.because(
            "a key or secret is one word of 8 to 4,096 ASCII characters: copy it again, alone",
        ));
    }
    Ok(Secret::new(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_support_is_in_the_shared_format() {
        neutron_manifest::parts::check_provider_support(support().as_bytes()).unwrap();
    }

    #[test]
    fn a_pasted_key_loses_its_surroundings_and_cannot_start_a_header() {
        assert_eq!(
            clean(&Secret::new("\u{FEFF} re_12345678\r\n")).unwrap().expose(),
            "re_12345678"
        );
        for pasted in [
            "short",
            "re_1234\r\nx-evil: 1",
            "Bearer re_12345678",
            "re_1234é5678",
            "\"re_12345678\"",
            "API_KEY=re_12345678",
        ] {
            let refusal = clean(&Secret::new(pasted)).unwrap_err();
            assert!(!refusal.message.contains(pasted));
        }
    }
}
