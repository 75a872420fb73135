//! The SPF, DKIM and DMARC records of the domains that letters leave from, and the MX of their replies.

use neutron_sdk::{
    Millis, now,
    store::{self, List, Marks, Record},
};
use revenue_formats::{
    Domain,
    dns::{Finding, Grade, Resolver, dkim, dmarc, mx, spf},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::resolver::Failure;
use crate::{
    domain::{Result, fleet::SendingDomain, invalid},
    mailer::{Mailer, provider::Provider, state::MailerState},
    storage::table,
};

const RESEND_SELECTOR: &str = "resend";
const RESEND_RETURN_PATH: &str = "send";
const LONGEST_NAME: usize = 253;
const PENDING: &str = "dns-rechecks";

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Recheck {
    domain: Domain,
    names: Names,
    report: Report,
}

/// Where to look. They are kept from one recheck to the next.
#[derive(Clone, Default, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
struct Names {
    dkim_selector: Option<String>,
    return_path: Option<String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema, Serialize)]
pub struct Report {
    /// While true, `last` is from an earlier recheck. Read the domain again in half a minute.
    pending: bool,
    last: Option<Findings>,
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
struct Findings {
    checked_at_ms: Millis,
    spf: Finding,
    dkim: Finding,
    dmarc: Finding,
    /// Of the domain that replies go to. Read only if they should go to a provider.
    #[serde(skip_serializing_if = "Option::is_none")]
    mx: Option<Finding>,
}

/// It has a history, since the names to look at are somebody's choice.
impl Record for Recheck {
    table!("DNS check" in Rechecks, at most SendingDomain::MOST, |it| it.domain.to_string());
    const BOOKKEEPING: &[&str] = &["report"];

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.belongs_to::<SendingDomain>(self.domain.as_str());
        if self.report.pending {
            marks.list(List::new(PENDING));
        }
    }

    fn restore(now: Option<&Self>, mut wanted: Option<Self>) -> Result<Option<Self>> {
        if let Some((now, wanted)) = now.zip(wanted.as_mut()) {
            wanted.report.pending |= wanted.names != now.names;
        }
        Ok(wanted)
    }
}

pub fn request(
    domain: &Domain,
    dkim_selector: Option<&str>,
    return_path: Option<&str>,
) -> Result<()> {
    let kept = store::get(domain.as_str()).map(|it: Recheck| (it.names, it.report.last));
    let (kept, last) = kept.unwrap_or_default();
    let typed = |text: Option<&str>| text.map(|text| labels_below(domain, text)).transpose();
    let names = Names {
        dkim_selector: typed(dkim_selector)?.or(kept.dkim_selector),
        return_path: typed(return_path)?.or(kept.return_path),
    };
    store::add(Recheck { domain: domain.clone(), names, report: Report { pending: true, last } })?;
    Ok(())
}

/// Also takes the record's whole name, as a provider's dashboard shows it.
fn labels_below(domain: &Domain, typed: &str) -> Result<String> {
    let name = typed.trim().trim_end_matches('.').to_ascii_lowercase();
    let name = name.strip_suffix(&format!(".{domain}")).unwrap_or(&name);
    let name = name.strip_suffix("._domainkey").unwrap_or(name);
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    let is_label = |label: &str| !label.is_empty() && label.bytes().all(is_plain);
    match name.split('.').all(is_label) && dkim::name(name, domain).len() <= LONGEST_NAME {
        true => Ok(name.to_owned()),
        false => Err(invalid(format!(
            "\"{typed}\" is not a DNS name below {domain}: use letters, digits, - and _"
        ))),
    }
}

pub fn report(domain: &Domain) -> Option<Report> {
    store::get(domain.as_str()).map(|it: Recheck| it.report)
}

/// What a person should look at.
pub fn attention(domain: &Domain) -> Vec<String> {
    let Some(last) = report(domain).and_then(|it| it.last) else { return Vec::new() };
    let line = |(kind, finding): (&str, Finding)| {
        let state = match finding.status {
            Grade::Ok => return None,
            Grade::Missing => "is missing",
            Grade::Invalid => "is invalid",
            Grade::Unknown => "could not be looked up",
        };
        let why = finding.note.map(|note| format!(": {note}")).unwrap_or_default();
        Some(format!("The {kind} record at {} {state}{why}", finding.name))
    };
    [("SPF", last.spf), ("DKIM", last.dkim), ("DMARC", last.dmarc)]
        .into_iter()
        .filter_map(line)
        .collect()
}

/// The domain that the provider's letters from `domain` are answered at.
fn replies_go_to(domain: &Domain) -> Option<Domain> {
    let reply_to =
        store::get::<SendingDomain>(domain.as_str())?.reply_to.map(|address| address.domain());
    reply_to.or_else(|| MailerState::get().access.has_key.then(|| domain.clone()))
}

/// Why replies to letters from `domain` may not reach the provider.
pub fn reply_fault(domain: &Domain) -> Option<String> {
    let target = replies_go_to(domain)?;
    let mx = report(domain).and_then(|it| it.last?.mx).filter(|mx| mx.name == target.as_str());
    let cause = match mx {
        Some(Finding { status: Grade::Ok, .. }) => return None,
        Some(Finding { status: Grade::Missing, .. }) => format!("{target} has no MX record"),
        Some(Finding { status: Grade::Invalid, note, .. }) => {
            format!("they go to {target}, and {}", note.unwrap_or_default())
        }
        _ => {
            return Some(format!("Replies to letters from {domain} may not arrive: check its DNS"));
        }
    };
    Some(format!(
        "Replies to letters from {domain} cannot arrive: {cause}. Give the domain a reply address \
         at which the provider receives mail"
    ))
}

pub(super) fn next() -> Option<Recheck> {
    List::new(PENDING).first(1).pop()
}

impl Recheck {
    /// Fails only if the kernel is busy, and then stays pending.
    pub(super) async fn run(
        self,
        resolver: &impl Resolver<Failure = Failure>,
    ) -> Result<(), Failure> {
        let Self { domain, names, .. } = &self;
        let return_path = names.return_path.as_deref();
        let spf_name = format!("{}.{domain}", return_path.unwrap_or(RESEND_RETURN_PATH));
        let spf = match return_path {
            Some(_) => spf::read(spf_name.clone(), resolver).await,
            None => spf::read_either(spf_name.clone(), domain, resolver).await,
        };
        let spf = or_unknown(spf, spf_name)?;
        let dkim_name =
            dkim::name(names.dkim_selector.as_deref().unwrap_or(RESEND_SELECTOR), domain);
        let dkim = or_unknown(dkim::read(dkim_name.clone(), resolver).await, dkim_name)?;
        let dmarc = or_unknown(dmarc::read(domain, resolver).await, dmarc::name(domain.as_str()))?;
        let (target, mut mx) = (replies_go_to(domain), None);
        if let Some(name) = target.as_ref().map(Domain::to_string) {
            mx = Some(or_unknown(
                mx::read(name.clone(), Mailer::receives_at, resolver).await,
                name,
            )?);
        }

        // Other names may have been asked for meanwhile, and then they are still pending.
        if store::get(domain.as_str()).is_some_and(|it: Self| it.names == *names)
            && replies_go_to(domain) == target
        {
            let last = Some(Findings { checked_at_ms: now(), spf, dkim, dmarc, mx });
            store::put(&Self { report: Report { pending: false, last }, ..self });
        }
        Ok(())
    }
}

fn or_unknown(read: Result<Finding, Failure>, name: String) -> Result<Finding, Failure> {
    read.or_else(|failure| match failure {
        Failure::Busy => Err(failure),
        _ => Ok(Finding::unknown(name, failure.cause())),
    })
}
