//! A row's country. It decides whether a letter needs consent, so a default never takes the place
//! of one that the row may hold.

use super::{
    Field, Mapping, Question,
    columns::{Columns, question},
    records::Record,
    table::Table,
    words::Words,
};
use crate::{Country, is_placeholder, text::key};

#[rustfmt::skip]
const COUNTRY: &[&str] = &[
    "country", "countries", "land", "pays", "pais", "paese", "kraj", "nation", "staat",
];
#[rustfmt::skip]
const PLACES: &[&str] = &[
    "location", "address", "region", "market", "territory", "geo", "geography", "headquarters",
    "hq", "city", "standort", "ort", "adresse", "anschrift", "localisation", "lieu", "ubicacion",
    "direccion", "locatie", "adres", "lokation",
];
/// Their cells pass for countries: `DE` is Delaware, and German.
#[rustfmt::skip]
const LOOKALIKES: &[&str] = &[
    "state", "province", "language", "lang", "locale", "sprache", "langue", "idioma", "taal",
    "sprog", "initials", "department",
];
/// How many rows show whether a column under an unfamiliar header is one of countries.
const SAMPLE: usize = 100;

pub struct Countries<'a> {
    column: Option<usize>,
    default: Option<&'a Country>,
    /// The other columns that may hold one. Those with a known header come first, best first.
    others: Vec<(Option<usize>, usize)>,
}

impl<'a> Countries<'a> {
    pub fn find(
        table: &Table,
        columns: &Columns,
        mapping: &Mapping,
        default: Option<&'a Country>,
    ) -> Self {
        let is_left_out = mapping.get(&Field::Country).is_some_and(String::is_empty);
        let mut others = Vec::new();
        if default.is_some() && !is_left_out {
            let rank = |at: usize| Field::Country.rank(&key(&table.names[at]));
            others.extend(may_hold_one(table, columns).map(|at| (rank(at), at)));
            others.sort_by_key(|(rank, _)| rank.unwrap_or(usize::MAX));
        }
        Self { column: columns.of(Field::Country), default, others }
    }

    pub fn question(&self, table: &Table) -> Option<Question> {
        let others: Vec<usize> = self.others.iter().map(|(_, column)| *column).collect();
        (self.column.is_none() && !others.is_empty())
            .then(|| question(table, Field::Country, &others))
    }

    /// The row's own.
    pub fn of(&self, record: &Record) -> Result<Option<Country>, &'static str> {
        if let Some(own) = self.column.map_or(Ok(None), |at| read(record.cell(at)))? {
            return Ok(Some(own));
        }
        for &(rank, column) in &self.others {
            match (rank, read(record.cell(column))) {
                (_, Ok(None)) | (None, Err(_)) => {}
                (Some(_), found) => return found,
                (None, Ok(found)) if found.as_ref() == self.default => {}
                (None, Ok(_)) => return Err("no country, but another column names one"),
            }
        }
        Ok(None)
    }
}

/// A country that cannot be read is not a missing one.
fn read(cell: &str) -> Result<Option<Country>, &'static str> {
    if cell.is_empty() {
        return Ok(None);
    }
    match Country::of_place(cell) {
        None if !is_placeholder(cell) => Err("unknown country: write its two-letter code"),
        country => Ok(country),
    }
}

fn may_hold_one(table: &Table, columns: &Columns) -> impl Iterator<Item = usize> {
    let headers: Vec<Words> = table.names.iter().map(|name| Words::new(name)).collect();
    let says_country =
        |at: usize| headers[at].have(COUNTRY) || headers[at].key().contains("country");
    let by_header: Vec<(bool, bool)> = (table.columns())
        .map(|at| {
            (
                says_country(at) || Field::Country.rank(headers[at].key()).is_some(),
                headers[at].have(PLACES),
            )
        })
        .collect();
    let headed = table.columns_with(|at, cell| match by_header[at] {
        (true, _) => !is_placeholder(cell),
        (_, is_place) => is_place && cell.len() > 2 && Country::of_place(cell).is_some(),
    });
    let is_mostly_countries = move |at: usize| {
        let cells = table.records.iter().map(|record| record.cell(at));
        // A column of yes and no is not Norway.
        let cells = cells.filter(|cell| !cell.is_empty() && !["No", "no"].contains(cell));
        let found: Vec<bool> =
            cells.take(SAMPLE).map(|it| Country::of_place(it).is_some()).collect();
        !headers[at].have(LOOKALIKES) && 2 * found.iter().filter(|is| **is).count() > found.len()
    };
    let free = table.columns().filter(|at| !columns.uses(*at));
    free.filter(move |at| headed.contains(at) || is_mostly_countries(*at))
}
