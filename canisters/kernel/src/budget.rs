//! What each token and app has spent today.

use std::cell::RefCell;

use neutron_protocol::{Code, Refusal, time::Spending};

use crate::{
    identity::Identity,
    memory::{Region, Stored, Table},
    now, proxy,
};

thread_local! {
    static SPENDING: RefCell<Table<String, Spending>> =
        RefCell::new(Table::init(Region::Spending.open()));
}

fn spending(caller_key: &str) -> Spending {
    SPENDING.with_borrow(|table| table.get(&caller_key.to_owned())).unwrap_or_default().0
}

pub fn spent_today(caller_key: &str) -> u64 {
    spending(caller_key).today(now())
}

pub fn check(identity: &Identity) -> Result<(), Refusal> {
    if identity.daily_budget.is_some_and(|budget| spent_today(&identity.caller.key()) >= budget) {
        return Err(Code::OverBudget
            .because("today's budget is spent: wait for midnight UTC, or ask an owner for more"));
    }
    Ok(())
}

pub fn charge(identity: &Identity, cycles: u64) {
    let Some(budget) = identity.daily_budget else { return };
    let (key, now) = (identity.caller.key(), now());
    let before = spending(&key);
    let after = before.plus(cycles, now);
    SPENDING.with_borrow_mut(|table| table.insert(key, Stored(after)));
    if before.today(now) < budget && budget <= after.today(now) {
        proxy::publish_screen_soon();
    }
}

pub fn forget(caller_key: &str) {
    SPENDING.with_borrow_mut(|table| table.remove(&caller_key.to_owned()));
}
