//! Gathering what the notifier tells people.

use super::Kernel;
use crate::notify::{Alert, News};

/// As for the shell's banner.
const LOW_DAYS: u64 = 14;

impl Kernel {
    pub(super) async fn notify(&self) {
        let alert = |(app, at_ms)| {
            let info = self.apps.info(&app).ok()?;
            Some(Alert { app, name: info.name, at_ms })
        };
        let news = || News {
            alerts: self.apps.activity.alerts().into_iter().filter_map(alert).collect(),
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
