//! The columns that are kept as a lead's other fields.

use std::collections::BTreeSet;

use super::{Field, Mapping, records::Record, table::Table};
use crate::{
    export::{self, unguarded_within},
    fields::{self, Fields},
    text::key,
};

#[derive(Default)]
pub struct Others {
    /// Each with its field's name.
    pub columns: Vec<(usize, String)>,
    /// Those of which a cell was too long to keep.
    pub overlong: BTreeSet<usize>,
}

impl Others {
    /// `free` are the columns that nothing else reads.
    pub fn find(table: &Table, free: impl Iterator<Item = usize>, mapping: &Mapping) -> Self {
        let left_out = Vec::from_iter(mapping.iter().filter(|(_, header)| header.is_empty()));
        let is_wanted = |at: &usize| {
            let header = key(&table.names[*at]);
            let is_left_out = |(field, _): &(&Field, _)| field.rank(&header).is_some();
            table.header.as_ref().is_some_and(|it| !it.cell(*at).is_empty())
                && !left_out.iter().any(is_left_out)
                && !export::HEADER.iter().any(|own| key(own) == header)
        };
        let (mut others, mut taken) = (Self::default(), BTreeSet::new());
        for at in free.filter(is_wanted) {
            let header = &table.names[at];
            if others.columns.len() < fields::MOST
                && let Some(name) =
                    fields::name(header.strip_prefix(fields::PREFIX).unwrap_or(header))
                && taken.insert(key(&name))
            {
                others.columns.push((at, name));
            }
        }
        others
    }

    /// Half a sentence would be worse in a letter than none, so a long cell is left out whole.
    pub fn of(&mut self, record: &Record) -> Fields {
        let read = |(at, name): &(usize, String)| {
            let value = fields::value(&unguarded_within(record.cell(*at)))?;
            if !fields::fits(&value) {
                self.overlong.insert(*at);
                return None;
            }
            Some((name.clone(), value))
        };
        self.columns.iter().filter_map(read).collect()
    }
}
