//! The Revenue Engine: agents draft, and only people send.
//!
//! Each module is a layer, and imports only those that are listed before it here.

mod domain;

mod store;

mod mailer;

mod engine;

mod dns;

mod sending;

mod facts;

mod migration;

mod tools;

#[cfg(test)]
mod tests;

use neutron_sdk::app;

use crate::{
    dns::dns_lookups,
    sending::{
        scheduler::{on_schedule, on_timer},
        webhooks::{on_event, on_unsubscribe},
    },
    tools::*,
};

app!(
    "revenue",
    tools = [
        campaigns::list,
        campaigns::create,
        campaigns::get,
        campaigns::update,
        campaigns::setup,
        campaigns::setup_put,
        campaigns::activate,
        campaigns::pause,
        campaigns::archive,
        summaries::overview,
        summaries::pipeline,
        summaries::replies,
        summaries::companies,
        sequences::put,
        sequences::foresee,
        sequences::preview,
        sequences::enrol,
        sequences::restart,
        people::list,
        people::get,
        people::state,
        people::consent,
        people::as_csv,
        people::erase,
        imports::add,
        imports::list,
        imports::undo,
        verifying::verify,
        verifying::resolve,
        touches::list,
        touches::record,
        touches::bounce,
        touches::correct,
        inbox::list,
        inbox::thread,
        unmatched::receive,
        unmatched::list,
        unmatched::assign,
        unmatched::dismiss,
        drafts::create,
        drafts::get,
        drafts::update,
        drafts::delete,
        drafts::send,
        queue::list,
        queue::pending,
        queue::of_person,
        queue::outbox,
        sends::approve,
        sends::approve_many,
        sends::reject,
        sends::retry,
        by_hand::message,
        by_hand::mark_sent,
        by_hand::resolve,
        suppressions::list,
        suppressions::add,
        suppressions::add_many,
        suppressions::lift,
        suppressions::confirm,
        suppressions::countries,
        suppressions::countries_put,
        fleet::get,
        fleet::mailboxes,
        fleet::mailbox_put,
        fleet::fleets_get,
        fleet::fleets_put,
        domains::list,
        domains::add,
        domains::update,
        domains::pause,
        domains::resume,
        domains::recheck,
        identities::list,
        identities::create,
        identities::update,
        money::budget_list,
        money::budget_put,
        money::budget_delete,
        money::costs,
        money::record,
        money::delete,
        deals::list,
        deals::get,
        deals::advance,
        deals::update,
        claims::list,
        claims::create,
        claims::update,
        claims::approve,
        claims::retire,
    ],
    updates = [dns_lookups, on_schedule, on_timer, on_event, on_unsubscribe],
    format = 2,
    start = migration::start,
    after_write = sending::scheduler::after_write,
    facts = facts::Rewind,
);
