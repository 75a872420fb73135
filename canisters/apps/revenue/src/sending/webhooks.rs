//! The requests that come from outside: the provider's events, and clicks on unsubscribe links.

use neutron_sdk::{
    brokers::{Delivery, Receipt},
    now, store,
};

use super::{author, events};
use crate::{
    domain::{
        letter::Letter,
        suppression::{Subject, hash_of},
    },
    engine::{sequence, suppressions},
    mailer::{Mailer, links, provider::Provider},
    storage::lists,
};

const REASON: &str = "they unsubscribed";

/// The account may send other mail too. Its events are acknowledged, or they would come again.
pub fn on_event(delivery: Delivery) -> Receipt {
    let Ok(event) = Mailer::event(&delivery.body) else {
        return receipt(400, "This is not one of the provider's events.");
    };
    events::take(event, now())
        .map_or(receipt(503, "There is no room for this now."), |()| receipt(200, "Received."))
}

/// Only a POST comes here: the kernel answers a GET with its page. The token alone decides, so the
/// body may be a mail program's or the page's.
pub fn on_unsubscribe(delivery: Delivery) -> Receipt {
    let token = delivery.query_params.iter().find(|(name, _)| name == "token");
    let Some((letter_id, hash)) = token.and_then(|(_, token)| links::read(token)) else {
        let advice = r#"This link is not known. Reply "unsubscribe" to the email instead."#;
        return receipt(404, advice);
    };
    let by = author("the unsubscribe link");
    match store::get(&letter_id).map(|it: Letter| it.to).filter(|to| hash_of(to) == hash) {
        Some(address) => {
            for mut person in lists::people_at(&address).all() {
                sequence::stop(&mut person, REASON, None);
                store::put(&person);
                // Their address may have been corrected since.
                suppressions::add_person(&person.lead.email, REASON, &by);
            }
            suppressions::add_person(&address, REASON, &by);
        }
        None => suppressions::add_own(Subject::hashed(hash), REASON, &by),
    }
    receipt(200, "You are unsubscribed, and will get no more of these emails.")
}

fn receipt(status: u16, body: &str) -> Receipt {
    Receipt { status, body: body.into() }
}
