//! Reading a lead file.

use std::collections::BTreeMap;

use super::{
    Field, Mapping, Question, Unreadable,
    columns::Columns,
    countries::Countries,
    field::UNREAD,
    marks::{Kind, Mark, Marks},
    others::Others,
    records::Record,
    table::Table,
};
use crate::{
    Address, Country, Lead,
    address::{Mailbox, entries},
    export::{self, Consent, unguarded_within},
    is_placeholder,
    text::tidy,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    /// The columns used.
    pub mapping: Mapping,
    /// The headers of the columns that say who opted out or must be skipped.
    pub marks: Vec<String>,
    /// The name of the field that keeps each other column, by its header.
    pub fields: BTreeMap<String, String>,
    /// Those of them in which a cell was too long to keep.
    pub overlong: Vec<String>,
    /// The headers of the rest.
    pub ignored: Vec<String>,
    /// While there is a question there are no rows.
    pub questions: Vec<Question>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Where the row begins in the file, counted from 1.
    pub line: u64,
    /// Or why the row is skipped, in at most 50 characters.
    pub lead: Result<Lead, String>,
    /// The address of a row that a mark skipped, and whether the mark is plain enough to suppress it.
    pub marked: Option<(Address, bool)>,
    pub consent: Option<Consent>,
    /// Whether the lead's country is the row's own, and not the default.
    pub names_country: bool,
}

/// Reads `csv`, finding by its header each column that `mapping` does not name. `country` is for
/// those whose row holds none.
pub fn read(csv: &str, mapping: &Mapping, country: Option<&Country>) -> Result<Sheet, Unreadable> {
    const ADVICE: &str = "`neutron import` splits a file into parts that fit";
    let table = Table::within_limits(csv, ADVICE, mapping.values(), Field::is_known)?;
    let (columns, mut questions) = Columns::choose(&table, mapping)?;
    let countries = Countries::find(&table, &columns, mapping, country);
    if questions.is_empty() {
        questions.extend(countries.question(&table));
    }
    let details =
        [export::EVIDENCE, export::RECORDED_BY, export::RECORDED_ON, export::FIRST_RECORDED]
            .map(|header| table.column(header));
    let marks = marks(&table, &columns, mapping, &details);
    let mut is_marking = vec![false; table.names.len()];
    for (column, kind) in &marks.0 {
        is_marking[*column] = kind.is_plain();
    }

    let is_detail = |at: usize| columns.of(Field::Consent).is_some() && details.contains(&Some(at));
    let free = Vec::from_iter(table.columns().filter(|at| !columns.uses(*at) && !is_detail(*at)));
    let unread = free.iter().filter(|at| !is_marking[**at]);
    let mut others =
        Others::find(&table, columns.exported().iter().chain(unread).copied(), mapping);

    let mut row = |record: &Record| {
        let (line, lead) = (record.line, Err(OVERFLOWS.into()));
        let mut row = Row { line, lead, marked: None, consent: None, names_country: false };
        if table.overflows(record) {
            return row;
        }
        row.lead = match (first_mailbox(columns.cell(Field::Email, record)), marks.of(record)) {
            (Err(fault), _) => Err(fault.into()),
            (Ok(mailbox), Some((mark, column))) => {
                is_marking[column] = true;
                row.marked = Some((mailbox.address, mark.suppresses()));
                Err(mark.reason(&table.names[column]))
            }
            (Ok(mailbox), None) => countries.of(record).map_err(String::from).map(|own| {
                row.names_country = own.is_some();
                let cell = |field| columns.cell(field, record);
                Lead::read(mailbox, own.or(country.cloned()), others.of(record), cell)
            }),
        };
        row.consent = consent(record, columns.cell(Field::Consent, record), details);
        row
    };
    let records = if questions.is_empty() { table.records.as_slice() } else { &[] };
    let rows = records.iter().map(&mut row).collect();

    let is_kept = |at: &usize| others.columns.iter().any(|(kept, _)| kept == at);
    let ignored =
        free.iter().chain(columns.exported()).filter(|at| !is_marking[**at] && !is_kept(at));
    Ok(Sheet {
        mapping: columns.mapping(&table.names),
        marks: table.headers(free.iter().copied().filter(|at| is_marking[*at])),
        ignored: table.headers(ignored.copied()),
        overlong: table.headers(others.overlong),
        fields: others
            .columns
            .into_iter()
            .map(|(at, name)| (table.names[at].clone(), name))
            .collect(),
        questions,
        rows,
    })
}

pub(super) const OVERFLOWS: &str = "more cells than the header: quote the separators";

/// A column that `mapping` names as `opt_out` or `subscribed` is read beside those that are found.
/// With [`UNREAD`] none of its kind is, though a status that says `unsubscribed` outlasts `subscribed`.
fn marks(table: &Table, columns: &Columns, mapping: &Mapping, details: &[Option<usize>]) -> Marks {
    let is_left_out = |field| mapping.get(&field).is_some_and(|it| it == UNREAD);
    let is_free = |at: &usize| {
        (!columns.uses(*at) || columns.of(Field::Consent) == Some(*at))
            && !details.contains(&Some(*at))
    };
    let mut marks = Marks::find(table, table.columns().filter(is_free));
    if is_left_out(Field::OptOut) {
        marks.0.retain(|(_, kind)| *kind == Kind::Subscribed);
    }
    if is_left_out(Field::Subscribed) {
        for (_, kind) in marks.0.iter_mut().filter(|(_, kind)| *kind == Kind::Subscribed) {
            *kind = Kind::Unsubscribed;
        }
    }
    for (field, kind) in
        [(Field::OptOut, Kind::Flag(Mark::OptedOut)), (Field::Subscribed, Kind::Subscribed)]
    {
        if let Some(column) = columns.of(field) {
            marks.set(column, kind);
        }
    }
    marks
}

/// The first address in the cell that is valid, or else what is wrong with the cell.
fn first_mailbox(cell: &str) -> Result<Mailbox<'_>, &'static str> {
    Mailbox::parse(cell).or_else(|fault| {
        let fault = if is_placeholder(cell) { "no email address" } else { fault };
        entries(cell).find_map(|entry| Mailbox::parse(entry).ok()).ok_or(fault)
    })
}

fn consent(record: &Record, basis: &str, details: [Option<usize>; 4]) -> Option<Consent> {
    if is_placeholder(basis) {
        return None;
    }
    let cell = |column: usize| tidy(&unguarded_within(record.cell(column)));
    let [evidence, by, on, first_recorded] = details.map(|at| at.map(cell).unwrap_or_default());
    Some(Consent { basis: tidy(basis), evidence, by, on, first_recorded })
}
