//! The methods for people, their devices and their tokens.

use candid::Principal;
use ic_cdk::{api::msg_caller, query, update};
use neutron_protocol::{
    admin::{MintRequest, Minted, TokenInfo},
    people::{Pairing, PersonInfo, Terms},
};

use super::{Reply, owner_action, owner_query, person_action, person_query};
use crate::kernel;

/// A row's target.
fn name_of(person: u64) -> String {
    kernel().access.account(person).map_or_else(|_| person.to_string(), |it| it.person.name)
}

fn described(Terms { name, role, apps }: &Terms) -> String {
    apps.iter().fold(format!("{name} as {role}"), |text, app| format!("{text} {app}"))
}

#[query]
fn person_list() -> Reply<Vec<PersonInfo>> {
    person_query(|it, viewer| it.access.people(viewer))
}

#[update]
async fn person_invite(terms: Terms) -> Reply<Pairing> {
    owner_action("person.invite", described(&terms), terms, async |owner, terms| {
        kernel().access.invite(owner, terms).await
    })
    .await
}

#[update]
async fn person_change(id: u64, terms: Terms) -> Reply<()> {
    let target = format!("{} to {}", name_of(id), described(&terms));
    person_action("person.change", target, terms, async |editor, terms| {
        kernel().change_person(editor, id, terms).await
    })
    .await
}

#[update]
async fn person_remove(id: u64) -> Reply<()> {
    owner_action("person.remove", name_of(id), id, async |owner, id| {
        kernel().remove_person(owner, id).await
    })
    .await
}

#[update]
async fn device_put(person: u64, device: Principal, label: String) -> Reply<()> {
    let target = format!("{device} of {}", name_of(person));
    person_action("device.put", target, label, async |editor, label| {
        kernel().access.put_device(editor, person, device, &label)
    })
    .await
}

#[update]
async fn device_remove(device: Principal) -> Reply<()> {
    person_action("device.remove", device, device, async |editor, device| {
        kernel().access.remove_device(editor, device)
    })
    .await
}

#[update]
async fn pair_begin(person: Option<u64>) -> Reply<Pairing> {
    let target = person.map(name_of).unwrap_or_default();
    person_action("pair.begin", target, (), async |issuer, ()| {
        kernel().access.begin_pairing(issuer, person).await
    })
    .await
}

/// Makes the caller a person's device, if it holds the code of a link for them.
#[update]
async fn pair_claim(code: String, label: Option<String>) -> Reply<()> {
    let browser = msg_caller();
    kernel().access.claim_pairing(&code, browser, label.as_deref())?;
    person_action("pair.claim", browser, (), async |_, ()| Ok(())).await
}

#[query]
fn owner_list() -> Reply<Vec<Principal>> {
    owner_query(|it| it.access.owners())
}

#[update]
async fn owner_add(owner: Principal) -> Reply<()> {
    owner_action("owner.add", owner, owner, async |_, owner| kernel().access.add_owner(owner)).await
}

#[update]
async fn owner_remove(owner: Principal) -> Reply<()> {
    owner_action("owner.remove", owner, owner, async |editor, owner| {
        kernel().remove_owner(editor, owner).await
    })
    .await
}

/// Makes the caller an owner, if it controls the kernel.
#[update]
async fn owner_restore() -> Reply<()> {
    let controller = msg_caller();
    kernel().access.require_controller(controller, "restore an owner")?;
    kernel().access.restore_owner(controller)?;
    owner_action("owner.restore", controller, (), async |_, ()| Ok(())).await
}

#[query]
fn token_list() -> Reply<Vec<TokenInfo>> {
    person_query(|it, viewer| it.access.tokens(viewer))
}

#[update]
async fn token_mint(request: MintRequest) -> Reply<Minted> {
    person_action("token.mint", request.name.clone(), request, async |minter, it| {
        kernel().mint(minter, it).await
    })
    .await
}

#[update]
async fn token_revoke(name: String) -> Reply<()> {
    person_action("token.revoke", &name, &name, async |revoker, name| {
        kernel().revoke(revoker, name).await
    })
    .await
}
