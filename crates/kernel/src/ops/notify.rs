//! Gathering what the notifier tells people.

use super::Kernel;
use crate::notify::News;

/// As for the shell's banner.
const LOW_DAYS: u64 = 14;

impl Kernel {
    pub(super) async fn notify(&self) {
        let news = || News {
            waiting: self.calls.approvals.waiting(),
            low_cycles: match self.base.is_below_reserve() {
                true => Some(0),
                false => self.days_left().filter(|days| *days < LOW_DAYS),
            },
            shell_url: self.base.shell_url(),
        };
        self.notifier.look(news).await;
    }
}
