//! Where a mailbox's servers are, and how to sign in to them.

use std::fmt;

use neutron_protocol::time::Millis;
use revenue_formats::Address;
use serde::{Deserialize, Serialize};
use url::Url;

use super::oauth::Provider;
use crate::bridge::Store;

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Account {
    pub address: Address,
    pub user: String,
    pub imap: Server,
    pub smtp: Server,
    /// Whether the host puts a copy of each letter under Sent by itself.
    pub host_files_sent: bool,
    /// In PEM form: an authority to trust beside the system's.
    pub authority: Option<String>,
    /// With one, the secret is a refresh token. Without, it is a password.
    pub oauth: Option<Provider>,
    pub secret: Store,
    /// So that a running relay notices a new password.
    pub added_at_ms: Millis,
}

/// It is reached over TLS either way.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Server {
    pub host: String,
    pub port: u16,
    pub starttls: bool,
}

impl Server {
    pub fn imap(text: &str) -> Result<Self, String> {
        Self::parse(text, "imap", 993, &[143])
    }

    pub fn smtp(text: &str) -> Result<Self, String> {
        Self::parse(text, "smtp", 465, &[587, 25, 2525])
    }

    fn parse(
        text: &str,
        scheme: &str,
        tls_port: u16,
        starttls_ports: &[u16],
    ) -> Result<Self, String> {
        let (named, rest) = text.trim().split_once("://").unwrap_or(("", text.trim()));
        let url =
            Url::parse(&format!("mail://{rest}")).ok().filter(|url| url.username().is_empty());
        let parsed = url.and_then(|url| {
            let starttls = match named {
                "" => url.port().is_some_and(|port| starttls_ports.contains(&port)),
                _ if named.strip_suffix('s') == Some(scheme) => false,
                _ => (named == scheme).then_some(true)?,
            };
            let port = url.port().unwrap_or(if starttls { starttls_ports[0] } else { tls_port });
            Some(Self {
                host: url.host_str()?.trim_matches(['[', ']']).to_lowercase(),
                port,
                starttls,
            })
        });
        parsed.ok_or_else(|| {
            format!(
                "write HOST, HOST:PORT, {scheme}s://HOST:PORT, or {scheme}://HOST:PORT for STARTTLS"
            )
        })
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_or_a_scheme_says_when_tls_begins() {
        for (text, port, starttls) in [
            (" Mail.firm.test ", 465, false),
            ("mail.firm.test:587", 587, true),
            ("mail.firm.test:4650", 4650, false),
            ("smtp://mail.firm.test", 587, true),
            ("smtps://mail.firm.test:587", 587, false),
        ] {
            assert_eq!(
                Server::smtp(text),
                Ok(Server { host: "mail.firm.test".into(), port, starttls })
            );
        }
        for text in ["", "imap://mail.firm.test", "ann@firm.test", "firm.test:mail"] {
            assert!(Server::smtp(text).is_err(), "{text}");
        }
    }
}
