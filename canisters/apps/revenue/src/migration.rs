//! Opening the data, which may be of an earlier format.

use neutron_sdk::{memory, store};

use crate::{
    domain::{
        deal::Deal,
        person::Person,
        sequence::Sequence,
        touch::{Label, Thread},
    },
    engine::{credits, upkeep},
    mailer::state::MailerState,
    storage::Settings,
};

pub fn start() {
    // Or history would show the first change to them as their making.
    Settings::change(|_| ());
    if memory::format_before() == Some(1) {
        // Letters were held for the cap, the window, the budget and a pause.
        upkeep::review_all_letters();
        MailerState::change(|state| {
            if state.secret.is_some() {
                state.unlisted_links_from = Some(String::new());
                // Replies from an alias were dropped.
                state.look_back();
            }
        });
    }
}

pub fn number_steps(Sequence { campaign, steps, .. }: Sequence) {
    store::put(&Sequence::empty(campaign).edited(steps));
}

pub fn credit_reply(thread: Thread) {
    credits::recount(thread.id);
}

pub fn credit_win(deal: Deal) {
    credits::recount(deal.id);
}

pub fn reread(thread: Thread) {
    match thread.label {
        Label::Unsubscribe => store::put(&Thread { unanswered: false, ..thread }),
        // An absence was kept only as a later time for the next step.
        Label::OutOfOffice => {
            _ = store::change(&thread.id, |person: &mut Person| {
                person.away_until_ms = person.due_at_ms;
                Ok(())
            });
        }
        _ => {}
    }
}
