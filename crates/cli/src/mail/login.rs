//! What both protocols need to reach a mailbox: verified TLS, and a credential that is fresh.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lettre::transport::smtp::client::{Certificate, TlsParameters};
use neutron_protocol::{
    connection::Secret,
    time::{MINUTE, Millis},
};
use rustls_platform_verifier::Verifier;
use tokio_rustls::{
    TlsConnector,
    rustls::{
        ClientConfig,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, pem::PemObject},
    },
};

use super::{Account, now, oauth::Tokens};

/// Trying again soon would not help, and could lock the account.
#[derive(Debug, thiserror::Error)]
#[error("{0}: sign in again with `neutron mail add`")]
pub struct SignInRefused(pub String);

pub struct Login {
    pub account: Account,
    pub(super) imap_tls: TlsConnector,
    pub(super) smtp_tls: TlsParameters,
    /// With the time until which it is good.
    credential: Option<(Secret, Millis)>,
}

impl Login {
    pub fn new(account: Account) -> Result<Self> {
        let pem = account.authority.as_deref().unwrap_or_default().as_bytes();
        let roots: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
        let roots = roots.context("the authority's certificate is damaged")?;
        ensure!(
            account.authority.is_none() || !roots.is_empty(),
            "the authority's file has no PEM certificate"
        );
        let mut smtp = TlsParameters::builder(account.smtp.host.clone());
        for root in &roots {
            smtp = smtp.add_root_certificate(Certificate::from_der(root.to_vec())?);
        }
        let provider = Arc::new(aws_lc_rs::default_provider());
        let verifier = Verifier::new_with_extra_roots(roots, provider.clone())?;
        // This verifier is the system's own. The library calls any but its built-in one dangerous.
        let imap =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let imap = imap.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let imap_tls = Arc::new(imap.with_no_client_auth()).into();
        Ok(Self { imap_tls, smtp_tls: smtp.build()?, account, credential: None })
    }

    /// For one that is not stored yet.
    pub fn use_password(&mut self, password: Secret) {
        self.credential = Some((password, Millis::MAX));
    }

    pub fn use_tokens(&mut self, tokens: &Tokens) {
        let until = (now() + tokens.lasts.as_millis() as Millis).saturating_sub(MINUTE);
        self.credential = Some((tokens.access.clone(), until.max(now() + 10_000)));
    }

    /// The password, or an access token.
    pub(super) async fn credential(&mut self) -> Result<Secret> {
        if let Some((credential, _)) = self.credential.as_ref().filter(|(_, until)| now() < *until)
        {
            return Ok(credential.clone());
        }
        let stored = self.account.secret.get_password()?;
        let Some(provider) = &self.account.oauth else {
            self.use_password(stored.clone());
            return Ok(stored);
        };
        let tokens = provider.renew(&stored).await?;
        if let Some(refresh) = tokens.refresh.as_ref().filter(|it| it.expose() != stored.expose()) {
            self.account.secret.put(refresh)?;
        }
        self.use_tokens(&tokens);
        Ok(tokens.access)
    }

    /// `answer` is the server's.
    pub(super) fn refused(&mut self, answer: &str) -> anyhow::Error {
        self.credential = None;
        let what = if self.account.oauth.is_some() { "sign-in" } else { "password" };
        SignInRefused(format!("the {what} of {} was refused ({answer})", self.account.user)).into()
    }
}
