//! Opening the data, which may be of an earlier format.

use neutron_sdk::{
    memory,
    store::{self, Record},
};

use crate::{
    domain::{
        deal::Deal,
        person::Person,
        sequence::Sequence,
        touch::{Label, Thread, Touch},
    },
    engine::upkeep,
    mailer::state::MailerState,
    storage::{Settings, tallies},
};

pub fn start() {
    // Or history would show the first change to them as their making.
    Settings::change(|_| ());
    if memory::format_before() == Some(1) {
        // Letters were held for the cap, the window, the budget and a pause, and were listed so.
        store::drop_marks("waiting/");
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

pub fn sum_won(deal: Deal) {
    _ = tallies::won_value(&deal).map(|(sum, cents)| store::add_to(sum, cents));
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

/// Puts a record on the lists that its table has gained.
pub fn relist<T: Record>(record: T) {
    store::remove::<T>(&record.key());
    store::put(&record);
}

pub fn relist_if_from_another(touch: Touch) {
    if touch.from.is_some() {
        relist(touch);
    }
}
