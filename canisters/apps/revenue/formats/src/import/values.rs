//! Reading a do-not-contact list.

use super::{
    Field, Mapping, Unreadable,
    records::{Record, holds_address},
    table::Table,
};
use crate::{Domain, address::entries, text::key};

/// Headers, besides those of [`Field::Email`], over a column of addresses or domains.
const HEADERS: [&str; 9] = [
    "value",
    "address",
    "domain",
    "domains",
    "companydomain",
    "emaildomain",
    "emailordomain",
    "website",
    "dnc",
];

/// Each address or domain as it was written, with its line. A row with neither gives what it has
/// in their place, so that the caller can report it.
pub fn values(csv: &str) -> Result<Vec<(u64, String)>, Unreadable> {
    let table = Table::within_limits(csv, "send it in parts", &Mapping::new(), is_header)?;
    let listed: Vec<usize> =
        (0..table.names.len()).filter(|column| is_header(&key(&table.names[*column]))).collect();
    let values = table.records.iter().flat_map(|record| {
        values_in(record, &listed).into_iter().map(|value| (record.line, value.to_owned()))
    });
    Ok(values.collect())
}

fn is_header(key: &str) -> bool {
    HEADERS.contains(&key) || Field::Email.rank(key).is_some()
}

fn values_in<'a>(record: &'a Record, listed: &[usize]) -> Vec<&'a str> {
    let is_domain = |cell: &str| cell.parse::<Domain>().is_ok();
    let mut cells: Vec<&str> = match listed {
        [] => record.filled().collect(),
        _ => listed.iter().map(|at| record.cell(*at)).filter(|cell| !cell.is_empty()).collect(),
    };
    let first = cells.first().copied().or_else(|| record.filled().next());
    // The website beside a person's address is not a request to block their whole company.
    let is_person = !listed.is_empty() && cells.iter().any(|cell| holds_address(cell));
    cells.retain(|cell| if is_domain(cell) { !is_person } else { cell.contains('@') });
    if cells.is_empty() {
        return Vec::from_iter(first);
    }
    let each = |cell: &'a str| match cell.matches('@').count() {
        ..=1 => vec![cell],
        _ => entries(cell).collect(),
    };
    cells.into_iter().flat_map(each).collect()
}
