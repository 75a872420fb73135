//! Reading a do-not-contact list.
//!
//! A domain is listed only from a row that has no address: the website beside a person is no
//! request to block their company, or their mail host.

mod columns;

use std::{collections::BTreeSet, slice};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::columns::{Columns, is_header};
use super::{
    Question, Unreadable,
    leads::OVERFLOWS,
    records::{Record, holds_address, records},
    table::Table,
};
use crate::{Domain, address::entries, is_placeholder};

pub const NOTHING: &str = "no address or domain";

/// The columns to read, where the headers do not speak for themselves.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, rename = "ListMapping")]
pub struct Mapping {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<Headers>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub domain: Option<Headers>,
    /// Only the rows that these columns mark are listed. With none, all are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opt_out: Option<Headers>,
}

/// A header or several. `""` is none.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Headers {
    One(String),
    Several(#[schemars(length(max = 100))] Vec<String>),
}

impl Headers {
    fn iter(&self) -> impl Iterator<Item = &String> {
        let all = match self {
            Self::One(header) => slice::from_ref(header),
            Self::Several(headers) => headers,
        };
        all.iter().filter(|header| !header.is_empty())
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", rename = "ListField")]
pub enum Field {
    Email,
    Domain,
    OptOut,
}

#[derive(Clone, Debug, PartialEq)]
pub struct List {
    /// The columns used.
    pub mapping: Mapping,
    pub ignored: Vec<String>,
    /// While there is a question there are no entries.
    pub questions: Vec<Question<Field>>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub line: u64,
    /// An address or a domain as it was written, or why nothing is listed.
    pub value: Result<String, &'static str>,
}

pub fn read(csv: &str, mapping: &Mapping) -> Result<List, Unreadable> {
    let Mapping { email, domain, opt_out } = mapping;
    let mapped = [email, domain, opt_out].into_iter().flatten().flat_map(Headers::iter);
    let table = Table::within_limits(csv, "send it in parts", mapped, is_header)?;
    let is_plain = email.is_none() && domain.is_none() && is_plain(&table);
    let (columns, questions) = Columns::choose(&table, mapping, is_plain)?;
    let mut entries = Vec::new();
    if questions.is_empty() {
        entries.extend(above_header(csv, &table));
        // A plain list's first line passes for a header if it is mistyped.
        let mistyped = table.header.iter().filter(|it| is_plain && it.cell(0).contains('.'));
        for record in mistyped.chain(&table.records) {
            let values = match is_plain {
                _ if !columns.lists(record) => vec![Err("not marked as opted out")],
                true => in_plain_row(record),
                false => in_row(&table, &columns, record),
            };
            let entry = |value: Result<&str, _>| Entry {
                line: record.line,
                value: value.and_then(no_profile).map(String::from),
            };
            entries.extend(values.into_iter().map(entry));
        }
    }
    Ok(List {
        mapping: columns.mapping(&table),
        ignored: columns.ignored(&table),
        questions,
        entries,
    })
}

type Values<'a> = Vec<Result<&'a str, &'static str>>;

/// Whether it has no columns to choose from. Where a row has two addresses and more, or the second
/// recurs, one of them may be a colleague's.
fn is_plain(table: &Table) -> bool {
    let mut seconds = BTreeSet::new();
    let mut is_tabular = |record: &Record| {
        let second = record.filled().filter(|cell| holds_address(cell)).nth(1);
        second.is_some_and(|it| !seconds.insert(it.to_owned()) || !record.filled().all(is_value))
    };
    match table.header {
        Some(_) => table.names.len() == 1,
        None => !table.records.iter().any(&mut is_tabular),
    }
}

fn in_plain_row(record: &Record) -> Values<'_> {
    let (addresses, domains): (Vec<&str>, Vec<&str>) =
        record.filled().filter(|cell| is_value(cell)).partition(|cell| !is_domain(cell));
    match (addresses.is_empty(), domains.is_empty()) {
        (true, true) => vec![Err(NOTHING)],
        (true, false) => domains.into_iter().map(Ok).collect(),
        (false, is_alone) => {
            let left = (!is_alone).then_some(Err("a domain needs a line with no address"));
            addresses.into_iter().flat_map(each_address).map(Ok).chain(left).collect()
        }
    }
}

fn in_row<'a>(table: &Table, columns: &Columns, record: &'a Record) -> Values<'a> {
    let cells = |columns: &[usize]| -> Vec<&'a str> {
        columns.iter().map(|at| record.cell(*at)).filter(|cell| !is_placeholder(cell)).collect()
    };
    let (emails, sites) = (cells(&columns.email), cells(&columns.domain));
    let addresses = || record.filled().filter(|cell| holds_address(cell));
    // Out of place, a cell can be trusted only if it is the row's one address.
    if table.overflows(record) && !addresses().eq(emails.iter().copied().take(1)) {
        return vec![Err(OVERFLOWS)];
    }
    // A mistyped address is an address too: it is reported, and its domain is left alone.
    let is_address = |cell: &&str| !is_domain(cell);
    let mut values: Vec<&str> = emails.iter().copied().filter(is_address).collect();
    values.extend(sites.iter().filter(|cell| is_address(cell) && cell.contains('@')));
    if !values.is_empty() {
        return values.into_iter().flat_map(each_address).map(Ok).collect();
    }
    if columns.declined.iter().any(|at| holds_address(record.cell(*at))) {
        return vec![Err("its address is in a column that is not read")];
    }
    match [emails, sites].concat() {
        domains if domains.is_empty() => vec![Err(NOTHING)],
        domains => domains.into_iter().map(Ok).collect(),
    }
}

/// What stands above a header is taken for notes, but a line that is an entry must not vanish.
fn above_header(csv: &str, table: &Table) -> impl Iterator<Item = Entry> {
    let header = table.header.as_ref().map_or(0, |header| header.line);
    let notes = records(csv, b',', 1).take_while(move |record| record.line < header);
    notes
        .filter(|record| record.filled().all(|cell| holds_address(cell) || is_domain(cell)))
        .map(|record| Entry { line: record.line, value: Err("above the header: move it below") })
}

/// A link to someone's page is no request to block the network that it is on.
fn no_profile(value: &str) -> Result<&str, &'static str> {
    const NETWORKS: [&str; 6] =
        ["linkedin.com", "facebook.com", "instagram.com", "twitter.com", "x.com", "xing.com"];
    let has_path = value.trim_end_matches('/').replace("://", "").contains('/');
    let is_network = |host: Domain| host.with_parents().any(|name| NETWORKS.contains(&name));
    if has_path && value.parse().is_ok_and(is_network) { Err(NOTHING) } else { Ok(value) }
}

fn each_address(cell: &str) -> Vec<&str> {
    match cell.matches('@').count() {
        ..=1 => vec![cell],
        _ => entries(cell).collect(),
    }
}

fn is_value(cell: &str) -> bool {
    cell.contains('@') || is_domain(cell)
}

fn is_domain(cell: &str) -> bool {
    cell.trim_start_matches('.').parse::<Domain>().is_ok()
}
