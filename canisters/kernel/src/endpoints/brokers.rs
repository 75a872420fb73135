//! The brokers' part of the Candid interface.

use candid::Principal;
use ic_cdk::{api::msg_caller, query, update};
use neutron_kernel::{
    Account,
    Audience::{self, Owners, People},
    Identity,
};
use neutron_protocol::{
    AppId,
    broker::{
        CallBatch, Kind, Outcall, OutcallReply, Reservation, ReservationAction, Resource,
        ResourceName,
    },
    call::{Credential, Frame},
    connection::{Connection, Flow, FlowRequest, NewCredential, Secret},
    http::{Request, Response},
    time::Millis,
    vetkeys::{Derivation, DerivedKey, KeyAction, KeyName, KeySlot, PublicKey},
};
use serde_bytes::ByteBuf;

use super::{Reply, caller, owner_action, person_action, person_query};
use crate::kernel;

fn frame_identity(frame: &Frame) -> Reply<Identity> {
    caller(Some(Credential::Frame(frame.clone())))
}

#[update]
async fn http_request_update(request: Request) -> Response {
    kernel().site.deliver(request).await
}

#[update]
async fn broker_https(outcall: Outcall) -> Reply<OutcallReply> {
    kernel().brokers.outcall(msg_caller(), Kind::HttpsOutcalls, outcall).await
}

#[update]
async fn broker_provider(outcall: Outcall) -> Reply<OutcallReply> {
    kernel().brokers.outcall(msg_caller(), Kind::ProviderCalls, outcall).await
}

#[query]
fn broker_accounts(provider: String) -> Reply<Vec<Connection>> {
    kernel().brokers.own_accounts(msg_caller(), &provider)
}

#[update]
fn broker_account_drop(provider: String, account: String) -> Reply<()> {
    kernel().brokers.drop_account(msg_caller(), &provider, account)
}

#[update]
async fn broker_call(batch: CallBatch) -> Reply<Vec<Reply<ByteBuf>>> {
    kernel().brokers.call_batch(msg_caller(), batch).await
}

#[query]
fn broker_can_call(canister: Principal, method: String) -> Reply<bool> {
    kernel().brokers.can_call(msg_caller(), canister, &method)
}

#[update]
async fn broker_random() -> Reply<ByteBuf> {
    kernel().brokers.random_bytes(msg_caller()).await.map(ByteBuf::from)
}

#[update]
fn broker_timer_arm(key: String, function: String, delay_seconds: u64) -> Reply<Millis> {
    kernel().brokers.arm_timer(msg_caller(), key, function, delay_seconds)
}

#[update]
fn broker_timer_cancel(key: String) -> Reply<()> {
    kernel().brokers.cancel_timer(msg_caller(), key)
}

#[update]
fn broker_webhook_expect(route: String, tokens: Vec<String>) -> Reply<()> {
    kernel().brokers.expect_tokens(msg_caller(), &route, &tokens)
}

#[query]
fn resource_list() -> Reply<Vec<Resource>> {
    kernel().brokers.resources(&caller(None)?)
}

#[update]
async fn resource_switch(name: ResourceName, enabled: bool) -> Reply<()> {
    let action = if enabled { "resource.enable" } else { "resource.disable" };
    let target = format!("{} {} {}", name.app, name.kind, name.id);
    owner_action(action, target, name, async |_, name| kernel().brokers.switch(&name, enabled))
        .await
}

#[query]
fn reservation_list() -> Reply<Vec<Reservation>> {
    person_query(|it, viewer| viewer.within_reach(it.brokers.reservations(), |it| &it.app))
}

#[update]
async fn reservation_change(
    app: AppId,
    actions: Vec<ReservationAction>,
) -> Reply<Vec<Reservation>> {
    let change = async |owner: &Identity, actions: Vec<_>| {
        kernel().brokers.change_reservations(owner.signer, &app, &actions)
    };
    owner_action("reservation.change", &app, actions, change).await
}

#[query]
fn connection_list() -> Reply<Vec<Connection>> {
    person_query(|it, viewer| it.brokers.connections(viewer))?
}

/// Not even a hash of the account's secrets goes into the row.
async fn account_action<T>(
    audience: Audience,
    action: &str,
    account: Account,
    run: impl AsyncFnOnce(&Identity, Account) -> Reply<T>,
) -> Reply<T> {
    let target = kernel().brokers.label(&account);
    let run = async |person: &Identity, ()| run(person, account).await;
    kernel().access.act(audience, msg_caller(), action, &target, (), run).await
}

#[update]
async fn connection_add(new: NewCredential) -> Reply<Connection> {
    let account = Account::new(&new.app, &new.provider, new.account.clone());
    account_action(Owners, "connection.add", account, async |_, _| kernel().brokers.connect(new))
        .await
}

#[update]
async fn connection_try(app: AppId, provider: String, name: Option<String>) -> Reply<Connection> {
    let try_key = async |owner: &Identity, asked| {
        kernel().brokers.try_key(&kernel().brokers.account_for(owner, asked)?).await
    };
    account_action(Owners, "connection.try", Account::new(&app, &provider, name), try_key).await
}

#[update]
async fn connection_begin(request: FlowRequest) -> Reply<Flow> {
    let account = Account::new(&request.app, &request.provider, request.account.clone());
    let begin = async |person: &Identity, _| kernel().brokers.begin_sign_in(person, request).await;
    account_action(People, "connection.begin", account, begin).await
}

#[update]
async fn connection_complete(
    flow_id: String,
    code: String,
    iss: Option<String>,
) -> Reply<Connection> {
    let complete = async |person: &Identity, ()| {
        kernel().brokers.complete_sign_in(person, &flow_id, &code, iss.as_deref()).await
    };
    person_action("connection.complete", "", (), complete).await
}

#[update]
async fn connection_acquire(frame: Frame, provider: String) -> Reply<Secret> {
    let acquire = async |person: &Identity, asked| {
        let frame = frame_identity(&frame)?;
        let key =
            kernel().brokers.acquire_key(&kernel().brokers.account_for(person, asked)?).await?;
        kernel().access.recheck(&frame).map(|_| key)
    };
    account_action(People, "connection.acquire", Account::new(&frame.app, &provider, None), acquire)
        .await
}

#[update]
async fn connection_remove(
    app: AppId,
    provider: String,
    name: Option<String>,
) -> Reply<Connection> {
    let remove = async |person: &Identity, asked| {
        kernel().brokers.disconnect(&kernel().brokers.account_for(person, asked)?)
    };
    account_action(People, "connection.remove", Account::new(&app, &provider, name), remove).await
}

#[query]
fn vetkey_list() -> Reply<Vec<KeySlot>> {
    kernel().brokers.key_slots(&caller(None)?)
}

/// An update only because it may ask the network. Like any read, it is not a row.
#[update]
async fn vetkey_public(key: KeyName) -> Reply<PublicKey> {
    kernel().brokers.public_key(&caller(None)?, key).await
}

#[update]
async fn vetkey_change(app: AppId, slot: String, action: KeyAction) -> Reply<Option<KeySlot>> {
    let change = async |owner: &Identity, action| {
        kernel().brokers.change_slot(owner, &app, &slot, action).await
    };
    owner_action(&format!("vetkey.{}", action.verb()), format!("{app} {slot}"), action, change)
        .await
}

#[update]
async fn vetkey_derive(derivation: Derivation) -> Reply<DerivedKey> {
    let Derivation { frame, slot, generation, .. } = &derivation;
    let target = format!("{} {slot} {generation}", frame.app);
    let derive = async |_: &Identity, derivation: Derivation| {
        kernel().brokers.derive_key(&frame_identity(&derivation.frame)?, derivation).await
    };
    person_action("vetkey.derive", target, derivation, derive).await
}
