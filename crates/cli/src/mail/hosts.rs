//! The settings of common mail hosts, as their own docs give them.

use std::time::Duration;

use revenue_formats::{
    Domain,
    dns::{Answer, RecordType},
};

pub struct Host {
    pub name: &'static str,
    /// Of its own addresses, and of the MX hosts of the domains that it serves.
    domains: &'static [&'static str],
    pub imap: &'static str,
    pub smtp: &'static str,
    pub files_sent: bool,
    pub oauth: Option<Endpoints>,
    pub takes_passwords: bool,
}

pub struct Endpoints {
    pub authorize: &'static str,
    pub token: &'static str,
    pub scope: &'static str,
}

const fn plain(
    name: &'static str,
    domains: &'static [&'static str],
    imap: &'static str,
    smtp: &'static str,
) -> Host {
    Host { name, domains, imap, smtp, files_sent: false, oauth: None, takes_passwords: true }
}

const MICROSOFT: Host = Host {
    files_sent: true,
    takes_passwords: false,
    oauth: Some(Endpoints {
        authorize: "https://login.microsoftonline.com/common/oauth2/v2.0/authorize",
        token: "https://login.microsoftonline.com/common/oauth2/v2.0/token",
        scope: "offline_access https://outlook.office.com/IMAP.AccessAsUser.All \
                https://outlook.office.com/SMTP.Send",
    }),
    ..plain(
        "microsoft",
        &["mail.protection.outlook.com", "mx.microsoft", "onmicrosoft.com"],
        "outlook.office365.com",
        "smtp.office365.com:587",
    )
};

#[rustfmt::skip]
pub const HOSTS: &[Host] = &[
    Host {
        files_sent: true,
        oauth: Some(Endpoints {
            authorize: "https://accounts.google.com/o/oauth2/v2/auth?access_type=offline&prompt=consent",
            token: "https://oauth2.googleapis.com/token",
            scope: "https://mail.google.com/",
        }),
        ..plain("google", &["gmail.com", "googlemail.com", "google.com"], "imap.gmail.com", "smtp.gmail.com")
    },
    MICROSOFT,
    Host { name: "outlook", domains: &["outlook.com", "hotmail.com", "live.com"], smtp: "smtp-mail.outlook.com:587", ..MICROSOFT },
    plain("fastmail", &["fastmail.com", "messagingengine.com"], "imap.fastmail.com", "smtp.fastmail.com"),
    plain("icloud", &["icloud.com", "me.com", "mac.com"], "imap.mail.me.com", "smtp.mail.me.com:587"),
    plain("yahoo", &["yahoo.com"], "imap.mail.yahoo.com", "smtp.mail.yahoo.com"),
    Host { files_sent: true, ..plain("zoho", &["zoho.com"], "imappro.zoho.com", "smtppro.zoho.com") },
    Host { files_sent: true, ..plain("zoho-eu", &["zoho.eu"], "imappro.zoho.eu", "smtppro.zoho.eu") },
    plain("mailbox.org", &["mailbox.org"], "imap.mailbox.org", "smtp.mailbox.org"),
    plain("migadu", &["migadu.com"], "imap.migadu.com", "smtp.migadu.com"),
];

pub fn named(name: &str) -> Result<&'static Host, String> {
    let host = HOSTS.iter().find(|it| it.name.eq_ignore_ascii_case(name.trim()));
    host.ok_or_else(|| format!("name one of {}", names()))
}

pub fn names() -> String {
    Vec::from_iter(HOSTS.iter().map(|it| it.name)).join(", ")
}

/// By the domain, or else by where its mail goes, which Cloudflare's resolver is asked.
pub async fn find(domain: &Domain, may_ask: bool) -> Option<&'static Host> {
    match of(domain) {
        None if may_ask => of_mx(&mx(domain).await?),
        known => known,
    }
}

fn of(domain: &Domain) -> Option<&'static Host> {
    HOSTS.iter().find(|host| domain.with_parents().any(|it| host.domains.contains(&it)))
}

fn of_mx(answer: &Answer) -> Option<&'static Host> {
    let host =
        |record: &str| of(&record.split_whitespace().last()?.trim_end_matches('.').parse().ok()?);
    answer.data(RecordType::Mx).find_map(host)
}

async fn mx(domain: &Domain) -> Option<Answer> {
    let url = format!("https://cloudflare-dns.com/dns-query?name={domain}&type=MX");
    let request = reqwest::Client::new().get(url).header("accept", "application/dns-json");
    let reply = request.timeout(Duration::from_secs(10)).send().await.ok()?;
    Answer::read(reply.status().as_u16(), &reply.bytes().await.ok()?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{super::Server, *};

    #[test]
    fn a_host_is_known_by_its_own_domains_and_by_a_customers_mx() {
        assert_eq!(of(&"gmail.com".parse().unwrap()).unwrap().name, "google");
        for (mx, name) in [
            ("1 ASPMX.L.GOOGLE.com.", Some("google")),
            ("0 firm-test.mail.protection.outlook.com.", Some("microsoft")),
            ("10 in1-smtp.messagingengine.com.", Some("fastmail")),
            ("10 google.com.firm.test.", None),
            ("10 notgoogle.com.", None),
        ] {
            let answer = json!({"Status": 0, "Answer": [{"type": 15, "data": mx}]}).to_string();
            assert_eq!(
                of_mx(&Answer::read(200, answer.as_bytes()).unwrap()).map(|it| it.name),
                name
            );
        }
        assert!(HOSTS.iter().all(|it| Server::imap(it.imap).and(Server::smtp(it.smtp)).is_ok()));
    }
}
