//! Data of format 1, which lies in the memories 0 to 7. The store makes its indexes anew.

use neutron_sdk::{
    memory::{self, StableCell, Stored},
    store::{self, Migration, Record},
};

use crate::{domain::comment::Comment, tables::Chosen};

pub fn numbered<T: Record>(memory: u8) -> Migration {
    Migration::adopt(2, memory, |number, Stored::<T>(record)| {
        store::skip_numbers(T::NOUN, number);
        store::put(&record);
    })
}

pub fn comments(memory: u8) -> Migration {
    Migration::adopt(2, memory, |_: (u64, u64), Stored::<Comment>(comment)| store::put(&comment))
}

pub fn project_numbers(memory: u8) -> Migration {
    Migration::adopt(2, memory, |_: String, _: u64| {})
}

pub fn lists(memory: u8) -> Migration {
    Migration::adopt(2, memory, |_: (u64, u64), ()| {})
}

pub fn carry_chosen() {
    if memory::format_before() == Some(1)
        && let Some(project_id) = StableCell::init(memory::open(7), None).set(None)
    {
        store::put(&Chosen { project_id });
    }
}
