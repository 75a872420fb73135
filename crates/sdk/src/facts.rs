//! Facts that outlive a rollback or a restore, such as who has opted out and what has been sent.
//!
//! The kernel reads them from the app's later data, and merges them into the earlier data before any
//! call can reach it. Name the type in `app!` with `facts = Type`.

use std::cell::RefCell;

use neutron_protocol::facts::{self, Step};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Code, Millis, Refusal};

/// One value of this type is kept from the first `merge` to the last `finish`.
pub trait Facts: Default + 'static {
    /// Other releases of the app read it too, so it changes as a stored record does.
    type Fact: Serialize + DeserializeOwned;

    /// A page of up to 1 MiB as JSON, and the cursor of the next. The earlier data is of `since`, so
    /// older facts may be left out.
    fn read(since: Millis, cursor: Option<String>) -> (Vec<Self::Fact>, Option<String>);

    /// Whether data of `since` would do harm without it. If so, the app never goes back to a release
    /// that takes no facts.
    fn is_news(_fact: &Self::Fact, _since: Millis) -> bool {
        true
    }

    /// A fact may come twice, or be known already.
    fn merge(&mut self, fact: Self::Fact);

    /// Runs after the last fact, and again with each cursor that it returns. Unless `is_whole`, the
    /// later data could not be read to its end, and the app should hold back what it may have done.
    fn finish(&mut self, _is_whole: bool, _cursor: Option<String>) -> Option<String> {
        None
    }
}

type Carrier = Box<dyn FnMut(Step) -> Result<facts::Page, Refusal>>;

thread_local! {
    static CARRIER: RefCell<Option<Carrier>> = const { RefCell::new(None) };
}

#[doc(hidden)]
pub fn declare<T: Facts>() {
    let mut merging = T::default();
    CARRIER.set(Some(Box::new(move |step| take(&mut merging, step))));
}

pub(crate) fn carry(step: Step) -> facts::Answer {
    let answer = CARRIER.with_borrow_mut(|carrier| Some(carrier.as_mut()?(step)));
    // A fact may be an erasure.
    crate::replay::blank_erased();
    answer
}

fn take<T: Facts>(merging: &mut T, step: Step) -> Result<facts::Page, Refusal> {
    let mut page = facts::Page::default();
    match step {
        Step::Read { since_ms, cursor } => {
            let facts;
            (facts, page.next) = T::read(since_ms, cursor);
            page.has_news = facts.iter().any(|fact| T::is_news(fact, since_ms));
            if !facts.is_empty() {
                page.facts = serde_json::to_string(&facts).expect("a fact must be JSON");
            }
        }
        Step::Write(json) => {
            let facts: Vec<T::Fact> = serde_json::from_str(&json).map_err(|fault| {
                Code::Conflict.because(format!(
                    "this release cannot read what must outlive the later one: {fault}"
                ))
            })?;
            facts.into_iter().for_each(|fact| merging.merge(fact));
        }
        Step::Finish { is_whole, cursor } => {
            page.next = merging.finish(is_whole, cursor);
            if page.next.is_none() {
                *merging = T::default();
            }
        }
    }
    Ok(page)
}
