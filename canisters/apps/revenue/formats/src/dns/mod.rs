//! What DNS says about a domain's mail, read from the JSON form of DNS-over-HTTPS.
//!
//! The caller brings the network, as a [`Resolver`].

mod answer;
pub mod dkim;
pub mod dmarc;
mod finding;
pub mod mx;
mod route;
pub mod spf;

pub use self::{
    answer::{Answer, RecordType},
    finding::{Finding, Grade},
    route::Route,
};

pub trait Resolver {
    /// Why a question went unanswered. It proves nothing about the name.
    type Failure;

    fn ask(
        &self,
        name: &str,
        wanted: RecordType,
    ) -> impl Future<Output = Result<Answer, Self::Failure>>;
}

/// The value of one of a DKIM or DMARC record's `name=value;` pairs.
fn tag<'a>(record: &'a str, wanted: &str) -> Option<&'a str> {
    let mut pairs = record.split(';').filter_map(|pair| pair.split_once('='));
    pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
}
