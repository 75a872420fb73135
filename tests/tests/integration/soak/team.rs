//! Undo, a colleague who comes and goes, and a client that has signed in.

use candid::Principal;
use neutron_protocol::{
    Code,
    call::{CallRequest, Target},
    history::{Activity, Filter, UndoRequest},
    identity::Bearer,
    people::{Pairing, Role, Terms},
};
use neutron_tests::instance::Reply;
use serde_json::json;

use super::{
    Soak,
    ledger::{Fate, Heard},
    traffic::read_call,
};
use crate::{READ_WRITE, oauth};

pub struct Colleague {
    device: Principal,
    id: u64,
    is_removed: bool,
}

/// Whether the call has gone back.
fn read_undo(reply: &[u8]) -> Heard {
    let reply: Reply<Activity> = candid::decode_one(reply).unwrap();
    let Activity { entries, unavailable, .. } = reply.map_err(|no| no.code)?;
    match entries.first() {
        Some(entry) if unavailable.is_empty() => Ok(entry.obstacle.is_none().into()),
        _ => Err(Code::OutcomeUnknown),
    }
}

impl Soak {
    /// Twice at once, as by two people.
    pub fn write_and_undo(&mut self) {
        let (agent, title) = (self.agent(), self.ledger.new_title());
        let it = self.instance();
        let write = it.submit(it.holding(&agent), "notes_create", json!({"title": title}), None);
        let row = match it.finish(write) {
            Ok(written) => written.row,
            Err(no) => return self.ledger.note_write(&title, &Err(no.code)),
        };
        self.ledger.fates.insert(title.clone(), Fate::AtMostOnce);
        for title in [title.clone(), title] {
            let request =
                UndoRequest { filter: Filter { row, ..Filter::default() }, is_trial: false };
            self.launch(self.submit("undo", request), read_undo, |ledger, heard| {
                if heard == Ok(true.into()) {
                    ledger.fates.insert(title, Fate::Never);
                    ledger.count("undone");
                }
            });
        }
    }

    pub fn invite_or_remove(&mut self) {
        let instance = &self.engine.rig;
        if let Some(Colleague { id, is_removed: is_removed @ false, .. }) = &mut self.colleague {
            instance.admin::<()>("person_remove", (*id,)).unwrap();
            return *is_removed = true;
        }
        let apps = vec!["notes".parse().unwrap()];
        let terms = Terms { name: "Colleague".into(), role: Role::Member, apps };
        let Pairing { link, person, .. } = instance.admin("person_invite", (terms,)).unwrap();
        let device = Principal::self_authenticating(&link);
        instance
            .update::<()>(device, "pair_claim", (link.split_once("#pair=").unwrap().1,))
            .unwrap();
        self.colleague = Some(Colleague { device, id: person.unwrap().id, is_removed: false });
    }

    pub fn write_as_colleague(&mut self) {
        let Some(Colleague { device, is_removed, .. }) = self.colleague else {
            return self.invite_or_remove();
        };
        let title = self.ledger.new_title();
        let target = Target::Tool("notes_create".into());
        let call = CallRequest::new(target, json!({"title": title}).to_string());
        self.launch(self.submit_as(device, "call", call), read_call, move |ledger, heard| {
            assert!(!is_removed || heard.is_err(), "a removed person wrote {title}");
            ledger.note_write(&title, &heard);
            ledger.count(if heard.is_ok() { "colleague wrote" } else { "colleague refused" });
        });
    }

    /// A client whose answer is lost keeps what it had, and that must still work.
    pub fn sign_in_or_refresh(&mut self) {
        let form = match &self.signed_in {
            Some(tokens) => oauth::refreshing(&tokens["refresh_token"]),
            None => oauth::redeeming(&oauth::code_for(self.instance(), READ_WRITE), &[]),
        };
        let answer = oauth::update(self.instance(), form).expect("the proxy knows the secret");
        match answer["error"].as_str() {
            Some(error) => assert_eq!(error, "temporarily_unavailable", "{answer}"),
            None => {
                self.ledger.count(if self.signed_in.is_some() { "refreshed" } else { "signed in" });
                self.signed_in = Some(answer);
            }
        }
    }

    pub fn write_signed_in(&mut self) {
        let Some(tokens) = &self.signed_in else { return self.sign_in_or_refresh() };
        let access = Bearer::presented(tokens["access_token"].as_str().unwrap());
        let title = self.ledger.new_title();
        self.keyed_write(access, title);
    }
}
