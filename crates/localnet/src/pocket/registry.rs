//! The server's own routes: its instances, their gateways, and uploaded blobs.

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use pocket_ic::common::rest::{
    CreateHttpGatewayResponse, CreateInstanceResponse, HttpGatewayBackend, HttpGatewayConfig,
    HttpGatewayInfo, InstanceConfig, InstanceHttpGatewayConfig, RawSetStableMemory,
};

use super::PocketIcConfig;
use super::instance::{Instance, json, parse};
use crate::encoding::{Hash, gunzip, sha256};
use crate::http::{self, Refusal, Server, api, read_body};
use crate::limits::MIB;

const MAX_BODY_BYTES: usize = 1024 * MIB;
const MAX_INSTANCES: usize = 256;
/// Clients use a blob right after uploading it, so only the latest are kept.
const MAX_BLOBS: usize = 16;

pub struct Registry {
    config: PocketIcConfig,
    inner: Mutex<Inner>,
}

struct Inner {
    next_id: usize,
    instances: BTreeMap<usize, Arc<Instance>>,
    /// Each with the id of the instance that it serves.
    gateways: BTreeMap<usize, (usize, Server)>,
    blobs: VecDeque<(Hash, Bytes)>,
    last_request: Instant,
}

impl Registry {
    pub fn new(config: PocketIcConfig) -> Self {
        let inner = Inner {
            next_id: 0,
            instances: BTreeMap::new(),
            gateways: BTreeMap::new(),
            blobs: VecDeque::new(),
            last_request: Instant::now(),
        };
        Self { config, inner: Mutex::new(inner) }
    }

    pub fn router(self: &Arc<Self>) -> Router {
        let serve = async |State(registry): State<Arc<Self>>, request| {
            registry.lock().last_request = Instant::now();
            let response = registry.route(request).await;
            registry.lock().last_request = Instant::now();
            response.unwrap_or_else(|Refusal(status, message)| {
                (status, Json(serde_json::json!({ "message": message }))).into_response()
            })
        };
        Router::new().fallback(serve).with_state(self.clone())
    }

    pub fn idle_time(&self) -> Duration {
        let inner = self.lock();
        let is_busy = inner.instances.values().any(|instance| Arc::strong_count(instance) > 1);
        if is_busy || !inner.gateways.is_empty() {
            Duration::ZERO
        } else {
            inner.last_request.elapsed()
        }
    }

    async fn route(&self, request: Request) -> Result<Response, Refusal> {
        let path = request.uri().path().to_owned();
        let segments: Vec<_> = path.trim_matches('/').splitn(3, '/').collect();
        if let ["instances", id, rest] = segments[..]
            && rest.starts_with("api/")
        {
            let instance = self.instance(number(id)?)?;
            let response = api::serve(&instance.node, &format!("/instances/{id}"), request).await;
            return Ok(response.into_response());
        }

        let (head, body) = request.into_parts();
        let body = read_body(body, MAX_BODY_BYTES).await?;
        match (head.method, &segments[..]) {
            (Method::GET, ["status"]) => json(()),
            (Method::POST, ["instances"]) => {
                json(self.create_instance(parse(&body)?).unwrap_or_else(|Refusal(_, message)| {
                    CreateInstanceResponse::Error { message }
                }))
            }
            (Method::DELETE, ["instances", id]) => match self.take_instance(number(id)?) {
                Some(instance) => json(instance.save().await?),
                None => json(()),
            },
            (Method::POST, ["instances", id, "update/set_stable_memory"]) => {
                let RawSetStableMemory { canister_id, blob_id } = parse(&body)?;
                let blob = self.blob(&blob_id.0)?;
                self.instance(number(id)?)?.set_stable_memory(&canister_id, &blob).await
            }
            (method, ["instances", id, endpoint]) => {
                self.instance(number(id)?)?.serve(method, endpoint, &body).await
            }
            (Method::POST, ["http_gateway"]) => json(match self.forward(parse(&body)?) {
                Ok(info) => CreateHttpGatewayResponse::Created(info),
                Err(Refusal(_, message)) => CreateHttpGatewayResponse::Error { message },
            }),
            (Method::POST, ["http_gateway", id, "stop"]) => {
                let gateway = self.lock().gateways.remove(&number(id)?);
                if let Some((_, server)) = gateway {
                    server.stop().await;
                }
                json(())
            }
            (Method::POST, ["blobstore"]) => {
                let blob = match head.headers.get(header::CONTENT_ENCODING) {
                    Some(_) => gunzip(&body, MAX_BODY_BYTES).map_err(Refusal::bad_request)?.into(),
                    None => body,
                };
                Ok(hex::encode(self.keep_blob(blob)).into_response())
            }
            (method, _) => Err(Refusal::not_implemented(format_args!("{method} {path}"))),
        }
    }

    fn create_instance(&self, config: InstanceConfig) -> Result<CreateInstanceResponse, Refusal> {
        if self.lock().instances.len() >= MAX_INSTANCES {
            return Err(Refusal::bad_request(format_args!(
                "the server holds {MAX_INSTANCES} instances"
            )));
        }
        let instance = Instance::new(&config, &self.config)?;
        let instance_id = self.next_id();
        let gateway =
            config.http_gateway_config.map(|it| self.open_gateway(instance_id, &instance, it));
        let http_gateway_info = gateway.transpose()?;
        let topology = instance.topology.clone();
        self.lock().instances.insert(instance_id, Arc::new(instance));
        Ok(CreateInstanceResponse::Created { instance_id, topology, http_gateway_info })
    }

    fn take_instance(&self, id: usize) -> Option<Arc<Instance>> {
        let mut inner = self.lock();
        inner.gateways.retain(|_, (instance, _)| *instance != id);
        inner.instances.remove(&id)
    }

    pub fn instance(&self, id: usize) -> Result<Arc<Instance>, Refusal> {
        self.lock()
            .instances
            .get(&id)
            .cloned()
            .ok_or_else(|| Refusal::not_found("there is no such instance"))
    }

    fn forward(&self, config: HttpGatewayConfig) -> Result<HttpGatewayInfo, Refusal> {
        let HttpGatewayBackend::PocketIcInstance(id) = config.forward_to else {
            return Err(Refusal::not_implemented("a gateway to another replica"));
        };
        let config = InstanceHttpGatewayConfig {
            ip_addr: config.ip_addr,
            port: config.port,
            domains: config.domains,
            https_config: config.https_config,
            domain_custom_provider_local_file: config.domain_custom_provider_local_file,
        };
        self.open_gateway(id, &*self.instance(id)?, config)
    }

    fn open_gateway(
        &self,
        id: usize,
        instance: &Instance,
        config: InstanceHttpGatewayConfig,
    ) -> Result<HttpGatewayInfo, Refusal> {
        let is_plain = config.https_config.is_none()
            && config.domain_custom_provider_local_file.is_none()
            && config.domains.iter().flatten().all(|domain| domain == "localhost")
            && config
                .ip_addr
                .is_none_or(|address| address.parse() == Ok(IpAddr::from([127, 0, 0, 1])));
        if !is_plain {
            return Err(Refusal::not_implemented("a gateway other than plain HTTP on localhost"));
        }
        let server = http::bind(config.port.unwrap_or(0))
            .and_then(|listener| {
                Server::spawn(listener, http::router(instance.node.clone(), <_>::default()))
            })
            .map_err(Refusal::bad_request)?;
        let info = HttpGatewayInfo { instance_id: self.next_id(), port: server.port() };
        self.lock().gateways.insert(info.instance_id, (id, server));
        Ok(info)
    }

    fn keep_blob(&self, blob: Bytes) -> Hash {
        let hash = sha256(&blob);
        let blobs = &mut self.lock().blobs;
        blobs.push_front((hash, blob));
        blobs.truncate(MAX_BLOBS);
        hash
    }

    fn blob(&self, id: &[u8]) -> Result<Bytes, Refusal> {
        let blob =
            self.lock().blobs.iter().find(|(hash, _)| hash == id).map(|(_, blob)| blob.clone());
        blob.ok_or_else(|| Refusal::not_found("there is no such blob"))
    }

    fn next_id(&self) -> usize {
        let mut inner = self.lock();
        inner.next_id += 1;
        inner.next_id - 1
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn number(id: &str) -> Result<usize, Refusal> {
    id.parse().map_err(Refusal::bad_request)
}
