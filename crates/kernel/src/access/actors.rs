//! History keeps a person by their number. People ask for them, and read of them, by today's name.

use candid::Principal;
use neutron_protocol::{
    audit::Subject,
    identity::{CallerKind, person_number},
};

use super::Access;

impl Access {
    /// `person:Ann` becomes whoever is named so now. Any other actor stays as it is.
    pub fn numbered_actor(&self, actor: String) -> String {
        let account = self.people.find(|it| CallerKind::Person.key(&it.person.name) == actor);
        account.map_or(actor, |it| it.person.actor())
    }

    /// Someone who was removed keeps their number, as in `removed:Ann#3`, since their name is free.
    pub fn named_actor(&self, actor: &str) -> String {
        match person_number(actor).map(|number| self.people.get(&number)) {
            Some(Some(account)) => CallerKind::Person.key(account.person.name),
            Some(None) => actor.replacen("person:", "removed:", 1),
            None => actor.to_owned(),
        }
    }

    /// Of a row in the audit log. Once its device is removed, only the name is left to go by.
    pub fn actor_of(
        &self,
        Subject { actor_kind, actor_id, actor_name, via, .. }: &Subject,
    ) -> String {
        let account = match actor_kind {
            CallerKind::Person => actor_id.parse().ok().and_then(|id| self.people.get(&id)),
            CallerKind::Owner => {
                Principal::from_text(actor_id).ok().and_then(|it| self.account_of(it))
            }
            CallerKind::Frame => via.and_then(|device| self.account_of(device)),
            _ => return actor_kind.actor(actor_name),
        };
        account.map_or_else(
            || self.numbered_actor(actor_kind.actor(actor_name)),
            |it| it.person.actor(),
        )
    }
}
