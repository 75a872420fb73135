//! Domain names.

use std::{iter, str::FromStr};

use neutron_protocol::text::one_line;

use crate::text::{plain_string, trim};

const LONGEST: usize = 253;
const LONGEST_LABEL: usize = 63;
/// Each has mailboxes under the suffixes of many countries.
const MAIL_BRANDS: &[&str] = &["aol", "gmx", "hotmail", "live", "outlook", "yahoo", "yandex"];
#[rustfmt::skip]
const MAIL_HOSTS: &[&str] = &[
    "126.com", "163.com", "comcast.net", "fastmail.com", "free.fr", "gmail.com", "googlemail.com",
    "icloud.com", "libero.it", "mac.com", "mail.com", "mail.ru", "me.com", "msn.com", "naver.com",
    "orange.fr", "proton.me", "protonmail.com", "qq.com", "t-online.de", "web.de", "ymail.com",
];

/// A domain of two labels or more, in lower-case ASCII.
#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Domain(pub(crate) String);

plain_string!(Domain);

impl Domain {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `a.b.example`, then `b.example`, then `example`.
    pub fn with_parents(&self) -> impl Iterator<Item = &str> {
        iter::successors(Some(self.as_str()), |name| Some(name.split_once('.')?.1))
    }

    /// Whether strangers have their addresses there: a public suffix such as `co.uk`, or a large mail host.
    pub fn is_shared(&self) -> bool {
        let suffix = public_suffix::DEFAULT_PROVIDER.public_suffix(&self.0);
        let Some(name) = self.0.strip_suffix(suffix).and_then(|it| it.strip_suffix('.')) else {
            return true;
        };
        MAIL_BRANDS.contains(&name) || MAIL_HOSTS.contains(&self.as_str())
    }

    /// A host name and nothing else, as it stands after an `@`.
    pub(crate) fn of_host(host: &str) -> Option<Self> {
        let host = host.strip_suffix('.').unwrap_or(host);
        let name = match host.is_ascii() {
            true => host.to_ascii_lowercase(),
            // Punycode takes quadratic time.
            false if host.len() > 4 * LONGEST => return None,
            false => idna::domain_to_ascii(host).ok()?,
        };
        let (_, top) = name.rsplit_once('.')?;
        let is_valid = name.len() <= LONGEST
            && top.len() > 1
            && top.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.split('.').all(is_label);
        is_valid.then_some(Self(name))
    }
}

impl FromStr for Domain {
    type Err = String;

    /// Also takes `@example.com`, `*.example.com` and a website's URL, whose `www.` is dropped.
    fn from_str(text: &str) -> Result<Self, String> {
        let site = trim(text);
        let site = site.split_once("://").map_or(site, |(_, rest)| rest);
        let authority = site.split(['/', '?', '#']).next().unwrap_or(site);
        let host = match authority.rsplit_once(':') {
            Some((host, port)) if port.parse::<u16>().is_ok() => host,
            _ => authority,
        };
        let host = ["@", "*@", "*."].iter().find_map(|any| host.strip_prefix(any)).unwrap_or(host);
        let mut domain = Self::of_host(host).ok_or_else(|| {
            format!("\"{}\" is not a domain: write one like example.com", one_line(text, 80))
        })?;
        while let Some(rest) = domain.0.strip_prefix("www.").filter(|rest| rest.contains('.')) {
            domain.0 = rest.to_owned();
        }
        Ok(domain)
    }
}

fn is_label(label: &str) -> bool {
    (1..=LONGEST_LABEL).contains(&label.len())
        && !label.starts_with('-')
        && !label.ends_with('-')
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}
