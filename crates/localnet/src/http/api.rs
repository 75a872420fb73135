//! The HTTPS interface that agents use: status, call, query and read_state.

use std::time::Duration;

use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use candid::Principal;
use ic_transport_types::{
    Envelope, EnvelopeContent, QueryResponse, ReadStateResponse, RejectCode, RejectResponse,
    ReplyResponse, TransportCallResponse,
};
use serde::Serialize;
use serde_bytes::Bytes;

use super::auth::{self, Authority};
use super::read_state::{self, Scope};
use super::{Refusal, read_body};
use crate::encoding::to_cbor;
use crate::limits;
use crate::node::Node;
use crate::reject::Reject;
use crate::replica::{RequestId, UserCall};

/// How long a synchronous call is held open before the agent is told to poll.
const SYNCHRONOUS_WAIT: Duration = Duration::from_secs(3);

#[derive(Serialize)]
struct Status<'a> {
    impl_version: &'static str,
    replica_health_status: &'static str,
    root_key: &'a Bytes,
    /// localnet's own, for clients that allow for nodes which lag.
    round_ms: u64,
}

/// Serves a request whose path is `prefix` followed by `/api/…`.
pub async fn serve(node: &Node, prefix: &str, request: Request) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let path = head.uri.path().strip_prefix(prefix).unwrap_or_default();
    let (version, scope, id, action) =
        match (&head.method, &path.split('/').collect::<Vec<_>>()[..]) {
            (&Method::GET, ["", "api", "v2", "status"]) => return Ok(status(node)),
            (&Method::POST, &["", "api", version, scope, id, action]) => {
                (version, scope, id, action)
            }
            _ => {
                return Err(Refusal::not_found(format_args!(
                    "there is no endpoint {} {path}",
                    head.method
                )));
            }
        };
    let id = Principal::from_text(id).map_err(Refusal::bad_request)?;
    if head.headers.get(header::CONTENT_TYPE).is_none_or(|kind| kind != "application/cbor") {
        return Err(Refusal::bad_request("the content type must be application/cbor"));
    }
    let body = read_body(body, limits::INGRESS_BYTES).await?;
    let envelope: Envelope = serde_cbor::from_slice(&body).map_err(Refusal::bad_request)?;
    let now = node.with(|replica| replica.time()).await?;
    let authority = auth::authenticate(&envelope, now, &node.keys)?;

    use EnvelopeContent::{Call, Query, ReadState};
    match (version, scope, action, envelope.content.into_owned()) {
        (_, "canister", "call", Call { sender, canister_id, method_name, arg, .. }) => {
            let call = UserCall { sender, canister: canister_id, method: method_name, arg };
            authority.permit_update()?;
            check_address(&call, id, &authority)?;
            update(node, *authority.request_id, call, version != "v2").await
        }
        ("v2" | "v3", "canister", "query", Query { sender, canister_id, method_name, arg, .. }) => {
            let call = UserCall { sender, canister: canister_id, method: method_name, arg };
            check_address(&call, id, &authority)?;
            query(node, call, &authority, now).await
        }
        ("v2" | "v3", "canister" | "subnet", "read_state", ReadState { paths, .. }) => {
            let scope = if scope == "subnet" { Scope::Subnet(id) } else { Scope::Canister(id) };
            let witness =
                node.with(move |replica| read_state::witness(replica, scope, &authority, &paths));
            Ok(cbor(&ReadStateResponse { certificate: node.keys.certify(witness.await??) }))
        }
        _ => Err(Refusal::bad_request(format_args!("{path} does not take this request"))),
    }
}

fn status(node: &Node) -> Response {
    cbor(&Status {
        impl_version: env!("CARGO_PKG_VERSION"),
        replica_health_status: "healthy",
        root_key: Bytes::new(&node.keys.root_key),
        round_ms: node.mainnet.map_or(0, |mainnet| mainnet.round.as_millis() as u64),
    })
}

fn check_address(
    call: &UserCall,
    effective: Principal,
    authority: &Authority,
) -> Result<(), Refusal> {
    match call.subject() {
        Some(subject) if subject != effective => Err(Refusal::bad_request(format_args!(
            "the effective canister id of this call is {subject}, not {effective}"
        ))),
        _ => authority.permit_target(call.canister),
    }
}

async fn update(
    node: &Node,
    id: RequestId,
    call: UserCall,
    synchronous: bool,
) -> Result<Response, Refusal> {
    if let Err(reject) = node.with(move |replica| replica.submit(id, call, true)).await? {
        let reject = for_agent(reject);
        let tagged = TransportCallResponse::NonReplicatedRejection(reject.clone());
        return Ok(if synchronous { cbor(&tagged) } else { cbor(&reject) });
    }
    if !synchronous || tokio::time::timeout(SYNCHRONOUS_WAIT, node.response(id)).await.is_err() {
        return Ok(StatusCode::ACCEPTED.into_response());
    }
    let witness = node.with(move |replica| {
        let witness = replica.witness([&[b"request_status", &id[..]][..]]);
        replica.note_seen(id);
        witness
    });
    Ok(cbor(&TransportCallResponse::Replied { certificate: node.keys.certify(witness.await?) }))
}

async fn query(
    node: &Node,
    call: UserCall,
    authority: &Authority,
    now: u64,
) -> Result<Response, Refusal> {
    let mut response = match node.with(|replica| replica.on_any_node(|it| it.query(call))).await? {
        Ok(reply) => QueryResponse::Replied {
            reply: ReplyResponse { arg: reply.into_vec() },
            signatures: vec![],
        },
        Err(reject) => QueryResponse::Rejected { reject: for_agent(reject), signatures: vec![] },
    };
    let signature = node.keys.sign_as_node(&response.signable(authority.request_id, now), now);
    let (QueryResponse::Replied { signatures, .. } | QueryResponse::Rejected { signatures, .. }) =
        &mut response;
    signatures.push(signature);
    Ok(cbor(&response))
}

fn for_agent(reject: Reject) -> RejectResponse {
    RejectResponse {
        reject_code: RejectCode::try_from(u64::from(reject.code()))
            .expect("only canisters see code 6"),
        error_code: Some(reject.error.to_string()),
        reject_message: reject.message,
    }
}

fn cbor(value: &impl Serialize) -> Response {
    ([(header::CONTENT_TYPE, "application/cbor")], to_cbor(value)).into_response()
}
