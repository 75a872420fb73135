//! Which apps' tools the index is sure to have as they are, so that a listing need not ask.
//!
//! A confined app runs only when the kernel calls it or answers it, so its tools change only then.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use neutron_protocol::{
    AppId,
    time::{MINUTE, Millis},
};

use crate::base::Base;

/// Twice as long as the kernel ever takes to answer an app.
const AWAKE_FOR: Millis = 10 * MINUTE;

pub struct Freshness {
    base: Rc<Base>,
    by_app: RefCell<HashMap<AppId, Known>>,
}

#[derive(Default)]
struct Known {
    is_fresh: bool,
    doubts: u64,
    awake_until_ms: Millis,
}

impl Freshness {
    pub(super) fn new(base: &Rc<Base>) -> Self {
        Self { base: base.clone(), by_app: RefCell::default() }
    }

    pub fn is_fresh(&self, app: &AppId) -> bool {
        self.by_app.borrow().get(app).is_some_and(|it| it.is_fresh)
    }

    pub(super) fn note_awake(&self, app: &AppId) {
        self.doubt(app);
        self.change(app, |it| it.awake_until_ms = self.base.now() + AWAKE_FOR);
    }

    /// It may have run or been replaced, and has not said what became of its tools.
    pub(super) fn doubt(&self, app: &AppId) {
        self.change(app, |it| (it.is_fresh, it.doubts) = (false, it.doubts + 1));
    }

    /// `ask` brings the index up to date. That holds if nothing else may have happened meanwhile.
    pub async fn renew<T, E>(
        &self,
        app: &AppId,
        ask: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let doubts = |it: &mut Known| (self.base.now() >= it.awake_until_ms).then_some(it.doubts);
        let before = self.change(app, doubts);
        let answer = ask.await?;
        if let Some(known) = self.by_app.borrow_mut().get_mut(app) {
            known.is_fresh = before == Some(known.doubts);
        }
        Ok(answer)
    }

    pub(super) fn forget(&self, app: &AppId) {
        self.by_app.borrow_mut().remove(app);
    }

    fn change<T>(&self, app: &AppId, edit: impl FnOnce(&mut Known) -> T) -> T {
        edit(self.by_app.borrow_mut().entry(app.clone()).or_default())
    }
}
