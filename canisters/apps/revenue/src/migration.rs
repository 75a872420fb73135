//! Opening the data, which may be of an earlier format.

use neutron_sdk::memory;

use crate::{
    dns::{cache, mail_records},
    domain::{
        deal::Deal,
        person::Person,
        sequence::Sequence,
        touch::{Label, Thread},
    },
    engine::upkeep,
    mailer::{
        links,
        state::{self, MailerState},
    },
    sending::arrivals,
    store::{self, records},
};

pub fn start() {
    records::open_tables();
    cache::open_tables();
    mail_records::open_tables();
    state::open_tables();
    arrivals::open_tables();
    links::open_tables();
    store::open_marks();
    if memory::format_before() == Some(1) {
        from_format_1();
    }
}

/// It reads every deal and thread. The letters, which are far more, are gone through in steps.
fn from_format_1() {
    for Sequence { campaign, steps, .. } in store::all() {
        store::put(&Sequence::empty(campaign).edited(steps));
    }
    store::each(|deal: Deal| {
        _ = records::won_value(&deal).map(|(sum, cents)| store::add_to(sum, cents))
    });
    store::each(|thread: Thread| match thread.label {
        Label::Unsubscribe => store::put(&Thread { unanswered: false, ..thread }),
        // An absence was kept only as a later time for the next step.
        Label::OutOfOffice => {
            _ = store::change(&thread.id, |person: &mut Person| {
                person.away_until_ms = person.due_at_ms;
                Ok(())
            });
        }
        _ => {}
    });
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
