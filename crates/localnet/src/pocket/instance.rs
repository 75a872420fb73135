//! The routes of one PocketIC instance.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use candid::Principal;
use pocket_ic::common::rest::{
    InitialTime, InstanceConfig, RawAddCycles, RawCanisterCall, RawCanisterId, RawCanisterResult,
    RawCycles, RawEffectivePrincipal, RawIngressStatusArgs, RawMessageId, RawPrincipalId,
    RawStableMemory, RawSubnetId, RawTime, Topology,
};
use pocket_ic::{RejectCode, RejectResponse};
use serde::{Serialize, de::DeserializeOwned};

use super::{PocketIcConfig, outcalls, topology};
use crate::encoding::sha256;
use crate::http::Refusal;
use crate::limits::{GIB, INGRESS_BYTES, SECOND};
use crate::node::Node;
use crate::reject::{self, Reject};
use crate::replica::{Canister, History, Mainnet, Progress, Replica, RequestId, State, UserCall};
use crate::store::Store;
use crate::wasm::Pages;

/// 6 May 2021, where PocketIC's clock starts.
const GENESIS: u64 = 1_620_328_630 * SECOND;
/// The year 2500, which leaves room to add any timeout to the clock.
const END_OF_TIME: u64 = 16_725_225_600 * SECOND;
/// Awaiting a call gives up after this many rounds that had no message to deliver.
const MAX_IDLE_ROUNDS: usize = 100;
const MAX_ROUNDS: usize = 100_000;
const LIVE_WAIT: Duration = Duration::from_secs(360);
const MAX_STABLE_DOWNLOAD_BYTES: u64 = GIB;

pub struct Instance {
    pub node: Node,
    pub topology: Topology,
    /// Written once, when the instance is deleted.
    store: Mutex<Option<Store>>,
}

impl Instance {
    pub fn new(asked: &InstanceConfig, server: &PocketIcConfig) -> Result<Self, Refusal> {
        topology::check(asked)?;
        let (time, live) = match asked.initial_time {
            Some(InitialTime::Timestamp(RawTime { nanos_since_epoch })) => {
                (nanos_since_epoch, false)
            }
            Some(InitialTime::AutoProgress(_)) => (GENESIS, true),
            None => (GENESIS, false),
        };
        check_time(time, GENESIS)?;
        let cache = server.module_cache.as_deref();
        let store = asked.state_dir.as_deref().map(Store::open).transpose();
        let store = store.map_err(Refusal::bad_request)?;
        let saved = store.as_ref().map_or(Ok(None), |store| store.load(cache));
        let mut state = match saved.map_err(Refusal::bad_request)? {
            Some((state, _)) => state,
            // The same keys and randomness every time, so that a failing test fails again.
            None => State::new(sha256(b"localnet instance"), time),
        };
        state.master_keys.extend(topology::master_keys(&asked.subnet_config_set));
        let replica = Replica::new(state, History::default(), server.chaos, server.mainnet, cache);
        let node = Node::spawn(replica, None, None, live).map_err(Refusal::bad_request)?;
        Ok(Self {
            topology: topology::describe(&asked.subnet_config_set, node.keys.subnet_id),
            node,
            store: Mutex::new(store),
        })
    }

    /// Saves the canisters, if the instance has a directory. The answers to past calls are not kept.
    pub async fn save(&self) -> Result<(), Refusal> {
        let store = self.store.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Some(mut store) = store else { return Ok(()) };
        let saved = self.node.with(move |replica| store.save(replica, Default::default())).await?;
        saved.map_err(Refusal::bad_request)
    }

    pub async fn serve(
        &self,
        method: Method,
        endpoint: &str,
        body: &[u8],
    ) -> Result<Response, Refusal> {
        let node = &self.node;
        match (method, endpoint) {
            (Method::POST, "update/submit_ingress_message") => {
                json(self.submit(parse(body)?).await?)
            }
            (Method::POST, "update/await_ingress_message") => {
                json(self.await_call(parse(body)?).await?)
            }
            (Method::POST, "read/ingress_status") => json(self.call_status(parse(body)?).await?),
            (Method::POST, "read/query") => {
                let call = self.user_call(parse(body)?)?;
                json(for_client(node.with(|replica| replica.query(call)).await?, false))
            }

            (Method::POST, "update/tick") => json(node.with(tick).await?),
            (Method::GET, "read/get_time") => {
                json(RawTime { nanos_since_epoch: node.with(|replica| replica.time()).await? })
            }
            (Method::POST, "update/set_time" | "update/set_certified_time") => {
                let RawTime { nanos_since_epoch: time } = parse(body)?;
                let set = move |it: &mut Replica| {
                    check_time(time, it.time()).map(|()| it.advance_to(time))
                };
                json(node.with(set).await??)
            }
            (Method::GET, "auto_progress") => json(node.drive(|driver| driver.live).await?),
            (Method::POST, "auto_progress") => json(node.drive(|driver| driver.live = true).await?),
            (Method::POST, "stop_progress") => {
                json(node.drive(|driver| driver.live = false).await?)
            }

            (Method::POST, "read/get_cycles") => {
                let RawCanisterId { canister_id } = parse(body)?;
                json(self.with_canister(&canister_id, |it| RawCycles { cycles: it.balance }).await?)
            }
            (Method::POST, "update/add_cycles") => {
                let RawAddCycles { canister_id, amount } = parse(body)?;
                let deposit = move |canister: &mut Canister| {
                    canister.deposit(amount);
                    RawCycles { cycles: canister.balance }
                };
                json(self.with_canister(&canister_id, deposit).await?)
            }
            (Method::POST, "read/get_controllers") => {
                let RawCanisterId { canister_id } = parse(body)?;
                let controllers =
                    self.with_canister(&canister_id, |it| it.settings.controller_list()).await?;
                json(Vec::from_iter(controllers.into_iter().map(RawPrincipalId::from)))
            }
            (Method::POST, "read/get_stable_memory") => {
                json(self.stable_memory(parse(body)?).await?)
            }
            (Method::POST, "read/get_subnet") => {
                let id = principal(&parse::<RawCanisterId>(body)?.canister_id)?;
                let exists = node.with(move |replica| replica.canister(id).is_ok()).await?;
                json(exists.then(|| RawSubnetId::from(node.keys.subnet_id)))
            }

            (Method::GET, "read/get_canister_http") => json(node.with(outcalls::list).await?),
            (Method::POST, "update/mock_canister_http") => {
                let mock = parse(body)?;
                json(node.with(|replica| outcalls::mock(replica, mock)).await??)
            }

            (Method::GET, "read/topology" | "_/topology") => json(&self.topology),
            (Method::POST, "read/pub_key") => {
                let id = principal(&parse::<RawSubnetId>(body)?.subnet_id)?;
                let key =
                    self.topology.subnet_configs.contains_key(&id).then_some(&node.keys.root_key);
                json(key.ok_or_else(|| Refusal::not_found("there is no such subnet"))?)
            }
            (method, _) => Err(Refusal::not_implemented(format_args!("{method} {endpoint}"))),
        }
    }

    pub async fn set_stable_memory(
        &self,
        canister: &[u8],
        bytes: &[u8],
    ) -> Result<Response, Refusal> {
        let pages = Pages::from_bytes(bytes);
        json(self.with_canister(canister, |canister| canister.memory.stable = pages).await?)
    }

    async fn stable_memory(&self, canister: RawCanisterId) -> Result<RawStableMemory, Refusal> {
        let pages =
            self.with_canister(&canister.canister_id, |it| it.memory.stable.clone()).await?;
        if pages.bytes() > MAX_STABLE_DOWNLOAD_BYTES {
            return Err(Refusal::bad_request("the stable memory is too large to download"));
        }
        let mut blob = vec![0; pages.bytes() as usize];
        pages.read(0, &mut blob);
        Ok(RawStableMemory { blob })
    }

    async fn submit(
        &self,
        raw: RawCanisterCall,
    ) -> Result<Result<RawMessageId, RejectResponse>, Refusal> {
        let effective_principal = raw.effective_principal.clone();
        let call = self.user_call(raw)?;
        let submitted = self.node.with(|replica| {
            let id = sha256(&replica.serial().to_be_bytes());
            replica
                .submit(id, call, false)
                .map(|()| RawMessageId { effective_principal, message_id: id.to_vec() })
        });
        Ok(submitted.await?.map_err(|reject| rejection(reject, false)))
    }

    async fn await_call(&self, message: RawMessageId) -> Result<RawCanisterResult, Refusal> {
        let id = request_id(&message)?;
        let ticked =
            self.node.drive(move |it| (!it.live).then(|| tick_until_answered(&mut it.replica, id)));
        let response = match ticked.await? {
            Some(response) => response,
            None => {
                tokio::time::timeout(LIVE_WAIT, self.node.response(id)).await.ok().transpose()?
            }
        };
        let response =
            response.ok_or_else(|| Refusal::bad_request("the call is not being answered"))?;
        Ok(for_client(response, true))
    }

    async fn call_status(
        &self,
        args: RawIngressStatusArgs,
    ) -> Result<Option<RawCanisterResult>, Refusal> {
        let id = request_id(&args.raw_message_id)?;
        let caller = args.raw_caller.map(|caller| principal(&caller.principal_id)).transpose()?;
        let status = self.node.with(move |replica| match (replica.history.get(&id), caller) {
            (Some(record), Some(caller)) if record.sender != caller => {
                Err(Refusal::forbidden("only its sender can read a call's status"))
            }
            _ => Ok(replica.history.response(&id).cloned()),
        });
        Ok(status.await??.map(|response| for_client(response, true)))
    }

    fn user_call(&self, raw: RawCanisterCall) -> Result<UserCall, Refusal> {
        if raw.sender_info.is_some() {
            return Err(Refusal::not_implemented("sender_info"));
        }
        if let RawEffectivePrincipal::SubnetId(id) = &raw.effective_principal
            && id != self.node.keys.subnet_id.as_slice()
        {
            return Err(Refusal::not_implemented("a canister outside the application subnet"));
        }
        if raw.method.len() + raw.payload.len() > INGRESS_BYTES {
            return Err(Refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("a call may hold {INGRESS_BYTES} bytes"),
            ));
        }
        let (sender, canister) = (principal(&raw.sender)?, principal(&raw.canister_id)?);
        Ok(UserCall { sender, canister, method: raw.method, arg: raw.payload })
    }

    async fn with_canister<T: Send + 'static>(
        &self,
        id: &[u8],
        job: impl FnOnce(&mut Canister) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let id = principal(id)?;
        self.node
            .with(move |replica| replica.canister_mut(id).map(job))
            .await?
            .map_err(Refusal::not_found)
    }
}

fn tick(replica: &mut Replica) {
    replica.advance_to(replica.time() + replica.mainnet.map_or(1, Mainnet::round_nanos));
    replica.round();
}

fn tick_until_answered(replica: &mut Replica, id: RequestId) -> Option<reject::Response> {
    let mut idle_rounds = 0;
    for _ in 0..MAX_ROUNDS {
        if !matches!(replica.history.get(&id)?.progress, Progress::Processing)
            || idle_rounds == MAX_IDLE_ROUNDS
        {
            break;
        }
        idle_rounds += usize::from(!replica.has_messages());
        tick(replica);
    }
    replica.history.response(&id).cloned()
}

fn check_time(time: u64, earliest: u64) -> Result<(), Refusal> {
    if (earliest..END_OF_TIME).contains(&time) {
        return Ok(());
    }
    Err(Refusal::bad_request(format_args!("the time must be between {earliest} and {END_OF_TIME}")))
}

fn for_client(response: reject::Response, certified: bool) -> RawCanisterResult {
    response.map(|reply| reply.into_vec()).map_err(|reject| rejection(reject, certified)).into()
}

fn rejection(reject: Reject, certified: bool) -> RejectResponse {
    RejectResponse {
        reject_code: RejectCode::try_from(u64::from(reject.code()))
            .expect("error codes run from 101 to 602"),
        reject_message: reject.message,
        error_code: reject.error,
        certified,
    }
}

fn principal(bytes: &[u8]) -> Result<Principal, Refusal> {
    Principal::try_from_slice(bytes).map_err(Refusal::bad_request)
}

fn request_id(message: &RawMessageId) -> Result<RequestId, Refusal> {
    message.message_id[..].try_into().map_err(|_| Refusal::bad_request("a message id has 32 bytes"))
}

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(body).map_err(Refusal::bad_request)
}

pub fn json(value: impl Serialize) -> Result<Response, Refusal> {
    Ok(Json(value).into_response())
}
