//! A work board that people and agents share: projects, their plans and their items.

mod domain;
mod page;
mod store;
#[cfg(test)]
mod tests;
mod tools;

use crate::tools::{items, plans, projects};

neutron_sdk::app!(
    "work",
    tools = [
        projects::list,
        projects::create,
        projects::choose,
        projects::board,
        plans::list,
        plans::add,
        plans::get,
        plans::submit,
        plans::decide,
        plans::complete,
        items::list,
        items::create,
        items::get,
        items::update,
        items::move_to,
        items::claim,
        items::comment,
        items::ready,
    ]
);
