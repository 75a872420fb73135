//! People: their names, their roles and the apps that they may use.

use std::collections::BTreeSet;

use neutron_protocol::{
    AppId, Code,
    identity::{Bearer, CallerKind},
    people::{Person, PersonInfo, Role, Terms},
    text,
    time::Millis,
};
use serde::{Deserialize, Serialize};

use super::{Access, Identity};
use crate::Result;

const MOST_PEOPLE: u64 = 64;
const NAME_CHARACTERS: usize = 64;

#[derive(Clone, Deserialize, Serialize)]
pub struct Account {
    pub person: Person,
    /// `None` for an owner, who has every app.
    pub apps: Option<Vec<AppId>>,
    added_at_ms: Millis,
}

impl Access {
    pub fn account(&self, id: u64) -> Result<Account> {
        let unknown =
            || Code::NotFound.because("there is no such person: see `neutron people list`");
        self.people.get(&id).ok_or_else(unknown)
    }

    /// Oldest first.
    pub fn accounts(&self) -> Vec<Account> {
        self.people.values(..)
    }

    /// An owner sees everyone, and anyone else themselves.
    pub fn people(&self, viewer: &Identity) -> Vec<PersonInfo> {
        let devices = self.devices.values(..);
        let describe = |Account { person, apps, added_at_ms }| {
            let own = devices.iter().filter(|it| it.person == person.id);
            let mut devices = Vec::from_iter(own.map(|it| it.device.clone()));
            devices.sort_by_key(|device| device.added_at_ms);
            PersonInfo { person, apps: apps.unwrap_or_default(), added_at_ms, devices }
        };
        let accounts = self.accounts().into_iter();
        accounts.filter(|it| viewer.check_may_manage(it.person.id).is_ok()).map(describe).collect()
    }

    pub(super) fn add_person(&self, terms: Terms) -> Result<Person> {
        self.check_room_for_a_person()?;
        let account = self.account_on(terms, Person::default().id, self.base.now())?;
        Ok(self.insert_person(account))
    }

    pub(super) fn check_room_for_a_person(&self) -> Result {
        if self.people.count() >= MOST_PEOPLE {
            return Err(Code::LimitReached
                .because(format!("there are already {MOST_PEOPLE} people: remove one first")));
        }
        Ok(())
    }

    /// An owner of whom only a key is known. They can be renamed.
    pub(super) fn add_unnamed_owner(&self) -> Person {
        let mut names = ["Owner".to_owned()].into_iter().chain((2..).map(|n| format!("Owner {n}")));
        let name = names.find(|name| self.check_name_is_free(name, 0).is_ok()).unwrap_or_default();
        let person = Person { id: 0, name, role: Role::Owner };
        self.insert_person(Account { person, apps: None, added_at_ms: self.base.now() })
    }

    fn insert_person(&self, mut account: Account) -> Person {
        account.person.id = self.base.next_id(|settings| &mut settings.last_person_id);
        self.people.insert(account.person.id, account.clone());
        account.person
    }

    /// Anyone may change their own name. The rest is for an owner, and narrows the person's tokens at once.
    pub fn change_person(&self, editor: &Identity, id: u64, terms: Terms) -> Result {
        editor.check_may_manage(id)?;
        let old = self.account(id)?;
        let new = self.account_on(terms, id, old.added_at_ms)?;
        if (new.person.role, &new.apps) != (old.person.role, &old.apps) {
            editor.require_owner()?;
        }
        if new.person.role != Role::Owner {
            self.check_an_owner_stays(|it| it.person == id)?;
        }
        self.narrow_tokens(&new);
        self.people.insert(id, new);
        Ok(())
    }

    /// Ends their devices and tokens too.
    pub fn remove_person(&self, id: u64) -> Result {
        self.account(id)?;
        self.check_an_owner_stays(|it| it.person == id)?;
        self.remove_devices_of(id);
        self.revoke_tokens_of(id);
        self.forget_spending(&CallerKind::Person.key(id));
        self.people.remove(&id);
        Ok(())
    }

    /// After a restore. Whoever was removed since the backup must not come back with it.
    pub fn replace_people(&self, people: Vec<PersonInfo>) {
        self.people.clear();
        self.devices.clear();
        self.links.clear();
        for PersonInfo { person, apps, added_at_ms, devices } in people {
            let (id, apps) = (person.id, (person.role != Role::Owner).then_some(apps));
            self.base.change_settings(|it| it.last_person_id = it.last_person_id.max(id));
            self.people.insert(id, Account { person, apps, added_at_ms });
            devices.into_iter().for_each(|device| self.save_device(id, device));
        }
    }

    /// A person or a token was given an app, and not whichever takes its id later.
    pub fn forget_removed_apps(&self) {
        let installed = self.apps.ids();
        for mut account in self.accounts() {
            let Some(apps) = &mut account.apps else { continue };
            if apps.extract_if(.., |app| !installed.contains(app)).count() > 0 {
                self.people.insert(account.person.id, account);
            }
        }
        self.narrow_tokens_to(&installed);
    }

    fn account_on(
        &self,
        Terms { name, role, apps }: Terms,
        id: u64,
        added_at_ms: Millis,
    ) -> Result<Account> {
        let name = checked_name(&name)?;
        self.check_name_is_free(&name, id)?;
        let apps = (role != Role::Owner).then(|| Vec::from_iter(BTreeSet::from_iter(apps)));
        apps.iter().flatten().try_for_each(|app| self.apps.get(app).map(drop))?;
        Ok(Account { person: Person { id, name, role }, apps, added_at_ms })
    }

    /// Apps and logs show a name alone, so no two people share one, nor a person and a token.
    fn check_name_is_free(&self, name: &str, own_id: u64) -> Result {
        let lower = name.to_lowercase();
        let is_taken =
            |it: &Account| it.person.id != own_id && it.person.name.to_lowercase() == lower;
        match self.people.find(is_taken).is_some() || self.token_named(name).is_some() {
            true => Err(Code::Conflict.because(format!(
                "a person or a token is already named {name}: pick another name"
            ))),
            false => Ok(()),
        }
    }
}

/// Of a person or a device.
pub(super) fn checked_name(name: &str) -> Result<String> {
    let invalid = |fault| Code::InvalidArguments.because(format!("the name {fault}"));
    let words = Vec::from_iter(name.split_whitespace()).join(" ");
    match text::safe(&words, NAME_CHARACTERS).map_err(invalid)? {
        name if name.is_empty() => Err(invalid("is empty".into())),
        name if name.contains(Bearer::PREFIX) => Err(invalid("holds a token".into())),
        name => Ok(name),
    }
}
