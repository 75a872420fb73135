//! Whether a domain's mail goes to the server that is meant to get it.

use super::{Finding, Grade, RecordType, Resolver};

/// Mail goes to the hosts of the lowest preference, so each of those must be one that `is_wanted`.
pub async fn read<R: Resolver>(
    name: String,
    is_wanted: impl Fn(&str) -> bool,
    resolver: &R,
) -> Result<Finding, R::Failure> {
    let answer = resolver.ask(&name, RecordType::Mx).await?;
    let parse = |data: &str| {
        let (preference, host) = data.split_once(' ')?;
        Some((preference.parse::<u16>().ok()?, host.trim().trim_end_matches('.').to_lowercase()))
    };
    let records = Vec::from_iter(answer.data(RecordType::Mx).filter_map(parse));
    let lowest = records.iter().map(|(preference, _)| *preference).min();
    let mut first = records.iter().filter(|(preference, _)| Some(*preference) == lowest);
    let finding = |status| Finding { status, name, record: None, note: None };
    Ok(match (lowest, first.find(|(_, host)| !is_wanted(host))) {
        (None, _) => finding(Grade::Missing),
        (_, None) => finding(Grade::Ok),
        (_, Some((_, other))) if other.is_empty() => {
            finding(Grade::Invalid).noting("it takes no mail")
        }
        (_, Some((_, other))) => {
            finding(Grade::Invalid).noting(&format!("its mail goes to {other}"))
        }
    })
}
