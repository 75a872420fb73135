//! The HTTPS interface: authentication, certificates and polling.

use std::time::{Duration, SystemTime};

use candid::Principal;
use ic_agent::agent::{CallResponse, EnvelopeContent};
use ic_agent::identity::{
    BasicIdentity, DelegatedIdentity, Delegation, Prime256v1Identity, Secp256k1Identity,
    SignedDelegation,
};
use ic_agent::{AgentError, Certificate, Identity, Signature};
use ic_certification::{HashTree, LookupResult, labeled, leaf};
use ic_management_canister_types::CanisterIdRecord;
use ic_transport_types::DelegationPermissions;
use serde_bytes::ByteBuf;
use sha2::{Digest, Sha256};

use crate::support::live::*;
use crate::support::{go, number};

const WHO_AM_I: &str = r#"(func (export "canister_query who")
    (call $msg_caller_copy (i32.const 0) (i32.const 0) (call $msg_caller_size))
    (call $reply_with (i32.const 0) (call $msg_caller_size)))"#;

const CERTIFYING: &str = r#"
    (func (export "canister_update certify") (call $certified_data_set (call $load_arg))
      (call $msg_reply))
    (func (export "canister_query certificate")
      (call $data_certificate_copy (global.get $arg) (i32.const 0) (call $data_certificate_size))
      (call $reply_with (global.get $arg) (call $data_certificate_size)))"#;

fn key(seed: u8) -> BasicIdentity {
    BasicIdentity::from_raw_key(&[seed; 32])
}

fn minutes_from_now(minutes: u64) -> u64 {
    (SystemTime::UNIX_EPOCH.elapsed().unwrap() + Duration::from_secs(60 * minutes)).as_nanos()
        as u64
}

/// A delegation to `key(2)`.
fn delegation() -> Delegation {
    Delegation {
        pubkey: key(2).public_key().unwrap(),
        expiration: minutes_from_now(10),
        targets: None,
        permissions: None,
    }
}

fn delegated(from: Vec<u8>, delegation: Delegation, signature: Vec<u8>) -> DelegatedIdentity {
    DelegatedIdentity::new_unchecked(
        from,
        Box::new(key(2)),
        vec![SignedDelegation { delegation, signature }],
    )
}

/// Signs as the inner identity would, and then spoils the signature.
struct Tampered(Box<dyn Identity>);

impl Identity for Tampered {
    fn sender(&self) -> Result<Principal, String> {
        self.0.sender()
    }

    fn public_key(&self) -> Option<Vec<u8>> {
        self.0.public_key()
    }

    fn sign(&self, content: &EnvelopeContent) -> Result<Signature, String> {
        let mut signed = self.0.sign(content)?;
        signed.signature.as_mut().unwrap()[40] ^= 1;
        Ok(signed)
    }
}

/// Signatures, and Authentication: each scheme is accepted, and really checked.
#[tokio::test]
async fn signatures_are_verified() {
    let network = network().await;
    let canister = deploy(&agent(network.port()).await, WHO_AM_I).await;
    let identities: [fn() -> Box<dyn Identity>; 3] = [
        || Box::new(key(1)),
        || {
            Box::new(Secp256k1Identity::from_private_key(
                k256::SecretKey::from_slice(&[1; 32]).unwrap(),
            ))
        },
        || {
            Box::new(Prime256v1Identity::from_private_key(
                p256::SecretKey::from_slice(&[1; 32]).unwrap(),
            ))
        },
    ];
    for identity in identities {
        let honest = agent_as(network.port(), identity()).await;
        assert_eq!(
            honest.update(&canister, "who").await.unwrap(),
            identity().sender().unwrap().as_slice()
        );
        let forger = agent_as(network.port(), Tampered(identity())).await;
        assert_eq!(refusal(update(&forger, canister, "bump").await), 400);
    }
}

/// Authentication: a delegation works only as signed, until it expires, for what it names.
#[tokio::test]
async fn delegations_are_enforced() {
    let network = network().await;
    let canister = deploy(&agent(network.port()).await, "").await;
    let through = async |signer: u8, delegation: Delegation| {
        let signature = key(signer).sign_delegation(&delegation).unwrap().signature.unwrap();
        agent_as(network.port(), delegated(key(1).public_key().unwrap(), delegation, signature))
            .await
    };
    let bump = async |signer, delegation| {
        update(&through(signer, delegation).await, canister, "bump").await
    };
    let targeting = |target| Delegation { targets: Some(vec![target]), ..delegation() };
    let reading =
        || Delegation { permissions: Some(DelegationPermissions::Queries), ..delegation() };

    assert_eq!(bump(1, targeting(canister)).await.unwrap(), 1);
    assert_eq!(refusal(bump(3, delegation()).await), 400);
    assert_eq!(refusal(bump(1, Delegation { expiration: 1, ..delegation() }).await), 400);
    assert_eq!(refusal(bump(1, targeting(Principal::management_canister())).await), 403);
    assert_eq!(refusal(bump(1, reading()).await), 403);
    assert_eq!(query(&through(1, reading()).await, canister, "count").await.unwrap(), 1);
}

/// Canister signatures, and Certified data: a canister signs by certifying a tree.
#[tokio::test]
async fn a_canister_can_sign_a_delegation() {
    #[derive(serde::Serialize)]
    struct CanisterSignature {
        certificate: ByteBuf,
        tree: HashTree,
    }
    let network = network().await;
    let anonymous = agent(network.port()).await;
    let canister = deploy(&anonymous, CERTIFYING).await;
    let prefix =
        b"\x30\x20\x30\x0c\x06\x0a\x2b\x06\x01\x04\x01\x83\xb8\x43\x01\x02\x03\x10\x00\x0a";
    let public_key = [prefix, canister.as_slice(), b"seed"].concat();

    let signed = delegation();
    let message = labeled(Sha256::digest(signed.signable()).to_vec(), leaf(""));
    let tree = labeled("sig", labeled(Sha256::digest("seed").to_vec(), message));
    anonymous.update(&canister, "certify").with_arg(tree.digest()).await.unwrap();
    let certificate = anonymous.query(&canister, "certificate").await.unwrap().into();
    let signature = [
        &[0xd9, 0xd9, 0xf7],
        &serde_cbor::to_vec(&CanisterSignature { certificate, tree }).unwrap()[..],
    ]
    .concat();

    let bump = async |delegation| {
        let identity = delegated(public_key.clone(), delegation, signature.clone());
        update(&agent_as(network.port(), identity).await, canister, "bump").await
    };
    assert_eq!(refusal(bump(Delegation { expiration: u64::MAX, ..delegation() }).await), 400);
    assert_eq!(bump(signed).await.unwrap(), 1);
}

/// Request: Call: a request runs once however often it is sent, and only within its expiry.
#[tokio::test]
async fn a_request_runs_once() {
    let network = network().await;
    let agent = agent_as(network.port(), key(1)).await;
    let canister = deploy(&agent, "").await;
    let signed = agent.update(&canister, "bump").sign().unwrap();
    for _ in 0..2 {
        let response = agent.update_signed(canister, signed.signed_update.clone()).await.unwrap();
        assert!(matches!(response, CallResponse::Response(reply) if number(reply.clone()) == 1));
    }
    let minute = Duration::from_secs(60);
    for expiry in [SystemTime::now() - minute, SystemTime::now() + 10 * minute] {
        assert_eq!(refusal(agent.update(&canister, "bump").expire_at(expiry).await), 400);
    }
    assert_eq!(query(&agent, canister, "count").await.unwrap(), 1);
}

/// Request: Call, and Request status: a slow call gets 202, and only its sender can poll.
#[tokio::test]
async fn a_slow_call_is_polled_for() {
    let network = network().await;
    let (owner, stranger) = (agent_as(network.port(), key(1)).await, agent(network.port()).await);
    let canister = deploy(&owner, "").await;
    let CallResponse::Poll(id) = owner.update(&canister, "stall").call().await.unwrap() else {
        panic!("a stalled call was answered");
    };
    assert_eq!(refusal(stranger.request_status_raw(&id, canister).await), 403);
    update(&stranger, canister, "bump").await.unwrap();
    assert_eq!(number(owner.wait(&id, canister).await.unwrap().0), 1);
}

/// Request: Call: the asynchronous endpoint only accepts the call.
#[tokio::test]
async fn the_v2_endpoint_answers_202() {
    let network = network().await;
    let agent = agent(network.port()).await;
    let canister = deploy(&agent, "").await;
    let post = async |body: Vec<u8>| {
        let request =
            http().post(format!("{}/api/v2/canister/{canister}/call", url(network.port())));
        request.header("content-type", "application/cbor").body(body).send().await.unwrap().status()
    };
    let signed = agent.update(&canister, "bump").sign().unwrap();
    assert_eq!(post(signed.signed_update).await, 202);
    assert_eq!(number(agent.wait(&signed.request_id, canister).await.unwrap().0), 1);
    assert_eq!(post(vec![0x81; 10_000]).await, 400);
    assert_eq!(post(vec![0; (2 << 20) + 1]).await, 413);
}

/// Request: Call: a trap is certified, a refusal at the door is not, and the URL must name the
/// effective canister id.
#[tokio::test]
async fn rejects_say_whether_they_are_certified() {
    let network = network().await;
    let agent = agent(network.port()).await;
    let (canister, missing) =
        (deploy(&agent, &go("unreachable")).await, Principal::from_slice(&[1; 10]));
    let reject_from = async |canister| match update(&agent, canister, "go").await {
        Err(AgentError::CertifiedReject { reject, .. }) => (true, reject.error_code.unwrap()),
        Err(AgentError::UncertifiedReject { reject, .. }) => (false, reject.error_code.unwrap()),
        other => panic!("expected a reject, got {other:?}"),
    };
    assert_eq!(reject_from(canister).await, (true, "IC0502".into()));
    assert_eq!(reject_from(missing).await, (false, "IC0301".into()));
    let args = CanisterIdRecord { canister_id: canister };
    assert_eq!(refusal(manage(&agent, missing, "stop_canister", args).await), 400);
}

/// Request: Read state, and Lookup: a certificate reveals what was asked, proves absence, and
/// hides the rest.
#[tokio::test]
async fn certificates_reveal_only_what_may_be_read() {
    let network = network().await;
    let (owner, stranger) = (agent_as(network.port(), key(1)).await, agent(network.port()).await);
    let canister =
        deploy(&owner, r#"(@custom "icp:public open" "1") (@custom "icp:private shut" "2")"#).await;
    let path = |rest: &[&str]| {
        let labels = [b"canister", canister.as_slice()]
            .into_iter()
            .chain(rest.iter().map(|it| it.as_bytes()));
        labels.map(Into::into).collect::<Vec<ic_certification::Label>>()
    };
    let (open, absent, shut) =
        (path(&["metadata", "open"]), path(&["metadata", "none"]), path(&["metadata", "shut"]));
    let Certificate { tree, .. } =
        stranger.read_state_raw(vec![open.clone(), absent.clone()], canister).await.unwrap();
    assert_eq!(tree.lookup_path(open), LookupResult::Found(b"1"));
    assert_eq!(tree.lookup_path(absent), LookupResult::Absent);
    assert_eq!(tree.lookup_path(&shut), LookupResult::Unknown);

    assert_eq!(refusal(stranger.read_state_raw(vec![shut], canister).await), 403);
    assert_eq!(refusal(stranger.read_state_raw(vec![path(&[])], canister).await), 404);
    assert_eq!(owner.read_state_canister_metadata(canister, "shut").await.unwrap(), b"2");
    assert_eq!(
        stranger.read_state_canister_controllers(canister).await.unwrap(),
        [key(1).sender().unwrap()]
    );
}

/// Global timer: on a live network it fires with no message to prompt a round.
#[tokio::test]
async fn a_live_timer_fires_by_itself() {
    let network = network().await;
    let agent = agent(network.port()).await;
    let body = r#"(func (export "canister_global_timer") (call $bump))
        (func (export "canister_init")
          (drop (call $global_timer_set (i64.add (call $time) (i64.const 200_000_000)))))"#;
    let canister = deploy(&agent, body).await;
    for _ in 0..600 {
        if query(&agent, canister, "count").await.unwrap() == 1 {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("the timer never fired");
}
