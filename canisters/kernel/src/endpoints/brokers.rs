//! The brokers' part of the Candid interface.

use candid::Principal;
use ic_cdk::{query, update};
use ic_cdk_management_canister::{HttpRequestResult, TransformArgs};
use neutron_broker::catalogue;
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

use super::{Reply, owner_action, owner_query};
use crate::{
    brokers::{
        self,
        calls::{self, reservations},
        clock::timers,
        connections::{self, sign_in},
        expected,
        keys::{self, slots},
        outcalls, randomness, webhooks,
    },
    identity::Identity,
};

/// A row's target. It holds no word that is not a provider's, which could be a misplaced key.
fn connection(app: &AppId, provider: &str) -> String {
    format!("{app} {}", catalogue::provider(provider).map_or("(unknown)", |known| known.id))
}

fn frame_identity(frame: &Frame) -> Reply<Identity> {
    Identity::of_caller(Some(Credential::Frame(frame.clone())))
}

#[update]
async fn http_request_update(request: Request) -> Response {
    webhooks::deliver(request).await
}

#[update]
async fn broker_https(outcall: Outcall) -> Reply<OutcallReply> {
    outcalls::request(Kind::HttpsOutcalls, outcall).await
}

#[update]
async fn broker_provider(outcall: Outcall) -> Reply<OutcallReply> {
    outcalls::request(Kind::ProviderCalls, outcall).await
}

#[query(hidden = true)]
fn outcall_transform(arguments: TransformArgs) -> HttpRequestResult {
    outcalls::transform(arguments)
}

#[update]
async fn broker_call(batch: CallBatch) -> Reply<Vec<Reply<ByteBuf>>> {
    calls::call_batch(batch).await
}

#[query]
fn broker_can_call(canister: Principal, method: String) -> Reply<bool> {
    calls::can_call(canister, &method)
}

#[update]
async fn broker_random() -> Reply<ByteBuf> {
    randomness::fresh_bytes().await.map(ByteBuf::from)
}

#[update]
fn broker_timer_arm(key: String, function: String, delay_seconds: u64) -> Reply<Millis> {
    timers::arm(key, function, delay_seconds)
}

#[update]
fn broker_timer_cancel(key: String) -> Reply<()> {
    timers::cancel(key)
}

#[update]
fn broker_webhook_expect(route: String, tokens: Vec<String>) -> Reply<()> {
    expected::add(&route, &tokens)
}

#[query]
fn resource_list() -> Reply<Vec<Resource>> {
    brokers::list(&Identity::of_caller(None)?)
}

#[update]
async fn resource_switch(name: ResourceName, enabled: bool) -> Reply<()> {
    let action = if enabled { "resource.enable" } else { "resource.disable" };
    let target = format!("{} {} {}", name.app, name.kind, name.id);
    owner_action(action, target, name, async |_, name| brokers::switch(&name, enabled)).await
}

#[query]
fn reservation_list() -> Reply<Vec<Reservation>> {
    owner_query(reservations::list)
}

#[update]
async fn reservation_change(
    app: AppId,
    actions: Vec<ReservationAction>,
) -> Reply<Vec<Reservation>> {
    let change = async |owner: &Identity, actions: Vec<_>| {
        reservations::change(owner.signer(), &app, &actions)
    };
    owner_action("reservation.change", &app, actions, change).await
}

#[query]
fn connection_list() -> Reply<Vec<Connection>> {
    owner_query(connections::list)?
}

/// Not even a hash of the secrets goes into the row.
#[update]
async fn connection_add(new: NewCredential) -> Reply<Connection> {
    let target = connection(&new.app, &new.provider);
    owner_action("connection.add", target, (), async |_, ()| connections::add(new)).await
}

#[update]
async fn connection_begin(request: FlowRequest) -> Reply<Flow> {
    let target = connection(&request.app, &request.provider);
    owner_action("connection.begin", target, request, sign_in::begin).await
}

#[update]
async fn connection_complete(flow_id: String, code: String) -> Reply<Connection> {
    let complete = async |owner: &Identity, ()| sign_in::complete(owner, &flow_id, &code).await;
    owner_action("connection.complete", "", (), complete).await
}

#[update]
async fn connection_acquire(frame: Frame, provider: String) -> Reply<Secret> {
    let acquire = async |_: &Identity, ()| {
        frame_identity(&frame)?;
        connections::acquire(&frame.app, &provider)
    };
    owner_action("connection.acquire", connection(&frame.app, &provider), (), acquire).await
}

#[update]
async fn connection_remove(app: AppId, provider: String) -> Reply<Connection> {
    let remove = async |_: &Identity, ()| connections::remove(&app, &provider);
    owner_action("connection.remove", connection(&app, &provider), (), remove).await
}

#[query]
fn vetkey_list() -> Reply<Vec<KeySlot>> {
    slots::list(&Identity::of_caller(None)?)
}

/// An update only because it may ask the network. Like any read, it is not a row.
#[update]
async fn vetkey_public(key: KeyName) -> Reply<PublicKey> {
    keys::public_key(&Identity::of_caller(None)?, key).await
}

#[update]
async fn vetkey_change(app: AppId, slot: String, action: KeyAction) -> Reply<Option<KeySlot>> {
    let change = async |owner: &Identity, action| slots::change(owner, &app, &slot, action).await;
    owner_action(&format!("vetkey.{}", action.verb()), format!("{app} {slot}"), action, change)
        .await
}

#[update]
async fn vetkey_derive(derivation: Derivation) -> Reply<DerivedKey> {
    let Derivation { frame, slot, generation, .. } = &derivation;
    let target = format!("{} {slot} {generation}", frame.app);
    let derive = async |_: &Identity, derivation: Derivation| {
        keys::derive(&frame_identity(&derivation.frame)?, derivation).await
    };
    owner_action("vetkey.derive", target, derivation, derive).await
}
