//! A work board that people and agents share: projects, their plans and their items.

mod domain;
mod format_1;
mod tables;
#[cfg(test)]
mod tests;
mod tools;

use crate::{
    domain::{comment::Comment, item::Item, plan::Plan, project::Project},
    tables::Chosen,
    tools::{comments, items, plans, projects},
};

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: neutron_sdk::heap::Pooled = neutron_sdk::heap::Pooled;

neutron_sdk::app!(
    "work",
    tools = [
        projects::list,
        projects::create,
        projects::update,
        projects::delete,
        projects::choose,
        projects::board,
        plans::list,
        plans::add,
        plans::get,
        plans::update,
        plans::delete,
        plans::submit,
        plans::decide,
        plans::complete,
        items::list,
        items::create,
        items::create_many,
        items::get,
        items::update,
        items::delete,
        items::move_to,
        items::claim,
        items::ready,
        comments::add,
        comments::update,
        comments::delete,
    ],
    tables = [Project, Plan, Item, Comment],
    working = [Chosen],
    format = 2,
    migrations = [
        format_1::numbered::<Project>(0),
        format_1::project_numbers(1),
        format_1::numbered::<Item>(2),
        format_1::lists(3),
        format_1::comments(4),
        format_1::numbered::<Plan>(5),
        format_1::lists(6),
    ],
    start = format_1::carry_chosen,
);
