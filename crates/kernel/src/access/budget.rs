//! What each token, app, reviewer and member has spent today.

use std::time::Duration;

use neutron_protocol::{
    Code,
    time::{Millis, Spending},
};

use super::{Access, Identity, tokens::Token};
use crate::{Result, base::BILLION, platform::Alarm};

/// The most that a run can cost, charged before it starts so that runs at once cannot overspend.
pub struct Deposit {
    cycles: u64,
    taken_at_ms: Millis,
}

impl Access {
    pub(super) fn spent_today(&self, caller_key: &String) -> u64 {
        self.spending.get(caller_key).unwrap_or_default().today(self.base.now())
    }

    pub fn check_budget(&self, payer: &Identity) -> Result {
        if !self.has_more_than(payer, 0) {
            return Err(Code::OverBudget.because(
                "today's budget is spent: wait for midnight UTC, or ask an owner for more",
            ));
        }
        Ok(())
    }

    /// Charges a fee that is due even from a caller who must be refused for having no budget left.
    pub fn take_fee(&self, payer: &Identity, cycles: u64) -> Result {
        let verdict = self.check_budget(payer);
        self.charge(payer, cycles);
        verdict
    }

    /// `cycles` are by the tariff, which is for 13 nodes.
    pub fn charge(&self, payer: &Identity, cycles: u64) {
        self.charge_price(payer, self.scaled(cycles));
    }

    /// `cycles` are what this subnet asks.
    pub fn charge_price(&self, payer: &Identity, cycles: u64) {
        self.change_spending(payer, |spending| spending.plus(cycles, self.base.now()));
    }

    pub(super) fn charge_token(&self, token: &Token, cycles: u64) {
        let key = token.caller_key();
        let spending = self.spending.get(&key).unwrap_or_default();
        self.spending.insert(key, spending.plus(self.scaled(cycles), self.base.now()));
    }

    pub fn take_deposit(&self, payer: &Identity, cycles: u64) -> Result<Deposit> {
        let cycles = self.scaled(cycles);
        if !self.has_more_than(payer, cycles) {
            return Err(Code::OverBudget.because(format!(
                "a run sets aside {} B cycles, and less is left of today's budget: let other runs \
                 end, wait for midnight UTC, or ask an owner for more",
                u128::from(cycles) / BILLION
            )));
        }
        self.charge_price(payer, cycles);
        Ok(Deposit { cycles, taken_at_ms: self.base.now() })
    }

    /// Refunds all but `used`. A revoked caller has no account left to refund.
    pub fn settle_deposit(&self, payer: &Identity, deposit: Deposit, used: u64) {
        if self.stands(payer) {
            let refund = deposit.cycles.saturating_sub(self.scaled(used));
            self.change_spending(payer, |spending| spending.minus(refund, deposit.taken_at_ms));
        }
    }

    pub fn forget_spending(&self, caller_key: &String) {
        self.spending.remove(caller_key);
    }

    fn scaled(&self, cycles: u64) -> u64 {
        self.base.scaled(cycles.into()).try_into().unwrap_or(u64::MAX)
    }

    fn has_more_than(&self, payer: &Identity, cycles: u64) -> bool {
        payer
            .daily_budget
            .is_none_or(|budget| self.spent_today(&payer.caller.payer()) + cycles < budget)
    }

    fn change_spending(&self, payer: &Identity, edit: impl FnOnce(Spending) -> Spending) {
        let Some(budget) = payer.daily_budget else { return };
        let (key, now) = (payer.caller.payer(), self.base.now());
        let before = self.spending.get(&key).unwrap_or_default();
        let after = edit(before);
        self.spending.insert(key, after);
        if (before.today(now) < budget) != (after.today(now) < budget) {
            self.base.platform.set_alarm(Alarm::UpdateProxy, Duration::ZERO);
        }
    }
}
