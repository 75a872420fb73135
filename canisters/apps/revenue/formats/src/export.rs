//! Leads as a CSV file that is safe to open in a spreadsheet and that imports again unchanged.

use std::{borrow::Cow, collections::BTreeSet, iter};

use csv::{QuoteStyle, Terminator, WriterBuilder};
use serde::Serialize;

use crate::{Country, Lead, fields, text::tidy};

pub(crate) const EVIDENCE: &str = "Consent Evidence";
pub(crate) const RECORDED_BY: &str = "Consent Recorded By";
pub(crate) const RECORDED_ON: &str = "Consent Recorded On";
pub(crate) const FIRST_RECORDED: &str = "Consent First Recorded";
pub(crate) const HEADER: [&str; 17] = [
    "Email",
    "First Name",
    "Last Name",
    "Company",
    "Job Title",
    "Website",
    "LinkedIn URL",
    "Country",
    "Campaign",
    "Stage",
    "Verdict",
    "Opted Out",
    "Consent Basis",
    EVIDENCE,
    RECORDED_BY,
    RECORDED_ON,
    FIRST_RECORDED,
];

#[derive(Serialize)]
pub struct Row {
    pub lead: Lead,
    /// Their campaign, stage and verdict.
    pub standing: [String; 3],
    pub opted_out: bool,
    pub consent: Option<Consent>,
}

/// A record of consent, as its cells have it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Consent {
    pub basis: String,
    pub evidence: String,
    pub by: String,
    pub on: String,
    pub first_recorded: String,
}

/// A whole file, with a column for each of the fields that are named.
pub fn write(rows: impl IntoIterator<Item = Row>, names: &BTreeSet<String>) -> String {
    const IN_MEMORY: &str = "rows of one length are written to memory";
    // Excel reads a file as UTF-8 only after a byte-order mark.
    let mut file = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .terminator(Terminator::CRLF)
        .from_writer(Vec::from("\u{feff}"));
    let others = names.iter().map(|name| format!("{}{name}", fields::PREFIX));
    file.write_record(HEADER.map(String::from).into_iter().chain(others)).expect(IN_MEMORY);
    for Row { lead, standing, opted_out, consent } in rows {
        let cells = [
            Some(lead.email.as_str()),
            lead.first_name.as_deref(),
            lead.last_name.as_deref(),
            lead.company.as_deref(),
            lead.title.as_deref(),
            lead.website.as_deref(),
            lead.linkedin_url.as_deref(),
            lead.country.as_ref().map(Country::as_str),
        ];
        let Consent { basis, evidence, by, on, first_recorded } = consent.unwrap_or_default();
        let opted_out = if opted_out { "yes" } else { "" };
        let cells = (cells.into_iter().map(Option::unwrap_or_default))
            .chain(standing.iter().map(String::as_str))
            .chain([opted_out, &basis, &evidence, &by, &on, &first_recorded])
            .chain(names.iter().map(|name| lead.fields.get(name).map_or("", String::as_str)));
        for cell in cells {
            file.write_field(guarded(&tidy(cell)).as_bytes()).expect(IN_MEMORY);
        }
        file.write_record(None::<&str>).expect(IN_MEMORY);
    }
    String::from_utf8(file.into_inner().expect(IN_MEMORY)).expect("every cell is text")
}

/// An apostrophe keeps a spreadsheet from reading a cell as a formula, a number or a truth value.
/// Where lists are separated by semicolons, a spreadsheet begins a cell after each of those too.
fn guarded(cell: &str) -> String {
    let mut guarded = String::from(if needs_guard(cell) { "'" } else { "" });
    for (at, c) in cell.char_indices() {
        guarded.push(c);
        if c == ';' && may_be_formula(&cell[at + 1..]) {
            guarded.push('\'');
        }
    }
    guarded
}

/// Undoes what [`guarded`] put after semicolons.
pub(crate) fn unguarded_within(cell: &str) -> Cow<'_, str> {
    let Some((first, rest)) = cell.split_once(";'") else { return cell.into() };
    let joined = |piece| [if may_be_formula(piece) { ";" } else { ";'" }, piece];
    iter::once(first).chain(rest.split(";'").flat_map(joined)).collect()
}

/// Undoes what [`guarded`] put first. The apostrophe of `'t Veld` guards nothing, so it stays.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell)
}

fn needs_guard(cell: &str) -> bool {
    cell.starts_with(|c: char| !c.is_alphabetic())
        || ["true", "false"].iter().any(|value| cell.eq_ignore_ascii_case(value))
}

fn may_be_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@', '"', '\''])
}
