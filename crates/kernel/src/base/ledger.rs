//! One canister's cycles, as the kernel last saw them.

use std::{mem, ops::Not};

use neutron_protocol::{
    admin::Funds,
    time::{DAY, Millis, next_midnight},
};
use serde::{Deserialize, Serialize};

/// Spending is read from the balance, which an app cannot misreport.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Ledger {
    pub funds: Funds,
    /// What the balance would be had the canister spent nothing today.
    unspent: u128,
    /// Of today's spending.
    #[serde(default)]
    pub paid_by_callers: u128,
    spent_yesterday: u128,
    day_ends_ms: Millis,
    /// Since the last look it has paid for an install or a backup, which says nothing of a day's use.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub has_one_off_cost: bool,
}

impl Ledger {
    pub fn spent_today(&self, now: Millis) -> u128 {
        if now < self.day_ends_ms { self.unspent - self.funds.balance } else { 0 }
    }

    pub fn daily_burn(&self, now: Millis) -> u128 {
        self.funds.daily_rent.max(self.spent_yesterday).max(self.spent_today(now))
    }

    pub fn days_left(&self, daily_burn: u128) -> u64 {
        let spare = self.funds.balance.saturating_sub(self.funds.freezing_reserve);
        (spare / daily_burn.max(1)).try_into().unwrap_or(u64::MAX)
    }

    pub fn is_frozen(&self) -> bool {
        self.funds.balance < self.funds.freezing_reserve
    }

    /// Net of rises, because a call in flight lowers the balance only for a while. A rise past
    /// the day's start is a deposit.
    pub fn observe(&mut self, funds: Funds, now: Millis) {
        if now >= self.day_ends_ms {
            let was_yesterday = now < self.day_ends_ms + DAY;
            self.spent_yesterday = if was_yesterday { self.spent_today(0) } else { 0 };
            (self.unspent, self.day_ends_ms) = (self.funds.balance, next_midnight(now));
            self.paid_by_callers = 0;
        }
        if mem::take(&mut self.has_one_off_cost) || funds.balance > self.unspent {
            self.rebase(funds.balance);
        }
        self.funds = funds;
    }

    /// Takes a new balance whose change is not spending: a deposit, or the price of an install.
    pub fn rebase(&mut self, balance: u128) {
        self.unspent = self.unspent - self.funds.balance + balance;
        self.funds.balance = balance;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn funds(balance: u128) -> Funds {
        Funds { balance, freezing_reserve: 60, daily_rent: 2 }
    }

    #[test]
    fn the_burn_is_the_most_of_rent_yesterday_and_today() {
        let mut ledger = Ledger::default();
        ledger.observe(funds(1000), DAY);
        assert_eq!((ledger.daily_burn(DAY), ledger.days_left(2)), (2, 470));
        ledger.observe(funds(900), DAY + 1);
        assert_eq!(ledger.daily_burn(DAY + 1), 100);
        ledger.observe(funds(890), 2 * DAY);
        assert_eq!((ledger.spent_today(2 * DAY), ledger.daily_burn(2 * DAY)), (10, 100));
        ledger.observe(funds(889), 3 * DAY);
        assert_eq!(ledger.daily_burn(3 * DAY), 10);
    }

    #[test]
    fn a_top_up_that_nobody_announced_forgets_no_spending() {
        let mut ledger = Ledger::default();
        [1000, 990, 5990, 5985].into_iter().for_each(|it| ledger.observe(funds(it), DAY));
        assert_eq!(ledger.spent_today(DAY), 15);
    }

    #[test]
    fn a_one_off_cost_is_left_out_and_what_follows_counts() {
        let mut ledger = Ledger::default();
        [1000, 990].into_iter().for_each(|it| ledger.observe(funds(it), DAY));
        ledger.has_one_off_cost = true;
        [500, 495].into_iter().for_each(|it| ledger.observe(funds(it), DAY));
        assert_eq!(ledger.daily_burn(DAY), 15);
    }

    #[test]
    fn deposits_and_installs_are_not_spending() {
        let mut ledger = Ledger::default();
        ledger.observe(funds(1000), DAY);
        ledger.observe(funds(990), DAY);
        for balance in [5000, 50] {
            ledger.rebase(balance);
            ledger.observe(funds(balance), DAY);
            assert_eq!(ledger.spent_today(DAY), 10);
        }
        assert!(ledger.is_frozen() && ledger.days_left(10) == 0);
    }
}
